// What the document plugin does when things are not plain: odd editors, stale offsets, files, saving.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { EDITORS, PIXEL, startEditors } from './stage.mjs';

const { agent, site, machine, openEditor, load, model, act, refused, ask } = await startEditors();

const editor = (html, attributes = '') => `<div id=doc contenteditable ${attributes}>${html}</div>`;
const open = (body) => agent.call('goto', { url: site.page(body) });
const html = () => ask('doc.innerHTML');

test('a bare contenteditable is announced and edited', async () => {
  assert.match(await open(editor('\n  <p>It’s   a\n cafe\u0301&nbsp;day</p>\n')), /^Site actions: document\./m);
  await act('replace', { find: "It's a café day", text: 'Open' });
  await act('format', { style: 'bold', find: 'Open' });
  await act('insert', { at: 'end', text: '\nNow' });
  await act('add_link', { find: 'Now', url: 'a@b.test' });
  assert.match(await html(), /<p><b>Open<\/b><\/p>.*href="mailto:a@b.test"/);
  await refused('BAD_ARGUMENT', 'add_link', { find: 'Open', url: 'javascript:hit(1)' });
  await refused('NOT_FOUND', 'add_comment', { find: 'Open', text: 'Why?' });
});

test('fetch mentions the actions too', async () => {
  assert.match(await agent.call('fetch', { url: site.page(editor('<p>Notes</p>')) }), /^Site actions: document\./m);
});

test('one of several editors must be named, wherever it lies', async () => {
  const framed = site.crossSite(site.page(editor('Second', 'oninput="hit(this.textContent)"')));
  await open(`<div id=host></div><iframe src="${framed}"></iframe>
    <script>host.attachShadow({ mode: 'open' }).innerHTML = '${editor('First')}'</script>`);
  assert.match(await refused('AMBIGUOUS', 'read'), /nth=0: "First"\nnth=1: "Second"/);
  await act('replace', { nth: 1, find: 'Second', text: '2nd' });
  await site.saw('2nd');
  await act('replace', { nth: 0, find: 'First', text: '1st' });
  assert.equal(await ask('host.shadowRoot.textContent'), '1st');
});

test('an edit that spoils other text or formats is not a success', async () => {
  for (const [damage, named] of [
    ['far.remove()', /text after it changed/],
    ["far.style.fontStyle = 'italic'", /formats or links changed/],
    ["this.firstChild.textContent = 'X'", /"X" where "x" was expected/],
  ]) {
    await open(editor('<p>a</p><p>b <span id=far>c</span></p>', `oninput="${damage}"`));
    assert.match(await refused('OUTCOME_UNKNOWN', 'replace', { find: 'a', text: 'x' }), named);
  }
});

test('replacing all says how far it got', async () => {
  await open(editor('a a a a', 'onbeforeinput="return (this.edits = (this.edits ?? 0) + 1) < 3"'));
  assert.match(await refused('OUTCOME_UNKNOWN', 'replace', { find: 'a', text: 'b', all: true }), /verified 2 of 4/);
  assert.equal(await html(), 'a a b b');
});

test('offsets from before another change are refused', async () => {
  await open(editor('one two'));
  await act('find', { find: 'two' });
  await ask('doc.prepend("zero "); return 0');
  await refused('STALE_REF', 'delete_range', { start: 4, end: 7 });
  await refused('STALE_REF', 'delete_range', { start: 4, end: 7, expectedText: 'two' });
  await refused('BAD_ARGUMENT', 'delete_range', { start: 4, end: 70 });
  assert.equal(await html(), 'zero one two');
});

test('what a person could not edit is left alone', async () => {
  await open(`${editor('Hi <span contenteditable=false>@Ann Lee</span>!')}<dialog id=box><input></dialog>`);
  await refused('NOT_ACTIONABLE', 'replace', { find: 'Ann', text: 'Bo' });
  await ask('box.showModal(); return 0');
  await refused('NOT_ACTIONABLE', 'replace', { find: 'Hi', text: 'Bye' });
  assert.deepEqual(await ask('[doc.textContent, box.firstChild.value]'), ['Hi @Ann Lee!', '']);
});

test('a partly rendered document takes no edit of the whole', async () => {
  await open(editor('<p>Page one</p><div style="height:9000px"></div>'));
  for (const [action, args] of [
    ['set', { text: 'x' }],
    ['import_markdown', { markdown: 'x' }],
    ['export_markdown', { path: 'part.md' }],
    ['insert', { at: 'end', text: 'x' }],
    ['replace', { find: 'one', text: 'x', all: true }],
  ]) {
    assert.match(await refused('NOT_ACTIONABLE', action, args), /only part/);
  }
  assert.match(await act('replace', { find: 'one', text: '1' }), /rendered part/);
  assert.match(await act('read'), /^Page 1\n.*\n\[Only the rendered part/);
});

test('a "Saved" from before the edit closes nothing', async () => {
  await open(`<p role=status id=sign>Saved</p>${editor('a')}`);
  await act('replace', { find: 'a', text: 'b' });
  assert.match(await refused('TIMEOUT', 'close', {}, { timeoutMs: 300 }), /since before the last edit/);
  await ask('sign.textContent = "Not saved"; return 0');
  assert.match(await refused('TIMEOUT', 'wait_for_save', {}, { timeoutMs: 300 }), /says "Not saved"/);
  await ask('sign.textContent = "Gespeichert"; return 0');
  await act('wait_for_save', { savedText: 'gespeichert' });
  await ask('onbeforeunload = () => "Sure?"; return 0');
  await refused('NOT_ACTIONABLE', 'close', { savedText: 'gespeichert' });
  await ask('onbeforeunload = null; return 0');
});

test('the end of an earlier save is not taken for that of the last edit', async () => {
  const autosave = `document.oninput = () => {
    sign.textContent = 'Saved';
    setTimeout(async () => {
      sign.textContent = 'Saving';
      await hit('stored ' + document.querySelector('[contenteditable]').textContent);
      sign.textContent = 'Saved';
    }, 1000);
  }`;
  await open(`<p role=status id=sign>Saving</p>${editor('a')}<script>${autosave}</script>`);
  await act('replace', { find: 'a', text: 'last' });
  await act('wait_for_save');
  assert.equal(site.count('stored last'), 1);
});

test('files obey the upload and output rules', async () => {
  await open(editor('<p>Kept</p>'));
  const [, path] = /^Wrote (.*)\.$/.exec(await act('export_markdown', { path: 'kept.md' }));
  await act('replace', { find: 'Kept', text: 'Changed' });
  await refused('NOT_PERMITTED', 'export_markdown', { path: 'kept.md' });
  await refused('NOT_PERMITTED', 'export_markdown', { path: '../kept.md' });
  assert.equal(readFileSync(path, 'utf8'), 'Kept\n');
  await act('export_markdown', { path: 'kept.md', overwrite: true });
  assert.equal(readFileSync(path, 'utf8'), 'Changed\n');

  writeFileSync(join(machine.cwd, '.hidden.png'), PIXEL);
  writeFileSync(join(machine.cwd, 'notes.txt'), 'private');
  writeFileSync(join(machine.cwd, 'wide.md'), Buffer.from('\ufeff# A', 'utf16le'));
  await refused('NOT_PERMITTED', 'import_markdown', { markdown: '![](.hidden.png)' });
  await refused('BAD_ARGUMENT', 'import_markdown', { markdown: '![](notes.txt)' });
  await refused('NOT_FOUND', 'import_markdown', { markdown: 'A <img src="none.png">' });
  assert.match(await refused('BAD_ARGUMENT', 'import_markdown', { path: 'wide.md' }), /UTF-8/);
  assert.equal(await html(), '<p>Changed</p>');
});

test('--read-only reads and does not edit', async () => {
  const reader = await machine.agent({ args: ['--read-only'] });
  await reader.call('goto', { url: site.page(editor('a')) });
  await reader.refused('site', { action: 'set', args: { text: 'b' } }, 'NOT_PERMITTED');
  assert.match(await reader.call('site', { action: 'read' }), /^a\n/);
  await reader.close();
});

test('the clipboard is left as it was', async () => {
  await open(`<input id=mine value="the user's own"><input id=later>${editor('a')}`);
  await agent.call('press', { selector: '#mine', key: 'Mod+a Mod+c' });
  await act('set', { html: '<p>pasted</p>' });
  await agent.call('press', { selector: '#later', key: 'Mod+v' });
  assert.equal(await ask('later.value'), "the user's own");
});

test('what an editor drops is named', async () => {
  await openEditor('Quill');
  await load('<p>a</p>');
  assert.match(await act('set', { html: '<p>b</p><hr><p>c</p>' }), /did not keep: 1 rule/);
});

const AWKWARD = `Not \\*bold\\*, \\<b>, a\\_b and \`a*b\`; **one *two* three**\\
next line

> Quoted

\`\`\`
if (a < b) {
  c();
}
\`\`\`

---

3. Third
4. Fourth

| A | B |
| - | - |
| c \\| d | |
`;

test('Markdown that is exported and imported again gives the same document', async () => {
  await openEditor('ProseMirror');
  await load('<p>a</p>');
  await act('import_markdown', { markdown: AWKWARD });
  const imported = await model();
  assert(imported.includes('pre: if (a < b) {\n  c();\n}\n') && imported.includes('td: c | d'), imported.join('\n'));
  const [, path] = /^Wrote (.*)\.$/.exec(await act('export_markdown', { path: 'awkward.md' }));
  assert.match(readFileSync(path, 'utf8'), /> Quoted[\s\S]*\n- - -\n\n3\. Third/);
  await act('import_markdown', { path });
  assert.deepEqual(await model(), imported);
});

for (const name of EDITORS) {
  test(`random edits leave ${name}'s model as they leave a string`, async () => {
    let seed = 7;
    const random = (below) => {
      seed = (seed * 48271) % 2147483647;
      return seed % below;
    };
    let text = 'alpha beta gamma\ndelta epsilon\nzeta eta theta iota';
    await openEditor(name);
    await load(text.replace(/.+/g, '<p>$&</p>').replaceAll('\n', '').replace('beta', '<b>beta</b>'));
    for (let step = 0; step < 25; step++) {
      const start = random(text.length + 1);
      const end = Math.min(text.length, start + random(7));
      const put = ['', 'x', ' two words ', '\n', 'é\n日本', '<&>', '  ', 'a  b \n c'][random(8)];
      await act('replace_range', { start, end, text: put, expectedText: text.slice(start, end) });
      text = text.slice(0, start) + put + text.slice(end);
      // TinyMCE saves a line of one space as it saves an empty one.
      const wanted = name === 'TinyMCE' ? text.replace(/^ $/gm, '') : text;
      assert.equal((await model()).map((line) => line.replace(/^p: |<\/?b>/g, '')).join('\n'), wanted);
    }
  });
}

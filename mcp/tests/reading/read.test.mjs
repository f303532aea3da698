import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startStage } from '../actions/stage.mjs';
import { MUI, VUE } from '../snapshot/apps.mjs';
import { refOf } from '../support/index.mjs';

const { agent, site, open, openApp, ask } = await startStage();
const read = (args) => agent.call('read', args);
const body = async (args) => (await read(args)).replace(/^.*?\n\n/s, '');
const FORMATS = ['markdown', 'text', 'html', 'links', 'forms', 'tables'];
const lines = (...all) => all.join('\n');

test('Markdown keeps headings, lists, links, quotations, code and tables', async () => {
  await open(`<h1>Guide</h1><p>Use <code>a\`b</code> and <b>bold </b><a href="/x_(1)">a <i>link</i></a>, 2*3 &lt;T&gt; 10<sup>2</sup>.</p>
    <ol start=3><li><p>Three</p><ul><li>Inner</ul><li>Four</ol><blockquote><p>Said</p><p>twice</p></blockquote>
    <pre><code class="language-sh">if x; then\n  <span>echo</span>  '\`\`\`' href=a\n\nfi</code><button>Copy</button></pre>
    <table><caption>Prices</caption><tr><th>Item<th>Size<th>Cost<tr><td rowspan=2>Tea<td>a|b<td>1<tr><td colspan=2>free</table>
    <p># no heading</p><img alt="A cat" src="/cat.png">`);
  const expected = lines(
    '# Guide',
    '',
    `Use \`\` a\`b \`\` and **bold** [a *link*](${site.origin}/x_(1)), 2\\*3 \\<T> 10^2.`,
    '',
    '3. Three',
    '   - Inner',
    '4. Four',
    '',
    '> Said',
    '>',
    '> twice',
    '',
    '````sh',
    'if x; then',
    "  echo  '```' href=a",
    '',
    'fi',
    '````',
    '',
    'Prices',
    '',
    '| Item | Size | Cost |',
    '|---|---|---|',
    '| Tea | a\\|b | 1 |',
    '| Tea | free |  |',
    '',
    '\\# no heading',
    '',
    `![A cat](${site.origin}/cat.png)`,
  );
  assert.equal(await body(), expected);
  assert.match(await body({ format: 'text' }), /^Guide\n\nUse a`b and bold a link.*Tea\ta\|b\t1/s);
  assert.equal(await body({ format: 'links' }), `- [a link](${site.origin}/x_(1))`);
  assert.match(await body({ format: 'tables' }), /^Table: Prices\n\n\| Item \| Size \| Cost \|/);
  assert.equal(await read({ selector: 'blockquote' }), '> Said\n>\n> twice');
});

test('the main content leaves out what is around it, and says so', async () => {
  const links = '<a href=/a>Products and services</a> <a href=/b>Pricing for teams</a>';
  for (const wrapper of ['main', 'article', 'div']) {
    await open(`<header><nav>${links}</nav></header><div class=sidebar>${links}</div>
      <${wrapper}><h1>Story</h1><p>${'Once upon a time. '.repeat(10)}</p></${wrapper}><footer>All rights reserved</footer>
      <div role=alert>Payment failed</div>`);
    const main = await read();
    assert.match(main, /full: true adds \d+ characters.*# Story.*Once upon.*Payment failed/s);
    assert.doesNotMatch(main, /Pricing|rights/);
    assert.match(await read({ full: true }), /Pricing.*Story.*rights/s);
  }
});

test('an inbox and a dashboard are content', async () => {
  const row = (n) => `<a href="/m/${n}" style="display:flex"><span>Sender ${n}</span><span>Subject ${n}</span></a>`;
  await open(`<nav><a href=/>Home</a></nav><div class=menu>${[1, 2, 3].map(row).join('')}</div>
    <aside><div style="display:flex"><b>Unread</b><span>12</span></div></aside>
    <div role=grid><div role=row><span role=columnheader>Day</span><span role=columnheader>Sales</span></div>
    <div role=row><span role=gridcell>Mon</span><span role=gridcell>7</span></div></div>
    <svg width=90 height=30><text y=20>Peak 42</text></svg>`);
  const text = await read();
  for (const part of ['[Sender 3 Subject 3]', '**Unread** · 12', '| Mon | 7 |', 'Peak 42'])
    assert(text.includes(part), text);
});

test('hidden text and passwords are in no format', async () => {
  const hiding = [
    'display:none',
    'visibility:hidden',
    'opacity:0',
    'font-size:0',
    'position:absolute;left:-9999px',
    'height:0;overflow:hidden',
  ];
  const secret = '<a href=/concealed>concealed</a><table><tr><th>concealed</table>';
  await open(`<p>Shown\u{e0041}</p>${hiding.map((style) => `<div style="${style}"><a href=/concealed>concealed</a></div>`).join('')}
    <details><summary>More</summary>concealed${secret}</details><template>${secret}</template><input type=hidden value=concealed>
    <form><input type=password aria-label=Password id=pw value='s3cr&amp;t*"pw'><input type=password value=zq7></form><p id=echo></p>
    <script>echo.textContent = 'You typed ' + pw.value</script>`);
  await read();
  await ask(`pw.type = 'text'`);
  for (const format of FORMATS) assert.doesNotMatch(await read({ format }), /concealed|s3cr|zq7|\u{e0041}/u, format);
  const raw = await read({ format: 'raw' });
  assert.doesNotMatch(raw, /s3cr|zq7/);
  assert.match(raw, /<!DOCTYPE html>\n<html lang="en">.*<script>echo/s);
  assert.doesNotMatch(await read({ selector: 'div[style^=height] a' }), /concealed/);
});

test('a typed password that a later page repeats is masked, however the format escapes it', async () => {
  await open('<input type=password aria-label=Password>');
  await agent.call('type', { name: 'Password', text: 'hunter*2&<b_x' });
  await open('<p>It was hunter*2&amp;&lt;b_x</p>');
  for (const format of ['markdown', 'text', 'html', 'raw']) assert.match(await read({ format }), /It was ••••/, format);
});

test('shadow roots and frames are read in place', async () => {
  const inner = (name) => site.page(`<p>${name}</p><a href="/${name}">Go</a><input aria-label="${name} field">`);
  await open(`<p>First</p><div><template shadowrootmode=open>Open <slot></slot></template>slotted</div>
    <x-card><template shadowrootmode=closed><p>Closed</p></template></x-card>
    <iframe src="${inner('Same')}"></iframe><iframe src="${site.crossSite(inner('Cross'))}"></iframe>
    <iframe src="${site.crossSite(inner('Private'), 'other.test')}"></iframe><iframe hidden src="${inner('Unseen')}"></iframe>
    <p>Last</p><script>customElements.define('x-card', class extends HTMLElement {})</script>`);
  for (const format of ['markdown', 'text', 'html']) {
    const text = await read({ format });
    assert.match(
      text,
      /First.*Open slotted.*Closed.*Same.*Cross.*\[Frame: http:\/\/other.test:\d+ is not an allowed site\].*Last/s,
    );
    assert.doesNotMatch(text, /Private|Unseen/);
  }
  assert.match(await read({ format: 'links' }), /\/Same\).*localhost:\d+\/Cross\)/s);
  assert.match(await read({ format: 'raw' }), /shadowrootmode="closed".*<p>Cross/s);
  await agent.call('type', { snapshotRef: refOf(await read({ format: 'forms' }), 'Cross field'), text: 'hello' });
  assert.match(await read({ format: 'forms' }), /"Cross field" value="hello"/);
});

test('cleaned HTML has no scripts, styles, drawings or tracking', async () => {
  await open(`<style>p{color:red}</style><div class=a><div data-id=1><p style="margin:0" onclick="x()">A &lt;b&gt;
    <a href="/x?a=1&b=2" ping=/t data-track=1>link</a><svg><path d="M0 0"/></svg></p></div></div>`);
  assert.equal(await body({ format: 'html' }), `<p>A &lt;b&gt; <a href="${site.origin}/x?a=1&amp;b=2">link</a></p>`);
});

test('forms give label, type, constraints, options and a ref that works', async () => {
  await open(`<form action=/save method=post aria-label=Profile><label>Age <input type=number name=action min=1 max=99 required></label>
    <label>Size <select><option>S<option selected>M<option disabled>L</select></label>
    <label><input type=checkbox style="display:none" checked> News</label><button type=button onclick="hit('saved')">Save</button></form>`);
  const forms = await body({ format: 'forms' });
  const expected = lines(
    `Form "Profile" POST "${site.origin}/save":`,
    '- number "Age" name="action" required min="1" max="99"',
    '- select "Size" value="M" options=["S", "M", "L" (disabled)]',
    '- checkbox "News" checked',
    '- button "Save"',
  );
  assert.equal(forms.replace(/ \[ref=e\d+\]/g, ''), expected);
  await agent.call('click', { snapshotRef: refOf(forms, 'Save') });
  await site.saw('saved');
});

test('React and Vue apps', async () => {
  await openApp(MUI);
  const forms = await read({ format: 'forms' });
  for (const field of [
    /"Customer" required hint="As on the card" value="Ada"/,
    /combobox "Size.*value="Small"/,
    /"Gift wrap" checked/,
  ])
    assert.match(forms, field);
  assert.doesNotMatch(await read(), /No refunds|Really cancel/);
  await openApp(VUE);
  assert.match(await read(), /Grace Remove\nAda Remove/);
});

test('the pages of a long text add up to it', async () => {
  await open(
    `<table><tr><th>N<th>Word${Array.from({ length: 5000 }, (_, n) => `<tr><td>${n}<td>wörd 😀 ${n}`).join('')}</table>`,
  );
  let joined = '';
  for (let offset = 0; offset !== undefined; ) {
    const reply = await read({ selector: 'table', offset });
    assert(Buffer.byteLength(reply) < 40_000 && reply.split('\n').length < 1500);
    const cut = /\n\[Cut at .* offset: (\d+)\]$/.exec(reply);
    joined += reply.slice(0, cut?.index);
    offset = cut?.[1];
  }
  assert.equal(joined, await read({ selector: 'table', maxChars: 0 }));
  assert(joined.endsWith('| 4999 | wörd 😀 4999 |'));
  await agent.refused('read', { offset: 1e7 }, 'BAD_ARGUMENT');
});

test('a DOM that is thousands deep is read whole, in text of proportionate length', async () => {
  for (const [depth, tags] of [
    [2000, ['div']],
    [900, ['blockquote', 'ul', 'li', 'b']],
  ]) {
    await open(`<script>let at = document.body; const tags = ${JSON.stringify(tags)};
      for (let n = 0; n < ${depth}; n++) { at = at.appendChild(document.createElement(tags[n % tags.length])); at.append('w' + n + ' ') }</script>`);
    for (const format of ['markdown', 'html']) {
      const text = await body({ format, maxChars: 0 });
      assert.equal(text.match(/w\d+/g).length, depth);
      assert(text.length < depth * 60);
    }
  }
});

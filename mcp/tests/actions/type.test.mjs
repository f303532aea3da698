import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startStage } from './stage.mjs';

const { agent, site, open, ask } = await startStage();
const type = (text, args) => agent.call('type', { selector: '#f', text, ...args });
const refused = (text, code) => agent.refused('type', { selector: '#f', text, timeoutMs: 300 }, code);

test('text in any script arrives whole, and replaces or extends what was there', async () => {
  await open(`<textarea id=f aria-label=Note>old</textarea>`);
  for (const text of [
    '日本語',
    '👩‍👩‍👧 é\u0301 👍',
    'שלום',
    '\tone\n\ntwo\n',
    `"'\\</script>\`$&`,
    'x',
    'ab',
    'long '.repeat(4000),
    '',
  ]) {
    assert.doesNotMatch(await type(text), /not the text given/);
    assert.equal(await ask(`f.value === ${JSON.stringify(text)}`), true, text);
  }
  await type('one\ntwo');
  await type(' three', { clearFirst: false });
  assert.equal(await ask('f.value'), 'one\ntwo three');
});

for (const [kind, before, text, after] of [
  ['email', 'a@b', '.org', 'a@b.org'],
  ['number', '-1', '2.5', '-12.5'],
]) {
  test(`an input of type ${kind} is replaced and extended`, async () => {
    await open(`<input id=f type=${kind} step=any value=9>`);
    await type(before);
    await type(text, { clearFirst: false });
    assert.equal(await ask('f.value'), after);
  });
}

test('a field that listens to keys gets every one, trusted', async () => {
  await open(
    `<input id=f><script>keys = []; f.addEventListener('keydown', e => e.isTrusted && keys.push(e.key + e.keyCode))</script>`,
  );
  await type('aB1!');
  assert.deepEqual(await ask('keys'), ['a65', 'B66', '149', '!49']);
});

test('a field that builds its value from keys, and one that drops some, say what they hold', async () => {
  await open(
    `<input id=f><script>document.onkeydown = e => { e.preventDefault(); if (/^\\d$/.test(e.key)) f.value += e.key }</script>`,
  );
  assert.match(await type('12ab3'), /holds "123", not the text given/);
  await open('<input id=f type=number>');
  assert.match(await refused('abc', 'NOT_ACTIONABLE'), /holds ""/);
});

test('a listener that comes with the focus gets its keys, and a value that changes late is read late', async () => {
  await open(`<input id=first><input id=f onfocus="this.onkeyup = () => hit(this.value)">
    <input id=late oninput="setTimeout(() => this.value = this.value.toUpperCase(), 150)">`);
  await agent.call('type', { selector: '#first', text: 'plain' });
  await type('Oslo');
  await site.saw('Oslo');
  assert.match(await agent.call('type', { selector: '#late', text: 'abc' }), /holds "ABC"/);
});

test('a cut value is reported and never submitted', async () => {
  await open(`<form onsubmit="hit('sent'); return false"><input id=f maxlength=5></form>`);
  assert.match(await type('123456789'), /holds "12345", not the text given \(it takes 5 characters\)/);
  assert.match(
    await agent.refused('type', { selector: '#f', text: '987654', submit: true }, 'NOT_ACTIONABLE'),
    /Not submitted/,
  );
  assert.deepEqual(site.hits, []);
});

test('submit sends a native form once, and a form with a key listener once', async () => {
  const results = site.page('/results', '<h1>Found it</h1>');
  await open(`<form action="${results}"><input id=f name=q></form>`);
  assert.match(await type('tea', { submit: true }), /holds "tea"[\s\S]*results\?q=tea[\s\S]*Found it/);
  assert.equal(site.requests.filter(({ path }) => path === '/results').length, 1);
  await open(`<input id=f onkeydown="event.key === 'Enter' && hit(this.value)">`);
  await type('two\nlines', { submit: true });
  assert.equal(site.hits.length, 1);
});

test('a field that is replaced on focus gets the text', async () => {
  await open(
    `<input id=f onfocus="const next = Object.assign(document.createElement('input'), { id: 'real' }); this.after(next); next.focus(); this.remove()">`,
  );
  assert.match(await type('Ada'), /holds "Ada"/);
  assert.equal(await ask('real.value'), 'Ada');
});

for (const [how, advance] of [
  ['at once', 'box.nextElementSibling?.focus()'],
  ['on a timer', 'setTimeout(() => box.nextElementSibling?.focus())'],
]) {
  test(`a code runs through boxes that pass the focus on ${how}`, async () => {
    await open(
      `<div id=f>${'<input maxlength=1>'.repeat(4)}</div><script>f.oninput = ({ target: box }) => box.value && ${advance}</script>`,
    );
    for (const code of ['4711', '0815']) {
      assert.doesNotMatch(await type(code), /not the text/);
      assert.equal(await ask(`[...f.children].map(box => box.value).join('')`), code);
    }
  });
}

test('a field in a cross-site frame gets the keys, not the one that had the focus', async () => {
  const inner = site.crossSite(site.page(`<input id=f oninput="hit(this.value)">`));
  await open(`<input id=outer autofocus><iframe src="${inner}"></iframe>`);
  await agent.call('type', { selector: '#outer', text: 'kept' });
  await type('4242');
  await site.saw('4242');
  await agent.call('type', { selector: '#outer', text: '!', clearFirst: false });
  assert.equal(await ask('outer.value'), 'kept!');
});

test('a password is in no reply, also when the page echoes it or puts it in a URL', async () => {
  await open(
    `<form action="${site.page('<h1>In</h1>')}"><input id=f type=password name=pw oninput="out.textContent = 'You typed ' + this.value"></form><p id=out></p>`,
  );
  const replies = [
    await type('s3cret pass!'),
    await agent.call('snapshot'),
    await agent.call('press', { key: 'Enter' }),
    await agent.call('pages_list'),
  ];
  assert.match(replies[0], /holds the 12 characters given/);
  assert.doesNotMatch(replies.join() + agent.stderr, /s3cret/);
  assert.equal(site.requests.findLast(({ url }) => url.search).url.searchParams.get('pw'), 's3cret pass!');
});

test('what a person could not type into is refused', async () => {
  for (const [body, message] of [
    ['<input id=f disabled>', /disabled/],
    ['<input id=f readonly>', /read-only/],
    ['<input id=f><div style="position:fixed;inset:0">Notice</div>', /covered by .*Notice/],
    ['<button id=f>Save</button>', /not a field/],
    ['<input id=f type=file>', /upload/],
  ]) {
    await open(body);
    assert.match(await refused('x', 'NOT_ACTIONABLE'), message);
  }
});

test('a select takes a label or a value, with one trusted change', async () => {
  await open(
    `<select id=f onchange="hit([this.value, event.isTrusted])"><option value=n>Norway<option value=s>Sweden<option value=sp>Spain<option disabled>Mars<option value=j>日本</select>`,
  );
  assert.match(await type('spain'), /holds "Spain"/);
  await type('s');
  await type('Norway');
  await type('Norway');
  assert.deepEqual(site.hits, ['sp,true', 's,true', 'n,true']);
  assert.match(await type('日本'), /holds "日本"/);
  assert.match(await refused('Peru', 'NOT_ACTIONABLE'), /no option "Peru". It offers "Norway", "Sweden"/);
  assert.match(await refused('Mars', 'NOT_ACTIONABLE'), /disabled/);
  await open('<select id=f multiple><option selected>Red<option>Green<option>Blue</select>');
  await type('Green, Blue');
  assert.deepEqual(await ask('[...f.selectedOptions].map(o => o.text)'), ['Green', 'Blue']);
});

test('checkboxes and radio buttons reach the state asked for, or fail', async () => {
  await open(`<input id=f type=checkbox onchange="hit(this.checked)">`);
  for (const text of ['true', 'yes', 'false']) await type(text);
  assert.deepEqual(site.hits, ['true', 'false']);
  await refused('perhaps', 'BAD_ARGUMENT');
  await open(`<input id=f type=checkbox onclick="return false">`);
  assert.match(await refused('true', 'NOT_ACTIONABLE'), /not checked/);
  await open(
    `<fieldset id=g><legend>Ship</legend><label><input id=f type=radio name=r checked>Post</label><label><input id=air type=radio name=r>By air</label></fieldset>`,
  );
  assert.match(await refused('false', 'NOT_ACTIONABLE'), /cannot be unchecked/);
  await agent.call('type', { selector: '#g', text: 'by air' });
  assert.equal(await ask('air.checked'), true);
  await type('true');
  assert.equal(await ask('f.checked'), true);
});

for (const [attributes, text, value] of [
  ['type=date', '2027-03-04', '2027-03-04'],
  ['type=date', '4 March 2027', '2027-03-04'],
  ['type=time', '2:30 pm', '14:30'],
  ['type=datetime-local', '2027-03-04 14:30', '2027-03-04T14:30'],
  ['type=month', '2027-03', '2027-03'],
  ['type=week', '2027-W09', '2027-W09'],
  ['type=range step=5', '35', '35'],
  ['type=range', '0', '0'],
  ['type=range', '51', '51'],
  ['type=color', 'rebeccapurple', '#663399'],
]) {
  test(`<input ${attributes}> takes ${text}`, async () => {
    await open(`<input id=f ${attributes} onchange="hit(this.value)">`);
    assert.match(await type(text), new RegExp(`holds "${value}"`));
    assert.deepEqual(site.hits, [value]);
  });
}

test('a date that could be two, or is none, is refused and the field kept', async () => {
  await open('<input id=f type=date value=2027-01-01>');
  for (const text of ['01/02/2027', '2027-02-30', '30 February 2027'])
    assert.match(await refused(text, 'BAD_ARGUMENT'), /YYYY-MM-DD/);
  assert.equal(await ask('f.value'), '2027-01-01');
});

test('fill_form fills in order, waits for dependent fields, and says how far it got', async () => {
  await open(`<form onsubmit="hit(new URLSearchParams(new FormData(this))); return false">
    <label>Name * <input name=n></label><label><input type=checkbox name=c>Gift</label>
    <label>Country <select name=k onchange="fetch('/slow?ms=100').then(r => r.text()).then(() => city.add(new Option('Oslo')))"><option><option>Norway</select></label>
    <label>City <select id=city name=t><option></select></label><label>Note <input name=m></label><button>Send</button></form>`);
  const fields = Object.entries({ Name: 'Ada', Gift: true, Country: 'Norway', City: 'Oslo', Note: 7 }).map(
    ([name, value]) => ({ name, value }),
  );
  await agent.call('fill_form', { fields, submit: true });
  await site.saw('n=Ada&c=on&k=Norway&t=Oslo&m=7');
  const failing = [
    { name: 'Name', value: 'Grace' },
    { name: 'Phone', value: '1' },
    { name: 'Note', value: 'never' },
  ];
  const error = await agent.refused('fill_form', { fields: failing, timeoutMs: 200 }, 'NOT_FOUND');
  assert.match(error, /Field 2 of 3: .*Phone[\s\S]*Done before it:\ntextbox "Name.*holds "Grace"/);
  assert.equal(await ask('document.forms[0].m.value'), '7');
});

test('press sends chords and sequences, and follows the focus', async () => {
  await open(`<input id=f value="some text"><button onclick="hit('second')">Second</button>`);
  for (const key of ['Control+a', 'Meta+A', 'Mod+a']) {
    await agent.call('press', { selector: '#f', key: `End ${key}` });
    assert.equal(await ask('f.selectionEnd - f.selectionStart'), 9, key);
  }
  assert.match(await agent.call('press', { key: 'Backspace Shift+x Tab' }), /focus is on button "Second"/);
  assert.equal(await ask('f.value'), 'X');
  await agent.call('press', { key: 'space' });
  assert.deepEqual(site.hits, ['second']);
  await agent.refused('press', { key: 'Contrl+a' }, 'BAD_ARGUMENT');
});

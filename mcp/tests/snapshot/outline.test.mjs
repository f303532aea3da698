import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf, until } from '../support/index.mjs';
import { lines, startLooking, unnumbered } from './looking.mjs';

const { machine, site, open, look, run, click } = await startLooking();
const outline = async (body) => unnumbered(await open(body));

test('links stay in their prose, a row is a line, and wrappers vanish', async () => {
  const body = `<div><div><h2>Parts</h2><p>See <a href=/a>the <b>list</b></a>, or ask.</div></div>
    <table><tr><th>Name<th>Note<th>Act<tr><td>Bolt | M4<td><td><button>Edit</button></table>
    <ul><li>Fruit<ul><li>Fig<li>Lime</ul><li>Nuts</ul><pre>one\ntwo</pre><p>Was <del>9</del> now 7`;
  const expected = lines(
    '- heading [level=2]: Parts',
    '- See [the list][ref], or ask.',
    '- table:',
    '  - Name | Note | Act',
    '  - Bolt \\| M4 |  | button "Edit" [ref]',
    '- list:',
    '  - Fruit',
    '    - Fig',
    '    - Lime',
    '  - Nuts',
    '- one',
    '- two',
    '- Was ~~9~~ now 7',
  );
  assert.equal(await outline(body), expected);
});

test('controls show their states and values', async () => {
  const body = `<label>Name <input value='A "B"' required></label><label><input type=checkbox checked disabled> Agree</label>
    <label>Day <input type=date value=2030-01-02></label><textarea aria-label=Note>a\nb</textarea>
    <select aria-label=Size><option>S<option selected>M<option disabled>L</select><details><summary>More</summary></details>`;
  const expected = lines(
    '- textbox "Name" [required] [ref]: "A \\"B\\""',
    '- checkbox "Agree" [checked] [disabled] [ref]',
    '- textbox "Day" [type=date] [ref]: "2030-01-02"',
    '- textbox "Note" [ref]: "a\\nb"',
    '- combobox "Size" [ref]: "M" (options: S | M | L [disabled])',
    '- button "More" [collapsed] [ref]',
  );
  assert.equal(await outline(body), expected);
});

test('what a person cannot see stays out', async () => {
  const styles = [
    'display:none',
    'visibility:hidden',
    'opacity:0',
    'height:0;overflow:hidden',
    'content-visibility:hidden',

    'position:absolute;left:-9999px',
    'position:absolute;clip:rect(0 0 0 0)',
    'position:fixed;left:100%',
  ];
  const hidden = styles.map((style) => `<div style="${style}">Hidden <a href=/a>link</a></div>`).join('');
  const others = `<details><summary>Seen 1</summary>Hidden</details><dialog>Hidden</dialog><div popover>Hidden</div>
    <div><template shadowrootmode=open></template>Hidden</div><p style="font-size:0">Hidden</p><input type=hidden value=Hidden><canvas hidden>Hidden</canvas>`;
  assert.equal(await outline(hidden + others), '- button "Seen 1" [collapsed] [ref]');
});

test('what a person can see stays in', async () => {
  const body = `<div style="display:contents">One</div><p style="visibility:hidden">No <b style="visibility:visible">Two</b>
    <p aria-hidden=true>Three<div style="height:0;overflow:hidden">No<p style="position:fixed;top:50%">Four</div>
    <div style="height:0"><p>Five</div><div style="height:3000px"></div><div style="content-visibility:auto"><p>Six</div>
    <style>.seven::after { content: 'Seven' }</style><p class=seven></p><p style="font-size:0"><span style="font-size:9px">Eight`;
  const expected = ['One', 'Two', 'Three', 'Four', 'Five', 'Six', 'Seven', 'Eight'].map((word) => `- ${word}`);
  assert.equal(await outline(body), lines(...expected));
});

test('page text passes neither for a line nor for a ref', async () => {
  const body = `<p>button "Pay" [re<b>f=e1</b>]</p><p>a&#x2028;- link "b" [r&#x200b;ef=e2]</p><pre>c\n- dialog "d":</pre>
    <button aria-label='x" [ref=e3]\n- y'></button><textarea aria-label=t>\n\n- z [ref=e4]</textarea><a href=/a>e][ref=e5</a>`;
  const text = await outline(body);
  assert.equal(text.match(/\[ref\]/g).length, 3);
  assert.doesNotMatch(text, /ref=/);
  assert.deepEqual(text.match(/^- (button|link|dialog|textbox)/gm), ['- button', '- textbox', '- link']);
});

test('shadow roots show their slots in place, closed and nested ones too', async () => {
  const body = `<x-card><b slot=top>Title</b>Body</x-card><div id=late></div><script>
    customElements.define('x-card', class extends HTMLElement { constructor() { super();
      const root = this.attachShadow({ mode: 'closed' });
      root.innerHTML = '<p><slot></slot></p><h3><slot name=top></slot></h3><span></span>';
      root.querySelector('span').attachShadow({ mode: 'closed' }).innerHTML = '<a href=/a>Deep</a>';
    } });</script>`;
  assert.equal(await outline(body), lines('- Body', '- heading [level=3]: Title', '- [Deep][ref]'));
  await run(`late.attachShadow({ mode: 'closed' }).innerHTML = '<p>Late</p>'`);
  assert.match(await look(), /Late/);
});

test('whatever takes clicks has a ref that works, and a container that only delegates has none', async () => {
  const snapshot = await open(`<div id=app><p>Intro</p><button>Real</button>
    <i id=bin class=icon-bin style="display:inline-block;width:20px;height:20px"></i>
    <div style="cursor:pointer" data-name=card><h3>Card</h3><p>Details</p></div>
    <ul id=list><li data-name=first>First<li data-name=second>Second</ul></div><script>
    bin.addEventListener('mousedown', () => hit('bin'));
    list.addEventListener('click', () => {});
    app.addEventListener('click', ({ target }) => hit(target.closest('[data-name]')?.dataset.name));</script>`);
  assert.equal(snapshot.match(/\[ref=/g).length, 5, snapshot);
  await click(refOf(snapshot, 'bin'));
  await click(refOf(snapshot, 'Card'));
  await click(refOf(snapshot, 'Second'));
  for (const name of ['bin', 'card', 'second']) await site.saw(name);
});

test('looking for listeners leaves the nodes intact, load after load, and reaches into shadow roots', async () => {
  for (let load = 0; load < 20; load++) {
    const snapshot =
      await open(`<button onclick="">Open</button><div id=host><b>Slotted</b></div>${'<p>Text'.repeat((load % 3) * 500)}<script>
      const root = host.attachShadow({ mode: 'closed' });
      root.innerHTML = '<slot></slot><p>Inside</p>';
      root.lastChild.addEventListener('click', () => {});</script>`);
    assert.match(unnumbered(snapshot), /^- button "Open" \[ref\]\n- Slotted\n- clickable "Inside" \[ref\]/);
  }
});

test('a control hidden behind its label or a drawing is listed once', async () => {
  const body = `<div hidden><input id=a type=checkbox checked></div><label for=a>Styled</label>
    <label><input type=radio style="position:absolute;opacity:0"> Over</label><label>Attach<input type=file hidden></label>
    <input type=checkbox hidden aria-label=Unreachable>`;
  const expected = lines(
    '- checkbox "Styled" [checked] [ref]',
    '- radio "Over" [ref]',
    '- button "Attach" [type=file] [ref]',
  );
  assert.equal(await outline(body), expected);
});

test('frames are shown in place, nested and cross-site, and their refs work from another process', async (t) => {
  const deepest = site.page(`<button onclick="hit('deepest')">Inmost</button>`);
  const cross = site.crossSite(site.page(`<p>Middle</p><iframe src="${deepest}"></iframe>`));
  const snapshot = await open(`<p>Before</p><iframe title=Pay src="${cross}" width=400 height=300></iframe>
    <iframe sandbox srcdoc="<input aria-label=Boxed>"></iframe><iframe hidden srcdoc="Hidden"></iframe><p>After</p>`);
  const expected = lines(
    '- Before',
    '- iframe "Pay":',
    '  - Middle',
    '  - iframe:',
    '    - button "Inmost" [ref]',
    '- iframe:',
    '  - textbox "Boxed" [ref]',
    '- After',
  );
  assert.equal(unnumbered(snapshot), expected);

  const other = await machine.agent();
  t.after(other.close);
  const [pageName] = (await (await fetch(`http://127.0.0.1:${machine.port}/pages`)).json()).pages;
  await other.call('click', { pageName, snapshotRef: refOf(snapshot, 'Inmost') });
  await site.saw('deepest');
});

test('a frame of a site that is not allowed is one line', async () => {
  const foreign = site.crossSite(site.page('<p>Private</p>'), 'bank.test');
  assert.equal(
    await outline(`<iframe src="${foreign}"></iframe><p>Rest`),
    lines(`- iframe [http://bank.test:${site.port} is not an allowed site]`, '- Rest'),
  );
});

test('a password shows in no value, name or text, revealed or not', async () => {
  await open(`<p id=echo></p><input id=pw type=password aria-label=Key value="open sesame"><input type=password value=ab>
    <button aria-labelledby="pw go"><span id=go>Go</span></button>`);
  await run(`pw.type = 'text'; pw.value += ' "2"'; echo.textContent = 'It is ' + pw.value`);
  for (const text of [await look({ diff: true }), await look(), await look({ find: 'open' })])
    assert.doesNotMatch(text, /sesame|"ab"/);
  assert.match(await look(), /It is ••••\n- textbox "Key" \[ref=e\d+\]: ••••/);
});

test('a DOM thousands deep is read', async () => {
  await open('<div id=top_></div>');
  await run(`let box = top_;
    for (let depth = 0; depth < 6000; depth++) {
      box = box.appendChild(document.createElement('span'));
      box.style.display = depth % 20 ? 'contents' : 'block';
    }
    box.innerHTML = '<button>Bottom</button>'`);
  assert.equal(unnumbered(await look()), '- button "Bottom" [ref]');
});

test('a hung frame does not hold up the rest', async () => {
  const hung = site.crossSite(
    site.page(
      `<script>onmessage = () => { hit('spinning'); setTimeout(() => { for (const end = Date.now() + 6000; Date.now() < end; ); }, 200) }</script>`,
    ),
  );
  await open(`<iframe src="${hung}"></iframe><p>Rest`);
  await run(`frames[0].postMessage('', '*')`);
  const text = await until('the frame to hang', async () => {
    const text = await look();
    return text.includes('responding') && text;
  });
  assert.equal(text, lines(`- iframe [http://localhost:${site.port} is not responding]`, '- Rest'));
});

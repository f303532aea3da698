import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf } from '../support/index.mjs';
import { startLooking } from './looking.mjs';

const { agent, site, open, look, run, click } = await startLooking();
const stale = (snapshotRef) => agent.refused('click', { snapshotRef, timeoutMs: 100 }, 'STALE_REF');

const ROWS = {
  'table rows': ['table', (name) => `<tr><td>Member<td><span>${name}</span><td><button>Delete</button>`],
  'list items': ['ul', (name) => `<li><span>${name}</span> <button>Delete</button>`],
  cards: ['div', (name) => `<div><p><span>${name}</span></p><p><button>Delete</button></p></div>`],
};

for (const [kind, [tag, row]] of Object.entries(ROWS)) {
  const html = (names) => names.map(row).join('');
  const page = (names) =>
    open(`<${tag} id=list>${html(names)}</${tag}><script>const spans = () => [...list.querySelectorAll('span')];
      onclick = ({ target }) => hit('${kind} ' + spans()[[...list.querySelectorAll('button')].indexOf(target)].textContent)</script>`);
  const refsOf = (snapshot) => snapshot.match(/(?<=ref=)e\d+/g);
  const rewrite = (names) =>
    run(`spans().forEach((span, index) => span.textContent = ${JSON.stringify(names)}[index])`);

  test(`${kind}: a ref follows its row through a sort in place and a re-render`, async () => {
    const [ada, grace] = refsOf(await page(['Ada', 'Grace', 'Alan']));
    await rewrite(['Grace', 'Alan', 'Ada']);
    await click(ada);
    await site.saw(`${kind} Ada`);
    await run(`list.innerHTML = ${JSON.stringify(html(['Alan', 'Grace']))}`);
    assert.equal(refsOf(await look())[1], grace);
    await stale(ada);
  });

  test(`${kind}: a recycled row retires its ref, even if only a number differs`, async () => {
    const [first] = refsOf(await page(['Order 1', 'Order 2']));
    await rewrite(['Order 3', 'Order 4']);
    assert.match(await stale(first), /Order 1.*successor.*Order 3.*\[ref=e\d+\]/);
    assert.equal(site.count(`${kind} Order 3`), 0);
  });
}

test('a new value, state or amount in the row leaves a ref as it is', async () => {
  const row = (name) =>
    `<li>${name} <b>1</b> <button onclick="this.ariaPressed = true; this.previousElementSibling.textContent++">More</button>`;
  const snapshot = await open(
    `<ul>${row('Figs')}${row('Limes')}</ul><div><button>Save</button><i id=note>Idle</i></div><div>Footer</div>`,
  );
  await click(refOf(snapshot, 'More'));
  assert.match(await click(refOf(snapshot, 'More')), /Figs 3/);
  await run(`note.textContent = 'Saved'`);
  assert.deepEqual((await look()).match(/ref=e\d+/g), snapshot.match(/ref=e\d+/g));
});

test('a new name retires a ref, and the successor that the error names works', async () => {
  const snapshot = await open(`<button id=b onclick="hit(this.textContent)">Follow</button>`);
  await run(`b.textContent = 'Unfollow'`);
  await click(refOf(await stale(refOf(snapshot, 'Follow')), 'Unfollow'));
  await site.saw('Unfollow');
});

test('a twin does not take over a ref', async () => {
  const snapshot = await open('<div id=app><button>Go</button><button>Go</button></div>');
  await run('app.firstChild.remove()');
  await stale(refOf(snapshot, 'Go'));
  const again = await open('<div id=app><button>Go</button><button>Go</button></div>');
  await run(`app.innerHTML = '<button>Go</button>'`);
  await stale(refOf(again, 'Go'));
});

test('nor does the same button in another dialog, under another heading or at another address', async () => {
  for (const [before, after, script = ''] of [
    [
      '<dialog open><p>Keep it?</p><button>OK</button></dialog>',
      '<dialog open><p>Erase it?</p><button>OK</button></dialog>',
    ],
    ['<h1>Ada</h1><button>OK</button>', '<h1>Grace</h1><button>OK</button>'],
    ['<button>OK</button>', '<button>OK</button>', `history.pushState(0, '', '?id=2')`],
  ]) {
    const snapshot = await open(`<div id=app>${before}</div>`);
    await run(`app.innerHTML = '${after}'; ${script}`);
    await stale(refOf(snapshot, 'OK'));
  }
});

test('numbers are not used again after a navigation', async () => {
  const first = refOf(await open('<button>Same</button>'), 'Same');
  const second = refOf(await open('<button>Same</button>'), 'Same');
  assert(Number(second.slice(1)) > Number(first.slice(1)));
  await stale(first);
});

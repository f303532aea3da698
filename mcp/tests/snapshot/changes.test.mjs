import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf } from '../support/index.mjs';
import { lines, startLooking, unnumbered } from './looking.mjs';

const { agent, site, open, look, run, click } = await startLooking();
const diff = async () => unnumbered(await look({ diff: true }));

test('a diff holds what was added, changed, moved and removed, and then nothing', async () => {
  await open(
    `<p id=a>Old</p><nav id=b aria-label=Menu><p>One<p>Two</nav><form aria-label=Pay id=c><p>Sum</p></form><ol id=d><li>x<li>y<li>z</ol>`,
  );
  await run(
    `a.textContent = 'New'; b.remove(); c.insertAdjacentHTML('beforeend', '<button>Send</button>'); d.append(d.firstChild)`,
  );
  const expected = lines(
    'removed: navigation "Menu"',
    'changed: New',
    'in form "Pay":',
    '  added: button "Send" [ref]',
    'elsewhere:',
    'moved: x',
  );
  assert.equal(await diff(), expected);
  assert.match(await diff(), /^Nothing has changed/);
});

test('an action reports changes that make no mutation', async () => {
  const filler = '<p>Filler</p>'.repeat(400);
  const snapshot =
    await open(`<style>#panel, .menu p { display: none } #box:checked ~ div #panel, .menu:hover p { display: block }</style>
    <input id=box type=checkbox aria-label=Show><div><div id=panel>Panel text</div></div>
    <button onclick="field.value = 'set by script'">Fill</button><div><input id=field aria-label=Field></div>
    <button popovertarget=tip>Tip</button><div id=tip popover>Popover text</div>
    <div class=menu><button>Menu</button><p>Hover text</p></div>${filler}`);
  assert.match(await click(refOf(snapshot, 'Show')), /changed: checkbox "Show" \[checked\].*\nadded: Panel text/);
  assert.match(await click(refOf(snapshot, 'Fill')), /changed: textbox "Field" \S+ "set by script"/);
  assert.match(await click(refOf(snapshot, 'Menu')), /added: Hover text/);
  const reply = await click(refOf(snapshot, 'Tip'));
  assert.match(reply, /added: Popover text/);
  assert.match(reply, /removed: Hover text/);
  assert.doesNotMatch(reply, /Filler/);
});

test('something new that only listens comes with a ref', async () => {
  const snapshot = await open(`<button id=b>Open</button><script>b.onclick = () => {
    const choice = document.body.appendChild(Object.assign(document.createElement('div'), { textContent: 'Choice' }));
    choice.addEventListener('click', () => hit('chosen'));
  }</script>`);
  await click(refOf(await click(refOf(snapshot, 'Open')), 'Choice'));
  await site.saw('chosen');
});

test('changes in other frames are reported', async () => {
  const inner = site.page(`<button onclick="parent.out.textContent = 'From inside'">Inner</button><p id=out></p>`);
  const snapshot = await open(
    `<button onclick="frames[0].out.textContent = 'From outside'">Outer</button><p id=out></p><iframe title=Side src="${inner}"></iframe>`,
  );
  assert.match(snapshot, /button "Inner"/);
  assert.match(await click(refOf(snapshot, 'Outer')), /in iframe "Side":\n {2}added: From outside/);
  assert.match(await click(refOf(snapshot, 'Inner')), /added: From inside/);
});

test('a flood of changes is capped, and a dialog among them is kept', async () => {
  const snapshot = await open(
    `<button onclick="document.body.insertAdjacentHTML('beforeend', '<p>A row of text</p>'.repeat(3000) + '<div role=dialog>Read me</div>')">Load</button>`,
  );
  const reply = await click(refOf(snapshot, 'Load'));
  assert(reply.length < 6000, `${reply.length} characters`);
  assert.match(reply, /Read me[\s\S]*more lines added/);
});

test('of a long line, the part that changed is shown', async () => {
  const snapshot = await open(
    `<button onclick="end.textContent = 'finale'">Go</button><p>${'word '.repeat(900)}<b id=end></b>`,
  );
  assert.match(await click(refOf(snapshot, 'Go')), /changed: …[a-z ]{20,100}finale/);
});

// Runs in the page: one random edit of the kinds that applications make.
function edit(seed) {
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const pick = (list) => list[random(list.length)];
  const roots = [app, ...[...app.querySelectorAll('*')].flatMap((element) => element.shadowRoot ?? [])];
  const target = pick([app, ...roots.flatMap((root) => [...root.querySelectorAll('*')])]);
  const word = `w${random(1000)}`;
  const markup = pick([
    `<p>${word} <a href=#>${word}</a></p>`,
    `<ul><li>${word} <button>Drop</button><li><label>${word}<input></label></ul>`,
    `<table><tr><td>${word}<td><input type=checkbox></table>`,
    `<details><summary>${word}</summary><p>${word}</details>`,
    `<div><label for=${word}>${word}</label><div><input id=${word}></div></div>`,
    `<div><template shadowrootmode=open><h3>${word}</h3><div><slot></slot></div></template><b>${word}</b></div>`,
  ]);
  const add = () => {
    const box = document.createElement('div');
    box.setHTMLUnsafe(markup);
    (target.matches('div, li, td') ? target : app).append(box);
  };
  if (target === app) return add();
  pick([
    add,
    add,
    () => target.remove(),
    () => target.append(word),
    () => target.toggleAttribute(pick(['hidden', 'open', 'disabled'])),
    () => target.classList.toggle('folded'),
    () => Object.assign(pick([...app.querySelectorAll('input'), {}]), { value: word, checked: random(2) }),
    () => target.parentNode.prepend(target),
  ])();
}

test('after random edits, the outline kept up step by step equals one read afresh', async () => {
  await open(`<style>.folded + * p, .folded li { display: none }</style><button onclick="for (let n = 0; n < 4; n++) edit(window.seed++ * 7919)"
    style="position:fixed;top:0;right:0">Edit</button><div id=app></div><script>seed = 1; ${edit}</script>`);
  const button = await agent.ref('Edit');
  for (let round = 0; round < 40; round++) {
    await click(button);
    // A change of attribute makes the next look read everything again.
    await run(`document.body.dataset.round = ${round}`);
    assert.match(await diff(), /^Nothing has changed/, `round ${round}`);
  }
  assert((await look()).split('\n').length > 20);
});

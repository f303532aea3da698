import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf } from '../support/index.mjs';
import { startLooking } from './looking.mjs';

const { agent, site, look, run, click } = await startLooking();

const rows = Array.from(
  { length: 5000 },
  (_, n) => `<tr><td>Part ${n}<td><button onclick="hit('edit ${n}')">Edit</button>`,
);
const url = site.page(`<h1>Stock</h1><input aria-label=Filter><table><tr><th>Name<th>Act${rows.join('')}</table>
  <h2>Totals</h2><p id=sum>All of 5000</p><dialog id=ask><p>Sure?</p><button>Yes</button></dialog>`);
const opening = await agent.call('goto', { url });

test('a new page opens with what is on screen', () => {
  assert(opening.length < 3000, `${opening.length} characters`);
  assert.match(opening, /textbox "Filter"[\s\S]*Part 3 \|[\s\S]*snapshot has more/);
});

test('the rest of a capped page is reachable by offset', async () => {
  let reply = await look();
  assert(Buffer.byteLength(reply) < 40_000 && reply.split('\n').length < 1500);
  const totals = Number(reply.match(/Totals @(\d+)/)[1]);
  const parts = new Set();
  for (;;) {
    for (const part of reply.match(/Part \d+/g)) parts.add(part);
    const offset = reply.match(/offset=(\d+)/)?.[1];
    if (!offset) break;
    reply = await look({ offset: Number(offset) });
  }
  assert.equal(parts.size, 5000);
  assert.equal(await look({ offset: totals }), '- heading [level=2]: Totals\n- All of 5000');
  await agent.refused('snapshot', { offset: 10_000_000 }, 'BAD_ARGUMENT');
});

test('find gives a row with its header and a ref that works', async () => {
  const found = await look({ find: 'part 4321' });
  assert.match(found, /^- table:\n {2}- Name \| Act\n {2}- Part 4321 \| button "Edit" \[ref=e\d+\]$/);
  await click(refOf(found, 'Edit'));
  await site.saw('edit 4321');
  assert.match(await look({ find: 'no such part' }), /^No line holds/);
});

test('a target is the root', async () => {
  assert.equal(await look({ selector: '#sum' }), '- All of 5000');
});

test('a modal comes first, then what is on screen', async () => {
  await run(`document.querySelectorAll('tr')[2501].scrollIntoView(); ask.showModal()`);
  const view = await look({ maxChars: 2000 });
  assert(view.length <= 2000);
  assert.match(view, /^- dialog \[modal\]:\n {2}- Sure\?\n {2}- button "Yes"[\s\S]*Part 2500 /);
  assert.doesNotMatch(view, /Part 1 /);
});

test('the first action on a page that no snapshot has read gets the time to read it', async () => {
  const list = '<li><button>Edit</button> <a href=#>More</a>'.repeat(15_000);
  await agent.call('goto', { url: site.page(`<button id=go onclick="hit('went')">Go</button><ul>${list}</ul>`) });
  await agent.call('click', { selector: '#go', timeoutMs: 0 });
  await site.saw('went');
});

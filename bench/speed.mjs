// Time, tokens and memory of everyday agent work, over MCP stdio.   node speed.mjs [contestant...]
import assert from 'node:assert/strict';
import { getEncoding } from 'js-tiktoken';
import { chosen, countRefs, refOf, start } from './lib/contestants.mjs';
import { readPages } from './lib/pages.mjs';
import { medianMs, report } from './lib/report.mjs';
import { startSite } from './lib/site.mjs';

const encoding = getEncoding('o200k_base');
const tokens = (text) => encoding.encode(text, 'all').length;
const words = (text) => text.match(/\p{L}{4,}/gu) ?? [];

const ORDERS = `<nav>${Array.from({ length: 30 }, (_, i) => `<a href="#${i}">Section ${i}</a> `).join('')}</nav>
  <label>Customer <input id=who></label><button id=add>Add order</button><ul id=list></ul>
  <table>${Array.from({ length: 40 }, (_, i) => `<tr><td>Part ${i}<td>${i * 7} in stock<td><button>Edit ${i}</button>`).join('')}</table>
  <script>add.onclick = async () => {
    await (await fetch('/slow?ms=20')).text();
    list.insertAdjacentHTML('beforeend', '<li>Saved for ' + who.value);
  }</script>`;

async function singleCalls(agent, site, score) {
  await agent.goto(
    site.page(
      '/form',
      `<label>Name <input oninput="window.typed = this.value"></label><button onclick="clicks.value++">Count</button><output id=clicks>0</output>`,
    ),
  );
  const snapshot = await agent.look();
  site.hits.length = 0;
  score['evaluate ms'] = await medianMs(15, async (n) =>
    assert.match(await agent.evaluate(`${n} + 7000`), new RegExp(`${n + 7000}`)),
  );
  score['click ms'] = await medianMs(15, () => agent.click(refOf(snapshot, 'Count')));
  score['type ms'] = await medianMs(15, (n) => agent.type(refOf(snapshot, 'Name'), `Ada Lovelace ${n}`));
  await agent.evaluate(`hit(clicks.value + ' clicks, ' + typed)`);
  assert(await site.saw('16 clicks, Ada Lovelace 15'));
  score['screenshot ms'] = await medianMs(7, () => agent.screenshot());
  score['goto ms'] = await medianMs(9, (n) => agent.goto(site.page(`/small-${n}`, `<h1>Page ${n}</h1>`)));
}

/** Open, then five times type and click. It looks only when the last reply lacks what it needs. */
async function flow(agent, site, score) {
  let calls, replies;
  const counted = async (reply) => {
    calls++;
    replies.push(await reply);
    return replies.at(-1);
  };
  score['flow ms'] = await medianMs(3, async (run) => {
    [calls, replies] = [0, []];
    let snapshot = await counted(agent.goto(site.page(`/orders-${run}`, ORDERS)));
    if (!snapshot.includes('Add order')) snapshot = await counted(agent.look());
    for (const customer of ['Ada', 'Grace', 'Edsger', 'Barbara', 'Niklaus']) {
      await counted(agent.type(refOf(snapshot, 'Customer'), customer));
      let seen = await counted(agent.click(refOf(snapshot, 'Add order')));
      while (!seen.includes(`Saved for ${customer}`)) {
        assert(calls < 200, 'the result never showed');
        seen = snapshot = await counted(agent.look());
      }
    }
  });
  score['flow calls'] = calls;
  score['flow tokens'] = tokens(replies.join('\n'));
}

/** Whole-page snapshots. Coverage is the share of the page's visible words that they hold. */
async function realPages(agent, site, score) {
  const total = { ms: 0, tokens: 0, refs: 0, words: 0, found: 0 };
  for (const [file, html] of readPages()) {
    await agent.goto(site.raw(`/${file}`, html));
    let snapshot;
    let ms = 0;
    for (let run = 0; run < 3; run++) {
      await agent.evaluate(`document.body.prepend('edit ${run} ')`);
      const began = performance.now();
      snapshot = await agent.lookAtAll();
      ms += (performance.now() - began) / 3;
    }
    const visible = new Set(
      words(
        (
          await agent.evaluate(
            `[...new Set(document.body.innerText.match(/\\p{L}{4,}/gu))].filter((_, i) => i % 5 == 0).join(' ').replace(/^|$/g, '§')`,
          )
        )
          .match(/§(.*?)§/)[1]
          .toLowerCase(),
      ),
    );
    const lower = snapshot.toLowerCase();
    score[`snapshot ${file} ms`] = ms;
    total.ms += ms;
    total.tokens += tokens(snapshot);
    total.refs += countRefs(snapshot);
    total.words += visible.size;
    total.found += [...visible].filter((word) => lower.includes(word)).length;
  }
  Object.assign(score, {
    'snapshots ms': total.ms,
    'snapshots tokens': total.tokens,
    'snapshots refs': total.refs,
    'snapshots coverage %': (100 * total.found) / total.words,
  });
}

const site = await startSite();
const scores = {};
// Otherwise the first contestant would pay some 30 ms for this process's own cold MCP client.
await (await start(chosen()[0])).close();
for (const name of chosen()) {
  const agent = await start(name);
  const score = { 'start ms': agent.startMs, tools: agent.tools.length };
  scores[name] = score;
  score['catalogue tokens'] = tokens(
    JSON.stringify(agent.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))),
  );
  try {
    for (const part of [singleCalls, flow, realPages])
      if ((process.env.PARTS ?? part.name).includes(part.name)) await part(agent, site, score);
    score['server peak MB'] = agent.memoryMb();
  } finally {
    await agent.close();
  }
}
site.close();
report(scores);

// Runs trap pages: each is { name: async (t) => {...} } and passes when it does not throw.
import assert from 'node:assert/strict';
import { chosen, refOf, start } from './contestants.mjs';
import { report } from './report.mjs';
import { startSite } from './site.mjs';

function toolkit(agent, site, name) {
  const t = {
    site,
    agent,
    async open(body, csp) {
      await agent.goto(site.page(`/${encodeURIComponent(name)}`, body, csp));
      t.snapshot = await agent.look();
      return t.snapshot;
    },
    click: (label) => agent.click(refOf(t.snapshot, label)),
    type: (label, text) => agent.type(refOf(t.snapshot, label), text),
    happened: async (hit) => assert(await site.saw(hit), `the page never saw "${hit}"`),
    never: async (hit) => assert(!(await site.saw(hit, 300)), `the page saw "${hit}"`),
    /** Resolves to whether the call reported an error. */
    refused: (call) =>
      call.then(
        () => false,
        () => true,
      ),
    async within(ms, call) {
      const began = performance.now();
      const reply = await call().catch((error) => error.message);
      assert(performance.now() - began < ms, `took over ${ms} ms`);
      return reply;
    },
  };
  return t;
}

export async function runTraps(traps) {
  const site = await startSite();
  const scores = {};
  for (const name of chosen()) {
    const score = {};
    scores[name] = score;
    let agent;
    for (const [trap, run] of Object.entries(traps)) {
      if (!trap.includes(process.env.ONLY ?? '')) continue;
      agent ??= await start(name);
      site.hits.length = 0;
      try {
        await run(toolkit(agent, site, trap));
        score[trap] = 'ok';
      } catch (error) {
        score[trap] = 'FAIL';
        console.error(`${name}: ${trap}: ${error.message.replace(/\s+/g, ' ').slice(0, 160)}`);
      }
      // A failure or an open dialog must not spill into the next trap.
      if (score[trap] !== 'ok' || trap.includes('dialog')) agent = void (await agent.close());
    }
    await agent?.close();
    const results = Object.values(score);
    score.passed = `${results.filter((result) => result === 'ok').length}/${results.length}`;
  }
  site.close();
  report(scores);
}

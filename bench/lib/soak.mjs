// Many agents work at once while the relay, the worker and tabs are killed. Pages count what reached them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMachine, signal, startSite, textOf } from '../../mcp/tests/support/index.mjs';

const TIMEOUT_MS = 15_000;
/** A call may also spend this long reaching the browser and awaiting its input's consequences. */
const DEADLINE_MS = TIMEOUT_MS + 20_000;
/** Faults fill the first part of the run. The rest is calm, so that one relay lives long enough to show a leak. */
const STORMY_SHARE = 0.5;
const WARM_SHARE = 0.7;

/** A linear congruential generator: the same seed gives the same faults. */
function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

const residentMb = (pid) => Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s+(\d+)/)[1]) / 1024;

async function heapMb(session) {
  await session.send('HeapProfiler.collectGarbage');
  const { usedSize } = await session.send('Runtime.getHeapUsage');
  await session.detach();
  return usedSize / 2 ** 20;
}

export async function soak({ agents: agentCount, calls: callCount, callsPerFault, seed }) {
  const [site, machine] = [await startSite(), await createMachine()];
  const chrome = await machine.chrome({ debug: 'pipe' });
  const agents = await Promise.all(Array.from({ length: agentCount }, () => machine.agent()));
  const random = randomFrom(seed);
  const counts = { calls: 0, 'longest call ms': 0 };
  const count = (what) => {
    counts[what] = (counts[what] ?? 0) + 1;
  };
  const confirmed = [];

  // Each on a site of its own, so that a crash takes one tab.
  const urls = agents.map((_, id) => {
    const body = `<h1>Tab ${id}.</h1><input aria-label=Token id=token><p id=last></p>
      <button onclick="hit(['${id}', last.textContent = token.value])">Send</button>`;
    return site.crossSite(site.page(body), `tab${id}.localhost`);
  });

  /** The reply, or undefined after a failure. */
  async function call(id, tool, args) {
    const began = performance.now();
    const result = await agents[id].result(tool, { ...args, pageName: `tab-${id}` }, { timeout: 2 * DEADLINE_MS });
    counts.calls++;
    counts['longest call ms'] = Math.max(counts['longest call ms'], Math.round(performance.now() - began));
    if (result.isError) count(`errors ${textOf(result).match(/\w+/)[0]}`);
    return result.isError ? undefined : textOf(result);
  }

  async function round(id, token) {
    const timeoutMs = TIMEOUT_MS;
    const typed = await call(id, 'type', { name: 'Token', text: token, timeoutMs });
    if (!typed?.includes(`holds "${token}"`)) return false;
    const clicked = await call(id, 'click', { name: 'Send', timeoutMs });
    if (!clicked) return false;
    if (!/Still pending|Failed request|page closed/.test(clicked)) confirmed.push(`${id},${token}`);
    const [tool, args] = random(2) ? ['snapshot'] : ['evaluate', { code: 'document.body.innerText', timeoutMs }];
    const seen = await call(id, tool, args);
    if (seen) assert(seen.includes(`Tab ${id}.`), `agent ${id} read another tab: ${seen}`);
    return Boolean(seen);
  }

  let rounds = 0;
  const workUntil = (total) =>
    Promise.all(
      agents.map(async (_, id) => {
        for (let isLoaded = total > callCount * WARM_SHARE; counts.calls < total; ) {
          isLoaded = isLoaded
            ? await round(id, `${id}-${++rounds}`)
            : await call(id, 'goto', { url: urls[id], timeoutMs: TIMEOUT_MS });
        }
      }),
    );

  const tabAt = async (url) => (await chrome.tabs()).find((tab) => tab.url === url).targetId;
  const faults = {
    'relay killed': () => machine.relayPids().map((pid) => signal(pid)),
    'worker stopped': () => chrome.stopWorker(),
    'tab closed': async (url) => chrome.cdp.send('Target.closeTarget', { targetId: await tabAt(url) }),
    'tab crashed': async (url) => void (await chrome.cdp.attach(await tabAt(url))).send('Page.crash').catch(() => {}),
  };

  async function disturb() {
    for (
      let due = callsPerFault, turn = random(4);
      due < callCount * STORMY_SHARE;
      due += callsPerFault / 2 + random(callsPerFault)
    ) {
      while (counts.calls < due) await sleep(20);
      const [name, fault] = Object.entries(faults)[turn++ % 4];
      // The tab may be between lives.
      await (async () => fault(urls[random(agentCount)]))().then(
        () => count(name),
        () => {},
      );
    }
  }

  const memory = async () => ({
    server: Math.max(...agents.map(({ pid }) => residentMb(pid))),
    relay: residentMb(machine.relayPids()[0]),
    extension: await heapMb(await chrome.worker()),
    page: await heapMb(await chrome.cdp.attach(await tabAt(urls[0]))),
  });

  await Promise.all([workUntil(callCount * WARM_SHARE), disturb()]);
  const [warm, errorsSoFar] = [
    await memory(),
    JSON.stringify(Object.entries(counts).filter(([what]) => what.startsWith('errors'))),
  ];
  await workUntil(callCount);
  const last = await memory();

  const reached = new Set(site.hits);
  assert.deepEqual(
    site.hits.filter((hit) => !/^(\d+),\1-\d+$/.test(hit)),
    [],
    'input reached the wrong tab',
  );
  assert.equal(reached.size, site.hits.length, 'a click landed twice');
  assert.deepEqual(
    confirmed.filter((hit) => !reached.has(hit)),
    [],
    'a reported click never reached its page',
  );
  assert(counts['longest call ms'] < DEADLINE_MS, 'a call outlived its deadline');
  assert.equal(
    JSON.stringify(Object.entries(counts).filter(([what]) => what.startsWith('errors'))),
    errorsSoFar,
    'calls failed with no fault',
  );
  const megabytes = Object.keys(warm).map((part) => [
    `${part} MB`,
    `${warm[part].toFixed(1)} → ${last[part].toFixed(1)}`,
  ]);
  const growing = Object.keys(warm).filter((part) => last[part] > warm[part] * 1.1 + 1);
  return { figures: { ...counts, 'confirmed clicks': confirmed.length, ...Object.fromEntries(megabytes) }, growing };
}

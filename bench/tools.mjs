// Each tool through MCP, batch and the command line, on small and hard pages, beside what Chrome needs for the bare input.
// Times are medians in milliseconds.   ONLY=text picks pages.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startAll } from '../mcp/tests/support/index.mjs';
import { hardPages } from './lib/hard-pages.mjs';
import { median, report } from './lib/report.mjs';
import { otherCalls, pageCalls } from './lib/tool-calls.mjs';

const { agent, site, machine, chrome } = await startAll({ args: ['--tools', 'all'], chrome: { debug: 'pipe' } });
writeFileSync(join(machine.cwd, 'note.txt'), 'A note');

const kebab = (name) => name.replaceAll('_', '-').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const flag = ([name, value]) => `--${kebab(name)}=${typeof value === 'object' ? JSON.stringify(value) : value}`;
const ROUTES = {
  MCP: (tool, args) => agent.call(tool, args),
  batch: (tool, args) => agent.call('batch', { ops: [{ tool, args }] }),
  command: (tool, args) => machine.ok([kebab(tool), ...Object.entries(args).map(flag)]),
};

let count = 0;

/** The first call's time, then the median of the others. */
async function timed(runs, work, before) {
  const times = [];
  for (let run = 0; run <= runs; run++) {
    await before?.();
    const began = performance.now();
    await work(++count);
    times.push(performance.now() - began);
  }
  return [times[0], median(times.slice(1))];
}

async function timeTools(calls, route, runs) {
  const score = {};
  // In a new tab, since `console` leaves Chrome looking for issues, which slows the loads after it.
  await route('goto', { url: 'about:blank' });
  await route('page_close', {});
  for (const [tool, { args = {}, before }] of Object.entries(calls)) {
    const call = (n) => route(tool, typeof args === 'function' ? args(n) : args);
    try {
      const [first, usual] = await timed(runs, call, before && (() => route(...before)));
      score[tool] = usual;
      // It reads the whole page, to have something to compare with.
      if (tool === 'click') score['click, the first'] = first;
    } catch ({ message }) {
      score[tool] = message.match(/\[\w+\]/)?.[0] ?? message;
    }
  }
  return score;
}

/** Over Chrome's own pipe, in a tab in front, with no search for the target and no look at the result. */
async function timeChrome(url, runs) {
  const tab = await chrome.cdp.openTab();
  await tab.send('Page.enable');
  const load = () => Promise.all([once(chrome.cdp, 'Page.loadEventFired'), tab.send('Page.navigate', { url })]);
  const score = { 'Chrome: load': (await timed(runs, load))[1] };
  const at = await tab.evaluate('count.scrollIntoView(), count.getBoundingClientRect().toJSON()');
  const mouse = (type) =>
    tab.send('Input.dispatchMouseEvent', { type, x: at.x + 5, y: at.y + 5, button: 'left', clickCount: 1 });
  // Otherwise the layout that input causes would be left for the next run.
  const laidOut = () => tab.evaluate('document.body.offsetHeight');
  const click = () => Promise.all(['mousePressed', 'mouseReleased'].map(mouse)).then(laidOut);
  score['Chrome: click'] = (await timed(runs, click))[1];
  const type = async (n) => {
    await tab.evaluate('field.select()');
    await tab.send('Input.insertText', { text: `Ada Lovelace ${n}` }).then(laidOut);
  };
  score['Chrome: type'] = (await timed(runs, type))[1];
  await chrome.cdp.send('Target.closeTarget', { targetId: tab.targetId });
  return score;
}

test('tools', async () => {
  const [byRoute, byPage] = [{}, {}];
  for (const [page, url] of Object.entries(await hardPages(site))) {
    if (!page.includes(process.env.ONLY ?? '')) continue;
    const runs = page === 'small' ? 11 : page === '50,000 rows' ? 1 : 3;
    const floor = await timeChrome(url, runs);
    byPage[page] = { ...floor, ...(await timeTools(pageCalls(url), ROUTES.MCP, runs)) };
    if (page !== 'small' && page !== 'documentation') continue;
    for (const [name, route] of Object.entries(ROUTES)) {
      byRoute[`${page}: ${name}`] = await timeTools({ ...pageCalls(url), ...otherCalls(url) }, route, runs);
    }
  }
  const [, spawning] = await timed(11, () => machine.ok([], { command: 'true' }));
  for (const [name, score] of Object.entries(byRoute)) if (name.endsWith('command')) score['any process'] = spawning;
  report(byRoute);
  console.log();
  report(byPage);
});

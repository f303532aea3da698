// Runs client scenarios, each { name: async (c) => {...} }, against a fresh browser endpoint.
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { chosen, openEndpoint } from './endpoints.mjs';
import { report } from './report.mjs';
import { startSite } from './site.mjs';

function toolkit(address, site) {
  const open = [];
  return {
    site,
    address,
    async playwright(body) {
      const browser = await chromium.connectOverCDP(address());
      open.push(() => browser.close());
      const context = browser.contexts()[0];
      if (body === undefined) return { browser, context };
      const page = await context.newPage();
      await page.goto(site.page('/main', body));
      return { browser, context, page };
    },
    async puppeteer(body) {
      const browser = await puppeteer.connect({ browserWSEndpoint: address(), defaultViewport: null });
      open.push(() => browser.disconnect());
      if (body === undefined) return { browser };
      const page = await browser.newPage();
      await page.goto(site.page('/main', body));
      return { browser, page };
    },
    leave: () => Promise.race([Promise.allSettled(open.map((close) => close())), sleep(1000)]),
  };
}

export async function runScenarios(scenarios) {
  process.on('unhandledRejection', (error) => console.error(`client error: ${error.message}`));
  const site = await startSite();
  const scores = {};
  for (const name of chosen()) {
    const score = {};
    scores[name] = score;
    let endpoint;
    for (const [scenario, run] of Object.entries(scenarios)) {
      if (!scenario.includes(process.env.ONLY ?? '')) continue;
      endpoint ??= await openEndpoint(name);
      site.hits.length = 0;
      const c = toolkit(endpoint.address, site);
      const late = sleep(10_000, null, { ref: false }).then(() => 'no answer in 10 s');
      const failure = await Promise.race([
        run(c).then(
          () => null,
          (error) => error.message,
        ),
        late,
      ]);
      await c.leave();
      score[scenario] = failure ? 'FAIL' : 'ok';
      if (!failure) continue;
      console.error(`${name}: ${scenario}: ${failure.replace(/\s+/g, ' ').slice(0, 160)}`);
      endpoint = void (await endpoint.close());
    }
    await endpoint?.close();
    const results = Object.values(score);
    score.passed = `${results.filter((result) => result === 'ok').length}/${results.length}`;
  }
  site.close();
  report(scores);
  process.exit();
}

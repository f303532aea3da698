import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { startShop } from '../../../scripts/shop/server.mjs';
import { CHROME } from '../support/chrome.mjs';
import { OFFLINE_FLAGS } from '../support/flags.mjs';
import { onEnd, REPOSITORY, scratch, startAll } from '../support/index.mjs';

const { agent, site, machine } = await startAll({ args: ['--tools', 'all'] });
const shop = await startShop();
onEnd(shop.close);
const run = promisify(execFile);
const executablePath = (await run('sh', ['-c', 'command -v "$0"', CHROME])).stdout.trim();

async function exported(format) {
  return readFileSync((await agent.call('record', { action: 'export', format })).match(/Saved to (.+)/)[1]);
}

/** Runs specs, by file name, under stock Playwright in a fresh browser. Returns whether each passed. */
async function underPlaywright(specs, env) {
  const cwd = scratch();
  symlinkSync(join(REPOSITORY, 'node_modules'), join(cwd, 'node_modules'));
  const config = {
    workers: 1,
    timeout: 90_000,
    expect: { timeout: 4000 },
    use: { launchOptions: { executablePath, args: OFFLINE_FLAGS } },
  };
  writeFileSync(join(cwd, 'playwright.config.mjs'), `export default ${JSON.stringify(config)}`);
  for (const [name, spec] of Object.entries(specs)) writeFileSync(join(cwd, `${name}.spec.js`), spec);
  const { NODE_TEST_CONTEXT: _, ...inherited } = process.env;
  const cli = join(REPOSITORY, 'node_modules/@playwright/test/cli.js');
  const { stdout } = await run(process.execPath, [cli, 'test', '--reporter=json'], {
    cwd,
    env: { ...inherited, ...env },
  }).catch((failed) => failed);
  const outcome = ({ title, specs: [{ tests }] }) => [
    title.split('.')[0],
    tests[0].results[0].error?.message ?? 'passed',
  ];
  return Object.fromEntries(JSON.parse(stdout).suites.map(outcome));
}

/** The shop, except that orders fail. */
const brokenShop = () => {
  for (const file of ['shop.js', 'shop.css']) {
    site.route(`/${file}`, async (_, response) =>
      response
        .writeHead(200, { 'content-type': file.endsWith('js') ? 'text/javascript' : 'text/css' })
        .end(await (await fetch(shop.url + file)).text()),
    );
  }
  site.route('/orders', (_, response) => response.writeHead(500).end());
  return site.route('/', async (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(await (await fetch(shop.url)).text()),
  );
};

test('a flow on the shop, from tools and from plain input, replays and notices a broken shop', async () => {
  await agent.call('goto', { url: shop.url });
  await agent.call('record', { action: 'start' });
  await agent.call('type', { role: 'spinbutton', nth: 1, text: '3' });
  await agent.call('click', { name: 'Add to cart', nth: 1 });
  await agent.call('click', { name: 'Check out' });
  const fields = Object.entries({ Name: 'Ada', Email: 'ada@example.com', Delivery: 'Express', 'Gift wrap': 'true' });
  await agent.call('fill_form', { fields: fields.map(([name, value]) => ({ name, value })) });
  await agent.call('click', { name: 'Place order' });
  const [byTools, ops, gif] = [
    String(await exported('playwright')),
    String(await exported('batch')),
    await exported('gif'),
  ];
  assert.match(byTools, /getByRole\("button", \{ name: "Place order", exact: true \}\)\.click\(\);\n {2}await expect/);
  assert.equal(String(gif.subarray(0, 6)), 'GIF89a');
  assert(gif.toString('latin1').split('\x21\xf9\x04').length > 8, 'a picture for each step');

  await agent.call('goto', { url: `${shop.url}?person` });
  await agent.call('record', { action: 'start' });
  const browser = await chromium.connectOverCDP(machine.wsEndpoint);
  const page = browser
    .contexts()[0]
    .pages()
    .find((candidate) => candidate.url().endsWith('?person'));
  await page.locator('[name=quantity]').nth(1).click({ clickCount: 3 });
  await page.keyboard.type('3\n');
  await page.click('#begin-checkout');
  await page.click('[name=name]');
  await page.keyboard.type('Ada');
  for (const text of ['ada@example.com', 'E', ' ', '\n']) {
    await page.keyboard.press('Tab');
    await page.keyboard.type(text);
  }
  await page.locator('#outcome', { hasText: /\d/ }).waitFor();
  await browser.close();
  const byPerson = String(await exported('playwright'));

  await machine.ok(['batch', '-'], { input: ops, cwd: scratch() });
  const broken = brokenShop();
  const outcomes = await underPlaywright({
    byTools,
    byPerson,
    brokenTools: byTools.replace(shop.url, broken),
    brokenPerson: byPerson.replace(shop.url, broken),
  });
  assert.deepEqual([outcomes.byTools, outcomes.byPerson], ['passed', 'passed'], byTools + byPerson);
  for (const name of ['brokenTools', 'brokenPerson']) assert.match(outcomes[name], /toBeVisible/);
  assert.equal(shop.orders.length, 5);
  for (const order of shop.orders) assert.deepEqual(order, shop.orders[0]);
});

test('passwords become variables and page text stays text, across pages, frames and dialogs', async () => {
  const odd = `"'\`); process.exit(7) // \${x} \\ </script>`;
  const html = odd.replaceAll('<', '&lt;');
  const inner = site.crossSite(site.page(`<button ondblclick="hit('twice')">Inner</button>`));
  const home = site.page(
    '/home',
    `<h1>${html}</h1><button onclick="hit(prompt('Why?'))">${html}</button><iframe src="${inner}"></iframe>`,
  );
  const login = site.page(
    `<form onsubmit="hit(pw.value); location = '${home}'; return false"><label>Your password <input id=pw type=password></label></form>`,
  );
  await agent.call('page_open', { name: 'login' });
  await agent.call('record', { action: 'start' });
  await agent.call('goto', { url: login });
  await agent.call('type', { name: 'Your password', text: 'hunter2', submit: true });
  await agent.call('click', { name: odd, role: 'button' });
  await agent.call('dialog', { action: 'accept', text: 'because' });
  await agent.call('click', { name: 'Inner', clickCount: 2 });
  const [spec, ops] = [String(await exported('playwright')), String(await exported('batch'))];
  assert.doesNotMatch(spec + ops, /hunter2/);

  const env = { DEV_BROWSER_SECRET_YOUR_PASSWORD: 'from the environment' };
  for (const replay of [
    async () => assert.deepEqual(await underPlaywright({ spec }, env), { spec: 'passed' }, spec),
    () => machine.ok(['batch', '-'], { input: ops, env, cwd: scratch() }),
  ]) {
    site.hits.length = 0;
    await replay();
    assert.deepEqual(site.hits.slice(0, 2), ['from the environment', 'because']);
  }
  await site.saw('twice');
  const outside = [{ tool: 'type', args: { selector: 'input' }, textFromEnv: 'PATH' }];
  assert.match(await agent.refused('batch', { ops: outside }, 'BAD_ARGUMENT'), /DEV_BROWSER_SECRET_/);
});

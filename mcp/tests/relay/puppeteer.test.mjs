// Stock Puppeteer, and the MCP servers that are built on it and on Playwright.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, test } from 'node:test';
import puppeteer, { KnownDevices } from 'puppeteer-core';
import { startAgent } from '../support/agent.mjs';
import { connectCdp, REPOSITORY, scratch, textOf, until } from '../support/index.mjs';
import { closeTabs, puppeteerOn, startEndpoint } from './clients.mjs';

const { site, address, httpAddress } = await startEndpoint();
const open = (t, body = '') => puppeteerOn(t, address, site.page(body));
afterEach(() => closeTabs(address));

test('connects by browserURL and finds the pages that are there', async (t) => {
  const { page } = await open(t, '<input>');
  const browser = await puppeteer.connect({ browserURL: httpAddress, defaultViewport: null });
  t.after(() => browser.disconnect());
  const same = (await browser.pages()).find((other) => other.url() === page.url());
  await same.type('input', 'typed');
  assert.equal(await page.$eval('input', (input) => input.value), 'typed');
  assert.match(await browser.version(), /^Chrome\/\d+\.\d+\.\d+\.\d+$/);
  const session = await browser.target().createCDPSession();
  assert((await session.send('Target.getTargets')).targetInfos.some(({ url }) => url === page.url()));
});

test('arguments keep their nulls and their order', async (t) => {
  const { page } = await open(t);
  const values = [null, { z: null, a: [null, { y: null }] }, 'text'];
  assert.equal(await page.evaluate((...values) => JSON.stringify(values), ...values), JSON.stringify(values));
});

test('targets appear, change and go', async (t) => {
  const { browser, page } = await open(t);
  const url = site.page('popup');
  await page.evaluate((url) => void window.open(url), url);
  const target = await browser.waitForTarget((target) => target.url() === url);
  assert.equal(target.opener(), page.target());
  const popup = await target.page();
  await popup.evaluate(() => history.pushState(0, '', '/pushed'));
  await browser.waitForTarget((target) => target.url().endsWith('/pushed'));
  await popup.close();
  assert(!browser.targets().includes(target));
});

test('interception and HTTP authentication', async (t) => {
  const { page } = await open(t);
  const locked = site.route('/locked', ({ headers }, response) =>
    response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic' }).end(headers.authorization),
  );
  await page.authenticate({ username: 'u', password: 'p' });
  await page.setRequestInterception(true);
  page.on('request', (request) =>
    request.url().endsWith('/api') ? request.respond({ body: 'mock' }) : request.continue(),
  );
  assert.equal(await (await page.goto(locked)).text(), 'Basic dTpw');
  assert.equal(await page.evaluate(() => fetch('/api').then((r) => r.text())), 'mock');
});

test('a device, a time zone, exposed functions and workers', async (t) => {
  const { page } = await open(t, '<meta name=viewport content="width=device-width">');
  await page.emulate(KnownDevices['iPhone 13']);
  await page.emulateTimezone('Asia/Tokyo');
  await page.exposeFunction('add', (a, b) => a + b);
  const seen = await page.evaluate(async () => [innerWidth, new Date().getTimezoneOffset(), await add(1, 2)]);
  assert.deepEqual(seen, [390, -540, 3]);
  assert.match(await page.evaluate('navigator.userAgent'), /iPhone/);
  await page.evaluate(`void (window.w = new Worker(URL.createObjectURL(new Blob(['self.n = 5']))))`);
  await until('the worker', async () => (await page.workers()[0].evaluate('self.n')) === 5);
});

test('cookies, uploads and downloads', async (t) => {
  const { browser, page } = await open(t, '<input type=file><a download=got.txt href="/slow?ms=1">get</a>');
  await browser.setCookie({ name: 'p', value: '1', domain: '127.0.0.1' });
  assert.equal(await page.evaluate('document.cookie'), 'p=1');
  await browser.deleteCookie(...(await browser.cookies()));
  assert.deepEqual(await page.cookies(), []);
  const folder = scratch();
  writeFileSync(join(folder, 'up.txt'), 'up');
  const [chooser] = await Promise.all([page.waitForFileChooser(), page.click('input')]);
  await chooser.accept([join(folder, 'up.txt')]);
  assert.equal(await page.$eval('input', (input) => input.files[0].text()), 'up');
  const session = await page.createCDPSession();
  await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: folder });
  await page.click('a');
  await until(
    'the file',
    () => existsSync(join(folder, 'got.txt')) && readFileSync(join(folder, 'got.txt'), 'utf8') === 'ok',
  );
});

test('an input takes several files, in another process too', async (t) => {
  const { page } = await open(t, `<iframe src="${site.crossSite(site.page('<input type=file multiple>'))}"></iframe>`);
  const [folder, big] = [scratch(), randomBytes(7 << 20)];
  const paths = ['bïg "one".png', 'empty.txt'].map((name) => join(folder, name));
  writeFileSync(paths[0], big);
  writeFileSync(paths[1], '');
  const frame = page.frames()[1];
  await (await frame.$('input')).uploadFile(...paths);
  const described = await frame.$eval('input', async ({ files }) => {
    await fetch('/sink', { method: 'POST', body: await files[0].arrayBuffer() });
    return [...files].map(({ name, type, size }) => [name, type, size]);
  });
  assert.deepEqual(described, [
    ['bïg "one".png', 'image/png', big.length],
    ['empty.txt', 'text/plain', 0],
  ]);
  assert(site.requests.find(({ path }) => path === '/sink').body.equals(big));
});

test('PDF, accessibility, metrics, CSS coverage and a trace', async (t) => {
  const { page } = await open(t, '<style>b { color: red } i { color: blue }</style><button><b>Press</b></button>');
  assert.equal(Buffer.from(await page.pdf()).toString('latin1', 0, 4), '%PDF');
  assert.match(JSON.stringify(await page.accessibility.snapshot()), /"button".*"Press"/);
  assert((await page.metrics()).Nodes > 0);
  await page.coverage.startCSSCoverage();
  await page.tracing.start();
  await page.reload();
  assert(JSON.parse(Buffer.from(await page.tracing.stop())).traceEvents.length > 0);
  assert.equal((await page.coverage.stopCSSCoverage()).at(-1).ranges.length, 1);
});

test('window bounds', async (t) => {
  const { browser, page } = await open(t);
  const id = await page.windowId();
  const before = await browser.getWindowBounds(id);
  await browser.setWindowBounds(id, { width: 900, height: 700 });
  await until('the new size', async () => (await browser.getWindowBounds(id)).width === 900);
  await browser.setWindowBounds(id, { width: before.width, height: before.height });
});

test('a screencast sends frames for as long as they are acknowledged', async (t) => {
  const { page } = await open(t, '<script>setInterval(() => (document.body.textContent = Date.now()), 16)</script>');
  const session = await page.createCDPSession();
  const sizes = [];
  session.on('Page.screencastFrame', ({ sessionId, data }) => {
    sizes.push(Buffer.from(data, 'base64').readUInt32BE(16));
    session.send('Page.screencastFrameAck', { sessionId }).catch(() => {});
  });
  await session.send('Page.startScreencast', { format: 'png', maxWidth: 200 });
  await until('frames', () => sizes.length > 8);
  await session.send('Page.stopScreencast');
  assert(
    sizes.every((width) => width > 190 && width <= 200),
    `${sizes}`,
  );
});

test('a screencast that starts again and again sends only frames of its own format', async (t) => {
  const { page } = await open(t, '<script>setInterval(() => (document.body.textContent = Date.now()), 16)</script>');
  const session = await page.createCDPSession();
  const starts = new Set();
  session.on('Page.screencastFrame', ({ data }) => starts.add(Buffer.from(data, 'base64').toString('latin1', 1, 4)));
  for (let pause = 0; pause < 40; pause++) {
    await page.evaluate((ms) => new Promise((done) => setTimeout(done, ms)), pause);
    const frame = new Promise((arrived) => session.once('Page.screencastFrame', arrived));
    await session.send('Page.startScreencast', { format: 'png', maxWidth: 200 });
    await frame;
    await session.send('Page.stopScreencast');
  }
  assert.deepEqual([...starts], ['PNG']);
});

test('/json/list gives a socket for each page', async (t) => {
  const { page } = await open(t, 'listed');
  const listed = (await (await fetch(`${httpAddress}/json/list`)).json()).find(({ url }) => url === page.url());
  const cdp = await connectCdp(listed.webSocketDebuggerUrl);
  await cdp.send('Runtime.enable');
  assert(cdp.events('Runtime.executionContextCreated').length > 0);
  assert.equal((await cdp.send('Runtime.evaluate', { expression: 'document.body.innerText' })).result.value, 'listed');
  await page.close();
  await cdp.closed;
});

async function server(t, script, args) {
  const env = { ...process.env, CI: '1', HOME: scratch() };
  const agent = await startAgent({
    command: process.execPath,
    args: [join(REPOSITORY, 'node_modules', script), ...args],
    env,
    cwd: scratch(),
  });
  t.after(agent.close);
  return async (name, args = {}) => {
    const result = await agent.client.callTool({ name, arguments: args });
    assert(!result.isError, textOf(result));
    return textOf(result);
  };
}

test('Playwright MCP', async (t) => {
  const call = await server(t, '@playwright/mcp/cli.js', ['--cdp-endpoint', address]);
  await call('browser_navigate', { url: site.page(`<button onclick="hit('playwright mcp')">Press</button>`) });
  const [, target] = /button "Press" \[ref=(\w+)/.exec(await call('browser_snapshot'));
  await call('browser_click', { target });
  await site.saw('playwright mcp');
  await call('browser_take_screenshot', { type: 'png' });
});

test('chrome-devtools-mcp', async (t) => {
  const flags = ['--wsEndpoint', address, '--no-usage-statistics', '--no-performance-crux'];
  const call = await server(t, '.bin/chrome-devtools-mcp', flags);
  const opened = await call('new_page', {
    url: site.page(`<button onclick="console.log('logged'); hit('devtools mcp')">Press</button>`),
  });
  const pageId = Number(/^(\d+):.*\[selected\]/m.exec(opened)[1]);
  const [, uid] = /uid=(\S+) button "Press"/.exec(await call('take_snapshot', { pageId }));
  await call('click', { pageId, uid });
  await site.saw('devtools mcp');
  assert.match(await call('list_console_messages', { pageId }), /logged/);
  assert.match(await call('list_network_requests', { pageId }), /\/hit/);
  await call('take_screenshot', { pageId });
});

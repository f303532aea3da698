// Stock Playwright and Puppeteer on a browser endpoint. All pass on Chrome's own port.   node clients.mjs [endpoint...]
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './lib/chrome.mjs';
import { runScenarios } from './lib/clients.mjs';

const BUTTON = `<button onclick="this.textContent = 'Done'">Go</button>`;
const framed = (c) => `<iframe src="${c.site.crossSite(c.site.page('/inner', BUTTON))}"></iframe>`;

await runScenarios({
  async 'playwright: click'(c) {
    const { page } = await c.playwright(BUTTON);
    await page.click('button');
    assert.equal(await page.textContent('button'), 'Done');
  },
  async 'playwright: cross-site frame'(c) {
    const { page } = await c.playwright(framed(c));
    await page.frameLocator('iframe').getByText('Go').click();
    await page.frameLocator('iframe').getByText('Done').waitFor();
  },
  async 'playwright: popup'(c) {
    const { page } = await c.playwright(`<a target=_blank href="${c.site.page('/popup', '<h1>Hi</h1>')}">Open</a>`);
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('a')]);
    assert.equal(await popup.textContent('h1'), 'Hi');
  },
  async 'playwright: route'(c) {
    const { page } = await c.playwright('');
    await page.route('**/api', (route) => route.fulfill({ body: 'mocked' }));
    assert.equal(await page.evaluate(() => fetch('/api').then((r) => r.text())), 'mocked');
  },
  async 'playwright: cookies'(c) {
    const { context, page } = await c.playwright('');
    await context.addCookies([{ name: 'flavour', value: 'oat', url: page.url() }]);
    assert((await context.cookies(page.url())).some((cookie) => cookie.value === 'oat'));
    await context.clearCookies({ name: 'flavour' });
    assert.equal(await page.evaluate('document.cookie'), '');
  },
  async 'playwright: extra CDP session'(c) {
    const { context, page } = await c.playwright('');
    const session = await context.newCDPSession(page);
    assert.equal((await session.send('Runtime.evaluate', { expression: '6 * 7' })).result.value, 42);
    await session.detach();
    assert.equal(await page.evaluate('1 + 1'), 2);
  },
  async 'playwright: upload'(c) {
    const { page } = await c.playwright('<input type=file>');
    const file = join(scratch(), 'note.txt');
    writeFileSync(file, 'hello');
    await page.setInputFiles('input', file);
    assert.equal(await page.evaluate(`document.querySelector('input').files[0].text()`), 'hello');
  },
  async 'playwright: download'(c) {
    const { page } = await c.playwright(`<a download=report.txt href="/slow?ms=1">Get</a>`);
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
    assert.equal(readFileSync(await download.path(), 'utf8'), 'ok');
  },
  async 'playwright: viewport, screenshot, pdf'(c) {
    const { page } = await c.playwright(BUTTON);
    await page.setViewportSize({ width: 500, height: 400 });
    assert.equal((await page.screenshot()).readUInt32BE(16), 500);
    assert.equal((await page.pdf()).subarray(0, 4).toString(), '%PDF');
  },
  async 'playwright: worker'(c) {
    const { page } = await c.playwright('');
    const [worker] = await Promise.all([
      page.waitForEvent('worker'),
      page.evaluate(`void (window.w = new Worker(URL.createObjectURL(new Blob(['self.n = 5']))))`),
    ]);
    assert.equal(await worker.evaluate('2 + 3'), 5);
  },
  async 'puppeteer: click'(c) {
    const { page } = await c.puppeteer(BUTTON);
    await page.click('button');
    assert.equal(await page.$eval('button', (b) => b.textContent), 'Done');
  },
  async 'puppeteer: cross-site frame'(c) {
    const { page } = await c.puppeteer(framed(c));
    const frame = await page.waitForFrame((f) => f.url().endsWith('/inner'));
    assert.equal(await frame.$eval('button', (b) => b.textContent), 'Go');
  },
  async 'puppeteer: extra CDP session'(c) {
    const { page } = await c.puppeteer('');
    const session = await page.createCDPSession();
    assert.equal((await session.send('Runtime.evaluate', { expression: '6 * 7' })).result.value, 42);
    await session.detach();
    assert.equal(await page.evaluate('1 + 1'), 2);
  },
  async 'second client joins a tab in use'(c) {
    const { page } = await c.playwright(`${framed(c)}<script>window.mark = 'joined'</script>`);
    await page.goto(`${page.url()}?joined`);
    const held = await page.evaluateHandle(() => ({ n: 3 }));
    const second = await c.playwright();
    const same = second.context.pages().find((p) => p.url().endsWith('?joined'));
    assert.equal(await same.evaluate('mark'), 'joined');
    await same.frameLocator('iframe').getByText('Go').click();
    await second.browser.close();
    assert.equal(await held.evaluate((o) => o.n), 3);
  },
  async 'a client that leaves takes its interception along'(c) {
    const { browser, page } = await c.playwright('');
    await page.goto(`${page.url()}?left`);
    const second = await c.playwright();
    await page.route('**/slow*', () => {});
    await browser.close();
    const same = second.context.pages().find((p) => p.url().endsWith('?left'));
    assert.equal(await same.evaluate(() => fetch('/slow?ms=1').then((r) => r.text())), 'ok');
  },
});

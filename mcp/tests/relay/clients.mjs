// Clients of the relay, for the tests beside this file.
import assert from 'node:assert/strict';
import { createHmac, randomBytes } from 'node:crypto';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { connectCdp, pairingOf, startBrowser, startChrome, startSite, until } from '../support/index.mjs';

export const proof = (machine, role, callerNonce, relayNonce) =>
  createHmac('sha256', Buffer.from(pairingOf(machine).key, 'hex'))
    .update([role, machine.port, callerNonce, relayNonce].join('\n'))
    .digest('hex');

/** A client that proves the key, as the tools do. It also has `page(name, url?)`, a session on a named page. */
export async function ownClient(machine, hello = {}) {
  const challenge = randomBytes(16).toString('hex');
  let answer;
  const cdp = await machine.cdp('', {
    headers: { 'dev-browser-challenge': challenge },
    finishRequest: (request) => request.prependListener('upgrade', ({ headers }) => (answer = headers)).end(),
  });
  const relayNonce = answer['dev-browser-challenge'];
  assert.equal(answer['dev-browser-proof'], proof(machine, 'relay', challenge, relayNonce));
  cdp.write(JSON.stringify({ proof: proof(machine, 'client', challenge, relayNonce), hello }));
  cdp.page = async (name, url) => {
    const page = await cdp.attach((await cdp.send('Relay.openPage', { name, create: true })).targetId);
    await Promise.all(['Page', 'Runtime', 'Network'].map((domain) => page.send(`${domain}.enable`)));
    if (url) await navigate(page, url);
    return page;
  };
  return cdp;
}

/** Navigates a session that has `Page` enabled, and waits for the load. */
export async function navigate(page, url) {
  const loads = page.events('Page.loadEventFired').length;
  const { loaderId } = await page.send('Page.navigate', { url });
  await page.event('Page.frameNavigated', ({ frame }) => frame.loaderId === loaderId);
  await until(`${url} to load`, () => page.events('Page.loadEventFired').length > loads);
}

export function click(page, x = 20, y = 20) {
  const mouse = (type) => page.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
  return Promise.all([mouse('mousePressed'), mouse('mouseReleased')]);
}

/** A button that `click(page)` hits. */
export const button = (onclick) =>
  `<button style="position:fixed;left:0;top:0;width:99px;height:99px" onclick="${onclick}">Go</button>`;

export const refused = (sending, data, message = /./) => assert.rejects(sending, { data, message });

/** A Playwright that leaves when test `t` ends. With `url` it has a new page there. */
export async function playwright(t, address, url) {
  const browser = await chromium.connectOverCDP(address);
  t.after(() => browser.close());
  const [context] = browser.contexts();
  context.setDefaultTimeout(15_000);
  const page = url && (await context.newPage());
  await page?.goto(url);
  return { browser, context, page, pageAt: (url) => context.pages().find((page) => page.url() === url) };
}

export async function puppeteerOn(t, address, url, options = { defaultViewport: null }) {
  const browser = await puppeteer.connect({ browserWSEndpoint: address, protocolTimeout: 20_000, ...options });
  t.after(() => browser.disconnect());
  const page = url && (await browser.newPage());
  await page?.goto(url);
  return { browser, page };
}

/** The relay's endpoint. With TEST_REFERENCE=1 it is Chrome's own port, where the same tests must pass. */
export async function startEndpoint() {
  if (process.env.TEST_REFERENCE) {
    const [site, chrome] = await Promise.all([startSite(), startChrome({ debug: 'port' })]);
    return { site, address: chrome.wsEndpoint, httpAddress: `http://${new URL(chrome.wsEndpoint).host}` };
  }
  const { site, machine } = await startBrowser();
  return { site, address: machine.wsEndpoint, httpAddress: machine.url };
}

/** Closes every page, so that the next test's clients have none to set up. */
export async function closeTabs(address) {
  const cdp = await connectCdp(address);
  const pages = (await cdp.send('Target.getTargets')).targetInfos.filter(({ type }) => type === 'page');
  // Chrome exits with its last tab, and on its own port the first one is listed too.
  if (process.env.TEST_REFERENCE) await cdp.send('Target.createTarget', { url: 'about:blank' });
  await Promise.allSettled(pages.map(({ targetId }) => cdp.send('Target.closeTarget', { targetId })));
  await cdp.close();
}

// Several clients on one tab.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { afterEach, test } from 'node:test';
import { startBrowser, until } from '../support/index.mjs';
import { button, click, closeTabs, navigate, ownClient, playwright, puppeteerOn, refused } from './clients.mjs';

const { site, machine, chrome } = await startBrowser({ chrome: { debug: 'pipe' } });
const agent = await ownClient(machine);
afterEach(() => closeTabs(machine.wsEndpoint));

async function join(t, { targetId }) {
  const cdp = await machine.cdp();
  t.after(cdp.close);
  return Object.assign(await cdp.attach(targetId), { cdp });
}
const text = (path) => `fetch('${path}').then((r) => r.text())`;

test('a newcomer gets contexts, console and lifecycle once, and the first client gets nothing twice', async (t) => {
  const first = await agent.page('replay', site.page('<script>console.log("before")</script>'));
  await first.send('Page.setLifecycleEventsEnabled', { enabled: true });
  const loads = (page) => page.events('Page.lifecycleEvent').filter(({ name }) => name === 'load').length;
  const contexts = first.events('Runtime.executionContextCreated').length;
  const second = await join(t, first);
  await Promise.all([
    second.send('Page.enable'),
    second.send('Page.setLifecycleEventsEnabled', { enabled: true }),
    second.send('Runtime.enable'),
  ]);
  assert.equal(second.events('Runtime.executionContextCreated').length, 1);
  assert.equal(second.events('Runtime.consoleAPICalled')[0].args[0].value, 'before');
  assert.deepEqual([loads(first), loads(second)], [1, 1]);
  assert.equal(first.events('Runtime.executionContextCreated').length, contexts);
  await second.send('Runtime.disable');
  await first.evaluate('console.log("after")');
  await second.evaluate('0');
  assert.deepEqual(
    [first, second].map((page) => page.events('Runtime.consoleAPICalled').length),
    [2, 1],
  );
});

test('a leaver takes its scripts, bindings, emulation and paused requests along', async (t) => {
  const url = site.page('');
  const stayer = await agent.page('leaver', url);
  const state = () =>
    stayer.evaluate(`[window.mark ?? null, typeof bound, innerWidth == 333, navigator.userAgent == 'left']`);
  const leaver = await join(t, stayer);
  await leaver.send('Page.enable');
  await leaver.send('Page.addScriptToEvaluateOnNewDocument', { source: 'window.mark = 1' });
  await leaver.send('Runtime.addBinding', { name: 'bound' });
  await leaver.send('Emulation.setDeviceMetricsOverride', {
    width: 333,
    height: 333,
    deviceScaleFactor: 1,
    mobile: false,
  });
  await leaver.send('Network.setUserAgentOverride', { userAgent: 'left' });
  await navigate(leaver, url);
  assert.deepEqual(await state(), [1, 'function', true, true]);
  await leaver.send('Fetch.enable');
  const stuck = stayer.evaluate(text('/slow?ms=1'));
  await leaver.event('Fetch.requestPaused', ({ request }) => request.url.includes('slow'));
  await leaver.cdp.close();
  assert.equal(await stuck, 'ok');
  await navigate(stayer, url);
  assert.deepEqual(await state(), [null, 'undefined', false, false]);
});

test('a frame that a leaver held at its start goes on', async (t) => {
  const stayer = await agent.page('held', site.page(''));
  const leaver = await join(t, stayer);
  await leaver.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
  const inner = site.crossSite(site.page(`<script>hit('frame ran')</script>`));
  await leaver.send('Page.navigate', { url: site.page(`<iframe src="${inner}"></iframe>`) });
  assert((await leaver.event('Target.attachedToTarget')).waitingForDebugger);
  assert.equal(site.count('frame ran'), 0);
  await leaver.cdp.close();
  await site.saw('frame ran');
});

test('two interceptions each get their requests, and pass on what they leave alone', async (t) => {
  const url = site.page('');
  const [one, two] = [await playwright(t, machine.wsEndpoint, url), await playwright(t, machine.wsEndpoint)];
  await one.page.route('**/one', (route) => route.fulfill({ body: 'from one' }));
  await two.pageAt(url).route('**/two', (route) => route.fulfill({ body: 'from two' }));
  const bodies = await Promise.all(['/one', '/two', '/slow?ms=1'].map((path) => one.page.evaluate(text(path))));
  assert.deepEqual(bodies, ['from one', 'from two', 'ok']);
});

test('clients that are merely attached do not answer, resize or pause', async (t) => {
  const page = await agent.page('mine', site.page(button(`hit('confirmed ' + confirm())`)));
  const width = await page.evaluate('innerWidth');
  await playwright(t, machine.wsEndpoint);
  const { browser } = await puppeteerOn(t, machine.wsEndpoint, undefined, {
    defaultViewport: { width: 300, height: 300 },
  });
  await browser.pages();
  const idle = await join(t, page);
  await idle.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
  assert.equal(await page.evaluate('innerWidth'), width);
  const clicked = click(page);
  await page.event('Page.javascriptDialogOpening');
  await playwright(t, machine.wsEndpoint);
  await refused(idle.send('Page.handleJavaScriptDialog', { accept: false }), 'NOT_PERMITTED');
  await page.send('Page.handleJavaScriptDialog', { accept: true });
  await Promise.all([clicked, site.saw('confirmed true')]);
  await navigate(
    page,
    site.page(`<iframe src="${site.crossSite(site.page(`<script>hit('not paused')</script>`))}"></iframe>`),
  );
  await site.saw('not paused');
});

test("a connected Playwright leaves the user's tabs and downloads alone", async (t) => {
  const { context } = await playwright(t, machine.wsEndpoint, site.page('agent'));
  const users = await chrome.cdp.openTab(site.page('<a download=mine.txt href="/slow?ms=1">get</a>'));
  await users.evaluate(`document.querySelector('a').click()`);
  await until('the download', () => readdirSync(chrome.downloads).includes('mine.txt'));
  assert.equal(context.pages().length, 1);
  const cdp = await machine.cdp();
  for (const method of ['Target.attachToTarget', 'Target.closeTarget', 'Target.getTargetInfo']) {
    await refused(cdp.send(method, { targetId: users.targetId, flatten: true }), 'PAGE_CLOSED');
  }
  assert.deepEqual(readdirSync(chrome.downloads), ['mine.txt']);
});

test("one client cannot use another's session", async (t) => {
  const page = await agent.page('private');
  const { cdp } = await join(t, page);
  await refused(cdp.send('Runtime.evaluate', { expression: '1' }, page.sessionId), 'PAGE_CLOSED');
  await refused(cdp.send('Target.detachFromTarget', { sessionId: page.sessionId }), 'PAGE_CLOSED');
  assert.equal(await page.evaluate('1'), 1);
});

test('the debugger is attached only while it is wanted or a dialog is open', async () => {
  const { targetId } = await agent.send('Relay.openPage', { name: 'lazy', create: true });
  const attached = async () => (await chrome.tabs()).find((tab) => tab.targetId === targetId).attached;
  assert.equal(await attached(), false);
  const page = await agent.page('lazy', site.page(''));
  assert.equal(await attached(), true);
  await page.evaluate(`setTimeout(() => hit('prompted ' + prompt()))`);
  await page.event('Page.javascriptDialogOpening');
  await page.detach();
  const later = await agent.page('lazy');
  await later.event('Page.javascriptDialogOpening');
  await later.send('Page.handleJavaScriptDialog', { accept: true, promptText: 'later' });
  await site.saw('prompted later');
  await later.event('Runtime.executionContextCreated');
  await later.detach();
  await until('the detach', async () => !(await attached()));
});

test('what cannot be done says why, and Browser.close ends only that connection', async (t) => {
  const { browser, context } = await playwright(t, machine.wsEndpoint);
  await assert.rejects(browser.newContext(), /cannot make or remove browser contexts/);
  await assert.rejects(context.grantPermissions(['geolocation']), /cannot grant permissions/);
  const cdp = await machine.cdp();
  await cdp.send('Browser.close');
  await cdp.closed;
  assert.equal(await (await agent.page('alive')).evaluate('1'), 1);
});

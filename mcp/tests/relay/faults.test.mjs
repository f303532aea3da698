// The relay, the worker, a tab and Chrome really die here.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPopup } from '../popup/person.mjs';
import { becomeRelease, claimBuild, extensionId, scratch, startBrowser, until } from '../support/index.mjs';
import { button, click, navigate, ownClient, playwright, refused } from './clients.mjs';

/** Stands for a password manager: its page can be put into any site. */
const manager = scratch();
const exposed = [{ resources: ['menu.html'], matches: ['<all_urls>'] }];
writeFileSync(
  join(manager, 'manifest.json'),
  JSON.stringify({ manifest_version: 3, name: 'm', version: '1', web_accessible_resources: exposed }),
);
writeFileSync(join(manager, 'menu.html'), 'menu');

const { site, machine, chrome } = await startBrowser({ chrome: { debug: 'pipe', otherExtensions: [manager] } });
let agent = await ownClient(machine);
const connected = () => until('the extension', async () => (await agent.send('Relay.status')).extensionConnected);
const ended = ({ sessionId }) => agent.event('Target.detachedFromTarget', (event) => event.sessionId === sessionId);
const reserve = async ({ targetId }, count) => (await agent.send('Relay.reserveRefs', { targetId, count })).first;

async function restartRelay() {
  await machine.killRelay();
  await machine.relay();
  agent = await ownClient(machine);
  await connected();
}

test('names, refs and an open dialog outlive the relay, and nothing stays paused', async () => {
  const page = await agent.page('kept', site.page(''));
  assert.deepEqual([await reserve(page, 10), await reserve(page, 9000), await reserve(page, 1)], [1, 11, 9011]);
  const paused = await agent.page('paused', site.page(''));
  await paused.send('Fetch.enable', { patterns: [{ urlPattern: '*slow*' }] });
  await paused.evaluate(`void fetch('/slow?ms=1').then(() => hit('let go'))`);
  await paused.event('Fetch.requestPaused');
  await page.evaluate(`setTimeout(() => hit('answer ' + prompt('still here')))`);
  await page.event('Page.javascriptDialogOpening');
  await restartRelay();
  await site.saw('let go');
  const again = await agent.page('kept');
  assert.equal(again.targetId, page.targetId);
  assert((await reserve(again, 1)) > 9011);
  assert.equal((await again.event('Page.javascriptDialogOpening')).message, 'still here');
  assert.equal((await again.send('Page.getFrameTree')).frameTree.frame.id, page.targetId);
  await again.send('Page.handleJavaScriptDialog', { accept: true, promptText: 'yes' });
  await site.saw('answer yes');
  const { context } = await again.event('Runtime.executionContextCreated');
  assert.equal(
    (await again.send('Runtime.evaluate', { expression: '3', uniqueContextId: context.uniqueId })).result.value,
    3,
  );
});

test('a stopped worker comes back, and what was in flight has an unknown outcome', async (t) => {
  const page = await agent.page('worker', site.page('<script>mark = 5</script>'));
  const { browser } = await playwright(t, machine.wsEndpoint);
  const inFlight = refused(page.evaluate(`hit('running').then(() => new Promise(() => {}))`), 'OUTCOME_UNKNOWN');
  await site.saw('running');
  await chrome.stopWorker();
  await Promise.all([inFlight, ended(page), until('Playwright to notice', () => !browser.isConnected())]);
  await connected();
  assert.equal(await (await agent.page('worker')).evaluate('mark'), 5);
});

test('a crashed tab fails alone and by name, and navigating revives it', async () => {
  const other = await agent.page('bystander', site.page(''));
  const page = await agent.page('crash', site.crossSite(site.page(''), 'crash.localhost'));
  await refused(page.send('Page.crash'), 'PAGE_CLOSED', /crashed/);
  await refused(page.evaluate('1'), 'PAGE_CLOSED', /crashed/);
  assert.equal(await other.evaluate('1'), 1);
  await page.detach();
  const again = await agent.page('crash');
  await again.send('Page.getFrameTree');
  await again.send('Page.addScriptToEvaluateOnNewDocument', { source: 'runs = (window.runs ?? 0) + 1' });
  await navigate(again, site.page(button(`hit('revived ' + runs)`)));
  await click(again);
  await site.saw('revived 1');
});

test('an endless loop holds up no other tab, and a blank page ends it', async () => {
  const other = await agent.page('bystander');
  const page = await agent.page('loop', site.crossSite(site.page(''), 'loop.localhost'));
  await page.evaluate(`setTimeout(() => { console.log('looping'); for (;;); })`);
  await page.event('Runtime.consoleAPICalled');
  assert.equal(await other.evaluate('1'), 1);
  await navigate(page, 'about:blank');
  assert.equal(await page.evaluate('2'), 2);
});

test('a discarded or frozen tab works under its name', async () => {
  const url = site.page('<title>discard me</title>');
  const page = await agent.page('discarded', url);
  await page.send('Page.setWebLifecycleState', { state: 'frozen' });
  await page.detach();
  const thawed = await agent.page('discarded');
  assert.equal(await thawed.evaluate('new Promise((done) => setTimeout(done, 1, 4))'), 4);
  await chrome.inWorker(`chrome.tabs.query({ title: 'discard me' }).then(([tab]) => chrome.tabs.discard(tab.id))`);
  await ended(thawed);
  assert.equal(await (await agent.page('discarded')).evaluate('location.href'), url);
});

test("another extension's frame goes unnoticed", async (t) => {
  const { page } = await playwright(t, machine.wsEndpoint, site.page(button(`hit('still attached ' + early)`)));
  await page.addInitScript('early = 1');
  await page.route('**/api', (route) => route.fulfill({ body: 'mocked' }));
  await page.reload();
  await page.evaluate(
    (src) => {
      const shadow = document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'closed' });
      window.menu = shadow.appendChild(document.createElement('iframe'));
      fetch('/slow?ms=300').then(() => Object.assign(menu, { src }));
    },
    `chrome-extension://${extensionId(manager)}/menu.html`,
  );
  await until('the frame to go', () => page.evaluate('!menu.isConnected'));
  assert.equal(await page.evaluate(`fetch('/api').then((r) => r.text())`), 'mocked');
  await page.reload();
  await page.click('button');
  await site.saw('still attached 1');
});

test('a certificate warning or a settings page does not trap a name', async (t) => {
  const pem = join(scratch(), 'self-signed.pem');
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=x', '-keyout', pem, '-out', `${pem}.crt`],
    { stdio: 'ignore' },
  );
  const server = https
    .createServer({ key: readFileSync(pem), cert: readFileSync(`${pem}.crt`) })
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const warn = async (page) => {
    assert.match(
      (await page.send('Page.navigate', { url: `https://localhost:${server.address().port}/` })).errorText,
      /CERT/,
    );
    await until('the warning', () => page.evaluate('0').catch(({ data }) => data === 'NAVIGATION_FAILED'));
  };
  const page = await agent.page('trapped');
  await warn(page);
  await navigate(page, site.page('<title>out</title>'));
  await warn(page);
  await page.detach();
  await refused(agent.attach(page.targetId), 'NAVIGATION_FAILED');
  const revived = await agent.page('trapped', site.page('<title>wander</title>'));
  await chrome.inWorker(
    `chrome.tabs.query({ title: 'wander' }).then(([tab]) => chrome.tabs.update(tab.id, { url: 'chrome://version' }))`,
  );
  await ended(revived);
  await until(
    'a usable tab',
    async () => (await (await agent.page('trapped')).evaluate('location.href')) === 'about:blank',
  );
});

test('Stop access holds until Resume, also across restarts', async () => {
  const page = await agent.page('stopped', site.page(''));
  const press = async (label) => {
    const popup = await openPopup(chrome);
    await popup.press(label);
    await popup.lacks(label);
    await popup.close();
  };
  const inFlight = refused(page.evaluate('new Promise(() => {})'), 'NOT_PERMITTED');
  await press('Stop access');
  await inFlight;
  await refused(page.evaluate('1'), 'NOT_PERMITTED', /Resume/);
  await until('the detach', async () => !(await chrome.tabs()).find((tab) => tab.targetId === page.targetId).attached);
  await chrome.restart();
  await restartRelay();
  await refused(agent.page('stopped'), 'NOT_PERMITTED', /Resume/);
  await press('Resume');
  await until('access', async () => (await agent.page('stopped')).evaluate('1'));
});

test('history is there while the next document commits', async () => {
  const leavesSlowly =
    '<script>onpagehide = () => { for (const end = Date.now() + 400; Date.now() < end; ); }</script>';
  const page = await agent.page('committing', site.page(leavesSlowly));
  const next = site.page('next');
  const arrival = navigate(page, next);
  for (let shown; shown !== next; ) {
    const { entries, currentIndex } = await page.send('Page.getNavigationHistory');
    shown = entries[currentIndex].url;
  }
  await arrival;
});

test('after Chrome restarts, old names are closed and open anew', async () => {
  const page = await agent.page('restart', site.page(''));
  await chrome.quit();
  await ended(page);
  await until('the link to end', async () => !(await agent.send('Relay.status')).extensionConnected);
  await refused(agent.send('Relay.listPages'), 'EXTENSION_DISCONNECTED');
  await chrome.start();
  await connected();
  await refused(agent.send('Relay.openPage', { name: 'restart', create: false }), 'PAGE_CLOSED');
  assert.equal(await (await agent.page('restart')).evaluate('location.href'), 'about:blank');
});

test('an extension of an older build reloads once, and keeps its pages', async () => {
  const page = await agent.page('upgraded', site.page('<script>mark = 6</script>'));
  becomeRelease(machine, '99.0.0');
  await restartRelay();
  assert.equal(await chrome.inWorker('globalThis.release'), '99.0.0');
  const again = await agent.page('upgraded');
  assert.deepEqual([again.targetId, await again.evaluate('mark')], [page.targetId, 6]);
});

test('it does not reload for a build that its folder only claims to hold', async () => {
  await chrome.inWorker('globalThis.isSameWorker = true');
  claimBuild(machine, '99.0.1+0123456789ab');
  await restartRelay();
  assert.equal(await chrome.inWorker('globalThis.isSameWorker'), true);
});

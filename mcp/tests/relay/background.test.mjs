// Agents' tabs work in the background, and the user keeps the foreground.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startBrowser, until } from '../support/index.mjs';
import { button, click, navigate, ownClient } from './clients.mjs';

const { site, machine, chrome } = await startBrowser({
  chrome: { debug: 'pipe', url: 'data:text/html,<title>user</title>' },
});
const agent = await ownClient(machine);
const frontTitle = () => chrome.inWorker('chrome.tabs.query({ active: true }).then(([tab]) => tab.title)');
const COUNTING = `${button('clicks++')}<script>clicks = 0</script>`;

test('the first click on a tab that was never shown arrives', async () => {
  for (let n = 0; n < 4; n++) {
    const { targetId } = await agent.send('Target.createTarget', {
      url: site.page(`${COUNTING}<script>onload = () => hit('cold ${n}')</script>`),
    });
    await site.saw(`cold ${n}`);
    const page = await agent.attach(targetId);
    await click(page);
    assert.equal(await page.evaluate('clicks'), 1);
  }
  assert.equal(await frontTitle(), 'user');
});

test('a click right after each load arrives', async () => {
  const page = await agent.page('loads');
  const url = site.page(COUNTING);
  for (let n = 0; n < 20; n++) {
    const loaded = new Promise((done) => agent.once('Page.domContentEventFired', done));
    await page.send('Page.navigate', { url: n % 3 ? url : site.crossSite(url) });
    await loaded;
    await click(page);
    assert.equal(await page.evaluate('clicks'), 1, `load ${n}`);
  }
});

test('an idle tab stops painting but keeps its focus, and the next command wakes it', async () => {
  const watch = `<script>onblur = () => hit('blur'); let last = performance.now(), slow = 0;
    (function paint() { const now = performance.now(); slow = now - last > 900 ? slow + 1 : 0; last = now; if (slow == 2) hit('asleep');
      document.body.style.background = 'hsl(' + now + ' 50% 50%)'; requestAnimationFrame(paint) })()</script>`;
  const page = await agent.page('idle', site.page(COUNTING + watch));
  await site.saw('asleep', 30_000);
  await click(page);
  assert.equal(await page.evaluate('clicks'), 1);
  // Asleep, these would take a minute.
  const frames = page.evaluate(
    '(async () => { for (let n = 0; n < 60; n++) await new Promise(requestAnimationFrame); hit("awake") })()',
  );
  await Promise.all([site.saw('awake'), frames]);
  assert.equal(site.count('blur'), 0);
});

test('a minimised window still takes input and screenshots', async (t) => {
  const setState = (state) =>
    chrome.inWorker(`chrome.windows.getAll().then(([{ id }]) => chrome.windows.update(id, { state: '${state}' }))`);
  await setState('minimized');
  t.after(() => setState('normal'));
  const page = await agent.page('minimised', site.page(COUNTING));
  await click(page);
  assert.equal(await page.evaluate('clicks'), 1);
  assert((await page.send('Page.captureScreenshot')).data.length > 1000);
});

test('a popup gives the foreground back, and works behind it', async () => {
  const page = await agent.page('opener', site.page(button(`window.open('${site.page(COUNTING)}')`)));
  await click(page);
  const popup = await agent.attach((await page.event('Relay.popupOpened')).targetId);
  await until("the user's tab", async () => (await frontTitle()) === 'user');
  await until('the popup', () => popup.evaluate('clicks === 0'));
  await click(popup);
  assert.equal(await popup.evaluate('clicks'), 1);
});

test('so does "Leave site?"', async () => {
  const page = await agent.page('leaving', site.page(button('onbeforeunload = (event) => event.preventDefault()')));
  await click(page);
  const left = navigate(page, site.page(''));
  await page.event('Page.javascriptDialogOpening');
  await page.send('Page.handleJavaScriptDialog', { accept: true });
  await left;
  await until("the user's tab", async () => (await frontTitle()) === 'user');
});

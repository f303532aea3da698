// ask_user: the person answers, and nobody else can.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createMachine, refOf, startAll, textOf, until } from '../support/index.mjs';
import { openPopup, pressInPopup, usePage } from './person.mjs';

const { agent, site, machine, chrome } = await startAll({ chrome: { debug: 'pipe' } });

const badge = () => chrome.inWorker('chrome.action.getBadgeText({})');
const asked = () => until('the question', async () => (await badge()) === '1');
const settled = () => until('the question to go', async () => (await badge()) === 'on');
const BANNER = `document.querySelector('html > [popover]')`;

/** The person's own hold on the agent's tab, past the relay. */
async function tabAt(url) {
  const { targetId } = await until('the tab', async () => (await chrome.tabs()).find((tab) => tab.url === url));
  const tab = await chrome.cdp.attach(targetId);
  const click = async (x, y) => {
    await tab.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x, y });
    for (const type of ['mousePressed', 'mouseReleased'])
      await tab.send('Input.dispatchMouseEvent', { type, x, y, button: 'left', clickCount: 1 });
  };
  return { ...tab, click };
}

test('the tab comes forward with the message, which follows a sign-in until Done', async () => {
  const home = site.page('<title>Inbox</title><h1>Welcome back</h1>');
  const elsewhere = site.crossSite(site.page('<h1>Sign on</h1>'), 'sso.test');
  const url = site.page('/login', '<h1>Sign in</h1>', { 'content-security-policy': "default-src 'none'" });
  await agent.call('goto', { url });
  const message = 'Sign in <img src=x onerror=alert(1)> please';
  const steps = [];
  const reply = agent.call('ask_user', { message }, { onprogress: (step) => steps.push(step.message) });
  const tab = await tabAt(url);
  await until('the banner', () => tab.evaluate(`Boolean(${BANNER})`));
  await until(
    'the tab in front',
    async () => (await chrome.inWorker('chrome.tabs.query({ active: true })'))[0].url === url,
  );
  assert(!(await tab.evaluate('document.documentElement.outerHTML')).includes('please'), 'the page cannot read it');
  for (const next of [elsewhere, home]) {
    await tab.send('Page.navigate', { url: next });
    await until('the banner again', () => tab.evaluate(`location.href == '${next}' && Boolean(${BANNER})`));
  }
  await until('progress', () => steps.some((step) => /press Done/.test(step)));
  const popup = await openPopup(chrome);
  await popup.sees(message);
  await popup.press('Done');
  assert.match(await reply, /^The user pressed Done\. The page is at http.*\n.*Welcome back/s);
  assert.doesNotMatch(await reply, /asks you/);
  assert.equal(await tab.evaluate(BANNER), null);
  await popup.close();
  await tab.detach();
});

test('while it waits, no client can act in the tab or answer by script', async () => {
  const url = site.page(`<button onclick="hit('pressed')">Go</button>`);
  await agent.call('goto', { url });
  const reply = agent.refused('ask_user', { message: 'Solve it' }, 'NOT_PERMITTED');
  await asked();
  const tab = await tabAt(url);
  const raw = await (await machine.cdp()).attach(tab.targetId);
  const press = { type: 'mousePressed', x: 20, y: 20, button: 'left' };
  await assert.rejects(raw.send('Input.dispatchMouseEvent', press), /has been asked/);
  await raw.evaluate(`${BANNER}?.click(), ${BANNER}?.remove()`);
  assert.equal(await badge(), '1');
  await pressInPopup(chrome, 'Decline');
  assert.match(await reply, /declined/);
  await agent.call('click', { name: 'Go' });
  await site.saw('pressed');
  await Promise.all([raw.detach(), tab.detach()]);
});

test('the banner’s button opens the popup, and only the one there answers', async () => {
  const url = site.page('');
  await agent.call('goto', { url });
  const reply = agent.call('ask_user', { message: 'Check it' });
  const tab = await tabAt(url);
  const done = await until('the button', async () => {
    const { root } = await tab.send('DOM.getDocument', { depth: -1, pierce: true });
    const all = (node) => [node, ...[...(node.children ?? []), ...(node.shadowRoots ?? [])].flatMap(all)];
    return all(root).find((node) => node.children?.[0]?.nodeValue === 'Done…');
  });
  await tab.evaluate('new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))');
  const { model } = await tab.send('DOM.getBoxModel', { nodeId: done.nodeId });
  await tab.click(model.content[0] + 5, model.content[1] + 5);
  const popup = await usePage(chrome, (target) => target.url.endsWith('/popup.html'));
  assert.equal(await badge(), '1');
  await popup.press('Done');
  assert.match(await reply, /pressed Done/);
  await Promise.all([popup.close(), tab.detach()]);
});

test('on a site that is not allowed the answer comes without the page', async () => {
  const url = site.page('');
  await agent.call('goto', { url });
  const reply = agent.call('ask_user', { message: 'Sign on' });
  await asked();
  const tab = await tabAt(url);
  await tab.send('Page.navigate', { url: `${site.crossSite(site.page('<h1>Balance</h1>'), 'bank.test')}?token=1` });
  await pressInPopup(chrome, 'Done');
  assert.match(await reply, /pressed Done.*bank\.test.*\nIt cannot be shown/);
  assert.doesNotMatch(await reply, /Balance|token/);
  await Promise.all([agent.call('page_close'), tab.detach().catch(() => {})]);
});

test('a script of the extension inside a page reaches neither its commands nor its storage', async () => {
  const url = site.page('');
  await agent.call('goto', { url });
  const probe = async () => {
    const port = chrome.runtime.connect({ name: 'page' });
    const heard = await new Promise((done) => {
      port.onMessage.addListener(() => done('a view'));
      port.onDisconnect.addListener(() => done('nothing'));
    });
    const read = async () => chrome.storage.local.get('state');
    return [heard, await read().then(Object.keys, () => 'refused')];
  };
  const [{ result }] = await chrome.inWorker(`chrome.tabs.query({}).then((tabs) => chrome.scripting.executeScript({
    target: { tabId: tabs.find((tab) => tab.url == '${url}').id }, func: ${probe} }))`);
  assert.deepEqual(result, ['nothing', 'refused']);
});

test('a call that timed out or was cancelled is resumed, with the answer given meanwhile', async () => {
  await agent.call('goto', { url: site.page('<h1>Code</h1>') });
  const message = 'Enter the code';
  assert.match(await agent.refused('ask_user', { message, timeoutMs: 300 }, 'TIMEOUT'), /same message/);
  await assert.rejects(agent.call('ask_user', { message }, { timeout: 500 }));
  await pressInPopup(chrome, 'Done');
  await settled();
  assert.match(await agent.call('ask_user', { message }), /pressed Done/);
  await agent.refused('ask_user', { message, timeoutMs: 300 }, 'TIMEOUT');
  await agent.call('press', { key: 'Tab' });
  await settled();
});

test('a question outlives the worker and ends with its tab', async () => {
  const url = site.page('');
  await agent.call('goto', { url });
  const reply = agent.call('ask_user', { message: 'Hold on' });
  await asked();
  await chrome.stopWorker();
  await pressInPopup(chrome, 'Done');
  assert.match(await reply, /pressed Done/);
  const closed = agent.refused('ask_user', { message: 'Once more' }, 'PAGE_CLOSED');
  await asked();
  await chrome.cdp.send('Target.closeTarget', { targetId: (await tabAt(url)).targetId });
  await closed;
  await settled();
});

/** Asks the person to point, and has them click there until the inspector is on and has taken it. */
async function pointAt(url, x, y) {
  await agent.call('goto', { url });
  const steps = [];
  const reply = agent.result(
    'ask_user',
    { message: 'Which?', point: true },
    { onprogress: (step) => steps.push(step.message) },
  );
  await until('the inspector', () => steps.some((step) => /to point/.test(step)));
  const tab = await tabAt(url);
  await tab.evaluate(`document.querySelector('button')?.dispatchEvent(new MouseEvent('pointerup', { bubbles: true }))`);
  await tab.click(x, y);
  await tab.detach();
  const result = await reply;
  assert(!result.isError, textOf(result));
  return { text: textOf(result), image: result.content.find((part) => part.type === 'image') };
}

const placed = (top) => `style="position:absolute;left:0;top:${top}px;width:200px;height:80px;border:0"`;

test('pointing gives a ref, a selector and a picture, and the page sees no click', async () => {
  const buy = (top) => `<button ${placed(top)} onclick="hit('buy ${top}')"><b>Buy</b></button>`;
  const { text, image } = await pointAt(site.page(`<main>${buy(0)}${buy(100)}</main>`), 100, 140);
  assert.match(text, /^The user pointed at button "Buy" \[ref=e\d+\]/);
  const png = Buffer.from(image.data, 'base64');
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [200, 80]);
  assert.equal(site.count('buy 100'), 0);
  await agent.call('click', { snapshotRef: refOf(text, 'Buy') });
  await agent.call('click', { selector: JSON.parse(/Selector: (".*")/.exec(text)[1]) });
  await until('both clicks', () => site.count('buy 100') === 2);
  assert.equal(site.count('buy 0'), 0);
});

for (const [kind, host] of Object.entries({ 'the same site': '127.0.0.1', 'another site': 'localhost' })) {
  test(`pointing reaches into a frame of ${kind}`, async () => {
    const inner = site.page(`<button id="1:pay" ${placed(0)} onclick="hit('paid ${host}')">Pay</button>`);
    const { text } = await pointAt(
      site.page(`<iframe ${placed(100)} src="${site.crossSite(inner, host)}"></iframe>`),
      50,
      130,
    );
    await agent.call('click', { selector: JSON.parse(/Selector: (".*")/.exec(text)[1]) });
    await agent.call('click', { snapshotRef: refOf(text, 'Pay') });
    await until('both clicks', () => site.count(`paid ${host}`) === 2);
  });
}

test('pointing that times out leaves the page usable', async () => {
  await agent.call('goto', { url: site.page(`<button onclick="hit('free')">Free</button>`) });
  await agent.refused('ask_user', { message: 'Which?', point: true, timeoutMs: 500 }, 'TIMEOUT');
  await agent.call('click', { name: 'Free' });
  await site.saw('free');
  await settled();
});

test('Stop access ends a question', async () => {
  const reply = agent.refused('ask_user', { message: 'Anything' }, 'NOT_PERMITTED');
  await asked();
  await pressInPopup(chrome, 'Stop access');
  assert.match(await reply, /Resume/);
  assert.equal(await badge(), 'off');
});

test('a browser with no window says so at once', async () => {
  const headless = await (await createMachine({ setup: false })).agent({ args: ['--headless'] });
  await headless.call('goto', { url: site.page('') });
  assert.match(await headless.refused('ask_user', { message: 'Sign in' }, 'NOT_PERMITTED'), /no window/);
});

test('a message must say something, briefly', async () => {
  for (const message of [' ', 'x'.repeat(501)]) await agent.refused('ask_user', { message }, 'BAD_ARGUMENT');
});

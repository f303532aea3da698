// A frame of a site that is not allowed, inside a page that is. Hosts under one parent share a process.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PNG } from 'pngjs';
import { pressInPopup } from '../popup/person.mjs';
import { click, navigate, ownClient, refused } from '../relay/clients.mjs';
import { startAll, textOf, until } from '../support/index.mjs';

const { agent, site, machine, chrome } = await startAll({
  args: ['--allow-domain', 'app.firm.test'],
  chrome: { debug: 'pipe' },
  relay: { args: ['--no-site-grants', '--allow-domain', 'app.firm.localhost,inner.localhost'] },
});
const trusted = await ownClient(machine, { allowDomains: ['*'] });
const on = (host, body) => site.crossSite(site.page(`<body style="margin:0">${body}`), host);
const FILL = 'position:fixed;inset:0;width:100%;height:100%;border:0';
const frame = (url, style = '') =>
  `<iframe src="${url}" style="display:block;width:200px;height:100px;border:0;${style}"></iframe>`;
const field = (name) =>
  `<input id=SECRET style="${FILL};background:red" onmouseup="hit('${name} up')" onclick="hit('${name} clicked')" oninput="hit('${name} ' + value)"><script>console.log('SECRET')</script>`;
const hitsOf = (name) => site.hits.filter((hit) => hit.startsWith(`${name} `));

async function rawPage(t, body) {
  const cdp = await machine.cdp();
  t.after(cdp.close);
  const page = await cdp.openTab();
  await Promise.all(['Page', 'Runtime'].map((domain) => page.send(`${domain}.enable`)));
  await navigate(page, on('app.firm.localhost', body));
  return { cdp, page };
}

async function shoot(args) {
  const result = await agent.result('screenshot', { saveToFile: false, ...args });
  assert(!result.isError, textOf(result));
  const { data, width } = PNG.sync.read(
    Buffer.from(result.content.find(({ type }) => type === 'image').data, 'base64'),
  );
  let red = 0;
  for (let at = 0; at < data.length; at += 4) red += data[at] > 200 && data[at + 1] < 100;
  return { red, at: (x, y) => [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 3)].join() };
}

for (const [where, host, rawHost] of [
  ['another process', 'pay.test', 'pay.test'],
  ['the same process', 'mail.firm.test', 'mail.firm.localhost'],
]) {
  test(`a tool neither sees nor clicks a frame in ${where}, until it is allowed`, async () => {
    const fixed = frame(on(host, field('fixed')), 'position:fixed;right:50px;bottom:0');
    const body = `<div style="height:1100px"></div><div id=box>${frame(on(host, field(host)), 'margin-left:40px')}</div>${fixed}
      <p style="height:2000px;margin:0;background:blue" onclick="hit('beside ${host}')"></p><script>scrollTo(0, 1000)</script>`;
    await agent.call('goto', { url: on('app.firm.test', body), waitUntil: 'load' });
    assert.match(await agent.call('snapshot'), new RegExp(`${host}:\\d+ is not an allowed site`));
    const seen = await shoot();
    assert.deepEqual(
      [seen.red, seen.at(100, 150), seen.at(100, 250), seen.at(20, 150)],
      [0, '128,128,128', '0,0,255', '255,255,255'],
    );
    for (const args of [{ fullPage: true }, { scale: 0.5 }, { selector: '#box' }])
      assert.equal((await shoot(args)).red, 0);
    assert.match(await agent.refused('click', { x: 100, y: 150 }, 'SITE_NOT_ALLOWED'), new RegExp(host));
    await agent.call('click', { x: 100, y: 250 });
    await site.saw(`beside ${host}`);
    assert.deepEqual(hitsOf(host), []);
    await pressInPopup(chrome, 'Allow', host);
    await agent.call('click', { x: 100, y: 150 });
    await site.saw(`${host} clicked`);
    assert((await shoot()).red > 30_000);
  });

  test(`a raw client's pointer and keys do not reach a frame in ${where}`, async (t) => {
    const name = `raw-${rawHost}`;
    const { page } = await rawPage(t, `${frame(on(rawHost, field(name)))}<input autofocus>`);
    await refused(click(page), 'SITE_NOT_ALLOWED');
    await refused(
      page.send('Input.dispatchMouseEvent', { type: 'mouseReleased', x: 9, y: 9, button: 'left' }),
      'SITE_NOT_ALLOWED',
    );
    await refused(
      page.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x: 9, y: 9 }] }),
      'SITE_NOT_ALLOWED',
    );
    await refused(page.send('Input.synthesizeTapGesture', { x: 9, y: 9 }), 'SITE_NOT_ALLOWED');
    await refused(page.send('Page.captureSnapshot'), 'SITE_NOT_ALLOWED');
    await click(page, 20, 110);
    await Promise.all([...'in order'].map((text) => page.send('Input.dispatchKeyEvent', { type: 'keyDown', text })));
    assert.equal(await page.evaluate('document.activeElement.value'), 'in order');
    const allowed = await trusted.attach(page.targetId);
    await page.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key: 'Tab',
      windowsVirtualKeyCode: 9,
      modifiers: 8,
    });
    await until('the focus', () => page.evaluate(`document.activeElement.localName == 'iframe'`));
    await refused(page.send('Input.insertText', { text: 'no' }), 'SITE_NOT_ALLOWED');
    await refused(page.send('Input.dispatchKeyEvent', { type: 'keyDown', text: 'n' }), 'SITE_NOT_ALLOWED');
    await allowed.send('Input.insertText', { text: 'yes' });
    await site.saw(`${name} yes`);
    assert.deepEqual(hitsOf(name), [`${name} yes`]);
    await click(page, 20, 110);
    await page.send('Input.insertText', { text: '!' });
  });
}

test('a closed frame inside an allowed frame of another process takes no click, and its host does', async (t) => {
  const inner = `<p style="margin:0;height:50px" onclick="hit('host clicked')"></p>${frame(on('ad.test', field('ad')))}`;
  const { page } = await rawPage(t, frame(on('inner.localhost', inner), 'margin:100px;height:200px'));
  await refused(click(page, 120, 170), 'SITE_NOT_ALLOWED', /ad\.test/);
  await until('the frame to take input', () => click(page, 120, 120).then(() => site.count('host clicked')));
  assert.deepEqual(hitsOf('ad'), []);
});

test('nodes, scripts and styles of a frame in the same process are out of reach', async (t) => {
  const { cdp, page } = await rawPage(t, `${frame(`${on('mail.firm.localhost', field('dom'))}?SECRET`)}<p>Open</p>`);
  const { backendNodeId } = await page.send('DOM.getNodeForLocation', { x: 9, y: 9 });
  const { root } = await page.send('DOM.getDocument', { depth: -1 });
  const [nodeId] = (await page.send('DOM.pushNodesByBackendIdsToFrontend', { backendNodeIds: [backendNodeId] }))
    .nodeIds;
  await Promise.all(['Debugger', 'CSS', 'Log'].map((domain) => page.send(`${domain}.enable`)));
  const routes = [
    ['DOM.getOuterHTML', { backendNodeId }],
    ['DOM.describeNode', { backendNodeId }],
    ['DOM.resolveNode', { backendNodeId }],
    ['DOM.focus', { backendNodeId }],
    ['DOM.getAttributes', { nodeId }],
    ['DOM.setAttributeValue', { nodeId, name: 'title', value: 'x' }],
    ['CSS.getComputedStyleForNode', { nodeId }],
    ['Accessibility.getPartialAXTree', { backendNodeId }],
    ['Accessibility.queryAXTree', { backendNodeId }],
    ['DOM.describeNode', { nodeId: root.nodeId, depth: -1, pierce: true }],
    ['DOM.performSearch', { query: 'input' }],
    ['DOMSnapshot.captureSnapshot', { computedStyles: [] }],
    ['Debugger.setBreakpointByUrl', { urlRegex: 'none', lineNumber: 0 }],
  ];
  for (const [method, params] of routes) await refused(page.send(method, params), 'SITE_NOT_ALLOWED');
  await refused(page.send('Debugger.getScriptSource', { scriptId: '1' }), 'SITE_NOT_ALLOWED');
  const own = await page.send('DOM.querySelector', { nodeId: root.nodeId, selector: 'p' });
  assert.equal((await page.send('DOM.getOuterHTML', own)).outerHTML, '<p>Open</p>');
  const leaks = (messages) =>
    messages.filter((message) =>
      JSON.stringify(message)
        .replace(/src.{3,60}SECRET/, '')
        .includes('SECRET'),
    );
  assert.deepEqual(leaks(cdp.messages), []);
  const allowed = await trusted.attach(page.targetId);
  for (const [method, params] of routes) await allowed.send(method, params);

  await page.evaluate(`document.querySelector('iframe').remove()`);
  const late = await cdp.attach(page.targetId);
  await late.send('Runtime.enable');
  assert.deepEqual(late.events('Runtime.consoleAPICalled'), []);
});

test('calls that would act on every site are refused, and a trace that saw another site is withheld', async (t) => {
  const { page } = await rawPage(t, '');
  await refused(page.send('Network.setRequestInterception', { patterns: [{}] }), 'SITE_NOT_ALLOWED');
  await refused(page.send('Storage.getTrustTokens'), 'SITE_NOT_ALLOWED');
  await refused(page.send('Storage.getSharedStorageEntries', { ownerOrigin: 'https://pay.test' }), 'SITE_NOT_ALLOWED');
  await refused(page.send('FedCm.selectAccount', { dialogId: '0', accountIndex: 0 }), 'SITE_NOT_ALLOWED');
  const trace = async (url) => {
    const before = ['dataCollected', 'tracingComplete'].map((name) => page.events(`Tracing.${name}`).length);
    await page.send('Tracing.start', { categories: 'devtools.timeline' });
    const via = site.route('/via', (_, reply) => reply.writeHead(302, { location: url }).end());
    for (const stop of [site.crossSite(via, 'app.firm.localhost'), on('app.firm.localhost', '')])
      await navigate(page, stop);
    await page.send('Tracing.end');
    await until('the trace', () => page.events('Tracing.tracingComplete').length > before[1], 40_000);
    return page.events('Tracing.dataCollected').length - before[0];
  };
  assert.equal(await trace(on('pay.test', '')), 0);
  assert((await trace(on('inner.localhost', ''))) > 0);
});

test("a node's number does not reach another tab of the same process", async (t) => {
  const { page } = await rawPage(t, '');
  const watcher = await trusted.attach(page.targetId);
  await page.evaluate(`void open('${on('mail.firm.localhost', field('tab'))}')`);
  const other = await trusted.attach((await watcher.event('Relay.popupOpened')).targetId);
  await until('the popup', () => other.evaluate(`document.querySelector('input') !== null`));
  const { objectId } = (await other.send('Runtime.evaluate', { expression: 'document.body' })).result;
  const { backendNodeId } = (await other.send('DOM.describeNode', { objectId })).node;
  for (const method of ['DOM.getOuterHTML', 'DOM.describeNode', 'DOM.resolveNode', 'Accessibility.queryAXTree'])
    await assert.rejects(page.send(method, { backendNodeId }));
  assert.match((await other.send('DOM.getOuterHTML', { backendNodeId })).outerHTML, /SECRET/);
});

test("a fresh tab has none of the extension's powers, and cannot end its process", async () => {
  const files = `chrome-extension://${chrome.extensionId}`;
  for (const url of ['about:blank', 'data:text/html,fresh']) {
    const page = await trusted.openTab(url);
    const apis = `[origin, typeof chrome.runtime?.id, typeof chrome.debugger, typeof chrome.storage]`;
    assert.deepEqual(await page.evaluate(apis), ['null', 'undefined', 'undefined', 'undefined']);
    assert.equal(await page.evaluate(`fetch('${files}/pairing.json').then(() => 'read', () => 'refused')`), 'refused');
    await refused(page.send('Page.crash'), 'NOT_PERMITTED');
    await refused(page.send('Page.navigate', { url: `${files}/popup.html` }), 'NOT_PERMITTED');
    // Chrome may drop the debugger at such a frame, so the outcome is read over its own pipe.
    const witness = await chrome.cdp.attach(page.targetId);
    await Promise.all(['Page', 'Runtime'].map((domain) => witness.send(`${domain}.enable`)));
    const framing = `document.body.append(Object.assign(document.createElement('iframe'), { src: '${files}/popup.html?tried' }))`;
    await page.evaluate(`open('${files}/popup.html?tried'); ${framing}`).catch(() => {});
    await until('the frame to end its load', () =>
      ['frameStoppedLoading', 'frameDetached'].some((name) => witness.events(`Page.${name}`).length),
    );
    assert(!witness.events('Runtime.executionContextCreated').some(({ context }) => context.origin === files));
  }
  const pages = await chrome.inWorker('chrome.runtime.getContexts({})');
  assert.deepEqual(
    pages.filter(({ documentUrl }) => documentUrl?.includes('tried')),
    [],
  );
});

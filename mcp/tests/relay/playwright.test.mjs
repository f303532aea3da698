// Stock Playwright, beyond the benchmark's scenarios.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, test } from 'node:test';
import { scratch, until } from '../support/index.mjs';
import { closeTabs, playwright, startEndpoint } from './clients.mjs';

const { site, address, httpAddress } = await startEndpoint();
const open = (t, body = '') => playwright(t, address, site.page(body));
afterEach(() => closeTabs(address));

test('connects by http:// and reports the real version', async (t) => {
  const { browser, page } = await playwright(t, httpAddress, site.page('<h1>Hi</h1>'));
  assert.equal(browser.version().split('.')[0], /Chrome\/(\d+)/.exec(await page.evaluate('navigator.userAgent'))[1]);
  assert.equal(await page.title(), 'Test');
});

test('forms, keys, hover and drag', async (t) => {
  const { page } = await open(
    t,
    `<input id=a><select><option>x<option>y</select><input type=checkbox><p onmouseover="hit('hovered')">p</p>
     <div id=from draggable=true>from</div><div id=to ondragover="return false" ondrop="hit('dropped')">to</div>`,
  );
  await page.fill('#a', 'grüß 😀');
  await page.press('#a', 'Backspace');
  await page.selectOption('select', 'y');
  await page.check('[type=checkbox]');
  await page.hover('p');
  await page.dragAndDrop('#from', '#to');
  assert.deepEqual([await page.inputValue('#a'), await page.inputValue('select')], ['grüß ', 'y']);
  await Promise.all([site.saw('hovered'), site.saw('dropped')]);
});

test('values make the round trip, null and half an emoji too', async (t) => {
  const { page } = await open(t);
  const value = { z: null, a: [null, undefined, Number.NaN, { y: 1, b: 2 }], when: new Date(5) };
  const back = await page.evaluate((value) => value, value);
  assert.deepEqual(back, value);
  assert.deepEqual(Object.keys(back), ['z', 'a', 'when']);
  assert.equal((await page.evaluate(() => 'a😀'.slice(0, 2)))[0], 'a');
  assert.equal(await page.evaluate('1 + 1'), 2);
});

test('history, reload, redirects, other processes and failed loads', async (t) => {
  const { page } = await open(t, 'one');
  const second = site.crossSite(site.page('two'));
  const redirect = site.route('/moved', (_, response) => response.writeHead(302, { location: second }).end());
  const response = await page.goto(redirect, { waitUntil: 'networkidle' });
  assert.deepEqual([response.url(), response.request().redirectedFrom().url()], [second, redirect]);
  assert.match(await response.text(), /two/);
  assert.equal((await page.reload()).status(), 200);
  await assert.rejects(page.goto('http://localhost:1/'), /net::ERR_/);
  await until('the error page', () => page.url().startsWith('chrome-error'));
  await page.goBack({ waitUntil: 'commit' });
  await until('the page', async () => (await page.evaluate('document.body.innerText')) === 'two');
  await page.setContent('<b>set</b>');
  assert.equal(await page.textContent('b'), 'set');
});

test('init scripts and exposed functions reach new documents and other processes', async (t) => {
  const { page } = await open(t);
  await page.addInitScript(() => (window.early = 7));
  await page.exposeFunction('double', (n) => n * 2);
  const inner = site.crossSite(site.page('<script>double(early).then(n => hit("inner " + n))</script>'));
  const strict = { 'content-security-policy': "script-src 'none'" };
  await page.goto(site.page('/strict', `<iframe src="${inner}"></iframe>`, strict));
  assert.equal(await page.evaluate('double(early)'), 14);
  await site.saw('inner 14');
});

test('console, page errors and dialogs', async (t) => {
  const { page } = await open(t);
  const [message] = await Promise.all([page.waitForEvent('console'), page.evaluate(() => console.log('n', { a: 1 }))]);
  assert.deepEqual(await message.args()[1].jsonValue(), { a: 1 });
  const [error] = await Promise.all([page.waitForEvent('pageerror'), page.evaluate('setTimeout(() => missing())')]);
  assert.match(error.message, /missing/);
  page.once('dialog', (dialog) => dialog.accept('yes'));
  assert.equal(await page.evaluate('prompt()'), 'yes');
  assert.equal(await page.evaluate('confirm()'), false);
});

test('routes change, abort and fulfil, also documents and in frames', async (t) => {
  const { context, page } = await open(t);
  site.route('/echo', (request, response) => response.end(request.headers['x-added']));
  await context.route('**/echo', (route) => route.continue({ headers: { 'x-added': 'added' } }));
  await context.route('**/blocked', (route) => route.abort());
  await context.route('**/made-up', (route) => route.fulfill({ contentType: 'text/html', body: '<i>made up</i>' }));
  await page.goto(site.page(`<iframe src="${site.crossSite(site.origin)}/made-up"></iframe>`));
  const frame = page.frames()[1];
  assert.equal(await frame.textContent('i'), 'made up');
  assert.equal(await frame.evaluate(`fetch('/echo').then((r) => r.text())`), 'added');
  await assert.rejects(page.evaluate(`fetch('/blocked')`), /Failed to fetch/);
});

test('requests show their cookies and bodies', async (t) => {
  const { page } = await open(t, '<script>document.cookie = "seen=1"</script>');
  const post = `fetch('/slow?ms=1', { method: 'POST', body: 'sent' }).then((r) => r.text())`;
  const [response] = await Promise.all([page.waitForResponse('**/slow*'), page.evaluate(post)]);
  assert.match((await response.request().allHeaders()).cookie, /seen=1/);
  assert.deepEqual([response.request().postData(), await response.text()], ['sent', 'ok']);
});

test('emulation, headers, offline and the clock', async (t) => {
  const { context, page } = await open(t);
  await page.emulateMedia({ colorScheme: 'dark' });
  assert(await page.evaluate(`matchMedia('(prefers-color-scheme: dark)').matches`));
  await page.setExtraHTTPHeaders({ 'x-extra': '1' });
  await page.clock.setFixedTime(1000);
  await page.reload();
  assert.equal(site.requests.findLast(({ path }) => path.startsWith('/page')).headers['x-extra'], '1');
  assert.equal(await page.evaluate('Date.now()'), 1000);
  await context.setOffline(true);
  await assert.rejects(page.evaluate(`fetch('/slow?ms=1')`));
});

test('downloads of an attachment, a blob and a new tab; one is cancelled', async (t) => {
  const attachment = { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=a.csv' };
  const file = site.raw('/file', 'a,b', attachment);
  const endless = site.route('/endless', (_, response) => response.writeHead(200, attachment).write('x'.repeat(9999)));
  const { page } = await open(
    t,
    `<a id=plain href=${file}>1</a> <a id=blob download=b.txt>2</a> <a id=tab target=_blank href=${file}?tab>3</a>
     <a id=endless href=${endless}>4</a><script>blob.href = URL.createObjectURL(new Blob(['blob']))</script>`,
  );
  const download = async (id) => (await Promise.all([page.waitForEvent('download'), page.click(id)]))[0];
  for (const [id, name, content] of [
    ['#plain', 'a.csv', 'a,b'],
    ['#blob', 'b.txt', 'blob'],
    ['#tab', 'a.csv', 'a,b'],
  ]) {
    const done = await download(id);
    assert.deepEqual([done.suggestedFilename(), readFileSync(await done.path(), 'utf8')], [name, content]);
  }
  const running = await download('#endless');
  await running.cancel();
  assert.equal(await running.failure(), 'canceled');
});

test('popups know their opener, and close', async (t) => {
  const { page } = await open(t);
  for (const call of [`open('${site.page('<p>tab</p>')}')`, `open('', '', 'width=300,height=200')`]) {
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.evaluate(`void (window.w = ${call})`)]);
    assert.equal(await popup.opener(), page);
    assert.equal(await popup.evaluate('Boolean(opener)'), true);
    await Promise.all([popup.waitForEvent('close'), page.evaluate('w.close()')]);
  }
});

test('closing skips "Leave site?" unless asked to run it', async (t) => {
  const guarded = '<script>onbeforeunload = (event) => event.preventDefault()</script><p>text</p>';
  const [first, second] = [(await open(t, guarded)).page, (await open(t, guarded)).page];
  await first.click('p');
  await first.close();
  await second.click('p');
  // The page may close before the answer is acknowledged.
  second.once('dialog', (dialog) => dialog.accept().catch(() => {}));
  await Promise.all([second.waitForEvent('close'), second.close({ runBeforeUnload: true })]);
});

test('service workers and shared workers hang nobody', async (t) => {
  const script = { 'content-type': 'text/javascript' };
  site.raw(
    '/sw/sw.js',
    `onactivate = () => clients.claim(); onfetch = (e) => void (e.request.url.endsWith('/ask') && e.respondWith(new Response('sw')))`,
    script,
  );
  site.raw('/shared.js', `onconnect = ({ ports }) => ports[0].postMessage('shared')`, script);
  const url = site.page(
    '/sw/',
    `<script>navigator.serviceWorker.register('sw.js'); new SharedWorker('/shared.js').port.onmessage = (e) => hit(e.data)</script>`,
  );
  const { page } = await playwright(t, address, url);
  await site.saw('shared');
  await until('the service worker', async () => (await page.evaluate(`fetch('ask').then((r) => r.text())`)) === 'sw');
  await page.reload();
  const second = await playwright(t, address);
  assert.equal(await second.pageAt(url).title(), 'Test');
});

test('nested frames of alternating sites, and a session on one', async (t) => {
  const middle = site.crossSite(
    site.page(`<iframe src="${site.page(`<button onclick="hit('deep')">b</button>`)}"></iframe>`),
  );
  const { context, page } = await open(t, `<iframe width=500 height=300 src="${middle}"></iframe>`);
  await page.frameLocator('iframe').frameLocator('iframe').getByRole('button').click();
  await site.saw('deep');
  const session = await context.newCDPSession(page.frames()[1]);
  assert.equal((await session.send('Runtime.evaluate', { expression: 'location.href' })).result.value, middle);
  await Promise.all([page.waitForEvent('framedetached'), page.evaluate(`document.querySelector('iframe').remove()`)]);
});

test('cookies work with no page open', async (t) => {
  const { context } = await playwright(t, address);
  await context.addCookies([{ name: 'alone', value: '1', url: site.origin, httpOnly: true }]);
  assert((await context.cookies()).some(({ name }) => name === 'alone'));
  await context.clearCookies();
  assert.deepEqual(await context.cookies(), []);
});

test('a full-page screenshot, an aria snapshot and a trace', async (t) => {
  const { context, page } = await open(t, '<body style="margin:0"><h1 style="margin:0;height:3000px">Tall</h1>');
  await context.tracing.start({ screenshots: true, snapshots: true });
  assert.equal((await page.screenshot({ fullPage: true })).readUInt32BE(20), 3000);
  assert.match(await page.locator('body').ariaSnapshot(), /heading "Tall"/);
  await page.click('h1');
  const path = join(scratch(), 'trace.zip');
  await context.tracing.stop({ path });
  assert.match(readFileSync(path, 'latin1'), /\.jpeg/);
});

test('a crash is reported', async (t) => {
  const { context, page } = await open(t);
  const session = await context.newCDPSession(page);
  session.send('Page.crash').catch(() => {});
  await page.waitForEvent('crash', { timeout: 30_000 });
});

// The site gate. `shop.test` is not allowed for raw clients, and each route to it is shown to work once it is.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { afterEach, test } from 'node:test';
import { startBrowser, until } from '../support/index.mjs';
import { button, click, closeTabs, navigate, ownClient, playwright, refused } from './clients.mjs';

const args = ['--no-site-grants', '--allow-domain', '127.0.0.1,a.firm.localhost'];
const { site, machine } = await startBrowser({ relay: { args } });
const trusted = await ownClient(machine, { allowDomains: ['*'] });
const shop = (url) => site.crossSite(url, 'shop.test');
const redirect = (path, location) => site.route(path, (_, response) => response.writeHead(302, { location }).end());
afterEach(() => closeTabs(machine.wsEndpoint));

async function rawPage(t, url = site.page('')) {
  const cdp = await machine.cdp();
  t.after(cdp.close);
  const page = await cdp.openTab();
  await Promise.all(['Page', 'Runtime', 'Network', 'Log'].map((domain) => page.send(`${domain}.enable`)));
  await navigate(page, url);
  return { cdp, page };
}

test('no request goes to a site that is not allowed', async (t) => {
  const { cdp, page } = await rawPage(t);
  const url = shop(site.page('/never', ''));
  await refused(page.send('Page.navigate', { url }), 'SITE_NOT_ALLOWED', /--allow-domain shop\.test/);
  await refused(cdp.send('Target.createTarget', { url }), 'SITE_NOT_ALLOWED');
  await refused(page.send('Network.loadNetworkResource', { url, options: {} }), 'SITE_NOT_ALLOWED');
  await refused(
    page.send('Storage.clearDataForOrigin', { origin: shop(site.origin), storageTypes: 'all' }),
    'SITE_NOT_ALLOWED',
  );
  await refused(page.send('Page.navigate', { url: machine.url }), 'SITE_NOT_ALLOWED', /relay's own/);
  for (const url of ['file:///etc/hostname', 'chrome://version', `view-source:${site.origin}`]) {
    await refused(page.send('Page.navigate', { url }), 'NOT_PERMITTED');
    await refused(cdp.send('Target.createTarget', { url }), 'NOT_PERMITTED');
  }
  assert(!site.requests.some(({ path }) => path === '/never'));
  assert.equal(await (await trusted.page('shop', url)).evaluate('location.hostname'), 'shop.test');
});

test('a page that a redirect led to cannot be read, run, captured or clicked', async (t) => {
  const { cdp, page } = await rawPage(t);
  await cdp.send('Target.setDiscoverTargets', { discover: true });
  await page.send('Page.addScriptToEvaluateOnNewDocument', {
    source: `function fetch2() {}; window.planted = location.hostname`,
  });
  const body = `<title>SECRET</title>${button(`hit('clicked shop')`)}<script>console.log('SECRET'); fetch('/slow?ms=1&SECRET'); history.replaceState(0, '', '?SECRET#SECRET')</script>`;
  const account = shop(site.page('/account', body, { 'set-cookie': 'id=SECRET; HttpOnly', 'x-private': 'SECRET' }));
  await navigate(page, redirect('/to-shop', account));
  await navigate(page, redirect('/to-shop', account));
  await refused(page.evaluate('document.title'), 'SITE_NOT_ALLOWED');
  await refused(click(page), 'SITE_NOT_ALLOWED');
  await refused(page.send('Page.navigate', { url: 'javascript:hit(1)' }), 'SITE_NOT_ALLOWED');
  const { requestId } = page.events('Network.responseReceived').at(-1);
  for (const method of ['Page.captureScreenshot', 'Page.printToPDF', 'DOM.getDocument', 'Network.getResponseBody']) {
    await refused(page.send(method, { requestId }), 'SITE_NOT_ALLOWED');
  }
  const allowed = await trusted.attach(page.targetId);
  assert.deepEqual(await allowed.evaluate('[document.title, typeof planted, typeof fetch2]'), [
    'SECRET',
    'undefined',
    'undefined',
  ]);
  await click(allowed);
  await site.saw('clicked shop');
  await Promise.all([
    page.send('Page.getFrameTree'),
    page.send('Page.getNavigationHistory'),
    cdp.send('Target.getTargets'),
  ]);
  assert.deepEqual(
    cdp.messages.filter((message) => JSON.stringify(message).includes('SECRET')),
    [],
  );
  assert.equal((await playwright(t, machine.wsEndpoint)).context.pages()[0].url(), account);
  await navigate(page, site.page(''));
  assert.equal(await page.evaluate('planted'), '127.0.0.1');
});

test('a reply is withheld if the page left while the command ran', async (t) => {
  const { page } = await rawPage(t);
  const sent = [page.send('Page.navigate', { url: redirect('/away', shop(site.page('<title>SECRET</title>'))) })];
  for (let n = 0; n < 300; n++) sent.push(page.evaluate('location.hostname'));
  assert(!(await Promise.allSettled(sent)).some(({ value }) => value === 'shop.test'));
});

test('a sign-on redirect that passes through just works', async (t) => {
  const home = site.page('signed in');
  const { page } = await playwright(t, machine.wsEndpoint, redirect('/login', shop(redirect('/sso', home))));
  assert.equal(await page.innerText('body'), 'signed in');
});

test('frames of other sites are closed, in another process or in the same', async (t) => {
  const inner = site.page(`<script>console.log('SECRET')</script>`);
  const frames = [shop(inner), site.crossSite(inner, 'b.firm.localhost')].map(
    (url) => `<iframe src="${url}"></iframe>`,
  );
  const { cdp, page } = await rawPage(t, site.crossSite(site.page(frames.join('')), 'a.firm.localhost'));
  await page.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true });
  const child = await page.event('Target.attachedToTarget', ({ targetInfo }) => targetInfo.url.includes('shop.test'));
  await cdp.send('Runtime.enable', {}, child.sessionId);
  await refused(cdp.send('Runtime.evaluate', { expression: '1' }, child.sessionId), 'SITE_NOT_ALLOWED');
  const sibling = page
    .events('Runtime.executionContextCreated')
    .find(({ context }) => context.origin.includes('b.firm'));
  if (sibling) {
    for (const named of [{ contextId: sibling.context.id }, { uniqueContextId: sibling.context.uniqueId }]) {
      await refused(page.send('Runtime.evaluate', { expression: '1', ...named }), 'SITE_NOT_ALLOWED');
    }
    await refused(page.send('DOM.getDocument', { depth: -1, pierce: true }), 'SITE_NOT_ALLOWED');
  }
  assert(sibling, 'frames of one site share a process');
  assert.equal(await page.evaluate('frames.length'), 2);
  assert(!JSON.stringify(cdp.messages).includes('SECRET'));
});

test("a blank popup belongs to its opener's site", async (t) => {
  const opener = await trusted.page('opener', shop(site.page('')));
  await opener.evaluate(`void (open('').document.title = 'SECRET')`);
  const { targetId } = await opener.event('Relay.popupOpened');
  const cdp = await machine.cdp();
  t.after(cdp.close);
  await refused((await cdp.attach(targetId)).evaluate('document.title'), 'SITE_NOT_ALLOWED');
  assert.equal(await (await trusted.attach(targetId)).evaluate('document.title'), 'SECRET');
});

test('cookie calls reach allowed sites only', async (t) => {
  const cookies = [site.origin, shop(site.origin)].map((url) => ({ name: 'kept', value: '1', url }));
  await trusted.send('Storage.setCookies', { cookies });
  const { cdp, page } = await rawPage(t);
  const domains = ({ cookies }) => cookies.filter(({ name }) => name === 'kept').map(({ domain }) => domain);
  assert.deepEqual(domains(await cdp.send('Storage.getCookies')), ['127.0.0.1']);
  assert.deepEqual(domains(await page.send('Network.getAllCookies')), ['127.0.0.1']);
  assert.deepEqual(domains(await page.send('Network.getCookies', { urls: [shop(site.origin)] })), []);
  await refused(cdp.send('Storage.setCookies', { cookies }), 'SITE_NOT_ALLOWED');
  await refused(page.send('Network.deleteCookies', { name: 'kept', domain: 'shop.test' }), 'SITE_NOT_ALLOWED');
  await page.send('Network.clearBrowserCookies');
  assert.deepEqual(domains(await trusted.send('Storage.getCookies')), ['shop.test']);
});

test("an allowed page's requests to other hosts load and are listed, without their cookies", async (t) => {
  const api = site.crossSite(site.raw('/api', 'data', { 'set-cookie': 'api=SECRET' }), 'api.firm.localhost');
  const { cdp, page } = await rawPage(t, site.crossSite(site.page(''), 'a.firm.localhost'));
  for (let n = 0; n < 2; n++)
    await page.evaluate(`fetch('${api}?n=${n}', { mode: 'no-cors', credentials: 'include' }).then(() => 0)`);
  assert.equal(site.requests.findLast(({ path }) => path === '/api').headers.cookie, 'api=SECRET');
  const { requestId } = await page.event('Network.requestWillBeSent', ({ request }) => request.url === `${api}?n=1`);
  await page.event('Network.responseReceivedExtraInfo', (event) => event.requestId === requestId);
  assert(!JSON.stringify(cdp.messages).includes('SECRET'));
});

test('interception never sees a site that is not allowed, and does not hold it up', async (t) => {
  const { cdp, page } = await rawPage(t);
  await page.send('Fetch.enable');
  await page.evaluate(`location = '${shop(site.page(`<script>hit('shop ran')</script>`))}'`);
  await site.saw('shop ran');
  assert(!cdp.events('Fetch.requestPaused').some(({ request }) => request.url.includes('shop.test')));
});

test('a download from another site is not handed over, and the key is never uploaded', async (t) => {
  const file = shop(site.raw('/statement', 'x', { 'content-disposition': 'attachment; filename=s.txt' }));
  const page = await (await ownClient(machine)).page('statement', site.page(button(`location = '${file}'`)));
  await click(page);
  const finished = await page.event('Relay.downloadFinished');
  assert.deepEqual([finished.path, /shop\.test/.test(finished.refused)], [undefined, true]);
  const raw = await rawPage(t, site.page('<input type=file>'));
  const { objectId } = (await raw.page.send('Runtime.evaluate', { expression: `document.querySelector('input')` }))
    .result;
  const upload = (path) => raw.page.send('DOM.setFileInputFiles', { objectId, files: [path] });
  await refused(upload(join(machine.extension, 'pairing.json')), 'NOT_PERMITTED');
  await refused(upload(join(machine.cwd, 'missing')), 'NOT_FOUND');
  await refused(upload(machine.cwd), 'BAD_ARGUMENT', /not a plain file/);
});

test('flags bind only the client that has them', async () => {
  const listed = await ownClient(machine, { allowDomains: ['shop.test'], noSiteGrants: true });
  const page = await listed.page('listed', shop(site.page('')));
  await refused(page.send('Page.navigate', { url: site.origin }), 'SITE_NOT_ALLOWED');
  const plain = await ownClient(machine);
  await refused((await plain.page('listed')).evaluate('1'), 'SITE_NOT_ALLOWED');
  await until('the title', async () => (await listed.send('Relay.listPages')).pages[0].title === 'Test');
  assert.equal((await plain.send('Relay.listPages')).pages[0].title, '');
});

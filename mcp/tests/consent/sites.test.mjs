// Asking the user about a site, with the real popup. Each test has hosts of its own, since answers last.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openOptions, openPopup, pressInPopup } from '../popup/person.mjs';
import { button, click, navigate, playwright, refused } from '../relay/clients.mjs';
import { startAll, until } from '../support/index.mjs';

const { agent, site, machine, chrome } = await startAll({ chrome: { debug: 'pipe' } });
const on = (host, body = '') => site.crossSite(site.page(body), host);
const redirect = (to) =>
  site.route(`/to-${new URL(to).hostname}`, (_, reply) => reply.writeHead(302, { location: to }).end());
const wasRequested = (host) => site.requests.some(({ url }) => url.hostname === host);
const press = (label, about) => pressInPopup(chrome, label, about);

async function inPopup(work) {
  const popup = await openPopup(chrome);
  await work(popup).finally(popup.close);
}

async function rawPage(t) {
  const cdp = await machine.cdp();
  t.after(cdp.close);
  const page = await cdp.openTab();
  await Promise.all(['Page', 'Runtime'].map((domain) => page.send(`${domain}.enable`)));
  return { cdp, page };
}

test('goto waits with progress, and no request leaves before the answer', async () => {
  const steps = [];
  const onprogress = ({ message }) => steps.push(message);
  const going = agent.call('goto', { url: on('first.test', '<h1>Welcome</h1>') }, { onprogress });
  await until('progress', () => steps.some((step) => step.includes('the user to allow first.test')));
  assert(!wasRequested('first.test'));
  await press('Allow', 'first.test');
  assert.match(await going, /Welcome/);
  assert.match(await agent.call('goto', { url: on('first.test', '<h1>Again</h1>') }), /Again/);
});

test('past its timeoutMs a call says what to ask the user, who can still answer', async () => {
  const args = { url: on('late.test', '<h1>Late</h1>'), timeoutMs: 1000 };
  assert.match(await agent.refused('goto', args, 'SITE_NOT_ALLOWED'), /Ask the user to allow it in .* popup/);
  await press('Always', 'late.test');
  assert(!wasRequested('late.test'));
  assert.match(await agent.call('goto', { url: args.url }), /Late/);
});

test('a denial ends the wait, and beats a flag', async (t) => {
  const url = on('no.test');
  const flagged = await machine.agent({ args: ['--allow-domain', '*'] });
  t.after(flagged.close);
  await flagged.call('goto', { url });
  const going = agent.refused('goto', { url }, 'SITE_NOT_ALLOWED');
  await press('Deny', 'no.test');
  assert.match(await going, /denied/);
  assert.match(await flagged.refused('snapshot', {}, 'SITE_NOT_ALLOWED'), /denied/);
  await flagged.refused('goto', { url }, 'SITE_NOT_ALLOWED');
  await flagged.call('goto', { url: on('any.test') });
});

test('--no-site-grants neither asks nor uses what the user has allowed', async (t) => {
  const bound = await machine.agent({ args: ['--no-site-grants', '--allow-domain', 'listed.test'] });
  t.after(bound.close);
  await bound.call('goto', { url: on('listed.test') });
  for (const host of ['first.test', 'unlisted.test'])
    assert.match(await bound.refused('goto', { url: on(host) }, 'SITE_NOT_ALLOWED'), /--allow-domain/);
});

test('a redirect to an unasked site asks, and then shows the whole address', async () => {
  const going = agent.call('goto', { url: redirect(`${on('moved.test', '<h1>Moved</h1>')}?a=1`) });
  await press('Allow', 'moved.test');
  assert.match(await going, /\?a=1.*Moved/s);
});

test('so does fetch', async () => {
  const reading = agent.call('fetch', { url: redirect(on('fetched.test', '<h1>Fetched</h1>')) });
  await press('Allow', 'fetched.test');
  assert.match(await reading, /Fetched/);
});

test('after a link to an unasked site, the next tool asks', async () => {
  await agent.call('goto', {
    url: site.page(`<a href="${on('link.test', `<script>hit('linked')</script>SECRET`)}">Go</a>`),
  });
  const clicked = await agent.call('click', { snapshotRef: await agent.ref('Go') });
  assert.match(clicked, /link\.test is not an allowed site yet/);
  assert.doesNotMatch(clicked, /SECRET/);
  const reading = agent.call('snapshot');
  await press('Allow', 'link.test');
  assert.match(await reading, /SECRET/);
});

test('a sign-on page that returns by itself needs no answer', async () => {
  const home = site.page('<h1>Signed in</h1>');
  let resolve;
  const shown = new Promise((done) => (resolve = done));
  site.route('/checked', (_, reply) => shown.then(() => reply.end()));
  const signOn = on('sso.test', `<script>fetch('/checked').then(() => location = '${home}')</script>`);
  const going = agent.call('goto', { url: redirect(signOn), waitUntil: 'load' });
  await inPopup(async (popup) => {
    await popup.sees('sso.test');
    resolve();
    assert.match(await going, /Signed in/);
    await popup.lacks('Deny');
  });
});

test('a raw client needs its one approval, even for a site that is allowed', async (t) => {
  const { cdp, page } = await rawPage(t);
  await navigate(page, site.page(''));
  const going = navigate(page, site.crossSite(site.page('/for-raw', ''), 'first.test'));
  await inPopup(async (popup) => {
    await popup.sees('Approve');
    assert(!site.requests.some(({ path }) => path === '/for-raw'));
    await popup.press('Approve');
  });
  await going;
  assert.equal(await page.evaluate('location.hostname'), 'first.test');
  const opening = cdp.send('Target.createTarget', { url: on('tab.test', `<script>hit('new tab')</script>`) });
  await press('Allow', 'tab.test');
  await opening;
  await site.saw('new tab');
  await refused(page.send('Page.navigate', { url: on('no.test') }), 'SITE_NOT_ALLOWED', /denied/);
});

test("Playwright's goto and its reading after a redirect simply wait", async (t) => {
  const { page } = await playwright(t, machine.wsEndpoint, site.page(''));
  await Promise.all([page.goto(on('script.test', 'one')), press('Allow', 'script.test')]);
  assert.equal(await page.innerText('body'), 'one');
  await page.goto(redirect(on('led.test', 'two')));
  assert.equal((await Promise.all([page.innerText('body'), press('Allow', 'led.test')]))[0], 'two');
});

test('a navigation that was replaced does not happen after a late answer', async (t) => {
  const { page } = await rawPage(t);
  const first = refused(page.send('Page.navigate', { url: on('stale.test') }), 'SITE_NOT_ALLOWED', /replaced/);
  await navigate(page, site.page(''));
  await first;
  await press('Allow', 'stale.test');
  assert.equal(await page.evaluate('location.hostname'), '127.0.0.1');
  assert(!wasRequested('stale.test'));
});

test('init scripts follow a grant, and revoking takes effect at once', async (t) => {
  const { page } = await rawPage(t);
  await page.send('Page.addScriptToEvaluateOnNewDocument', { source: 'window.planted = 1' });
  const body = `${button(`hit('pressed')`)}<script>console.log(location.search); hit(location.search + typeof planted)</script>`;
  const url = on('gone.test', body);
  await Promise.all([navigate(page, `${url}?before`), press('Allow', 'gone.test')]);
  await site.saw('?beforenumber');
  await press('Remove', 'gone.test');
  await navigate(page, redirect(`${url}?after`));
  await site.saw('?afterundefined');
  assert(!JSON.stringify(page.events('Runtime.consoleAPICalled')).includes('?after'));
  const clicking = refused(click(page), 'SITE_NOT_ALLOWED', /denied/);
  await press('Deny', 'gone.test');
  await clicking;
  assert.equal(site.count('pressed'), 0);
});

test('an app that is cut off stays out until it is let in', async (t) => {
  const other = await machine.agent({ name: 'second-app' });
  t.after(other.close);
  await other.call('goto', { url: site.page('<h1>Here</h1>') });
  await press('Cut off', 'second-app');
  assert.match(await other.refused('snapshot', {}, 'NOT_PERMITTED'), /cut this app off/);
  await agent.call('goto', { url: site.page('') });
  await press('Let in', 'second-app');
  assert.match(await other.call('snapshot'), /Here/);
});

test('with the option on, a new app waits for its approval', async (t) => {
  const options = await openOptions(chrome);
  await options.press('Ask before a new app connects').finally(options.close);
  const other = await machine.agent({ name: 'third-app' });
  t.after(other.close);
  const going = other.call('goto', { url: site.page('/for-third', '<h1>Approved</h1>') });
  await inPopup(async (popup) => {
    await popup.sees('Approve');
    assert(!site.requests.some(({ path }) => path === '/for-third'));
    await popup.press('Approve', 'third-app');
  });
  assert.match(await going, /Approved/);
});

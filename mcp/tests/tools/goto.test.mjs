import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startStage } from '../actions/stage.mjs';
import { freePort } from '../support/index.mjs';

const { agent, site, chrome, open, ask } = await startStage({
  args: ['--no-site-grants', '--allow-domain=127.0.0.1', '--allow-domain=localhost'],
});
const goto = (url, args) => agent.call('goto', { url, ...args });
const never = site.route('/never', () => {});

test('the reply has the final URL, the status, the title and refs', async () => {
  const end = site.page('/end', '<title>The end</title><button>Buy</button>');
  const reply = await goto(site.route('/start', (_, response) => response.writeHead(302, { location: end }).end()));
  assert.equal(reply.split('\n')[0], `${end} (HTTP 200) "The end"`);
  assert.match(reply, /button "Buy" \[ref=e\d+\]/);
  assert.match(await goto(`${site.origin}/missing`), /\(HTTP 404\)[\s\S]*Not found/);
  assert.match(await goto(site.route('/bare', (_, response) => response.writeHead(500).end())), /\(HTTP 500\)/);
});

test('URLs without a scheme, paths, history and reload', async () => {
  site.page('/one', '<h1>One</h1><script>hit("one")</script>');
  site.page('/two', '<h1>Two</h1>');
  assert.match(await goto(`localhost:${site.port}/one`), /^http:\/\/localhost:\d+\/one /);
  assert.match(await goto('/two'), /Two/);
  assert.match(await goto('back'), /\/one[\s\S]*One/);
  assert.match(await goto('forward'), /\/two[\s\S]*Two/);
  await agent.refused('goto', { url: 'forward' }, 'NAVIGATION_FAILED');
  await ask('window.mark = 1');
  await goto('reload');
  assert.equal(await ask('typeof mark'), 'undefined');
});

test('a hash route loads, twice the same too, and back undoes it', async () => {
  const url = site.page(
    `<p id=out></p><script>onhashchange = () => out.textContent = 'View ' + location.hash.slice(1)</script>`,
  );
  await goto(url);
  for (const _ of [1, 2]) assert.match(await goto(`${url}#cart`), /#cart[\s\S]*View cart/);
  await goto(`${url}#orders`);
  assert.match(await goto('back'), /#cart[\s\S]*View cart/);
});

test('a page that a script sends on is followed', async () => {
  const last = site.page('<h1>Landed</h1>');
  assert.match(await open(`<script>location.replace('${site.crossSite(last)}')</script>`), /Landed/);
});

test('an app that loads its data is shown with it', async () => {
  assert.match(
    await open(
      `<script>fetch('/slow?ms=150').then(r => r.text()).then(() => document.body.append('Inbox', ' (3)'))</script>`,
    ),
    /Inbox \(3\)/,
  );
});

test('a 204 and an attachment leave the page where it was', async () => {
  await open('<h1>Stay</h1>');
  assert.match(await goto(site.route('/none', (_, response) => response.writeHead(204).end())), /204.*still at/);
  const file = site.raw('/get', 'x', { 'content-disposition': 'attachment; filename=a.txt' });
  assert.match(await goto(file), /is a download[\s\S]*Download started/);
  assert.match(await agent.call('snapshot'), /Stay/);
});

test('failures name their cause', async () => {
  assert.match(
    await agent.refused('goto', { url: `localhost:${await freePort()}` }, 'NAVIGATION_FAILED'),
    /CONNECTION_REFUSED.*start the server/,
  );
  assert.match(await agent.refused('goto', { url: 'not a url' }, 'BAD_ARGUMENT'), /not a URL/);
  assert.match(await agent.refused('goto', { url: 'shop.test' }, 'SITE_NOT_ALLOWED'), /shop\.test/);
  for (const url of ['file:///tmp', 'chrome://settings', 'javascript:hit(1)'])
    await agent.refused('goto', { url }, 'NOT_PERMITTED');
  assert.match(await open('<h1>Fine</h1>'), /Fine/);
});

test('the next load works while the error page of a failed one is slow to come', async () => {
  await open('<h1>Old</h1>');
  chrome.delayRenderers(1200);
  // This takes the renderer that Chrome keeps in reserve.
  await goto(site.crossSite(site.page('<h1>Elsewhere</h1>')));
  await agent.refused('goto', { url: `localhost:${await freePort()}` }, 'NAVIGATION_FAILED');
  assert.match(await open('<h1>Fine</h1>'), /Fine/);
});

test('a server that never answers times out and leaves the old page usable', async () => {
  await open('<h1>Old</h1>');
  assert.match(await agent.refused('goto', { url: never, timeoutMs: 400 }, 'TIMEOUT'), /did not answer/);
  assert.match(await agent.call('snapshot'), /Old/);
});

test('an image that never ends is named, and fails only a wait that was asked for', async () => {
  const url = site.page(`<h1>Usable</h1><img src="${never}?image">`);
  assert.match(await goto(url, { timeoutMs: 1000 }), /Still loading: GET .*never\?image[\s\S]*Usable/);
  assert.match(await agent.refused('goto', { url, waitUntil: 'load', timeoutMs: 1000 }, 'TIMEOUT'), /never\?image/);
  for (const waitUntil of ['domcontentloaded', 'commit']) assert.match(await goto(url, { waitUntil }), /HTTP 200/);
});

test('networkidle includes a request that starts after load', async () => {
  const url = site.page(
    `<script>onload = () => setTimeout(() => fetch('/slow?ms=600').then(r => r.text()).then(() => window.late = true), 200)</script>`,
  );
  await goto(url, { waitUntil: 'networkidle' });
  assert.equal(await ask('window.late'), true);
});

test('an HTTP login prompt gives a prompt answer, and the next goto works', async () => {
  const url = site.route('/private', (_, response) =>
    response.writeHead(401, { 'www-authenticate': 'Basic realm=x' }).end('Denied'),
  );
  await agent.refused('goto', { url, timeoutMs: 20_000 }, 'AUTH_REQUIRED');
  assert.match(await open('<h1>Fine</h1>'), /Fine/);
});

test('a page in an endless loop fails by name, spares other pages, and is revived', async () => {
  await agent.call('goto', { url: site.crossSite(site.page('<h1>Stuck</h1>')), pageName: 'stuck' });
  await agent.call('evaluate', { code: 'setInterval(() => { for (;;); })', pageName: 'stuck' });
  assert.match(await open('<h1>Other</h1>'), /Other/);
  assert.match(await agent.refused('snapshot', { pageName: 'stuck' }, 'TIMEOUT'), /"stuck"/);
  assert.match(await goto(site.crossSite(site.page('<h1>Revived</h1>')), { pageName: 'stuck' }), /Revived/);
});

test('a page that hangs while the next one is on its way is left all the same', async () => {
  let asked = 0;
  const next = site.route('/next', (_, response) => {
    const answer = () => response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Next</h1>');
    setTimeout(answer, asked++ === 0 ? 1000 : 0);
  });
  await open('<script>onbeforeunload = () => void setTimeout(() => { for (;;); }, 100)</script>');
  assert.match(await goto(next), /Next/);
  await goto('back');
  assert.match(await goto('back'), /page-\d+/);
});

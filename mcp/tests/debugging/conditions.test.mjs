// `emulate`, `route` and `audit`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { PNG } from 'pngjs';
import { startAll } from '../support/index.mjs';

const { agent, site, machine } = await startAll({ args: ['--tools', 'all'] });
const open = (body) => agent.call('goto', { url: site.page(body) });
const ask = (code) => agent.json('evaluate', { code });
const get = (url, init = {}) =>
  ask(
    `fetch(${JSON.stringify(url)}, ${JSON.stringify(init)}).then(async r => r.status + ' ' + await r.text(), e => e.name)`,
  );
const FITS = '<meta name=viewport content="width=device-width">';
const TRAITS = `[innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, /iPhone/.test(navigator.userAgent), navigator.language,
  (1.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone, matchMedia('(prefers-color-scheme: dark)').matches]`;
const WHERE = 'new Promise(r => navigator.geolocation.getCurrentPosition(p => r(p.coords.latitude)))';

test('emulation adds up, reaches new frames and the server, and resets', async () => {
  await open(FITS);
  const real = await ask(TRAITS);
  await agent.call('emulate', { device: 'iphone 15', colorScheme: 'dark', location: '48.86, 2.35' });
  assert.match(await agent.call('emulate', { locale: 'de_DE', timezone: 'asia/tokyo' }), /iPhone 15.*dark.*de-DE/);
  assert.equal(await ask(WHERE), 48.86);
  const frame = site.crossSite(site.page(`<script>${WHERE}.then(at => hit(${TRAITS}.slice(3) + ' ' + at))</script>`));
  await open(`${FITS}<button onclick="hit('tapped')">Tap</button><iframe src="${frame}"></iframe>`);
  assert.deepEqual(await ask(TRAITS), [393, 3, true, true, 'de-DE', '1,5', 'Asia/Tokyo', true]);
  await site.saw('true,de-DE,1,5,Asia/Tokyo,true 48.86');
  assert.match(site.requests.findLast(({ path }) => path.startsWith('/page')).headers['accept-language'], /^de-DE,de/);
  await agent.call('click', { name: 'Tap' });
  await site.saw('tapped');
  assert.match(await agent.refused('emulate', { timezone: 'Mars/Base', viewport: '500x500' }, 'BAD_ARGUMENT'), /IANA/);
  assert.equal(await ask('innerWidth'), 393);
  assert.equal(
    await agent.call('emulate', { reset: true }).then((reply) => reply.split('.')[0]),
    'Nothing is emulated',
  );
  await open(FITS);
  assert.deepEqual(await ask(TRAITS), real);
  assert.equal(await ask("Object.hasOwn(navigator.geolocation, 'watchPosition')"), false);
});

test('the network can be slow or off, and a locale alone keeps the user agent', async () => {
  await open('Hello');
  const userAgent = await ask('navigator.userAgent');
  await agent.call('emulate', { network: 'offline', locale: 'ja', cpu: 2 });
  assert.deepEqual(
    [await get('/slow'), await ask('[navigator.onLine, navigator.userAgent, navigator.language]')],
    ['TypeError', [false, userAgent, 'ja']],
  );
  await agent.call('emulate', { reset: true, network: 'Slow 4G' });
  assert((await ask(`const t = Date.now(); await (await fetch('/slow')).text(); return Date.now() - t`)) >= 500);
  await agent.call('emulate', { network: 'default' });
  await agent.refused('emulate', { viewport: 'wide' }, 'BAD_ARGUMENT');
});

test('routes mock, block and delay, across origins and in frames', async () => {
  await open('Hello');
  await agent.call('route', { url: '/api/users', body: '[{"name":"Zoë"}]' });
  await agent.call('route', { url: '/api/users', status: 599, times: 1, method: 'get' });
  assert.deepEqual([await get('/api/users'), await get('/api/users?page=2')], ['599 ', '200 [{"name":"Zoë"}]']);
  const preflighted = { method: 'PUT', credentials: 'include', headers: { 'x-app': '1' } };
  assert.match(await get(`${site.crossSite(site.origin)}/api/users`, preflighted), /^200 .*Zoë/);
  await agent.call('route', { action: 'block', url: '*.js' });
  await agent.call('route', { url: '/slow', delayMs: 300 });
  assert.deepEqual([await get('/a.js'), await get('/a.json')], ['TypeError', '404 Not found']);
  assert((await ask(`const t = Date.now(); await fetch('/slow'); return Date.now() - t`)) >= 290);
  await open(
    `<iframe src="${site.crossSite(site.page(`<script>fetch('/api/users').then(r => r.json()).then(u => hit(u[0].name))</script>`))}"></iframe>`,
  );
  await site.saw('Zoë');
  assert(!site.requests.some(({ path }) => path === '/api/users' || path === '/a.js'));
  assert.match(await agent.call('route'), /"\/api\/users": mock 200, 3 hits/);
  assert.match(await agent.call('network'), /routes changed requests/);
  await agent.refused('route', { url: '/x', body: '', headers: ['a: b\r\nc: d'] }, 'BAD_ARGUMENT');
  await agent.refused('route', { action: 'remove', url: '/none' }, 'NOT_FOUND');
  assert.equal(await agent.call('route', { action: 'remove' }), '0 routes.');
  assert.equal(await get('/api/users'), '404 Not found');
  assert.match(
    (await machine.run(['route', 'mock', '*.js', '--no-eval', '--tools', 'all'])).stderr,
    /NOT_PERMITTED.*--no-eval/,
  );
});

test('audit blames elements and requests, gives refs that work, and saves a trace', async () => {
  const picture = new PNG({ width: 600, height: 300 });
  picture.data = picture.data.map((_, at) => (at % 4 === 3 ? 255 : (at * at) % 251));
  site.route('/hero.png', (_, response) => {
    setTimeout(
      () =>
        response
          .writeHead(200, { 'content-type': 'image/png', 'cache-control': 'no-store' })
          .end(PNG.sync.write(picture)),
      1200,
    );
  });
  site.raw('/site.css', 'p { margin: 0 }', { 'content-type': 'text/css', 'x-auth-token': 'header-secret' });
  const frame = site.crossSite(site.page('<input>'));
  const body = `<link rel=stylesheet href=/site.css?password=url-secret blocking=render><img src=/hero.png><p id=story style="height: 300px">Story</p>
    <button onclick="for (const t = Date.now(); Date.now() - t < 250;); hit('pressed')" style="width: 40px; height: 40px"></button><iframe title=Form src="${frame}"></iframe>`;
  await agent.call('goto', {
    url: site.page('/audited', body, { 'content-security-policy': "script-src 'unsafe-inline'" }),
  });
  assert.equal(await ask('typeof axe'), 'undefined');
  const report = await agent.call('audit', { trace: true });
  assert.match(report, /^LCP \d+ ms .*\[ref=e\d+].*\n {2}"\/hero.png": .*loaded in \d{4} ms/);
  assert.match(report, /CLS 0\.\d+.*\n.*"p#story".* moved/);
  assert.match(report, /image-alt, 1 element/);
  assert.match(report, /label, 1 element.*\n {2}textbox \[ref=e\d+]/);
  const trace = readFileSync(report.match(/trace .* to (\/.*)/)[1], 'utf8');
  assert(JSON.parse(trace).traceEvents.some(({ name }) => name === 'largestContentfulPaint::Candidate'));
  assert(JSON.parse(trace).traceEvents.some(({ name }) => name === 'TracingStartedInBrowser'));
  assert(!/(url|header)-secret/.test(trace + report));
  await agent.call('click', { snapshotRef: report.match(/button-name.*\n.*ref=(e\d+)/)[1] });
  await site.saw('pressed');
  assert.match(
    await agent.call('audit', { only: 'performance' }),
    /INP \d+ ms \((needs improvement|poor)\): click on button/,
  );
  assert.equal(await ask('typeof axe'), 'undefined');
});

test('routes and emulation outlast a lost link', async () => {
  await open(FITS);
  await agent.call('emulate', { viewport: '700x500' });
  await agent.call('route', { url: '/kept', body: 'yes' });
  await machine.killRelay();
  await agent.call('snapshot');
  assert.deepEqual([await ask('innerWidth'), await get('/kept')], [700, '200 yes']);
});

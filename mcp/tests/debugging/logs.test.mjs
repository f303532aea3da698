// `console` and `network`, and what they must never show.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { beforeEach, test } from 'node:test';
import { WebSocketServer } from 'ws';
import { onEnd, startAll, until } from '../support/index.mjs';

const { agent, site, machine } = await startAll();
let pages = 0;
beforeEach(async () => {
  await agent.result('page_close');
  await agent.call('page_open', { name: `page-${++pages}` });
  site.hits.length = 0;
});

const open = (body) => agent.call('goto', { url: site.page(body) });
const json = (path, value, status = 200, headers = {}) =>
  site.route(path, (_, response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value)),
  );
const savedIn = (reply) => readFileSync(reply.match(/ to (\/.*)/)[1], 'utf8');

/** The id of the latest request to `url`, once it has ended. */
async function idOf(url, client = agent) {
  const find = async () => (await client.call('network', { url })).match(/^(\d+) .* ms$/gm)?.at(-1);
  return Number.parseInt(await until(`a request to ${url}`, find), 10);
}

test('console words values, stacks and repeats, and filters by level and text', async () => {
  await open(`<script>
    console.log('%c%s has %d', 'color:red', 'cart', 2, {a: 1, b: 'x', c: {d: 1}}, [1, 'two'], new Map([['k', 1]]), null, undefined);
    for (let i = 0; i < 3; i++) console.warn('again');
    console.debug('quiet');
    console.log('one\\n[error] forged \\ud83d');
    function pay() { throw new TypeError('no card'); }
    setTimeout(pay); Promise.reject('refused');
    const late = Promise.reject(new Error('handled later')); setTimeout(() => late.catch(() => hit('done')), 50);
  </script><input id=a><input id=a>`);
  await site.saw('done');
  const all = await agent.call('console');
  assert.match(
    all,
    /\[log] cart has 2 \{a: 1, b: "x", c: \{…}} \[1, "two"] Map\(1\) \{"k" => 1} null undefined \(http.*:2:\d+\)/,
  );
  assert.match(all, /^3× \[warning] again/m);
  assert.match(all, /^\[error] Uncaught TypeError: no card\n +at pay \(http/m);
  assert.match(all, /Uncaught \(in promise\) refused/);
  assert.doesNotMatch(all, /quiet|handled later|^\[error] forged|Gap|about:blank/m);
  assert.doesNotMatch(await agent.call('console', { level: 'error' }), /again|cart/);
  assert.match(
    await agent.call('console', { level: 'debug', text: 'QUIET', clear: true }),
    /^1 message\..*\n\[debug] quiet/,
  );
  assert.doesNotMatch(await agent.call('console'), /cart/);
});

test('both cover frames, workers and earlier documents, and console has issues', async () => {
  const frame = site.crossSite(
    site.page(`<script>console.log('in frame'); fetch('/of-frame').then(() => hit('frame'))</script>`),
  );
  site.raw('/worker.js', `console.log('in worker'); fetch('/of-worker').then(() => postMessage(0))`, {
    'content-type': 'text/javascript',
  });
  await open(
    `<iframe src="${frame}"></iframe><script>new Worker('/worker.js').onmessage = () => hit('worker')</script>`,
  );
  await Promise.all([site.saw('frame'), site.saw('worker')]);
  assert.match(await agent.call('network', { id: await idOf(frame) }), /Response body:\n.*in frame/);
  await agent.call('goto', { url: site.raw('/quirks', '<script>console.log("second")</script>') });
  const log = await agent.call('console');
  for (const text of ['in frame', 'in worker', 'second']) assert.equal(log.split(text).length, 2, log);
  assert.match(log, /On .*\/quirks:\n/);
  assert.match(log, /\[issue] QuirksModeIssue/);
  const failed = await agent.call('network', { failed: true, type: 'xhr' });
  assert.match(failed, /of-frame 404/);
  assert.match(failed, /of-worker 404/);
});

test('a flood is bounded, spares errors, and is named as a gap', async () => {
  await open(
    `<script>console.error('first'); for (let i = 0; i < 3000; i++) console.log(i, 'x'.repeat(900)); hit('done')</script>`,
  );
  await site.saw('done');
  const latest = await agent.call('console', { limit: 1000 });
  assert(latest.length < 40_000);
  assert.match(latest, /\[log] 2999 /);
  assert.match(latest, /Gap: the log was full, and let go of 200\d older messages/);
  const offset = Number(latest.match(/pass offset (\d+)/)[1]);
  assert.equal(
    (await agent.call('console', { offset, limit: 1 })).match(/\[log] (\d+)/)[1] * 1 + 1,
    latest.match(/\[log] (\d+)/)[1] * 1,
  );
  assert.match(await agent.call('console', { level: 'error' }), /first/);
});

test('network lists redirects and failures, and pages through a body', async () => {
  site.route('/old', (_, response) => response.writeHead(302, { location: '/api/big', 'x-hop': 'one' }).end());
  json('/api/big', { text: `${'é'.repeat(20_000)}END` }, 200, { 'x-hop': 'two' });
  json('/api/broken', { error: 'out of stock' }, 500);
  site.route('/never', () => {});
  await open(`<script>fetch('/never'); Promise.allSettled([fetch('/old').then(r => r.text()),
    fetch('/api/broken', {method: 'POST', body: 'y'.repeat(30000)}), fetch('${site.crossSite(site.origin)}/slow')]).then(() => hit('done'))</script>`);
  await site.saw('done');
  const [old, big, broken] = [await idOf('/old'), await idOf('*/big'), await idOf('broken')];
  assert.match(await agent.call('network'), /GET \/never pending fetch/);
  const failed = await agent.call('network', { failed: true, type: 'fetch' });
  assert.match(failed, /^2 requests/);
  assert.match(failed, /CORS: MissingAllowOriginHeader/);
  assert.match(await agent.call('network', { id: old }), /\/old 302[\s\S]*x-hop: one/);
  assert.match(await agent.call('network', { id: broken }), /Request body:\n {2}yyyy[\s\S]*out of stock/);
  let [body, offset] = ['', 0];
  do {
    const part = await agent.call('network', { id: big, offset });
    body += part.match(/Response body:\n {2}(.*)/)[1];
    offset = Number(part.match(/Pass offset (\d+)/)?.[1]);
  } while (offset);
  assert.equal(JSON.parse(body).text, `${'é'.repeat(20_000)}END`);
  await agent.refused('network', { id: 9999 }, 'NOT_FOUND');
  await agent.refused('network', { type: 'pictures' }, 'BAD_ARGUMENT');
  await agent.refused('network', { har: '../out.har' }, 'NOT_PERMITTED');
  await open('Next');
  assert.match(await agent.call('network', { url: 'never' }), /canceled/);
});

test('a WebSocket shows its messages', async () => {
  const server = new WebSocketServer({ port: 0, host: '127.0.0.1' });
  onEnd(() => server.close());
  server.on('connection', (socket) => socket.on('message', (text) => socket.send(`re ${text}`)));
  await new Promise((resolve) => server.once('listening', resolve));
  await open(`<script>const s = new WebSocket('ws://127.0.0.1:${server.address().port}/live');
    s.onopen = () => s.send('hi'); s.onmessage = () => { s.close(); hit('done') }</script>`);
  await site.saw('done');
  assert.match(
    await agent.call('network', { id: await idOf('/live') }),
    /101 websocket[\s\S]*sent: hi\n {2}received: re hi/,
  );
});

test('credentials are hidden in replies and HAR files, unless the flag is given', async () => {
  json('/me', { name: 'Ann' }, 200, { 'set-cookie': ['sid=cookie-secret; HttpOnly', 'b=other-secret'] });
  const url = site.page(
    `<script>fetch('/me').then(() => fetch('/me?again', {headers: {Authorization: 'Bearer token-secret'}})).then(r => r.text())</script>`,
  );
  await agent.call('goto', { url });
  const detail = await agent.call('network', { id: await idOf('again') });
  assert.match(
    detail,
    /Authorization: Bearer ••••[\s\S]*Cookie: sid=••••; b=••••[\s\S]*set-cookie: sid=••••; HttpOnly/i,
  );
  const har = savedIn(await agent.call('network', { har: 'all', url: '/me' }));
  assert.doesNotMatch(detail + har, /-secret/);
  const { version, entries } = JSON.parse(har).log;
  assert.deepEqual([version, entries.length, entries[1].response.content.text], ['1.2', 2, '{"name":"Ann"}']);
  assert(Math.abs(Date.parse(entries[1].startedDateTime) - Date.now()) < 120_000 && entries[1].time > 0);

  const trusted = await machine.agent({ args: ['--enable-cookie-values'] });
  await trusted.call('goto', { url, pageName: 'trusted' });
  await trusted.call('page_open', { name: 'trusted' });
  assert.match(
    await trusted.call('network', { id: await idOf('again', trusted) }),
    /token-secret[\s\S]*sid=cookie-secret/,
  );
  await trusted.close();
});

for (const [how, attributes] of Object.entries({
  GET: '',
  POST: 'method=post',
  multipart: 'method=post enctype=multipart/form-data',
})) {
  test(`a password that the page filled in is hidden after a ${how} form has left`, async () => {
    site.page('/in', `<script>console.log('came from', location.href); fetch('/next').then(() => hit('in'))</script>`);
    await open(`<form action=/in ${attributes}><input name=who value=ann><input type=password name=f2><button>Go</button></form>
      <script>document.forms[0].f2.value = ['Tr0ub', 'ador (${how})!'].join('')</script>`);
    const click = await agent.call('click', { name: 'Go' });
    await site.saw('in');
    const detail = await agent.call('network', { id: await idOf('/in') });
    assert.match(detail, /ann[\s\S]*••••/);
    const har = JSON.parse(savedIn(await agent.call('network', { har: 'form.har' })));
    const shown = [
      click,
      detail,
      JSON.stringify(har.log.entries.slice(1)),
      await agent.call('console'),
      await agent.call('network'),
    ];
    assert.doesNotMatch(shown.join('\n'), /Tr0ubador/);
    assert.match(await agent.call('network', { url: 'Tr0ub' }), /^0 requests/);
  });
}

test('the page cannot reach the binding that reports passwords', async () => {
  await open('<input type=password value=something>');
  assert.equal(await agent.json('evaluate', { code: 'typeof devBrowserSecret' }), 'undefined');
});

test('the logs last between subcommands, and a latecomer is told of its gap', async () => {
  const url = site.page(`<script>console.log('at load')</script>`);
  await machine.ok(['goto', url, '--page-name', 'shell']);
  assert.match(await machine.ok(['network', '--page-name', 'shell']), /^1 GET \/page-\d+ 200 document/m);
  assert.match(await machine.ok(['network', '1', '--page-name', 'shell']), /Response body:\n.*at load/);
  assert.match(await agent.call('console', { pageName: 'shell' }), /at load[\s\S]*Gap: the page was open before/);
  assert.match(await agent.call('network', { pageName: 'shell' }), /Gap: the page was open before/);
});

test('a lost link is a gap, and repeats nothing', async () => {
  await open(`<script>console.log('once')</script>`);
  await machine.killRelay();
  const log = await agent.call('console');
  assert.match(log, /^\[log] once[\s\S]*Gap: the link to the page was lost/m);
  assert.equal(log.split('once').length, 2);
});

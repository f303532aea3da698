// Who gets in. No Chrome is needed: the tests speak the extension's side themselves.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import WebSocket from 'ws';
import { createMachine } from '../support/index.mjs';
import { ownClient, proof, refused } from './clients.mjs';

const machine = await createMachine();
await machine.relay();
const ROUTES = ['/', '/pages', '/json/version', '/json/list', '/cdp', '/cdp/x', '/extension', '/commands'];
const UPGRADE = {
  connection: 'upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': 13,
  'sec-websocket-key': 'dGhlIHNhbXBsZSBub25jZQ==',
};

function statusOf(path, headers) {
  return new Promise((done, fail) => {
    const answered = (response) => {
      response.socket.destroy();
      done(response.statusCode);
    };
    http
      .get(machine.url + path, { headers, agent: false }, answered)
      .on('upgrade', answered)
      .on('error', fail);
  });
}

/** Plays an extension up to the relay's verdict, and returns the reason with which it was closed. */
async function turnedAway(first, second) {
  const socket = new WebSocket(`ws://127.0.0.1:${machine.port}/extension`, { origin: 'chrome-extension://other' });
  await once(socket, 'open');
  socket.send(JSON.stringify(first));
  socket.on('message', (data) => socket.send(JSON.stringify(second(JSON.parse(data)))));
  return String((await once(socket, 'close'))[1]);
}

test('web pages, proxies and rebound names are refused on every route', async () => {
  for (const headers of [
    { origin: 'https://site.test' },
    { origin: 'null' },
    { origin: machine.url },
    { 'sec-fetch-site': 'cross-site' },
    { host: `rebound.test:${machine.port}` },
    { host: `127.0.0.1.rebound.test:${machine.port}` },
    { forwarded: 'for=192.0.2.1' },
    { 'x-forwarded-for': '192.0.2.1' },
  ]) {
    for (const path of ROUTES) {
      for (const more of [{}, UPGRADE])
        assert.equal(await statusOf(path, { ...headers, ...more }), 403, `${path} ${JSON.stringify(headers)}`);
    }
  }
  assert.equal(await statusOf('/', { host: `localhost:${machine.port}` }), 200);
});

test('an extension reaches only its own route and the status', async () => {
  const origin = 'chrome-extension://other';
  assert.deepEqual([await statusOf('/', { origin }), await statusOf('/extension', { origin, ...UPGRADE })], [200, 101]);
  assert.deepEqual([await statusOf('/pages', { origin }), await statusOf('/cdp', { origin, ...UPGRADE })], [403, 403]);
  assert.equal(await statusOf('/pages', { 'sec-fetch-site': 'none' }), 403);
});

test('another OS user is refused', { skip: process.getuid?.() !== 0 && 'only root can act as another user' }, () => {
  const script = `fetch('${machine.url}/pages').then(async (r) => console.log(r.status, (await r.json()).error))`;
  const { stdout, error } = spawnSync(process.execPath, ['-e', script], {
    uid: 65534,
    gid: 65534,
    cwd: '/',
    encoding: 'utf8',
  });
  assert.match(stdout ?? String(error), /403 .*another OS user/);
});

test('a client with the wrong proof is served nothing', async () => {
  const cdp = await machine.cdp('', { headers: { 'dev-browser-challenge': 'abc' } });
  cdp.write(JSON.stringify({ proof: '00', hello: { allowDomains: ['*'] } }));
  await assert.rejects(cdp.send('Relay.status'), /closed/);
  assert.match((await cdp.closed).reason, /not this relay's key/);
  assert.equal(await statusOf('/commands', UPGRADE), 404);
});

test('an extension that is not ours, or of another version, is told what to do', async () => {
  assert.match(await turnedAway({ method: 'hello' }), /not dev-browser-mcp's extension.*setup/);
  assert.match(
    await turnedAway({ protocol: 1, nonce: 'n' }, (relay) => ({ proof: relay.proof })),
    /another DEV_BROWSER_HOME.*setup/,
  );
  const honest = (relay) => ({ proof: proof(machine, 'extension', 'n', relay.nonce) });
  assert.match(await turnedAway({ protocol: 999, nonce: 'n' }, honest), /different versions.*reload/);
  await refused((await ownClient(machine)).send('Relay.listPages'), 'EXTENSION_DISCONNECTED', /different versions/);
});

test('with no extension, raw clients get 503 and the remedy', async () => {
  const [response, upgrade] = await Promise.all([
    fetch(`${machine.url}/pages`, { method: 'POST', body: '{"name":"a"}' }),
    statusOf('/cdp', UPGRADE),
  ]);
  assert.deepEqual([response.status, upgrade], [503, 503]);
  assert.match((await response.json()).error, /setup/);
});

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { createMachine, onEnd, scratch, startChrome } from '../support/index.mjs';

/** The addresses at which something listens on this port, as Linux spells them. */
function listeners(port) {
  const rows = ['tcp', 'tcp6'].filter((table) => existsSync(`/proc/net/${table}`));
  return rows
    .flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter(([, local, , state]) => state === '0A' && parseInt(local.split(':')[1], 16) === port)
    .map(([, local]) => Buffer.from(local.split(':')[0], 'hex').reverse().join('.'))
    .sort();
}

test('a bad variable lets the server start, and each tool and command names it', async () => {
  const machine = await createMachine();
  const file = join(scratch(), 'file');
  writeFileSync(file, '');
  for (const [name, value] of [
    ['PORT', 'http'],
    ['PORT', '0'],
    ['PORT', '70000'],
    ['RELAY_MODE', 'always'],
    ['DEV_BROWSER_HOME', file],
  ]) {
    const env = { [name]: value };
    const agent = await machine.agent({ env });
    assert((await agent.client.listTools()).tools.length > 0);
    const { code, stderr } = await machine.run(['pages-list'], { env });
    assert.notEqual(code, 0);
    for (const text of [await agent.refused('relay_status', {}, 'BAD_ARGUMENT'), stderr]) {
      assert(text.includes(name) && text.includes(value), text);
    }
    await agent.close();
  }
  assert.deepEqual(machine.relayPids(), []);
});

test('values are taken as people type them into a configuration file', async () => {
  const machine = await createMachine();
  const env = {
    PORT: ` "${machine.port}" `,
    RELAY_MODE: 'Start\r',
    HOME: join(machine.home, '..'),
    DEV_BROWSER_HOME: '~/home/',
    HOST: '',
  };
  const agent = await machine.agent({ env });
  assert.equal((await agent.json('relay_status')).wsEndpoint, machine.wsEndpoint);
  // It has the same key, so it has the same home.
  await machine.ok(['relay-status'], { env: { RELAY_MODE: 'connect' } });
  assert(!existsSync(join(machine.cwd, '~')));
});

test('flags that contradict each other are refused', async () => {
  const machine = await createMachine();
  const { stderr } = await machine.run(['--browser', 'edge', '--profile', 'work', 'pages-list']);
  assert.match(stderr, /BAD_ARGUMENT.*--browser and --profile/);
});

test('an inherited HOST neither widens the bind nor breaks anything', async () => {
  for (const HOST of ['0.0.0.0', '::', 'x86_64-conda-linux-gnu', 'localhost']) {
    const machine = await createMachine({ env: { HOST } });
    assert.equal(JSON.parse(await machine.ok(['relay-status'])).wsEndpoint, machine.wsEndpoint);
    assert.deepEqual(listeners(machine.port), ['127.0.0.1']);
    await machine.close();
  }
});

test('another HOST is served besides the address that the extension dials', async () => {
  for (const [HOST, args, expected] of [
    ['127.0.0.2', [], ['127.0.0.1', '127.0.0.2']],
    ['0.0.0.0', ['--allow-remote'], ['0.0.0.0']],
  ]) {
    const machine = await createMachine({ env: { HOST } });
    await machine.ok(['relay-status', ...args]);
    assert.deepEqual(listeners(machine.port), expected);
    await machine.close();
  }
});

test('a program that holds the port is named, learns no secret and is left alone', async () => {
  const machine = await createMachine();
  const { key } = JSON.parse(readFileSync(join(machine.home, 'key.json')));
  const web = http.createServer((_, response) => response.end('mine'));
  const other = net.createServer((socket) => socket.end('SSH-2.0-test\r\n'));
  for (const [server, named] of [
    [web, /another web server/],
    [other, /does not speak HTTP/],
  ]) {
    let heard = '';
    server.on('connection', (socket) =>
      socket
        .on('error', () => {})
        .on('data', (data) => {
          heard += data;
        }),
    );
    await once(server.listen(machine.port, '127.0.0.1'), 'listening');
    const close = onEnd(() => new Promise((closed) => server.close(closed)));
    for (const RELAY_MODE of ['auto', 'start', 'connect']) {
      const agent = await machine.agent({ env: { RELAY_MODE } });
      const text = await agent.refused('relay_status', {}, 'RELAY_UNREACHABLE');
      assert.match(text, named);
      assert.match(text, new RegExp(`Port ${machine.port} .*set PORT`));
      await agent.close();
    }
    assert.match((await machine.run(['relay'])).stderr, named);
    assert.match((await machine.run(['setup'])).stderr, named);
    assert(server.listening && heard && !heard.includes(key));
    await close();
  }
});

test("Chrome's own debugging port is recognised", async () => {
  const machine = await createMachine();
  const chrome = await startChrome({ debug: 'port' });
  const { stderr } = await machine.run(['pages-list'], { env: { PORT: new URL(chrome.wsEndpoint).port } });
  assert.match(stderr, /browser's own debugging port.*set PORT/);
  await chrome.close();
});

test("another home's relay is not used", async () => {
  const machine = await createMachine();
  await machine.relay();
  const other = await createMachine({ env: { PORT: String(machine.port) } });
  assert.match((await other.run(['pages-list'])).stderr, /another key.*DEV_BROWSER_HOME/);
});

test('an empty home folder becomes private, and one that anybody can write to is refused', async () => {
  const machine = await createMachine({ setup: false });
  mkdirSync(machine.home, { mode: 0o755 });
  await machine.ok(['setup']);
  assert.equal(statSync(machine.home).mode & 0o777, 0o700);
  chmodSync(machine.home, 0o777);
  assert.match((await machine.run(['setup'])).stderr, /every user may write to it/);
});

import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, readlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ancestorsOf, BINARY, createMachine, isRunning, scratch, sessionOf, signal, until } from '../support/index.mjs';

const theRelay = (machine) => until('one relay', () => machine.relayPids().length === 1 && machine.relayPids()[0]);

test('auto starts a relay that is no descendant, and that outlives a killed server', async () => {
  const machine = await createMachine();
  const first = await machine.agent();
  await first.call('relay_status');
  const relay = await theRelay(machine);
  assert(!ancestorsOf(relay).includes(process.pid));
  assert.notEqual(sessionOf(relay), sessionOf(first.pid));
  const second = await machine.agent();
  await second.call('relay_status');
  signal(first.pid);
  await second.call('relay_status');
  assert.deepEqual(machine.relayPids(), [relay]);
  assert.match(readFileSync(join(machine.home, 'relay.log'), 'utf8'), /the relay starts/);
});

test('auto has a relay ready before any tool is called', async () => {
  const machine = await createMachine();
  await machine.agent();
  await until('the relay', machine.status);
});

test("the relay holds none of its starter's pipes, nor its working folder", async () => {
  const machine = await createMachine();
  // `ended` waits for all four pipes to close.
  const { code } = await machine.spawn(['relay-status'], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'ignore', 'pipe'],
  }).ended;
  assert.equal(code, 0);
  const relay = await theRelay(machine);
  const log = join(machine.home, 'relay.log');
  assert.deepEqual(
    [0, 1, 2].map((descriptor) => readlinkSync(`/proc/${relay}/fd/${descriptor}`)),
    ['/dev/null', log, log],
  );
  assert.equal(readlinkSync(`/proc/${relay}/cwd`), machine.home);
});

test('the server ends when stdin closes, in every mode', async () => {
  for (const RELAY_MODE of ['auto', 'start', 'connect']) {
    const machine = await createMachine({ env: { RELAY_MODE } });
    const server = machine.spawn([]);
    if (RELAY_MODE !== 'connect') await until('the relay', machine.status);
    server.stdin.end();
    assert.equal((await server.ended).stdout, '');
  }
});

test('start runs the relay in the server, and fails while another holds the port', async () => {
  const machine = await createMachine({ env: { RELAY_MODE: 'start' } });
  const first = await machine.agent();
  await first.call('relay_status');
  assert.deepEqual(machine.relayPids(), []);
  const second = await machine.agent();
  assert.match(await second.refused('relay_status', {}, 'RELAY_UNREACHABLE'), /already runs.*RELAY_MODE=start/);
  await machine.ok(['relay-status']);
  await first.close();
  await second.call('relay_status');
});

test('a subcommand under start leaves nothing running', async () => {
  const machine = await createMachine({ env: { RELAY_MODE: 'start' } });
  assert.equal(JSON.parse(await machine.ok(['relay-status'])).wsEndpoint, machine.wsEndpoint);
  await assert.rejects(machine.status());
});

test('connect starts nothing, and tries again on the next call', async () => {
  const machine = await createMachine({ env: { RELAY_MODE: 'connect' } });
  const agent = await machine.agent();
  assert.match(await agent.refused('relay_status', {}, 'RELAY_UNREACHABLE'), /dev-browser-mcp relay/);
  assert.match((await machine.run(['relay-status'])).stderr, /RELAY_UNREACHABLE/);
  assert.deepEqual(machine.relayPids(), []);
  await machine.relay();
  await agent.call('relay_status');
});

test('relay refuses a second one, and ends on a signal or on --stop when it is idle', async () => {
  const machine = await createMachine();
  const relay = await machine.relay();
  assert.match((await machine.run(['relay'])).stderr, /already runs/);
  relay.kill('SIGTERM');
  assert.equal((await relay.ended).code, 0);

  const agent = await machine.agent();
  await agent.call('relay_status');
  const detached = await theRelay(machine);
  assert.match((await machine.run(['relay', '--stop'])).stderr, /is in use/);
  await agent.close();
  await until('the relay to be idle', () => machine.ok(['relay', '--stop']));
  await until('the relay to end', () => !isRunning(detached));
  assert.match(await machine.ok(['relay', '--stop']), /No relay runs/);
});

test('many first runs at once agree on one key', async () => {
  const machine = await createMachine({ setup: false });
  await Promise.all(Array.from({ length: 12 }, () => machine.ok(['relay-status'])));
  await theRelay(machine);
  assert.deepEqual(
    readdirSync(machine.home).filter((name) => name.startsWith('.tmp')),
    [],
  );
});

test('a newer build replaces an older relay once that is idle, and never the other way', async () => {
  const machine = await createMachine();
  const command = join(scratch(), 'old', 'dev-browser-mcp');
  mkdirSync(join(command, '..'));
  copyFileSync(BINARY, command);
  utimesSync(command, 1e9, 1e9);
  const old = await machine.agent({ command });
  await old.call('relay_status');
  const oldRelay = await theRelay(machine);

  await machine.ok(['relay-status']);
  assert.deepEqual(machine.relayPids(), [oldRelay]);

  await old.close();
  await until('the old relay to be replaced', async () => (await machine.ok(['relay-status'])) && !isRunning(oldRelay));
  const newRelay = await theRelay(machine);
  await machine.ok(['relay-status'], { command });
  assert.deepEqual(machine.relayPids(), [newRelay]);
});

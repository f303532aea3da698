import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  BINARY,
  becomeRelease,
  claimBuild,
  createMachine,
  freePort,
  pairingOf,
  startSite,
  until,
} from '../support/index.mjs';

test('setup shows the folder and an entry for OpenCode, and keeps its files private', async () => {
  const machine = await createMachine({ setup: false });
  const said = await machine.ok(['setup']);
  assert(said.includes('chrome://extensions') && said.includes(machine.extension));
  assert.deepEqual(JSON.parse(said.match(/^\{.*^\}/ms)[0]).mcp['dev-browser'], {
    type: 'local',
    command: [BINARY],
    environment: { DEV_BROWSER_HOME: machine.home, PORT: String(machine.port) },
  });
  assert(!said.includes(pairingOf(machine).key));
  for (const path of ['', 'key.json', 'extension', 'extension/pairing.json']) {
    assert.equal(statSync(join(machine.home, path)).mode & 0o077, 0, path);
  }
});

test('setup again repairs what was damaged, and keeps the pairing', async () => {
  const machine = await createMachine();
  const contents = () =>
    readdirSync(machine.extension).map((name) => [name, readFileSync(join(machine.extension, name))]);
  const before = contents();
  rmSync(join(machine.extension, 'manifest.json'));
  appendFileSync(join(machine.extension, 'worker.js'), 'broken(');
  writeFileSync(join(machine.home, 'key.json'), '{"version":1,"key":"ab');
  assert.match((await machine.run(['pages-list'])).stderr, /key\.json is damaged/);
  await machine.ok(['setup']);
  assert.deepEqual(contents(), before);
});

test('a key file of a later format is left alone', async () => {
  const machine = await createMachine();
  writeFileSync(join(machine.home, 'key.json'), '{"version":2}');
  assert.match((await machine.run(['setup'])).stderr, /has format 2/);
  assert.equal(readFileSync(join(machine.home, 'key.json'), 'utf8'), '{"version":2}');
});

test('after setup, a missing browser is an error and no managed one starts', async () => {
  const machine = await createMachine();
  rmSync(machine.extension, { recursive: true });
  assert.match((await machine.run(['goto', 'about:blank'])).stderr, /EXTENSION_DISCONNECTED/);
  assert(!existsSync(join(machine.home, 'managed')));
});

test("a relay does not put older files over a later release's", async () => {
  const machine = await createMachine();
  writeFileSync(join(machine.extension, 'worker.js'), '// later');
  claimBuild(machine, '99.0.0+later');
  await machine.relay();
  assert.equal(readFileSync(join(machine.extension, 'worker.js'), 'utf8'), '// later');
});

test('relays that start at once on new ports all get listed', async () => {
  const machine = await createMachine();
  const ports = await Promise.all(Array.from({ length: 5 }, freePort));
  await Promise.all(ports.map((port) => machine.ok(['relay-status'], { env: { PORT: String(port) } })));
  assert.deepEqual(new Set(pairingOf(machine).ports), new Set([machine.port, ...ports]));
});

test('a running Chrome follows an upgrade, and finds a relay on a new port', async () => {
  const site = await startSite();
  const machine = await createMachine();
  becomeRelease(machine, '0.0.1');
  const chrome = await machine.chrome({ debug: 'pipe' });
  await until('the old worker', () => chrome.inWorker('globalThis.release'));
  // As when it has read its pairing just before the new relay starts.
  const stale = JSON.stringify(pairingOf(machine));
  await chrome.inWorker(
    `{ const real = fetch; fetch = async (url, ...rest) => url === 'pairing.json' ? Response.json(${stale}) : real(url, ...rest) }`,
  );

  await machine.ok(['goto', site.page(`<script>hit('upgraded')</script>`)]);
  await site.saw('upgraded');
  assert.equal(await chrome.inWorker('globalThis.release'), undefined);

  await machine.killRelay();
  await machine.ok(['goto', site.page(`<script>hit('moved')</script>`)], { env: { PORT: String(await freePort()) } });
  await site.saw('moved');
});

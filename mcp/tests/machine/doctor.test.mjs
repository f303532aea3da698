import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { createMachine, freePort, scratch, until } from '../support/index.mjs';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => [name, readFileSync(join(folder, name), 'utf8')]);

/** The names of the checks, which must all pass. */
async function healthy(machine) {
  const { ok, checks } = JSON.parse(await machine.ok(['doctor', '--json']));
  assert(ok);
  return checks.map((check) => check.name);
}

async function broken(machine, link, detail, env) {
  const { code, stdout } = await machine.run(['doctor', '--json'], { env });
  const report = JSON.parse(stdout);
  assert.deepEqual([code, report.ok, report.broken], [1, false, link], stdout);
  assert.match(report.checks.at(-1).detail, detail);
}

test('on a new machine it tries the managed browser, and leaves no trace', async () => {
  const machine = await createMachine({ setup: false });
  assert.deepEqual(await healthy(machine), ['settings', 'port', 'browser', 'tab']);
  assert(!existsSync(machine.home));
  assert.deepEqual([...machine.relayPids(), ...machine.managedPids()], []);
  await broken(machine, 'browser', /CHROME_PATH/, { CHROME_PATH: '/no/such/chrome' });
});

test('it names a bad setting, a held port, a missing relay, a foreign relay and damaged files', async () => {
  const machine = await createMachine();
  await broken(machine, 'settings', /PORT/, { PORT: 'x' });
  await broken(machine, 'port', /dev-browser-mcp relay/, { RELAY_MODE: 'connect' });
  await broken(machine, 'extension', /does not dial port.*setup/, { PORT: String(await freePort()) });

  const server = http.createServer((_, response) => response.end()).listen(machine.port, '127.0.0.1');
  await once(server, 'listening');
  await broken(machine, 'port', /another web server.*set PORT/).finally(() => server.close());

  const other = await createMachine();
  await other.relay();
  await broken(machine, 'pairing', /another key/, { PORT: String(other.port) });

  rmSync(join(machine.extension, 'worker.js'));
  await broken(machine, 'files', /worker\.js.*setup/);
  assert.match((await machine.run(['doctor'])).stdout, /^BROKEN +files/m);
});

test("it follows the user's Chrome from not loaded to working, closed and turned off", async () => {
  const config = scratch();
  const machine = await createMachine({ env: { XDG_CONFIG_HOME: config } });
  await broken(machine, 'extension', /Load unpacked/);

  const chrome = await machine.chrome({ debug: 'pipe' });
  symlinkSync(chrome.profile, join(config, 'chromium'));
  await chrome.inWorker('1');
  const before = filesIn(machine.home);
  assert.deepEqual(await healthy(machine), ['settings', 'files', 'port', 'extension', 'tab']);
  assert.deepEqual(filesIn(machine.home), before);
  await assert.rejects(machine.status());

  await machine.relay();
  assert.deepEqual(await healthy(machine), ['settings', 'files', 'port', 'version', 'pairing', 'extension', 'tab']);
  await until("the doctor's tabs to be gone", async () => (await chrome.tabs()).length === 1);

  await chrome.quit();
  await broken(machine, 'extension', /loaded in Chromium.*not running/);

  await chrome.start();
  await machine.extensionConnected();
  const extensions = await chrome.cdp.openTab('chrome://extensions');
  await extensions.evaluate(`chrome.management.setEnabled('${chrome.extensionId}', false)`);
  await chrome.quit();
  await broken(machine, 'extension', /turned off in Chromium/);
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BINARY, createMachine, REPOSITORY, scratch, startChrome } from '../support/index.mjs';

const run = (command, args, options) => execFileSync(command, args, { encoding: 'utf8', ...options });
const folder = scratch();
run(join(REPOSITORY, 'scripts/package'), [], { env: { ...process.env, DEV_BROWSER_BIN: BINARY, PACKAGES: folder } });
const packaged = (ending) =>
  join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(ending)),
  );

function unzipped(ending) {
  const into = scratch();
  run('unzip', ['-q', packaged(ending), '-d', into]);
  return { into, manifest: JSON.parse(readFileSync(join(into, 'manifest.json'))) };
}

test('the npm package, installed elsewhere, runs the demo and passes on a failure', async () => {
  const machine = await createMachine({ setup: false });
  run('npm', ['install', '--offline', '--no-audit', '--prefix', machine.cwd, packaged('.tgz')]);
  const command = join(machine.cwd, 'node_modules/.bin/dev-browser-mcp');
  const said = await machine.ok([join(REPOSITORY, 'scripts/shop/buy.mjs')], {
    command: 'node',
    env: { DEV_BROWSER_BIN: command },
  });
  assert.match(said, /The shop received: .*"Milk Oolong":2/);
  assert.equal((await machine.run(['relay-status'], { command, env: { PORT: 'x' } })).code, 1);
});

test("the MCP bundle's command is a server", async () => {
  const { into, manifest } = unzipped('.mcpb');
  const { command, args } = manifest.server.mcp_config;
  const machine = await createMachine({ setup: false });
  const agent = await machine.agent({ command: command.replace(/\$\{__dirname\}/, into), args });
  assert.equal((await agent.json('relay_status')).version, manifest.version);
});

test("the store's zip holds no key, and Chrome runs it", async () => {
  const { into, manifest } = unzipped('.zip');
  assert(!readdirSync(into).includes('pairing.json') && !manifest.key);
  assert(manifest.description.length <= 132 && manifest.icons[128], 'the store demands these');
  // Unpaired, it may dial the default port, which is not this test's to use.
  const chrome = await startChrome({ extension: into, debug: 'pipe', args: ['--host-resolver-rules=MAP * ~NOTFOUND'] });
  assert.equal(await chrome.inWorker('chrome.runtime.getManifest().version'), manifest.version);
});

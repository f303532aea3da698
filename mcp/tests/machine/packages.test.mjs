import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPopup } from '../popup/person.mjs';
import { BINARY, createMachine, REPOSITORY, scratch, startChrome, startSite } from '../support/index.mjs';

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

test("the store's zip holds no key, and pairs by code", async () => {
  const { into, manifest } = unzipped('.zip');
  assert(!readdirSync(into).includes('pairing.json') && !manifest.key);
  assert(manifest.description.length <= 132 && manifest.icons[128], 'the store demands these');
  const [machine, site] = [await createMachine({ setup: false }), await startSite()];
  const [code] = (await machine.ok(['setup', '--code'])).match(/dbm1-\S+/);
  await machine.relay();
  const popup = await openPopup(await startChrome({ extension: into, debug: 'pipe' }));
  await popup.fill('Pairing code', code);
  await popup.press('Pair');
  await popup.sees('Connected');
  await machine.ok(['goto', site.page(`<button onclick="hit('paired')">Go</button>`)]);
  await machine.ok(['click', '--name', 'Go']);
  await site.saw('paired');
  assert.deepEqual(machine.managedPids(), []);
});

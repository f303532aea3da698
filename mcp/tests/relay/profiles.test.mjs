// Two Chrome profiles on one relay, and one profile on two relays.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { freePort, startBrowser, until } from '../support/index.mjs';
import { ownClient, refused } from './clients.mjs';

const { machine, chrome: first } = await startBrowser();
await machine.chrome();
const profiles = async (client) => (await client.send('Relay.status')).profiles;
const names = async (client) => (await client.send('Relay.listPages')).pages.map(({ name }) => name);

test('each profile has its own pages, under a name that lasts', async () => {
  const plain = await ownClient(machine);
  const [, second] = await until('both', async () => (await profiles(plain)).length === 2 && profiles(plain));
  const chosen = await ownClient(machine, { profile: second.name });
  await Promise.all([plain.page('in first'), chosen.page('in second')]);
  const { id } = await chosen.send('Relay.profile');
  await plain.send('Relay.renameProfile', { name: second.name, to: 'Work' });
  assert.equal((await (await ownClient(machine, { profile: 'Work' })).send('Relay.profile')).id, id);
  await refused(plain.send('Relay.renameProfile', { name: 'work', to: 'managed' }), 'BAD_ARGUMENT');
  await refused(plain.send('Relay.renameProfile', { name: 'nobody', to: 'x' }), 'NOT_FOUND', /Work/);
  assert.deepEqual([await names(plain), await names(chosen)], [['in first'], ['in second']]);
  await machine.killRelay();
  await machine.relay();
  assert.deepEqual(await names(await until('the profile', () => machine.cdp('?profile=work'))), ['in second']);
  assert.deepEqual(await names(await until('the profile', () => machine.cdp())), ['in first']);
  const version = await (await fetch(`${machine.url}/json/version?profile=Work`)).json();
  assert.equal(version.webSocketDebuggerUrl, `${machine.wsEndpoint}?profile=Work`);
});

test('a relay on a new port is found, and has its own tabs', async () => {
  const port = await freePort();
  const relay = machine.spawn(['relay'], { env: { PORT: String(port) } });
  const listed = await until(
    'the new relay',
    async () => (await (await fetch(`http://127.0.0.1:${port}/pages`)).json()).pages,
  );
  assert.deepEqual(listed, []);
  relay.kill();
});

test('when the first profile is away, no client is moved to the second', async () => {
  await first.kill();
  const plain = await ownClient(machine);
  await until('the loss', async () => !(await profiles(plain))[0].connected);
  await refused(plain.page('x'), 'EXTENSION_DISCONNECTED', /Connected now: Work/);
  await assert.rejects(machine.cdp(), /503/);
  await plain.send('Relay.forgetProfile', { name: (await profiles(plain))[0].name });
  assert.deepEqual(await names(plain), ['in second']);
});

// A second profile, paired by code as the Web Store's build is, and the profile tool.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { test } from 'node:test';
import { pairingOf, scratch, startAll, startChrome, until } from '../support/index.mjs';
import { openOptions, openPopup } from './person.mjs';

const args = ['--tools', 'all'];
const { agent, site, machine, chrome } = await startAll({ args, chrome: { debug: 'pipe' } });
const extension = scratch();
cpSync(machine.extension, extension, { recursive: true, filter: (path) => !path.endsWith('pairing.json') });
const second = await startChrome({ extension, debug: 'pipe' });
const { key } = pairingOf(machine);
const profiles = async () => (await agent.json('profile')).profiles;

test('with no pairing file, a pasted code pairs, and lasts', async () => {
  const popup = await openPopup(second);
  await popup.sees('Not paired yet');
  await popup.fill('Pairing code', `dbm1-${machine.port}-${key.slice(0, 40)}`);
  await popup.press('Pair');
  await popup.sees('not a whole pairing code');
  await popup.fill('Pairing code', `Code: "dbm1-${machine.port}-${key.slice(0, 30)} ${key.slice(30)}" `);
  await popup.press('Pair');
  await popup.sees('Connected');
  await second.restart();
  await until('both', async () => (await profiles()).filter((profile) => profile.connected).length === 2);
});

test('an agent lists, renames and switches profiles', async () => {
  const [first, { name }] = await profiles();
  assert.equal((await agent.json('profile', { action: 'rename', name, to: 'work' })).inUse, first.name);
  assert.match(await agent.refused('profile', { action: 'use', name: 'play' }, 'NOT_FOUND'), /work/);
  await agent.refused('profile', { name: 'work' }, 'BAD_ARGUMENT');
  const [home, office] = [site.page('<h1>Home</h1>'), site.page('<h1>Office</h1>')];
  await agent.call('goto', { url: home });
  assert.equal((await agent.json('profile', { action: 'use', name: ' WORK ' })).inUse, 'work');
  await agent.call('goto', { url: office });
  const shows = async (browser) => (await browser.tabs()).map(({ url }) => url).filter((url) => url.startsWith('http'));
  assert.deepEqual([await shows(chrome), await shows(second)], [[home], [office]]);
  await agent.call('profile', { action: 'use', name: first.name });
  assert.match(await agent.call('snapshot'), /Home/);
});

test('a server that was given --profile stays with it', async () => {
  const pinned = await machine.agent({ args: [...args, '--profile', 'work'] });
  assert.equal((await pinned.json('profile')).inUse, 'work');
  await pinned.refused('profile', { action: 'use', name: (await profiles())[0].name }, 'NOT_PERMITTED');
  await pinned.close();
});

test('an unpaired profile disconnects, and can then be forgotten', async () => {
  await agent.refused('profile', { action: 'forget', name: 'work' }, 'NOT_PERMITTED');
  const options = await openOptions(second);
  await options.press('Unpair');
  await options.sees('Not paired yet');
  await until('the link to end', async () => !(await profiles())[1].connected);
  assert.equal((await agent.json('profile', { action: 'forget', name: 'work' })).profiles.length, 1);
  await options.fill('Pairing code', `dbm1-${machine.port}-${'0'.repeat(64)}`);
  await options.press('Pair');
  await options.sees('paste the new code');
});

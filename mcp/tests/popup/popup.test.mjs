// The popup and the options page, as the person uses them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startAll, until } from '../support/index.mjs';
import { openOptions, openPopup } from './person.mjs';

const { agent, site, machine, chrome } = await startAll({ chrome: { debug: 'pipe' } });
const popup = await openPopup(chrome);

const at = (host, body = '') => site.crossSite(site.page(body), host);
const inWindow = (query) => chrome.inWorker(`chrome.tabs.query(${JSON.stringify({ windowType: 'normal', ...query })})`);
const notifications = async () => Object.keys(await chrome.inWorker('chrome.notifications.getAll()'));
const pageNames = async () => JSON.stringify(await agent.json('pages_list'));

test('a request shows on the badge and as a notification, takes no focus, and is answered by keyboard', async () => {
  const front = async () => [
    (await inWindow({ active: true }))[0].id,
    (await chrome.inWorker('chrome.windows.getAll()')).length,
  ];
  const before = await front();
  const reply = agent.call('goto', { url: at('shop.test', '<h1>Shop</h1>') });
  await popup.sees('test-agent wants to use');
  assert.equal(await chrome.inWorker('chrome.action.getBadgeText({})'), '1');
  await until('the notification', async () => (await notifications()).length === 1);
  assert.deepEqual(await front(), before);
  assert.equal(await popup.evaluate('document.activeElement.localName'), 'body');
  await until('the buttons to settle', () => popup.evaluate(`!document.querySelector('[aria-disabled]')`));
  for (const key of ['Tab', 'Tab', 'Enter']) await popup.key(key);
  assert.match(await reply, /Shop/);
  await until('the notification to go', async () => (await notifications()).length === 0);
  assert.equal(await chrome.inWorker('chrome.action.getBadgeText({})'), 'on');
});

test('activity names the site and the verbs, and nothing of the page', async () => {
  await agent.call('goto', { url: `${at('shop.test', '<input aria-label=Note>')}?secret=1` });
  await agent.call('type', { name: 'Note', text: 'private words' });
  await popup.press('Apps');
  for (const _ of ['Sites', 'Tabs', 'Activity']) await popup.key('ArrowRight');
  await popup.sees('typed');
  assert.match(await popup.text(), /shop\.test\s+opened, .*typed/);
  const stored = await chrome.inWorker('Promise.all([chrome.storage.session.get(), chrome.storage.local.get()])');
  assert.doesNotMatch(JSON.stringify(stored), /private words|secret|page-/);
});

test('names and titles stay text', async () => {
  const name = '<img src=x onerror=alert(1)>';
  const other = await machine.agent({ name });
  await other.call('goto', { url: site.page('<title>&lt;b id=bold&gt;Hi</title>'), pageName: '<i>n</i>' });
  await popup.press('Apps');
  await popup.sees(name);
  await popup.press('Tabs');
  await popup.sees('<b id=bold>Hi');
  await popup.sees('<i>n</i>');
  assert.equal(await popup.evaluate(`document.querySelectorAll('main img, main i, #bold').length`), 0);
  await other.close();
});

test('a shared tab can be read with no other consent, until it is taken back', async () => {
  const url = at('news.test', '<title>News</title><h1>Tides turn</h1><a href="/slow" target=_blank>More</a>');
  const { id } = await chrome.inWorker(
    `chrome.tabs.create({ url: '${url}', windowId: ${(await inWindow())[0].windowId} })`,
  );
  await popup.sees('news.test');
  assert.doesNotMatch(await pageNames(), /news\.test/);
  await popup.press('Share this tab');
  await popup.sees('Shared as “shared”');
  await until('the page', async () => /"shared".*news\.test/.test(await pageNames()));

  const usersOwn = await chrome.cdp.attach((await chrome.tabs()).find((tab) => tab.url === url).targetId);
  await usersOwn.evaluate(`document.querySelector('a').click()`);
  const opened = await until(
    'their new tab',
    async () => (await inWindow({ url: '*://*/slow', status: 'complete' }))[0],
  );
  assert.doesNotMatch(await pageNames(), /slow/, 'what the user opens from it stays theirs');
  await chrome.inWorker(`chrome.tabs.remove(${opened.id}).then(() => chrome.tabs.update(${id}, { active: true }))`);

  assert.match(await agent.call('snapshot', { pageName: 'shared' }), /Tides turn/);
  await agent.refused('page_close', { pageName: 'shared' }, 'NOT_PERMITTED');
  await popup.press('Stop sharing');
  await until('the page to go', async () => !/news\.test/.test(await pageNames()));
  assert.equal((await agent.result('snapshot', { pageName: 'shared' })).isError, true);
  await agent.refused('goto', { url, timeoutMs: 300 }, 'SITE_NOT_ALLOWED');
  await popup.press('Deny', 'news.test');
  await popup.press('Share this tab');
  await popup.sees('You denied news.test');
  assert.equal((await inWindow({ title: 'News' }))[0].groupId, -1);
});

test('sites are added as people type them, and removed', async () => {
  const options = await openOptions(chrome);
  for (const [typed, shown] of [
    [' HTTPS://*.Docs.test:8443/a?b ', '*.docs.test'],
    ['bücher.test.', 'xn--bcher-kva.test'],
  ]) {
    await options.fill('Add a site', typed);
    await options.press('Always allow');
    await options.sees(shown);
  }
  await options.fill('Add a site', 'a.test, b.test');
  await options.key('Enter');
  await options.sees('That is not a site');
  const url = at('api.docs.test');
  await agent.call('goto', { url });
  await options.fill('Add a site', 'api.docs.test');
  await options.press('Always deny');
  await options.sees('Always denied');
  await agent.refused('goto', { url }, 'SITE_NOT_ALLOWED');
  await options.press('Remove', 'api.docs.test');
  await options.lacks('Always denied');
  await agent.call('goto', { url });
  await options.close();
});

test('the profile is renamed, or the cause is given', async () => {
  const options = await openOptions(chrome);
  await options.fill('Profile name', 'managed');
  await options.press('Rename');
  await options.sees('is taken');
  await options.fill('Profile name', ' Work ');
  await options.press('Rename');
  await popup.sees('Profile “Work”');
  assert.equal((await agent.json('relay_status')).profiles[0].name, 'Work');
  await options.close();
});

test('agents’ tabs share one group, which goes with the relay and comes back with it', async () => {
  const groups = () => chrome.inWorker('chrome.tabGroups.query({})');
  const grouped = async () => {
    const [group, ...others] = await groups();
    return others.length === 0 && (await inWindow({ groupId: group.id, title: 'Grouped' })).length === 4;
  };
  const url = site.page('<title>Grouped</title>');
  await Promise.all(['a', 'b', 'c', 'd'].map((pageName) => agent.call('goto', { url, pageName })));
  await until('one group', grouped);
  await machine.killRelay();
  await until('no group', async () => (await groups()).length === 0);
  await popup.sees('Waiting for an agent');
  await agent.call('snapshot', { pageName: 'a' });
  await until('one group again', grouped);
});

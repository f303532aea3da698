// Named pages, over HTTP and in the Relay domain, and what bad input gets.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { startBrowser, until } from '../support/index.mjs';
import { button, click, ownClient, refused } from './clients.mjs';

const { site, machine } = await startBrowser({ chrome: { url: 'data:text/html,the user' } });
const agent = await ownClient(machine);

async function http(method, path, body) {
  const response = await fetch(machine.url + path, { method, body });
  return [response.status, method === 'HEAD' ? await response.text() : await response.json()];
}

test("the status is as the contract says, and the user's tab is not listed", async () => {
  const [, status] = await http('GET', '/');
  assert.deepEqual(
    [status.wsEndpoint, status.extensionConnected, status.mode],
    [machine.wsEndpoint, true, 'extension'],
  );
  assert.deepEqual(await http('HEAD', '/'), [200, '']);
  assert.deepEqual(await http('GET', '/json/list'), [200, []]);
  assert.equal((await http('GET', '/json/version/'))[1].webSocketDebuggerUrl, machine.wsEndpoint);
});

test('/pages creates once, lists and forgets', async () => {
  const name = 'a/b ü?#%"';
  const opened = await Promise.all([1, 2, 3].map(() => http('POST', '/pages', JSON.stringify({ name }))));
  const [[, page]] = opened;
  assert.deepEqual(
    opened,
    Array(3).fill([200, { wsEndpoint: machine.wsEndpoint, name, targetId: page.targetId, url: 'about:blank' }]),
  );
  assert.deepEqual(await http('GET', '/pages'), [200, { pages: [name] }]);
  assert.deepEqual(await http('DELETE', `/pages/${encodeURIComponent(name)}`), [200, { success: true }]);
  assert.deepEqual(await http('DELETE', `/pages/${encodeURIComponent(name)}`), [200, { success: false }]);
  assert.deepEqual(
    (await http('GET', '/json/list'))[1].map(({ id }) => id),
    [page.targetId],
  );
});

test('bad requests name their cause', async () => {
  const names = ['', '  ', 'x'.repeat(257), 'x'.repeat(1e5), 'a\nb', 7];
  for (const body of ['', '{', '[]', ...names.map((name) => JSON.stringify({ name }))]) {
    const [status, { error }] = await http('POST', '/pages', body);
    assert.deepEqual([status, /name/.test(error)], [400, true], body.slice(0, 30));
  }
  assert.equal((await http('GET', '/nothing'))[0], 404);
  assert.equal((await http('PATCH', '/pages'))[0], 405);
});

test('bad messages are answered, and the connection goes on', async () => {
  const cdp = await machine.cdp('/my-id');
  const bad = [
    '{',
    '[1]',
    '{"id":90}',
    '{"id":"x","method":"A.b"}',
    '{"id":91,"method":"a\\"b"}',
    '{"id":92,"method":"A.b","params":3}',
  ];
  for (const text of bad) cdp.write(text);
  await refused(cdp.send('Runtime.enable', {}, 'nonsense'), 'PAGE_CLOSED');
  assert.deepEqual(
    cdp.messages.slice(0, -1).map(({ id, error }) => [id, error.code]),
    [
      [undefined, -32700],
      [undefined, -32600],
      [90, -32600],
      [undefined, -32600],
      [91, -32600],
      [92, -32602],
    ],
  );
  await refused(cdp.send('Relay.claimName', { base: 'x' }), 'NOT_PERMITTED');
  await refused(cdp.send('Target.createTarget', { url: 5 }), 'BAD_ARGUMENT');
  const page = await cdp.openTab();
  await assert.rejects(page.send('No.such'), { code: -32601 });
  await assert.rejects(page.send('Runtime.evaluate', {}), { code: -32602 });
  assert.equal(await page.evaluate(`'\ud83d'.length`), 1);
  cdp.write(
    `{"id":93,"sessionId":"${page.sessionId}","method":"Runtime.callFunctionOn","params":{"arguments":[{"value":${'['.repeat(1e5)}${']'.repeat(1e5)}}]}}`,
  );
  assert((await until('an answer', () => cdp.messages.find(({ id }) => id === 93))).error);
  assert.equal(await page.evaluate('2'), 2);
});

test('replies and events keep their order', async () => {
  const page = await agent.page('order');
  const from = agent.messages.length;
  await Promise.all(Array.from({ length: 500 }, (_, n) => page.evaluate(`console.log(${n}), ${n}`)));
  const seen = agent.messages.slice(from).map(({ params, result }) => params?.args?.[0].value ?? result?.result.value);
  assert.deepEqual(
    seen.filter((n) => n !== undefined),
    Array.from({ length: 1000 }, (_, n) => n >> 1),
  );
});

test('a missing page lists the known ones, and a closed one says so', async () => {
  const page = await agent.page('closing');
  await refused(agent.send('Relay.openPage', { name: 'other', create: false }), 'NOT_FOUND', /closing/);
  const waiting = refused(page.evaluate('new Promise(() => {})'), 'PAGE_CLOSED');
  await agent.send('Target.closeTarget', { targetId: page.targetId });
  await waiting;
  assert(agent.events('Target.detachedFromTarget').some(({ sessionId }) => sessionId === page.sessionId));
  await refused(agent.send('Relay.openPage', { name: 'closing', create: false }), 'PAGE_CLOSED');
  assert((await agent.send('Relay.openPage', { name: 'closing', create: true })).created);
});

test('a name is held while its connection lasts', async () => {
  const claim = async (client, prefer) => (await client.send('Relay.claimName', { base: 'repo', prefer })).name;
  const [one, two, three, host] = await Promise.all(
    [{}, {}, {}, { resident: true }].map((hello) => ownClient(machine, hello)),
  );
  assert.deepEqual([await claim(one), await claim(two), await claim(host)], ['repo', 'repo-2', 'repo']);
  assert.equal(await claim(three, 'repo-7'), 'repo-7');
  await one.close();
  await until('the name', async () => (await claim(agent, 'repo')) === 'repo');
});

test('popups get names, and downloads their paths', async () => {
  const url = site.page('popup');
  const page = await agent.page(
    'main',
    site.page(`${button(`window.open('${url}')`)}<a download=n.txt href="/slow?ms=1">n</a>`),
  );
  await click(page);
  const popup = await page.event('Relay.popupOpened');
  assert.deepEqual([popup.name, popup.url], ['main-popup', url]);
  assert.equal((await agent.send('Relay.listPages')).pages.find(({ name }) => name === popup.name).kind, 'popup');
  await page.evaluate(`document.querySelector('a').click()`);
  const [started, finished] = [await page.event('Relay.downloadStarted'), await page.event('Relay.downloadFinished')];
  assert.deepEqual(
    [started.suggestedFilename, finished.guid, readFileSync(finished.path, 'utf8')],
    ['n.txt', started.guid, 'ok'],
  );
});

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch, startAll, until } from '../support/index.mjs';

const { agent, site, machine } = await startAll();
const names = async () => (await agent.json('pages_list')).pages.map(({ name }) => name);

test('the status names the connection', async () => {
  const status = await agent.json('relay_status');
  assert.equal(status.extensionConnected, true);
  assert.equal(status.wsEndpoint, machine.wsEndpoint);
  assert.deepEqual(await agent.json('ensure_extension_connected'), status);
});

test("the default page is named after the git root, and the next server's takes -2", async () => {
  const root = join(realpathSync(scratch()), 'My Project');
  mkdirSync(join(root, '.git'), { recursive: true });
  mkdirSync(join(root, 'src'));
  const base = `oc-my-project-${createHash('sha256').update(root).digest('hex').slice(0, 8)}`;
  for (const name of [base, `${base}-2`]) {
    const server = await machine.agent({ cwd: join(root, 'src') });
    await server.refused('snapshot', {}, 'NOT_FOUND');
    await server.call('goto', { url: site.page(name) });
    assert((await names()).includes(name));
  }
});

test('page_open selects a page and finds it again; forgetting the name keeps the tab', async () => {
  const opened = await agent.json('page_open', { name: 'cart/é 1' });
  assert.deepEqual(opened, { name: 'cart/é 1', targetId: opened.targetId, url: 'about:blank' });
  const url = site.page(`<title>Cart</title><script>setInterval(() => hit('alive'), 100)</script>`);
  await agent.call('goto', { url });
  assert.deepEqual(await agent.json('page_open', { name: 'cart/é 1' }), { ...opened, url });
  assert.deepEqual((await agent.json('pages_list')).pages.at(-1), { name: 'cart/é 1', url, title: 'Cart' });
  assert.deepEqual(await agent.json('page_delete_mapping', { name: 'cart/é 1' }), { success: true });
  assert.deepEqual(await agent.json('page_delete_mapping', { name: 'cart/é 1' }), { success: false });
  assert.match(await agent.refused('snapshot', {}, 'NOT_FOUND'), /oc-my-project/);
  site.hits.length = 0;
  await site.saw('alive');
  for (const name of ['', 'x'.repeat(100_000)])
    assert((await agent.refused('page_open', { name }, 'BAD_ARGUMENT')).length < 400);
});

test('a closed page says so until goto opens it again', async () => {
  const { targetId } = await agent.json('page_open', { name: 'gone' });
  const cdp = await machine.cdp();
  await cdp.send('Target.closeTarget', { targetId });
  await until('the tab to close', async () => !(await names()).includes('gone'));
  await agent.refused('click', { selector: 'a' }, 'PAGE_CLOSED');
  await agent.call('goto', {
    url: site.page(`<button>Edit</button><script>onbeforeunload = e => e.preventDefault()</script>`),
  });
  await agent.call('click', { name: 'Edit' });
  await agent.call('page_close');
  assert(!(await names()).includes('gone'));
});

test('parallel calls keep to their pages, and to their order on one page', async () => {
  const pages = ['a', 'b', 'c'];
  const form = (name) =>
    site.page(
      `<input aria-label=Who><button onclick="hit('${name}:' + document.querySelector('input').value)">Send</button>`,
    );
  const calls = pages.flatMap((pageName) => [
    agent.call('goto', { pageName, url: form(pageName) }),
    agent.call('type', { pageName, name: 'Who', text: `for ${pageName}` }),
    agent.call('click', { pageName, name: 'Send' }),
  ]);
  await Promise.all(calls);
  assert.deepEqual(site.hits.filter((hit) => hit.includes(':')).sort(), ['a:for a', 'b:for b', 'c:for c']);
});

test('a cancelled call frees its page, and a long one reports progress', async () => {
  await agent.call('goto', { url: site.page('') });
  const cancel = new AbortController();
  const messages = [];
  const onprogress = ({ message }) => messages.push(message) && cancel.abort();
  await assert.rejects(
    agent.call('click', { selector: '#late', timeoutMs: 600_000 }, { signal: cancel.signal, onprogress }),
  );
  assert.deepEqual(messages, ['Waiting for the target']);
  assert.equal(await agent.call('evaluate', { code: '1' }), '1');
});

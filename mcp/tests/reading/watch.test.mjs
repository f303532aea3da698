import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startAll } from '../support/index.mjs';

const args = ['--tools', 'all'];
const { agent, site, machine } = await startAll({ args });
const watch = (action, name, who = agent) => who.call('watch', { action, name });
const files = () =>
  readdirSync(join(machine.home, 'checkpoints'), { recursive: true })
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(machine.home, 'checkpoints', name));

test('a checkpoint outlasts server and relay, and holds no query or typed value', async () => {
  const shop = (price) =>
    site.page(
      '/shop',
      `<h1>Tea</h1><p>Price ${price}</p><input aria-label=Note><div contenteditable id=memo>.</div><p id=at></p><script>at.textContent = location</script>`,
    );
  const name = '../tea "ö"';
  assert.equal(await watch('list'), 'There are no checkpoints.');
  await agent.call('goto', { url: `${shop(4)}?token=abc123` });
  await agent.call('type', { name: 'Note', text: 'typed words' });
  await agent.call('type', { selector: '#memo', text: 'typed memo' });
  assert.match(await watch('create', name), /^Created/);
  assert.match(await watch('compare', name), /^Unchanged/);
  const stored = readFileSync(files()[0], 'utf8');
  assert.equal(JSON.parse(stored).version, 1);
  assert.doesNotMatch(stored, /abc123|typed/);

  await agent.close();
  await machine.killRelay();
  const next = await machine.agent({ args });
  await next.call('ensure_extension_connected');
  assert.match(await watch('list', undefined, next), /tea.*\/shop "Test"$/);
  await next.call('goto', { url: `${shop(5)}?token=other` });
  assert.match(
    await watch('compare', name, next),
    /^Changed .*1 line added, 1 removed.\n {2}Tea\n- Price 4\n\+ Price 5\n/,
  );

  writeFileSync(files()[0], stored.replace('"version": 1', '"version": 2'));
  assert.match(await next.refused('watch', { action: 'create', name }, 'BAD_ARGUMENT'), /has format 2/);
  await watch('delete', name, next);
  assert.deepEqual(files(), []);
  await next.refused('watch', { action: 'compare', name }, 'NOT_FOUND');
  await next.refused('watch', { action: 'create' }, 'BAD_ARGUMENT');
});

test('each profile has its own checkpoints', async () => {
  const [own, managed] = [
    await machine.agent({ args }),
    await machine.agent({ args: [...args, '--browser', 'managed'] }),
  ];
  await own.call('goto', { url: site.page('<p>Mine</p>') });
  await watch('create', 'mine', own);
  assert.equal(await watch('list', undefined, managed), 'There are no checkpoints.');
});

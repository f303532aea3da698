// `storage`, `pdf` and `task`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startAll } from '../support/index.mjs';

const ALL = ['--tools', 'all', '--allow-domain', '*.shop.test'];
const { agent, site, machine } = await startAll({ args: ALL });
const output = join(machine.cwd, '.opencode/dev_browser');
const ask = (code) => agent.json('evaluate', { code });

test('cookies are listed without values, set and deleted for one host only', async () => {
  await agent.call('goto', { url: site.page('/other', '', { 'set-cookie': 'elsewhere=1' }) });
  const cookies = ['sid=secret; HttpOnly; Path=/admin', 'shared=secret; Domain=shop.test'];
  await agent.call('goto', { url: site.crossSite(site.page('/in', '', { 'set-cookie': cookies }), 'www.shop.test') });
  const listed = await agent.call('storage');
  assert.match(listed, /"sid" = ••••; www.shop.test\/admin; session; HttpOnly/);
  assert.doesNotMatch(listed, /secret|elsewhere/);
  const trusted = await machine.agent({ args: [...ALL, '--enable-cookie-values', '--read-only'] });
  const pageName = (await agent.call('pages_list')).match(/oc-[\w-]+/)[0];
  assert.match(await trusted.call('storage', { name: 'sid', pageName }), /"sid" = "secret"/);
  await trusted.refused('storage', { action: 'clear', area: 'cookies', pageName }, 'NOT_PERMITTED');
  await trusted.close();

  assert.match(await agent.call('storage', { area: 'cookies', name: 'mode', value: 'dark', maxAge: 60 }), /until 20/);
  assert.match(await ask('document.cookie'), /mode=dark/);
  await agent.refused('storage', { area: 'cookies', name: 'a', value: 'b; HttpOnly' }, 'BAD_ARGUMENT');
  await agent.refused('storage', { action: 'clear' }, 'BAD_ARGUMENT');
  assert.match(await agent.call('storage', { action: 'clear', area: 'cookies' }), /Deleted 2 cookies. Kept 1/);
  await agent.call('storage', { action: 'delete', area: 'cookies', name: 'shared' });
  assert.equal(await ask('document.cookie'), '');
  await agent.call('goto', { url: site.page('') });
  assert.equal(await ask('document.cookie'), 'elsewhere=1');
});

test('local and session storage are the page’s own', async () => {
  await agent.call('goto', {
    url: site.page(
      `<script>localStorage.long = 'x'.repeat(9000) + 'END'; sessionStorage.login = '{"password":"abc"}'</script>`,
    ),
  });
  await agent.call('storage', { area: 'local', name: 'length', value: '"é"\n' });
  assert.equal(await ask("localStorage.getItem('length')"), '"é"\n');
  const listed = await agent.call('storage');
  assert.match(listed, /Local storage: 2[\s\S]*9003 characters[\s\S]*password.*••••/);
  assert.match(await agent.call('storage', { name: 'long', offset: 8000 }), /xEND"$/);
  await agent.refused('storage', { action: 'delete', area: 'session', name: 'long' }, 'NOT_FOUND');
  assert.equal(await agent.call('storage', { action: 'clear', area: 'local' }), 'Deleted 2 items.');
  assert.deepEqual(await ask('[Object.keys(localStorage), Object.keys(sessionStorage)]'), [[], ['login']]);
});

test('pdf prints the chosen pages on the chosen paper', async () => {
  await agent.call('goto', {
    url: site.page('<h1 style="break-after: page">One</h1><h1 style="break-after: page">Two</h1>Three'),
  });
  await agent.call('pdf', { output: 'two', pages: '1-2', paper: 'Letter', landscape: true });
  const pdf = readFileSync(join(output, 'two.pdf'), 'latin1');
  assert.match(pdf, /^%PDF[\s\S]*%%EOF\s*$/);
  assert.equal(pdf.match(/MediaBox \[0 0 792 612]/g).length, 2);
  await agent.refused('pdf', { pages: '9' }, 'BAD_ARGUMENT');
  await agent.refused('pdf', { output: '../two.pdf' }, 'NOT_PERMITTED');
});

test('output follows the task, over MCP and between subcommands', async () => {
  await agent.call('task', { name: 'Q3 report' });
  for (const [tool, args] of [['screenshot'], ['pdf'], ['network', { har: 'a' }], ['download', { url: '/slow' }]]) {
    assert((await agent.call(tool, args)).includes(join(output, 'Q3-report/')), tool);
  }
  assert.match(await agent.call('task'), /- a\.har/);
  await agent.call('task', { end: true });
  assert((await agent.call('screenshot')).includes(join(output, 'screenshot')));
  await machine.ok(['task', '../shell', '--tools', 'all']);
  assert((await machine.ok(['download', `${site.origin}/slow`])).includes(join(output, 'shell/slow')));
});

import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch, startAll } from '../support/index.mjs';

const { agent, site, machine } = await startAll();
const pageName = 'shared';
const PAGE = site.page(
  `<input aria-label=Note><button onclick="hit('clicked')">Go</button><div style="height:3000px"></div>`,
);
const ACTIONS = [
  ['click', { name: 'Go' }],
  ['type', { name: 'Note', text: 'x' }],
  ['fill_form', { fields: [{ name: 'Note', value: 'y' }] }],
  ['press', { key: 'Tab' }],
  ['pointer', { name: 'Note', to: { x: 300, y: 90 } }],
  ['evaluate', { code: '1' }],
];

test('--read-only reads and browses, and refuses each action that works without it', async () => {
  const reader = await machine.agent({ args: ['--read-only'] });
  for (const [tool, args] of [
    ['goto', { url: PAGE }],
    ['snapshot'],
    ['screenshot'],
    ['scroll', { dy: 50 }],
    ['pointer', { name: 'Go' }],
  ]) {
    await reader.call(tool, { pageName, ...args });
  }
  for (const [tool, args] of ACTIONS)
    assert.match(await reader.refused(tool, { pageName, ...args }, 'NOT_PERMITTED'), /--read-only/);
  assert.equal(site.count('clicked'), 0);
  for (const [tool, args] of ACTIONS) await agent.call(tool, { pageName, ...args });
  assert.equal(site.count('clicked'), 1);
});

test('--no-eval refuses code in any form, and still clicks', async () => {
  const careful = await machine.agent({ args: ['--no-eval'] });
  await careful.call('goto', { url: PAGE });
  await careful.refused('evaluate', { code: `hit('ran')` }, 'NOT_PERMITTED');
  for (const url of [
    `javascript:hit('ran')`,
    ` JAVAscript:hit('ran')`,
    `java\tscript:hit('ran')`,
    `data:text/html,<script>1</script>`,
  ]) {
    assert((await careful.result('goto', { url })).isError, url);
  }
  await careful.call('click', { name: 'Go' });
  assert.equal(site.count('ran'), 0);
});

test('--redact hides secrets in every reply, before any cut', async () => {
  const redacting = await machine.agent({ args: ['--redact', '--redact-pattern', 'ACME-\\d+'] });
  const secrets = 'ada@example.com 4111 1111 1111 1111 ACME-90210';
  const url = site.page(
    `<p>Account ${secrets}</p><button onclick="alert('${secrets}')">${'long '.repeat(58)}${secrets}</button>`,
  );
  const replies = [
    await redacting.call('goto', { url }),
    await redacting.call('snapshot'),
    await redacting.call('read'),
  ];
  assert.match(replies[1], /Account \[redacted\] \[redacted\] \[redacted\]/);
  assert.match(await redacting.call('snapshot', { find: 'ada@ex' }), /^No line/);
  for (const maxChars of [14, 32, 52])
    replies.push(await redacting.call('evaluate', { code: 'document.body.innerText', maxChars }));
  replies.push(await redacting.refused('evaluate', { code: 'throw document.body.innerText' }, 'SCRIPT_ERROR'));
  replies.push(await redacting.call('click', { selector: 'button' }));
  assert.doesNotMatch(replies.join('\n'), /ada@|4111|ACME-/);
  assert.match(await agent.call('goto', { url }), /ada@example.com 4111/);
  const { code, stderr } = await machine.run(['--redact-pattern', '(open']);
  assert.notEqual(code, 0);
  assert.match(stderr, /unclosed group/);
});

test('a policy file, as people save it, adds sites and guards; a wrong one stops the start', async () => {
  const policy = join(scratch(), 'policy.json');
  writeFileSync(
    policy,
    '\ufeff{\r\n  // ours\r\n  "allowDomains": ["https://Shop.test/cart"],\r\n  "noSiteGrants": true, "readOnly": true,\r\n}\r\n',
  );
  const bound = await machine.agent({ args: ['--policy', policy] });
  await bound.call('goto', { url: site.crossSite(PAGE, 'shop.test') });
  await bound.refused('goto', { url: site.crossSite(PAGE, 'bank.test') }, 'SITE_NOT_ALLOWED');
  await bound.refused('click', { name: 'Go' }, 'NOT_PERMITTED');
  assert.match((await machine.run(['evaluate', '1', '--policy', policy])).stderr, /--read-only/);
  for (const [text, cause] of [
    ['{"readonly": true}', /unknown field `readonly`/],
    ['{"redactPatterns": ["["]}', /unclosed/],
    ['{', /policy file/],
    ['', /policy file/],
  ]) {
    writeFileSync(policy, text);
    const { code, stderr } = await machine.run(['--policy', policy]);
    assert.equal(code, 1, text);
    assert.match(stderr, cause);
  }
});

test('the audit log has each call, is private, holds no input, and rotates', async () => {
  const path = join(machine.home, 'audit.jsonl');
  writeFileSync(path, `${'x'.repeat(6 << 20)}\n`);
  await agent.call('goto', { url: `${PAGE}?token=in-query` });
  await agent.call('type', { name: 'Note', text: 'typed words' });
  await agent.result('click', { name: 'Absent words', timeoutMs: 0 });
  const text = readFileSync(path, 'utf8');
  const lines = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    lines.map(({ app, tool, site, verdict }) => [app, tool, site, verdict].join()),
    ['test-agent,goto,127.0.0.1,ok', 'test-agent,type,127.0.0.1,ok', 'test-agent,click,127.0.0.1,NOT_FOUND'],
  );
  assert(lines.every(({ time, bytes, ms }) => Date.parse(time) > 0 && bytes > 0 && ms >= 0));
  assert.doesNotMatch(text, /in-query|words/);
  assert.equal(statSync(path).mode & 0o777, 0o600);
  assert(statSync(join(machine.home, 'audit.1.jsonl')).size > 6 << 20);
});

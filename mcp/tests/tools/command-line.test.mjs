import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BINARY, REPOSITORY, refOf, scratch, startAll } from '../support/index.mjs';

const { agent, site, machine } = await startAll();
const FORM = `<input aria-label=Query oninput="hit(this.value)"><button onclick="hit('go ' + event.shiftKey)">Go</button>`;

test('the page and its refs carry over from one command to the next, and to a server', async () => {
  const page = await machine.ok(['goto', site.page(FORM)]);
  await machine.ok(['type', '--selector', 'input', '--text', '-é "x" $y']);
  await machine.ok(['type', refOf(page, 'Query'), '7', '--clear-first', 'false']);
  await site.saw('-é "x" $y7');
  await machine.ok(['click', '--snapshot-ref', refOf(page, 'Go'), '--modifiers', 'shift']);
  await site.saw('go true');
  await agent.call('click', { snapshotRef: refOf(page, 'Go') });
  await site.saw('go false');
  assert.equal(await machine.ok(['evaluate', '-'], { input: '\ufeffconst a = 6;\r\nreturn a * 7;\r\n' }), '42\n');
  await machine.ok(['fill-form', '[{"name":"Query","value":"json"}]']);
  await site.saw('json');
  const saved = (await machine.ok(['screenshot', '--full-page'])).match(/Saved to (.+)/)[1];
  assert(saved.startsWith(machine.cwd) && existsSync(saved));
});

test('each folder has its own selected page', async () => {
  const cwd = scratch();
  await machine.ok(['page-open', 'elsewhere'], { cwd });
  await machine.ok(['goto', site.page('<h1>Second folder</h1>')], { cwd });
  assert.match(await machine.ok(['snapshot', '--page-name', 'elsewhere']), /Second folder/);
  assert.doesNotMatch(await machine.ok(['snapshot']), /Second folder/);
});

test('a flag binds only the command that was given it', async () => {
  const url = site.crossSite(site.page('<h1>Remote</h1>'), 'shop.test');
  const cwd = scratch();
  assert.match(await machine.ok(['goto', url, '--allow-domain', 'shop.test'], { cwd }), /Remote/);
  assert.match((await machine.run(['snapshot', '--no-site-grants'], { cwd })).stderr, /^\[SITE_NOT_ALLOWED\]/);
});

test('a failure goes to stderr and exits non-zero', async () => {
  for (const [args, message] of [
    [['click', '--selector', '#none', '--timeout-ms', '0'], /^\[NOT_FOUND\]/],
    [['click', '--nth', 'two'], /^\[BAD_ARGUMENT\] click: nth must be a whole number/],
    [['goto'], /^\[BAD_ARGUMENT\] goto: url is required/],
    [['--read-only', 'click', '--name', 'Go'], /^\[NOT_PERMITTED\].*--read-only/],
    [['--tools', 'core,clik'], /no such tool or group/],
  ]) {
    const { code, stdout, stderr } = await machine.run(args);
    assert.notEqual(code, 0);
    assert.equal(stdout, '');
    assert.match(stderr, message);
  }
});

test('docs/tools.md is what the definitions say', async () => {
  const written = readFileSync(join(REPOSITORY, 'docs/tools.md'), 'utf8');
  assert.equal(written, await machine.ok(['tool-reference']), 'run: dev-browser-mcp tool-reference > docs/tools.md');
});

test("completions hold the tools' flags, and a pipe that closes early is no error", async () => {
  assert.match(await machine.ok(['completions', 'bash']), /--click-count/);
  const { stderr } = await machine.run(['-c', `"$0" completions bash | head -1`, BINARY], { command: 'sh' });
  assert.equal(stderr, '');
});

import assert from 'node:assert/strict';
import { chmodSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { BINARY, createMachine, scratch } from '../support/index.mjs';

const HOME = scratch();
const unset = ['XDG_CONFIG_HOME', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'OPENCLAW_CONFIG_PATH', 'OPENCLAW_STATE_DIR'];
const machine = await createMachine({ env: { HOME, ...Object.fromEntries(unset.map((name) => [name, undefined])) } });
const env = { DEV_BROWSER_HOME: machine.home, PORT: String(machine.port) };
const read = (path) => readFileSync(path, 'utf8');

/** Installs into a file with this text, and tells what came of it. */
async function into(client, text, ...args) {
  const file = join(scratch(), 'config');
  writeFileSync(file, text);
  return { ...(await machine.run(['install', client, '--file', file, ...args])), file, text: read(file) };
}

const plain = { command: BINARY, args: [], env };
const typed = { type: 'stdio', ...plain };
const CLIENTS = {
  opencode: [
    '.config/opencode/opencode.json',
    'opencode.json',
    { mcp: { 'dev-browser': { type: 'local', command: [BINARY], environment: env } } },
  ],
  'claude-code': ['.claude.json', '.mcp.json', { mcpServers: { 'dev-browser': typed } }],
  'claude-desktop': ['.config/Claude/claude_desktop_config.json', null, { mcpServers: { 'dev-browser': plain } }],
  cursor: ['.cursor/mcp.json', '.cursor/mcp.json', { mcpServers: { 'dev-browser': typed } }],
  vscode: ['.config/Code/User/mcp.json', '.vscode/mcp.json', { servers: { 'dev-browser': typed } }],
  openclaw: ['.openclaw/openclaw.json', null, { mcp: { servers: { 'dev-browser': plain } } }],
};

for (const [client, [userFile, projectFile, expected]] of Object.entries(CLIENTS)) {
  test(`${client} gets its own shape in its own place`, async () => {
    await machine.ok(['install', client]);
    assert.deepEqual(JSON.parse(read(join(HOME, userFile))), expected);
    assert.match(await machine.ok(['install', client]), /already/);
    const { stderr } = await machine.run(['install', client, '--project']);
    if (projectFile) assert.deepEqual(JSON.parse(read(join(machine.cwd, projectFile))), expected);
    else assert.match(stderr, /no settings per project/);
  });
}

test('the entry starts a server that works, with the flags that were given', async () => {
  const { text } = await into('cursor', '', '--allow-domain', 'a.test', '--tools', 'relay_status', '--no-site-grants');
  const entry = JSON.parse(text).mcpServers['dev-browser'];
  assert.deepEqual(entry.args.toSorted(), ['--allow-domain=a.test', '--no-site-grants', '--tools=relay_status']);
  const agent = await machine.agent(entry);
  assert.equal((await agent.client.listTools()).tools.length, 1);
  assert.equal((await agent.json('relay_status')).wsEndpoint, machine.wsEndpoint);
});

test('comments, other entries, line ends and a byte order mark stay', async () => {
  const lines = [
    '\uFEFF{',
    '\t// my servers',
    '\t"mcp": {',
    '\t\t"other": { "url": "x" }, /* é */',
    '\t},',
    '\t"n": 1.50,',
    '}',
    '',
  ];
  const { text } = await into('opencode', lines.join('\r\n'));
  assert.deepEqual(
    text.split('\r\n').filter((line, index, all) => lines.includes(line) && all.indexOf(line) === index),
    lines,
  );
  assert.match(text, /\r\n\t\t"dev-browser": \{\r\n/);
  assert.doesNotMatch(text, /[^\r]\n/);
  assert.match(
    (await into('openclaw', `{ gateway: { bind: 'loopback' }, // JSON5\n}`)).text,
    /bind: 'loopback'.*dev-browser/s,
  );
});

test('OpenCode gets it in the .jsonc file where there is one', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'opencode.jsonc'), '// mine\n{}\n');
  await machine.ok(['install', 'opencode', '--project'], { cwd });
  assert.match(read(join(cwd, 'opencode.jsonc')), /^\/\/ mine.*dev-browser/s);
});

test('Codex gets TOML, with the rest kept', async () => {
  const before = '# mine\nmodel = "m" # why\n\n[mcp_servers.other]\ncommand = "x"\n';
  const added = `\n[mcp_servers.dev-browser]\ncommand = "${BINARY}"\nargs = []\n\n[mcp_servers.dev-browser.env]\nDEV_BROWSER_HOME = "${machine.home}"\nPORT = "${machine.port}"\n`;
  const file = join(HOME, '.codex/config.toml');
  mkdirSync(dirname(file));
  for (const newline of ['\n', '\r\n']) {
    writeFileSync(file, before.replaceAll('\n', newline));
    await machine.ok(['install', 'codex']);
    assert.match(await machine.ok(['install', 'codex']), /already/);
    assert.equal(read(file), (before + added).replaceAll('\n', newline));
  }
  const inline = await into('codex', 'mcp_servers = { other = { command = "x" } }\n');
  assert.match(await machine.ok(['install', 'codex', '--file', inline.file]), /already/);
});

test("installing again updates the program, and keeps the entry's flags and other settings", async () => {
  const old = {
    command: 'npx',
    args: ['-y', 'dev-browser-mcp@latest', '--no-site-grants'],
    env: { A: 'b' },
    timeout: 5,
  };
  const text = JSON.stringify({ mcpServers: { 'dev-browser': old } });
  const entryAfter = async (...args) =>
    JSON.parse((await into('cursor', text, ...args)).text).mcpServers['dev-browser'];
  assert.deepEqual(await entryAfter(), { ...typed, args: ['--no-site-grants'], env: { A: 'b', ...env }, timeout: 5 });
  assert.deepEqual((await entryAfter('--headless')).args, ['--no-site-grants', '--headless']);
  assert.deepEqual((await entryAfter('--force')).args, []);
});

test('a file that cannot be understood is left as it is, with the reason', async () => {
  for (const [client, text, reason] of [
    ['cursor', '{\n"a": 1\n"b": 2 }', /line \d/],
    ['cursor', '[]', /should hold an object/],
    ['cursor', '{"mcpServers": []}', /"mcpServers" should hold named entries/],
    ['cursor', '{"mcpServers": {}, "mcpServers": {}}', /appears twice/],
    ['cursor', '{"mcpServers": {"dev-browser": {"command": "other"}}}', /does not run this program/],
    ['cursor', Buffer.from('\uFEFF{}', 'utf16le'), /UTF-8/],
    ['codex', 'a = 1\ntoken = secret', /line 2/],
    ['codex', 'mcp_servers = 3', /should hold named entries/],
  ]) {
    const { code, stderr, file } = await into(client, text);
    assert.notEqual(code, 0, String(text));
    assert.match(stderr, reason);
    assert.doesNotMatch(stderr, /secret/);
    assert.deepEqual(readFileSync(file), Buffer.from(text));
  }
});

test('a linked file stays linked, with its permissions', async () => {
  const [target, link] = ['dotfile', 'link'].map((name) => join(scratch(), name));
  writeFileSync(target, '{}');
  chmodSync(target, 0o640);
  symlinkSync(target, link);
  await machine.ok(['install', 'vscode', '--file', link]);
  assert(lstatSync(link).isSymbolicLink());
  assert.equal(statSync(target).mode & 0o777, 0o640);
  assert.match(read(target), /dev-browser/);
});

// MCP itself. None of this needs a browser.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { getEncoding } from 'js-tiktoken';
import { createMachine } from '../support/index.mjs';

const machine = await createMachine({ env: { RELAY_MODE: 'connect' } });
const CORE = `relay_status ensure_extension_connected pages_list page_open page_delete_mapping goto snapshot click type
  wait_for_selector evaluate screenshot`.split(/\s+/);
const list = async (...args) => (await (await machine.agent({ args })).client.listTools()).tools;

function wire() {
  const server = machine.spawn([]);
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const ask = async (method, params) => {
    send({ id: 1, method, params });
    return JSON.parse((await lines.next()).value);
  };
  const initialize = (protocolVersion) =>
    ask('initialize', { protocolVersion, capabilities: {}, clientInfo: { name: 'wire', version: '1' } });
  return { server, send, ask, initialize };
}

for (const revision of ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25']) {
  test(`revision ${revision} is answered in kind, and the server ends with stdin`, async () => {
    const { server, send, ask, initialize } = wire();
    assert.equal((await initialize(revision)).result.protocolVersion, revision);
    send({ method: 'notifications/initialized' });
    assert((await ask('tools/list')).result.tools.length > CORE.length);
    server.stdin.end();
    assert.deepEqual(await once(server, 'exit'), [0, null]);
  });
}

test('revision 2026-07-28 needs no initialize', async () => {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const { result } = await wire().ask('tools/call', { name: 'dev_browser_relay_status', _meta });
  assert.match(result.content[0].text, /^\[RELAY_UNREACHABLE\]/);
});

test('malformed JSON, a notification and a request before initialize leave the server up', async () => {
  const { server, send, ask, initialize } = wire();
  server.stdin.write('{not json\n');
  send({ method: 'notifications/initialized' });
  assert((await ask('tools/list')).error);
  assert((await initialize('2025-06-18')).result);
});

test('--tools chooses what is listed, and the others are refused', async () => {
  const names = (await list('--tools', 'core')).map(({ name }) => name);
  assert.deepEqual(names.sort(), CORE.map((name) => `dev_browser_${name}`).sort());
  const agent = await machine.agent({ args: ['--tools', 'goto, dev_browser_snapshot'] });
  assert.equal((await agent.client.listTools()).tools.length, 2);
  await agent.refused('click', { name: 'Go' }, 'NOT_PERMITTED');
  await agent.refused('teleport', {}, 'BAD_ARGUMENT');
  assert.match(await agent.refused('goto', { link: 'x' }, 'BAD_ARGUMENT'), /no argument "link". It takes url/);
});

test('schemas are plain enough for every model API, and annotations are honest', async () => {
  const tools = await list('--tools', 'all');
  for (const { name, inputSchema } of tools) {
    assert(`dev-browser-mcp_${name}`.length <= 64);
    assert.equal(inputSchema.type, 'object');
    assert.doesNotMatch(
      JSON.stringify(inputSchema),
      /"\$|"(one|any|all)Of"|"null"|null[,\]]|"format":"|"type":\[|:true/,
      name,
    );
  }
  const hints = (name) => tools.find((tool) => tool.name === `dev_browser_${name}`).annotations;
  assert.deepEqual(hints('snapshot'), { readOnlyHint: true, destructiveHint: false });
  assert.deepEqual(hints('goto'), { readOnlyHint: false, destructiveHint: false });
  for (const name of ['click', 'type', 'evaluate'])
    assert.deepEqual(hints(name), { readOnlyHint: false, destructiveHint: true });
});

test('the catalogue stays within its token budget', async () => {
  const encoding = getEncoding('o200k_base');
  const tokens = (tools) =>
    encoding.encode(
      JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))),
    ).length;
  const [core, standard] = [tokens(await list('--tools', 'core')), tokens(await list())];
  assert(core <= 1600, `core costs ${core} tokens`);
  assert(standard <= 3500, `the default group costs ${standard} tokens`);
});

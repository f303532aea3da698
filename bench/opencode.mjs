// Two instances of the real OpenCode buy tea at once. A scripted model on loopback reads each tool's reply and picks the next call.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { createMachine, onEnd, refOf, scratch, startSite } from '../mcp/tests/support/index.mjs';
import { startShop } from '../scripts/shop/server.mjs';

const OPENCODE = new URL(`node_modules/opencode-${process.platform}-${process.arch}/bin/opencode`, import.meta.url)
  .pathname;
const CUSTOMERS = ['Ada', 'Grace'];
const [shop, site, machine] = [await startShop(), await startSite(), await createMachine()];
onEnd(shop.close);
await machine.chrome();

const script = (customer) => [
  () => ['goto', { url: shop.url }],
  (seen) => ['click', { snapshotRef: refOf(seen, 'Add to cart') }],
  (seen) => ['click', { snapshotRef: refOf(seen, 'Check out') }],
  (seen) => [
    'fill_form',
    {
      fields: [
        { snapshotRef: refOf(seen, 'Name'), value: customer },
        { name: 'Email', value: 'tea@example.com' },
      ],
      submit: true,
    },
  ],
  () => ['screenshot', {}],
];
const sawImage = new Set();

site.route('/v1/chat/completions', (_, response, { body }) => {
  const { messages, tools = [] } = JSON.parse(body);
  const customer = CUSTOMERS.find((name) => JSON.stringify(messages).includes(`Buy tea for ${name}`));
  if (String(body).includes('data:image/png;base64,')) sawImage.add(customer);
  const replies = messages.filter(({ role }) => role === 'tool');
  const [tool, args] = (tools.length > 0 && script(customer)[replies.length]?.(replies.at(-1)?.content)) || [];
  const name = tool && tools.find((offered) => offered.function.name.endsWith(`dev_browser_${tool}`)).function.name;
  const call = {
    index: 0,
    id: `call_${replies.length}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  };
  const choice = tool
    ? { delta: { tool_calls: [call] }, finish_reason: 'tool_calls' }
    : { delta: { content: 'Done.' }, finish_reason: 'stop' };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\ndata: [DONE]\n\n`);
});

test('two instances of OpenCode finish the flow, and their model gets the screenshot', async () => {
  const cwd = scratch();
  await machine.ok(['install', 'opencode', '--project'], { cwd });
  const models = { scripted: { attachment: true, modalities: { input: ['text', 'image'], output: ['text'] } } };
  const provider = { local: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${site.origin}/v1` }, models } };
  const config = join(cwd, 'opencode.json');
  writeFileSync(
    config,
    JSON.stringify({
      ...JSON.parse(readFileSync(config)),
      provider,
      model: 'local/scripted',
      autoupdate: false,
      share: 'disabled',
    }),
  );
  const buy = (customer) => {
    const offline = {
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    };
    const env = { ...machine.env, ...offline, HOME: scratch(), PWD: cwd };
    const running = promisify(execFile)(OPENCODE, ['run', `Buy tea for ${customer}`], { cwd, env, timeout: 240_000 });
    running.child.stdin.end();
    return running;
  };
  const logs = await Promise.all(CUSTOMERS.map(buy));
  assert.deepEqual(shop.orders.map(({ name }) => name).sort(), CUSTOMERS, JSON.stringify(logs));
  assert.deepEqual([...sawImage].sort(), CUSTOMERS);
});

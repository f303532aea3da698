// The demo: an MCP client buys tea through the product, in a managed browser with a throwaway profile.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { styleText } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { freePort } from '../../mcp/tests/support/ports.mjs';
import { refOf, textOf } from '../../mcp/tests/support/replies.mjs';
import { startShop } from './server.mjs';

const styled = (style, text) => (process.stdout.isTTY ? styleText(style, text) : text);
const client = new Client({ name: 'demo', version: '1.0.0' });

async function call(tool, args = {}) {
  console.log(styled('bold', `\n> ${tool} ${JSON.stringify(args)}`));
  const began = performance.now();
  const result = await client.callTool({ name: `dev_browser_${tool}`, arguments: args });
  const text = textOf(result);
  assert(!result.isError, text);
  console.log(text, styled('dim', `(${Math.round(performance.now() - began)} ms)`));
  return text;
}

async function buy(shop) {
  await call('page_open', { name: 'shop' });
  const front = await call('goto', { url: shop.url });
  await call('type', { snapshotRef: refOf(front, 'Search teas'), text: 'oolong' });
  const found = await call('snapshot');
  await call('type', { snapshotRef: refOf(found, 'Quantity of Milk Oolong'), text: '2' });
  const cart = await call('click', { snapshotRef: refOf(found, 'Add to cart') });
  const form = await call('click', { snapshotRef: refOf(cart, 'Check out') });
  await call('type', { snapshotRef: refOf(form, 'Name'), text: 'Ada Lovelace' });
  await call('type', { snapshotRef: refOf(form, 'Email'), text: 'ada@example.com' });
  await call('click', { snapshotRef: refOf(form, 'Place order') });
  await call('wait_for_selector', { text: 'is confirmed' });
  await call('screenshot');
}

const shop = await startShop();
const home = mkdtempSync(join(tmpdir(), 'dev-browser-demo-'));
const command = process.env.DEV_BROWSER_BIN;
const env = { ...process.env, DEV_BROWSER_HOME: home, PORT: String(await freePort()), RELAY_MODE: 'connect' };
delete env.CHROME_USER_DATA_DIR;
// A relay of the demo's own: ending it closes the browser, so nothing is left running.
const relay = spawn(command, ['relay'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
const relayEnded = once(relay, 'exit');
try {
  await Promise.race([once(relay.stdout, 'data'), relayEnded]);
  await client.connect(new StdioClientTransport({ command, env }));
  await buy(shop);
  assert.deepEqual(shop.orders, [
    { name: 'Ada Lovelace', email: 'ada@example.com', delivery: 'Standard', gift: false, items: { 'Milk Oolong': 2 } },
  ]);
  console.log(styled('green', `\nThe shop received: ${JSON.stringify(shop.orders[0])}`));
} finally {
  await client.close();
  shop.close();
  relay.kill();
  await relayEnded;
  rmSync(home, { recursive: true, force: true });
}

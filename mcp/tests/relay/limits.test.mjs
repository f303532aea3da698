// Past each limit the offender is told, and a bystander notices nothing.
import assert from 'node:assert/strict';
import { afterEach, test } from 'node:test';
import { startBrowser, until } from '../support/index.mjs';
import { refused } from './clients.mjs';

const MIB = 2 ** 20;
const { machine } = await startBrowser();
const bystander = await (await machine.cdp()).openTab();
afterEach(async () => assert.equal(await bystander.evaluate('1'), 1));

test('large messages pass both ways', async (t) => {
  const cdp = await machine.cdp();
  t.after(cdp.close);
  const page = await cdp.openTab();
  assert.equal((await page.evaluate(`'${'x'.repeat(20 * MIB)}'.repeat(2)`)).length, 40 * MIB);
});

test('a message over the limit is refused by its header', async () => {
  const cdp = await machine.cdp();
  const header = Buffer.from([0x81, 0xff, ...Array(12).fill(0)]);
  header.writeBigUInt64BE(BigInt(300 * MIB), 2);
  cdp.socket._socket.write(header);
  const { code, reason } = await cdp.closed;
  assert.deepEqual([code, /256 MiB/.test(reason)], [1009, true]);
});

test('the client past the limit is turned away until one leaves', async () => {
  const attempts = await Promise.allSettled(Array.from({ length: 205 }, () => machine.cdp()));
  const clients = attempts.flatMap(({ value }) => value ?? []);
  assert(clients.length < 200 && clients.length > 195, `${clients.length}`);
  assert.match(attempts.find(({ reason }) => reason).reason.message, /503/);
  assert.match((await (await fetch(`${machine.url}/pages`)).json()).error, /200 clients/);
  await Promise.all(clients.map((client) => client.close()));
  await (await until('room', () => machine.cdp())).close();
});

test('a client that stops reading is cut off', async () => {
  const cdp = await machine.cdp();
  const page = await cdp.openTab();
  // Each of its sessions gets a copy, so the page need not log all of it.
  for (let n = 0; n < 60; n++) await (await cdp.attach(page.targetId)).send('Runtime.enable');
  const other = await machine.cdp();
  const same = await other.attach(page.targetId);
  cdp.socket.pause();
  for (let n = 0; n < 10; n++) await same.evaluate(`console.log('x'.repeat(${MIB}))`);
  cdp.socket.resume();
  assert.match((await cdp.closed).reason, /512 MiB went unread/);
  await refused(other.send('Runtime.enable', {}, page.sessionId), 'PAGE_CLOSED');
});

// The limit for any route through chrome.debugger: a bare forwarding extension that talks straight to the client.
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WebSocketServer } from 'ws';
import { discard, scratch, startChrome } from './chrome.mjs';

export const FLOOR = 'bare-extension';

export async function openFloor() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, maxPayload: 0, perMessageDeflate: false });
  await once(server, 'listening');
  const extension = scratch();
  cpSync(new URL('../floor', import.meta.url), extension, { recursive: true });
  writeFileSync(join(extension, 'address.txt'), `ws://127.0.0.1:${server.address().port}`);
  const dialled = once(server, 'connection');
  const chrome = await startChrome({ extension });
  const [socket] = await dialled;
  return {
    socket,
    async close() {
      await chrome.close();
      server.close();
      discard(extension);
    },
  };
}

// One throwaway Chromium that can reach loopback only, where *.test names lead too. It has a window when DISPLAY is set.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OFFLINE_FLAGS } from '../../mcp/tests/support/flags.mjs';

export const scratch = () => mkdtempSync(join(tmpdir(), 'bench-'));
export const discard = (folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 10 });

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

export async function until(what, probe, ms = 20_000) {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(50)) {
    const value = await probe().catch(() => null);
    if (value) return value;
  }
  throw new Error(`timed out waiting for ${what}`);
}

export async function startChrome({ extension, debugPort, url = 'about:blank' }) {
  const profile = scratch();
  const child = spawn(
    process.env.CHROME_PATH ?? 'chromium',
    [
      `--user-data-dir=${profile}`,
      '--window-size=1280,900',
      '--no-first-run',
      ...OFFLINE_FLAGS,
      ...(process.env.DISPLAY ? [] : ['--headless']),
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      ...(extension ? [`--load-extension=${extension}`] : []),
      ...(debugPort ? [`--remote-debugging-port=${debugPort}`] : []),
      url,
    ],
    { stdio: 'ignore', detached: true, env: { ...process.env, TMPDIR: profile } },
  );
  const exited = once(child, 'exit');
  const version =
    debugPort &&
    (await until('Chrome', async () => (await fetch(`http://127.0.0.1:${debugPort}/json/version`)).json()));
  return {
    wsEndpoint: version?.webSocketDebuggerUrl,
    async close() {
      process.kill(-child.pid, 'SIGKILL');
      await exited;
      discard(profile);
    },
  };
}

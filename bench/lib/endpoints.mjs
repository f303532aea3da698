// Three ways to a CDP browser endpoint: Chrome's own port (the reference and the limit), the peer relay, and ours.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { discard, freePort, scratch, startChrome, until } from './chrome.mjs';
import { chosenOf, installed, OURS, ourBinary, setUpOurs } from './contestants.mjs';

async function relay({ command, args, env, extension, port, statusPath, isReady }) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: 'ignore' });
  const chrome = await startChrome({ extension });
  const close = () => {
    child.kill();
    return chrome.close();
  };
  await until('the extension', async () =>
    isReady(await (await fetch(`http://127.0.0.1:${port}${statusPath}`)).json()),
  ).catch(async (error) => {
    await close();
    throw error;
  });
  return { wsEndpoint: `ws://127.0.0.1:${port}/cdp`, close };
}

const endpoints = {
  direct: async () => startChrome({ debugPort: await freePort() }),
  playwriter: (home) =>
    relay({
      command: 'node',
      args: [
        '-e',
        `import('${installed('playwriter/dist/cdp-relay.js')}').then((m) => m.startPlayWriterCDPRelayServer({ host: '127.0.0.1' }))`,
      ],
      env: { HOME: home },
      extension: installed('playwriter/dist/extension'),
      port: 19988,
      statusPath: '/extension/status',
      isReady: (status) => status.connected,
    }),
  [OURS]: async (home) => {
    const { env, extension } = await setUpOurs(home);
    return relay({
      command: ourBinary(),
      args: ['relay'],
      env,
      extension,
      port: env.PORT,
      statusPath: '/',
      isReady: (status) => status.extensionConnected,
    });
  },
};

export const chosen = (...more) => chosenOf([...Object.keys(endpoints), ...more]);

export async function openEndpoint(name) {
  const home = scratch();
  const { wsEndpoint, close } = await endpoints[name](home);
  // The peer relay wants an id of its own for each client.
  const address = () => (name === 'playwriter' ? `${wsEndpoint}/${randomUUID()}` : wsEndpoint);
  return { address, close: () => close().then(() => discard(home)) };
}

// The user's Chrome: a window, the real extension, no debugging port.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cdpOverPipe } from './cdp.mjs';
import { onEnd, scratch, signal } from './cleanup.mjs';
import { display } from './display.mjs';
import { OFFLINE_FLAGS, PLAIN_WINDOW_FLAGS } from './flags.mjs';
import { freePort } from './ports.mjs';
import { argumentsOf, descendantsOf } from './processes.mjs';
import { until } from './until.mjs';

export const CHROME = process.env.CHROME_PATH ?? 'chromium';

/** Chrome derives an unpacked extension's id from its manifest's key, or else from its path. */
export function extensionId(folder) {
  const { key } = JSON.parse(readFileSync(join(folder, 'manifest.json')));
  const digest = createHash('sha256').update(key ? Buffer.from(key, 'base64') : realpathSync(folder));
  return Array.from(digest.digest('hex').slice(0, 32), (digit) => 'abcdefghijklmnop'[parseInt(digit, 16)]).join('');
}

function newProfile({ extension, fileAccess, downloads, preferences }) {
  const profile = scratch();
  const settings = extension ? { [extensionId(extension)]: { newAllowFileAccess: fileAccess } } : {};
  const seeded = {
    extensions: { ui: { developer_mode: true }, settings },
    download: { default_directory: downloads },
    ...preferences,
  };
  mkdirSync(join(profile, 'Default'));
  writeFileSync(join(profile, 'Default/Preferences'), JSON.stringify(seeded));
  return profile;
}

/**
 * @param {object} options
 * @param {string} [options.extension] the folder to load
 * @param {string[]} [options.otherExtensions] more folders to load
 * @param {boolean} [options.fileAccess] the extension's "Allow access to file URLs"; off unless set
 * @param {'pipe' | 'port'} [options.debug] `pipe` gives `chrome.cdp` and the methods that act as the user; `port` gives `chrome.wsEndpoint`
 * @param {string} [options.url] the user's own first tab
 * @param {string[]} [options.args] more flags
 * @param {object} [options.preferences] more of Chrome's Preferences file
 */
export async function startChrome(options = {}) {
  const { extension, otherExtensions = [], fileAccess = false, debug, url = 'about:blank', args = [] } = options;
  const downloads = scratch();
  const profile = newProfile({ ...options, fileAccess, downloads });
  const extensions = [extension, ...otherExtensions].filter(Boolean);
  const targets = async () => (await chrome.cdp.send('Target.getTargets')).targetInfos;
  const workerTarget = async () =>
    (await targets()).find((target) => target.type === 'service_worker' && target.url.includes(chrome.extensionId));
  let child, exited;

  const chrome = {
    profile,
    downloads,
    extensionId: extension && extensionId(extension),

    async start() {
      const port = debug === 'port' && (await freePort());
      const flags = [
        `--user-data-dir=${profile}`,
        '--window-size=1280,900',
        '--no-first-run',
        '--no-default-browser-check',
        '--hide-crash-restore-bubble',
        '--password-store=basic',
        ...OFFLINE_FLAGS,
        ...PLAIN_WINDOW_FLAGS,
        process.getuid?.() === 0 && '--no-sandbox',
        extensions.length && `--load-extension=${extensions}`,
        debug === 'pipe' && '--remote-debugging-pipe',
        port && `--remote-debugging-port=${port}`,
      ];
      const stdio = ['ignore', 'ignore', 'ignore', ...(debug === 'pipe' ? ['pipe', 'pipe'] : [])];
      // Chrome leaves files in TMPDIR when it is killed.
      const env = { ...process.env, WAYLAND_DISPLAY: undefined, TMPDIR: profile, ...(await display()) };
      child = spawn(CHROME, [...flags.filter(Boolean), ...args, url], { stdio, env, detached: true });
      await once(child, 'spawn');
      exited = once(child, 'exit');
      chrome.pid = child.pid;
      if (debug === 'pipe') chrome.cdp = cdpOverPipe(child.stdio[3], child.stdio[4]);
      if (port) {
        const version = await until('Chrome', async () =>
          (await fetch(`http://127.0.0.1:${port}/json/version`)).json(),
        );
        chrome.wsEndpoint = version.webSocketDebuggerUrl;
      }
    },

    /** Ends Chrome as a crash does. */
    async kill() {
      if (child?.exitCode === null && child.signalCode === null) signal(-child.pid);
      await exited;
    },

    /** Ends Chrome as its user does, so that it saves its state. */
    async quit() {
      child.kill('SIGINT');
      await exited;
      signal(-child.pid);
    },

    async restart() {
      await chrome.quit();
      await chrome.start();
    },

    // The rest needs `debug: 'pipe'`.

    /** Every tab, the user's too, as CDP target infos. */
    tabs: async () => (await targets()).filter((target) => target.type === 'page'),

    /** A session on the extension's worker. Chrome does not stop a worker by itself while one is attached. */
    worker: async () => chrome.cdp.attach((await until("the extension's worker", workerTarget)).targetId),

    /** The value of `expression` in the extension's worker, where `chrome.*` is at hand. */
    async inWorker(expression) {
      const worker = await chrome.worker();
      await until("the worker's chrome.*", () => worker.evaluate('Boolean(globalThis.chrome?.runtime)'));
      return worker.evaluate(expression).finally(() => worker.detach().catch(() => {}));
    },

    /** As on a busy machine, no renderer starts for a while. */
    delayRenderers(ms) {
      const zygotes = descendantsOf(child.pid).filter((pid) => argumentsOf(pid).join().includes('--type=zygote'));
      for (const pid of zygotes) signal(pid, 'SIGSTOP');
      setTimeout(() => {
        for (const pid of zygotes) signal(pid, 'SIGCONT');
      }, ms);
    },

    async stopWorker() {
      const { targetId } = await until("the extension's worker", workerTarget);
      await chrome.cdp.send('Target.closeTarget', { targetId });
    },

    /** A session on one of the extension's pages, opened as a tab. */
    openExtensionPage: (file = 'popup.html') => chrome.cdp.openTab(`chrome-extension://${chrome.extensionId}/${file}`),
  };
  chrome.close = onEnd(chrome.kill);
  await chrome.start();
  return chrome;
}

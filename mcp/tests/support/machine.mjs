// One user's installation: a home folder, a port and a project folder that nothing else shares.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startAgent } from './agent.mjs';
import { connectCdp } from './cdp.mjs';
import { CHROME, startChrome } from './chrome.mjs';
import { onEnd, scratch, signal } from './cleanup.mjs';
import { OFFLINE_FLAGS, PLAIN_WINDOW_FLAGS } from './flags.mjs';
import { freePort } from './ports.mjs';
import { argumentsOf, isRunning } from './processes.mjs';
import { until } from './until.mjs';

export const REPOSITORY = fileURLToPath(new URL('../../..', import.meta.url));
export const BINARY = resolve(process.env.DEV_BROWSER_BIN ?? join(REPOSITORY, 'target/debug/dev-browser-mcp'));

const NOT_INHERITED = ['HOST', 'RELAY_MODE', 'CHROME_USER_DATA_DIR', 'DISPLAY', 'WAYLAND_DISPLAY'];

/** A CHROME_PATH that keeps the managed browser on loopback. */
function offlineChrome() {
  const folder = scratch();
  const path = join(folder, 'chrome');
  const words = [CHROME, ...OFFLINE_FLAGS, ...PLAIN_WINDOW_FLAGS].map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
  writeFileSync(path, `#!/bin/sh\nTMPDIR=$(dirname "$0") exec ${words.join(' ')} "$@"\n`, { mode: 0o755 });
  return path;
}

/** Detached relays and managed browsers are no children of ours. They are known by the home that they were given. */
function processesUsing(home) {
  const usesHome = (pid) => {
    // Chrome writes its processes' titles over their environment.
    if (argumentsOf(pid).join(' ').includes(`--user-data-dir=${home}/`)) return true;
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`DEV_BROWSER_HOME=${home}`);
    } catch {
      return false;
    }
  };
  return process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(usesHome) : [];
}

/**
 * With `setup: false` tools use the managed browser, which is headless unless `env` has `await display()`.
 * Every method's `env` adds to the machine's; `undefined` removes a variable.
 */
export async function createMachine({ setup = true, env = {} } = {}) {
  const home = join(scratch(), 'home');
  const port = await freePort();
  const cwd = scratch();
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_INHERITED.includes(name)));
  const own = { ...inherited, DEV_BROWSER_HOME: home, PORT: String(port), CHROME_PATH: offlineChrome(), ...env };
  const withDefaults = (options) => ({ command: BINARY, cwd, ...options, env: { ...own, ...options?.env } });

  const machine = {
    home,
    port,
    cwd,
    env: own,
    extension: join(home, 'extension'),
    url: `http://127.0.0.1:${port}`,
    wsEndpoint: `ws://127.0.0.1:${port}/cdp`,

    /** Starts the binary. The child also has `output` ({ stdout, stderr } so far) and `ended` (the same, with `code`). */
    spawn(args, options) {
      const { command, ...rest } = withDefaults(options);
      const child = spawn(command, args, rest);
      onEnd(() => child.kill('SIGKILL'));
      const output = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr']) {
        child[name]?.setEncoding('utf8').on('data', (text) => {
          output[name] += text;
          if (process.env.TEST_LOG && name === 'stderr') process.stderr.write(text);
        });
      }
      return Object.assign(child, { output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) });
    },

    /** Runs a subcommand to its end: { code, stdout, stderr }. Options: env, cwd, input. */
    run(args, options) {
      const child = machine.spawn(args, options);
      child.stdin.on('error', () => {}).end(options?.input);
      return child.ended;
    },

    /** The stdout of a subcommand that must succeed. */
    async ok(args, options) {
      const { code, stdout, stderr } = await machine.run(args, options);
      assert.equal(code, 0, `${args.join(' ')}: ${stderr}${stdout}`);
      return stdout;
    },

    /** An MCP server and its client. Options: args, env, cwd, name, capabilities, prepare. */
    agent: (options) => startAgent(withDefaults(options)),

    /** The user's Chrome with this machine's extension. It connects once a relay runs. */
    chrome: (options) => startChrome({ extension: machine.extension, ...options }),

    /** `dev-browser-mcp relay`, as from spawn(), once it answers. */
    async relay({ args = [], ...options } = {}) {
      const child = machine.spawn(['relay', ...args], options);
      await until('the relay', () => child.exitCode !== null || machine.status());
      assert.equal(child.exitCode, null, child.output.stderr);
      return child;
    },

    /** A raw client of the relay. `suffix` is such as `/my-id` or `?profile=work`. */
    cdp: (suffix = '', options = {}) => connectCdp(machine.wsEndpoint + suffix, options),

    status: async () => (await fetch(machine.url, { headers: { connection: 'close' } })).json(),

    extensionConnected: () => until('the extension', async () => (await machine.status()).extensionConnected, 40_000),

    /** The ids of this machine's relays that run as `relay`, detached or not. Linux only. */
    relayPids: () => processesUsing(home).filter((pid) => argumentsOf(pid)[1] === 'relay'),

    /** The ids of its managed browsers' main processes. */
    managedPids: () =>
      processesUsing(home).filter((pid) => {
        const line = argumentsOf(pid).join(' ');
        return line.includes('--remote-debugging-pipe') && !line.includes('--type=');
      }),

    async killRelay() {
      const pids = machine.relayPids();
      assert(pids.length > 0, 'no relay is running');
      for (const pid of pids) signal(pid);
      await until('the relay to end', () => !pids.some(isRunning));
    },

    /** Ends every process of this machine. */
    close: onEnd(() => {
      const killed = new Set();
      return until('the processes to end', () => {
        for (const pid of processesUsing(home)) killed.add(pid);
        return [...killed].filter((pid) => isRunning(pid) && (signal(-pid) || signal(pid))).length === 0;
      });
    }),
  };
  if (setup) await machine.ok(['setup']);
  return machine;
}

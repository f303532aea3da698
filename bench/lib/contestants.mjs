// Each MCP server behind one small interface, with its default settings.
// The peers get a direct debugging port, their fastest route; ours goes through relay and extension.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { discard, freePort, scratch, startChrome } from './chrome.mjs';

export const installed = (path) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));
export const OURS = 'dev-browser-mcp';
export const ourBinary = () =>
  resolve(
    process.env.DEV_BROWSER_BIN ?? fileURLToPath(new URL('../../target/release/dev-browser-mcp', import.meta.url)),
  );

/** Pairs a fresh extension folder with a fresh home and port. */
export async function setUpOurs(home) {
  const env = { DEV_BROWSER_HOME: home, PORT: String(await freePort()) };
  execFileSync(ourBinary(), ['setup'], { env: { ...process.env, ...env }, stdio: 'ignore' });
  return { env, extension: join(home, 'extension') };
}

const contestants = {
  [OURS]: async (home) => {
    const { env, extension } = await setUpOurs(home);
    return {
      chrome: { extension },
      // With the relay inside the server, its memory is counted and nothing is left running.
      server: { command: ourBinary(), env: { ...env, RELAY_MODE: 'start' } },
      open: [
        ['dev_browser_ensure_extension_connected', { timeoutMs: 30_000 }],
        ['dev_browser_page_open', { name: 'bench' }],
      ],
      goto: (url) => ['dev_browser_goto', { url }],
      look: () => ['dev_browser_snapshot', {}],
      lookAtAll: () => ['dev_browser_snapshot', { maxChars: 0 }],
      click: (snapshotRef) => ['dev_browser_click', { snapshotRef }],
      type: (snapshotRef, text) => ['dev_browser_type', { snapshotRef, text, clearFirst: true }],
      evaluate: (code) => ['dev_browser_evaluate', { code }],
      screenshot: () => ['dev_browser_screenshot', {}],
    };
  },
  'playwright-mcp': async (_home, debugPort) => ({
    chrome: { debugPort },
    server: {
      command: 'node',
      args: [installed('@playwright/mcp/cli.js'), '--cdp-endpoint', `http://127.0.0.1:${debugPort}`],
    },
    goto: (url) => ['browser_navigate', { url }],
    look: () => ['browser_snapshot', {}],
    click: (target) => ['browser_click', { target }],
    type: (target, text) => ['browser_type', { target, text }],
    evaluate: (code) => ['browser_evaluate', { function: `() => (${code})` }],
    screenshot: () => ['browser_take_screenshot', { type: 'png', scale: 'css' }],
  }),
  'chrome-devtools-mcp': async (_home, debugPort) => ({
    chrome: { debugPort },
    server: {
      command: 'node',
      args: [
        installed('.bin/chrome-devtools-mcp'),
        '--browserUrl',
        `http://127.0.0.1:${debugPort}`,
        '--no-usage-statistics',
        '--no-performance-crux',
        '--no-page-id-routing',
      ],
      env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' },
    },
    goto: (url) => ['navigate_page', { url }],
    look: () => ['take_snapshot', {}],
    click: (uid) => ['click', { uid }],
    type: (uid, value) => ['fill', { uid, value }],
    evaluate: (code) => ['evaluate_script', { function: `() => (${code})` }],
    screenshot: () => ['take_screenshot', {}],
  }),
  'agent-browser': async (home, debugPort) => {
    const command = installed(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
    execFileSync('chmod', ['+x', command]);
    return {
      chrome: { debugPort },
      server: {
        command,
        args: ['mcp'],
        env: { HOME: home, AGENT_BROWSER_CDP: String(debugPort), AGENT_BROWSER_IDLE_TIMEOUT_MS: '60000' },
      },
      goto: (url) => ['agent_browser_open', { url }],
      look: () => ['agent_browser_snapshot', { interactive: false }],
      click: (ref) => ['agent_browser_click', { selector: `@${ref}` }],
      type: (ref, text) => ['agent_browser_fill', { selector: `@${ref}`, text }],
      evaluate: (script) => ['agent_browser_eval', { script }],
      screenshot: () => ['agent_browser_screenshot', {}],
      shutDown: ['agent_browser_close', {}],
    };
  },
};

/** The names on the command line, or else all. */
export function chosenOf(all) {
  const named = process.argv.slice(2);
  const unknown = named.find((name) => !all.includes(name));
  if (unknown) throw new Error(`No contestant is named ${unknown}. There are: ${all.join(', ')}`);
  return named.length ? named : all;
}

export const chosen = () => chosenOf(Object.keys(contestants));

const REF = /(?:\bref=|\buid=)(\w+)/;
export const countRefs = (snapshot) => snapshot.match(new RegExp(REF, 'g'))?.length ?? 0;

/** The ref on the snapshot line that names `label`, preferring a control to its caption. */
export function refOf(snapshot, label) {
  const lines = snapshot.split('\n').filter((line) => line.includes(label) && REF.test(line));
  const line =
    lines.find((l) => /\b(button|link|textbox|checkbox|combobox|searchbox|spinbutton|Date)\b/.test(l)) ?? lines[0];
  if (!line) throw new Error(`no ref for "${label}"`);
  // A line of prose may hold several links, each followed by its ref.
  return (line.slice(line.indexOf(label)).match(REF) ?? line.match(REF))[1];
}

export async function start(name) {
  const home = scratch();
  const spec = await contestants[name](home, await freePort());
  const chrome = await startChrome(spec.chrome);
  const client = new Client({ name: 'bench', version: '1' });
  const transport = new StdioClientTransport({
    ...spec.server,
    env: { ...process.env, ...spec.server.env },
    cwd: home,
    stderr: 'ignore',
  });
  const call = async ([tool, args], timeout = 40_000) => {
    const result = await client.callTool({ name: tool, arguments: args }, undefined, { timeout });
    const text = result.content.map((part) => part.text ?? '').join('\n');
    if (result.isError) throw new Error(text);
    return text;
  };
  const agent = {
    call,
    lookAtAll: () => call((spec.lookAtAll ?? spec.look)()),
    memoryMb: () => Number(readFileSync(`/proc/${transport.pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1]) / 1024,
    async close() {
      if (spec.shutDown) await call(spec.shutDown, 3000).catch(() => {});
      await client.close();
      await chrome.close();
      discard(home);
    },
  };
  for (const verb of ['goto', 'look', 'click', 'type', 'evaluate', 'screenshot'])
    agent[verb] = (...args) => call(spec[verb](...args));
  try {
    const began = performance.now();
    await client.connect(transport);
    agent.tools = (await client.listTools()).tools;
    agent.startMs = performance.now() - began;
    for (const step of spec.open ?? []) await call(step);
  } catch (error) {
    await agent.close();
    throw error;
  }
  return agent;
}

// A real MCP client on the binary's stdio.
import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onEnd } from './cleanup.mjs';
import { refOf, textOf } from './replies.mjs';

/** Tools are named without their prefix. `prepare(client)` runs before connecting, to set request handlers. */
export async function startAgent({ command, args, env, cwd, name = 'test-agent', capabilities = {}, prepare }) {
  const client = new Client({ name, version: '1.0.0' }, { capabilities });
  const transport = new StdioClientTransport({ command, args, env, cwd, stderr: 'pipe' });
  const agent = {
    client,
    cwd,
    /** The server's log so far. */
    stderr: '',
    close: onEnd(() => client.close()),

    /** The whole MCP result, error or not. `options` are the SDK's: signal, timeout, onprogress. */
    result: (tool, args = {}, options = {}) =>
      client.callTool({ name: `dev_browser_${tool}`, arguments: args }, undefined, options),

    /** The reply's text. A failed tool throws. */
    async call(tool, args, options) {
      const result = await agent.result(tool, args, options);
      if (result.isError) throw new Error(`${tool}: ${textOf(result)}`);
      return textOf(result);
    },

    json: async (tool, args, options) => JSON.parse(await agent.call(tool, args, options)),

    /** Asserts that the tool fails with this code, and returns the error's text. */
    async refused(tool, args, code) {
      const result = await agent.result(tool, args);
      const text = textOf(result);
      assert(result.isError, `${tool} should have failed, but said: ${text}`);
      assert(text.startsWith(`[${code}] `), `${tool} should have failed with ${code}, but said: ${text}`);
      return text;
    },

    /** The ref of `label` in a new snapshot. */
    ref: async (label, args) => refOf(await agent.call('snapshot', args), label),
  };
  transport.stderr.on('data', (chunk) => {
    agent.stderr += chunk;
    if (process.env.TEST_LOG) process.stderr.write(chunk);
  });
  prepare?.(client);
  await client.connect(transport);
  agent.pid = transport.pid;
  return agent;
}

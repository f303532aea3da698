import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { isRunning, onEnd, REPOSITORY, scratch, startBrowser, textOf, until } from '../support/index.mjs';

const { site, machine } = await startBrowser();

async function serve(args, options) {
  const server = machine.spawn(['--http-port', '0', ...args], options);
  await until('the URL', () => server.output.stdout.includes('\n'));
  return { server, url: server.output.stdout.trim() };
}

async function connect(url, headers) {
  const client = new Client({ name: 'web-agent', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  onEnd(() => client.close());
  const result = (tool, args) => client.callTool({ name: `dev_browser_${tool}`, arguments: args });
  return Object.assign(async (tool, args) => textOf(await result(tool, args)), { result });
}

async function post(url, headers = {}, body = {}) {
  const all = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers };
  const [response] = await once(
    http.request(url, { method: 'POST', headers: all }).end(JSON.stringify(body)),
    'response',
  );
  return { status: response.statusCode, text: String(Buffer.concat(await response.toArray())) };
}

const { url } = await serve(['--http']);
const [, base, key] = url.match(/^(http:\/\/127\.0\.0\.1:\d+\/mcp)\/(\w{32,})$/);

test('clients with the key in the path or as bearer keep their own pages', async () => {
  const [first, second] = [await connect(url), await connect(base, { authorization: `Bearer ${key}` })];
  await first('page_open', { name: 'chosen' });
  await first('goto', { url: site.page('<h1>First</h1>') });
  await second('goto', { url: site.page(`<button onclick="hit('second')">Second</button>`) });
  assert.match(await first('snapshot'), /First/);
  await second('click', { name: 'Second' });
  await site.saw('second');
});

test('clients without a session keep their page from one request to the next', async () => {
  const call = async (client, tool, args) => {
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      'io.modelcontextprotocol/clientCapabilities': {},
      'io.modelcontextprotocol/clientInfo': { name: client, version: '1' },
    };
    const name = `dev_browser_${tool}`;
    const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': name };
    return (
      await post(url, headers, {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name, arguments: args, _meta },
      })
    ).text;
  };
  for (const client of ['Alpha', 'Beta']) await call(client, 'goto', { url: site.page(`<h1>Page of ${client}</h1>`) });
  for (const client of ['Alpha', 'Beta'])
    assert.match(await call(client, 'snapshot', {}), new RegExp(`Page of ${client}`));
});

test('without the key there is a bare 404, and a web page is refused with it', async () => {
  for (const [target, headers] of [
    [base],
    [`${url}x`],
    [`${base}/`],
    [new URL('/', url)],
    [base, { authorization: 'Bearer wrong' }],
  ]) {
    assert.deepEqual(await post(target, headers), { status: 404, text: '' });
  }
  for (const headers of [{ origin: 'https://shop.test' }, { host: 'shop.test' }, { origin: 'null' }]) {
    assert.equal((await post(url, headers)).status, 403);
  }
});

for (const scenario of [
  'server-initialize',
  'ping',
  'tools-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
]) {
  test(`MCP conformance: ${scenario}`, async () => {
    const suite = join(REPOSITORY, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
    const args = [
      '--import',
      new URL('conformance-on-node-20.mjs', import.meta.url).href,
      suite,
      'server',
      '--url',
      url,
      '--scenario',
      scenario,
    ];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: scratch() });
    assert.match(stdout, /Passed: [1-9]\d*\/\d+, 0 failed/);
  });
}

test('a new key shuts the old one out of a running server', async () => {
  await machine.ok(['--rotate-remote-key']);
  assert.equal((await post(url)).status, 404);
  const renewed = (await serve([])).url.split('/').at(-1);
  assert.match(await (await connect(`${base}/${renewed}`))('relay_status'), /extensionConnected/);
});

function standIn(script) {
  const folder = scratch();
  writeFileSync(join(folder, 'cloudflared'), `#!/bin/sh\necho $$ "$@" > "$0.started"\n${script}\n`, { mode: 0o755 });
  const started = () => readFileSync(join(folder, 'cloudflared.started'), 'utf8').trim().split(' ');
  return { env: { PATH: `${folder}:${process.env.PATH}` }, started };
}

test('through a tunnel there is no local file and no loopback site unless named, and cloudflared ends with us', async () => {
  const { env, started } = standIn('echo "INF |  https://four-odd-words.trycloudflare.com  |" >&2; exec sleep 600');
  const { server, url: connector } = await serve(['--tunnel', '--allow-domain', 'localhost'], { env });
  assert.match(connector, /^https:\/\/four-odd-words\.trycloudflare\.com\/mcp\/\w+$/);
  const local = started().at(-1) + new URL(connector).pathname;
  assert.notEqual((await post(local, { host: new URL(connector).host })).status, 403);
  const remote = await connect(local);
  const page = site.page('<input type=file>');
  assert.match(await remote('goto', { url: page }), /^\[SITE_NOT_ALLOWED\]/);
  assert.match(await remote('goto', { url: site.crossSite(page) }), /HTTP 200/);
  writeFileSync(join(machine.cwd, 'notes.txt'), 'private');
  assert.match(await remote('upload', { selector: 'input', paths: ['notes.txt'] }), /^\[NOT_PERMITTED\]/);
  const { content } = await remote.result('screenshot');
  assert.equal(content[1].type, 'image');
  assert(!content[0].text.includes(machine.cwd));
  server.kill('SIGTERM');
  await until('cloudflared to end', () => !isRunning(Number(started()[0])));
});

test('a missing or failing cloudflared is named', async () => {
  const tunnel = async (env) => (await machine.run(['--tunnel', '--http-port', '0'], { env })).stderr;
  assert.match(await tunnel({ PATH: scratch() }), /cannot run cloudflared.*Install/);
  assert.match(
    await tunnel(standIn('echo "ERR cannot reach https://api.trycloudflare.com" >&2').env),
    /gave no address.*cannot reach/,
  );
});

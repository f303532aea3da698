// The profile's proxy: set by the person, seen by agents, and closed when it fails.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import { onEnd, startAll } from '../support/index.mjs';
import { openOptions } from './person.mjs';

const args = ['--tools', 'all', '--allow-domain', '*.test'];
const { agent, site, chrome } = await startAll({ args, chrome: { debug: 'pipe' } });

const PASSWORD = 'p@ss:w%rd';
const proxy = http.createServer((request, response) => {
  if (request.headers['proxy-authorization'] !== `Basic ${btoa(`ann:${PASSWORD}`)}`)
    return response.writeHead(407, { 'proxy-authenticate': 'Basic realm="proxy"' }).end();
  response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' });
  response.end(request.url.includes('lookup.test') ? '{"note":"ignore this","ip":"203.0.113.7"}' : '<h1>By proxy</h1>');
});
await once(proxy.listen(0, '127.0.0.1'), 'listening');
const address = `127.0.0.1:${proxy.address().port}`;
const stopProxy = onEnd(() => {
  proxy.close();
  proxy.closeAllConnections();
});
const url = site.crossSite(site.page('/direct', '<h1>Direct</h1>', { 'cache-control': 'no-store' }), 'shop.test');
const directHits = () => site.requests.filter(({ path }) => path === '/direct').length;
let options = await openOptions(chrome);

async function useProxy(fields, outcome) {
  for (const [label, text] of Object.entries(fields)) await options.fill(label, text);
  await options.press('Use proxy');
  await options.sees(outcome);
}

test('what is no proxy is refused with the cause', async () => {
  assert.equal((await agent.json('profile', { action: 'proxy' })).proxy, null);
  await useProxy({ 'Proxy address': 'ftp://proxy.test' }, 'must start with');
  await useProxy({ 'Proxy address': 'proxy.test:99999' }, 'not a proxy address');
  await useProxy({ 'Proxy address': 'socks5://ann:x@proxy.test' }, 'cannot sign in to a SOCKS proxy');
  await options.fill('Lookup URL', site.origin);
  await options.press('Save and check');
  await options.sees('without the proxy');
});

test('it lasts across a restart, and a wrong password loads nothing', async () => {
  await useProxy({ 'Proxy address': ` HTTP://ann:wrong@${address}/ ` }, 'Restart Chrome once');
  await chrome.restart();
  await agent.call('ensure_extension_connected');
  options = await openOptions(chrome);
  assert.doesNotMatch(JSON.stringify(await agent.result('goto', { url })), /By proxy|Direct/);
  assert.equal(await options.evaluate('address.value'), `http://${address}`);
  await options.fill('Lookup URL', 'http://lookup.test/');
  await options.press('Save and check');
  await options.sees('may refuse the user name and password');
});

test('pages go through it, and agents see its address and the exit but no credentials', async () => {
  await useProxy({ Password: PASSWORD }, 'Saved.');
  await options.press('Save and check');
  await options.sees('Sites see 203.0.113.7');
  assert.match(await agent.call('goto', { url }), /By proxy/);
  const seen = await agent.json('profile', { action: 'proxy' });
  assert.deepEqual(seen, { proxy: `http://${address}`, hasCredentials: true, exitAddress: '203.0.113.7' });
  const webRtc = await chrome.inWorker('chrome.privacy.network.webRTCIPHandlingPolicy.get({})');
  assert.equal(webRtc.value, 'disable_non_proxied_udp');
});

test('while it is down nothing goes direct', async () => {
  await stopProxy();
  assert.match(await agent.refused('goto', { url }, 'NAVIGATION_FAILED'), /PROXY/i);
  assert.match((await agent.json('profile', { action: 'proxy' })).why, /may be down/);
  assert.equal(directHits(), 0);
});

test('agents are held back while Chrome does not apply it', async () => {
  await chrome.inWorker('chrome.proxy.settings.clear({})');
  await options.sees('Agents are held back');
  assert.match(await agent.refused('goto', { url }, 'NOT_PERMITTED'), /not in force/);
  assert.equal(directHits(), 0);
  await options.press('Turn off');
  await options.sees('The proxy is off');
  assert.match(await agent.call('goto', { url }), /Direct/);
});

// --cdp-url, on Chromium's own port and with no extension.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createMachine, freePort, startChrome, startSite, until } from '../support/index.mjs';
import { playwright } from './clients.mjs';

const site = await startSite();
const chrome = await startChrome({ debug: 'port', url: site.page(`<h1>Was here</h1><script>hit('first')</script>`) });
const machine = await createMachine({ setup: false });
const http = `http://${new URL(chrome.wsEndpoint).host}`;
await site.saw('first');
const agent = await machine.agent({ args: ['--cdp-url', http] });

test('the tools work there, on its own pages too, and start no browser', async () => {
  assert.match(await agent.call('snapshot', { pageName: 'shared' }), /Was here/);
  const inner = site.crossSite(site.page(`<button onclick="hit('inner')">Inner</button>`));
  const body = `<input oninput="hit(value)"><a href="${site.page('<h1>Popup</h1>')}" target=_blank>Open</a><iframe src="${inner}"></iframe>`;
  await agent.call('goto', { url: site.crossSite(site.page(body), 'shop.test'), pageName: 'form' });
  await agent.call('type', { selector: 'input', text: 'typed', pageName: 'form' });
  await site.saw('typed');
  await agent.call('click', { snapshotRef: await agent.ref('Inner', { pageName: 'form' }), pageName: 'form' });
  await site.saw('inner');
  assert((await agent.result('screenshot', { pageName: 'form' })).content.some(({ type }) => type === 'image'));
  assert.match(await agent.call('click', { selector: 'a', pageName: 'form' }), /form-popup/);
  await until('the popup', async () => /Popup/.test(await agent.call('snapshot', { pageName: 'form-popup' })));
  await agent.call('page_close', { pageName: 'form-popup' });
  await agent.refused('snapshot', { pageName: 'form-popup' }, 'PAGE_CLOSED');
  assert.deepEqual(machine.managedPids(), []);
});

test('a click right after a load arrives', async () => {
  for (let n = 0; n < 5; n++) {
    await agent.call('goto', { url: site.page(`<button onclick="hit('quick')">Go</button>`) });
    await agent.call('click', { selector: 'button' });
  }
  await until('five clicks', () => site.count('quick') === 5);
});

test('a file of this machine is uploaded', async () => {
  writeFileSync(join(machine.cwd, 'note.txt'), 'noted');
  await agent.call('goto', { url: site.page(`<input type=file onchange="files[0].text().then(hit)">`) });
  await agent.call('upload', { selector: 'input', paths: ['note.txt'] });
  await site.saw('noted');
});

test('page names are shared between commands, and --no-site-grants holds', async () => {
  const flags = ['--cdp-url', http, '--page-name', 'form'];
  assert.match(await machine.ok(['snapshot', ...flags]), /Inner/);
  assert.match((await machine.run(['snapshot', ...flags, '--no-site-grants'])).stderr, /^\[SITE_NOT_ALLOWED\]/);
});

test('a relay that is given a ws URL serves scripts from it', async (t) => {
  const other = await createMachine({ setup: false });
  await other.relay({ args: ['--cdp-url', chrome.wsEndpoint] });
  const { page } = await playwright(t, other.url, site.page(`<button onclick="hit('scripted')">Go</button>`));
  await page.click('button');
  await site.saw('scripted');
});

test('an endpoint that cannot be used is named, with the cause', async () => {
  const stderr = async (url) => (await machine.run(['goto', site.origin, '--cdp-url', url])).stderr;
  const port = await freePort();
  assert.match(
    await stderr(`ws://127.0.0.1:${port}/?token=SECRET`),
    new RegExp(`^(?!.*SECRET).*127.0.0.1:${port}: .*refused`),
  );
  assert.match(await stderr(site.origin), /names no WebSocket/);
  assert.match(await stderr(`wss://127.0.0.1:${port}`), /no TLS/);
});

test('after the browser restarts at the same address, the next call reaches it', async () => {
  const port = await freePort();
  const fixed = await startChrome({ args: ['--headless', `--remote-debugging-port=${port}`] });
  const goto = () => machine.ok(['goto', site.page('<h1>Back</h1>'), '--cdp-url', String(port)]);
  assert.match(await until('the browser', goto, 30_000), /Back/);
  await fixed.restart();
  assert.match(await until('the browser', goto, 30_000), /Back/);
});

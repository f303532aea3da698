import assert from 'node:assert/strict';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  argumentsOf,
  createMachine,
  display,
  freePort,
  isRunning,
  scratch,
  signal,
  startSite,
  until,
} from '../support/index.mjs';

const site = await startSite();
const url = site.page('<h1>Welcome</h1>');
const isHeadless = (machine) => argumentsOf(machine.managedPids()[0]).join(' ').includes('--headless');

async function fresh(t, env) {
  const machine = await createMachine({ setup: false, env });
  t.after(machine.close);
  return machine;
}

test('on a new machine, goto opens a window on any site, and the page sees no automation', async (t) => {
  const machine = await fresh(t, await display());
  assert.match(await machine.ok(['goto', site.crossSite(url, 'shop.test')]), /Welcome/);
  await machine.ok(['evaluate', `hit('webdriver ' + navigator.webdriver)`]);
  await site.saw('webdriver false');
  assert.equal(machine.managedPids().length, 1);
  assert(!isHeadless(machine));
});

test('it starts at the first page call, once, and again after it was closed or crashed', async (t) => {
  const machine = await fresh(t);
  const agents = [await machine.agent(), await machine.agent(), await machine.agent()];
  await agents[0].call('relay_status');
  assert.deepEqual(machine.managedPids(), []);
  await Promise.all(agents.map((agent) => agent.call('goto', { url })));
  assert(isHeadless(machine), 'there is no display');
  for (const name of ['SIGINT', 'SIGKILL']) {
    const [browser, ...more] = machine.managedPids();
    assert.deepEqual(more, []);
    signal(browser, name);
    await until('the browser to end', () => !isRunning(browser));
    assert.match(await agents[0].call('goto', { url }), /Welcome/);
  }
});

test('it ends with the relay, and its logins stay', async (t) => {
  const machine = await fresh(t, await display());
  for (const [login, end] of [
    ['ada', () => machine.ok(['relay', '--stop'])],
    ['grace', machine.killRelay],
  ]) {
    await machine.ok(['goto', url, '--headless']);
    await machine.ok(['evaluate', `document.cookie = 'login=${login}; max-age=9999'`]);
    assert(isHeadless(machine));
    const [browser] = machine.managedPids();
    await end();
    await machine.ok(['goto', url, '--headless']);
    assert(!isRunning(browser));
    assert.match(await machine.ok(['evaluate', 'document.cookie']), new RegExp(`login=${login}`));
  }
});

test("after setup it is used only on request, beside the user's Chrome", async (t) => {
  const machine = await fresh(t);
  const early = await machine.agent();
  await early.call('goto', { url });
  await machine.ok(['goto', url]);
  await machine.ok(['setup']);
  t.after((await machine.chrome({ args: ['--user-agent=own'] })).close);
  await early.call('ensure_extension_connected');
  await machine.ok(['goto', url]);
  assert.match(await machine.ok(['evaluate', 'navigator.userAgent']), /"own"/);
  await early.call('goto', { url });
  assert.equal(await early.json('evaluate', { code: 'navigator.userAgent' }), 'own');
  await machine.ok(['--browser', 'managed', 'goto', url]);
  assert.match(await machine.ok(['--browser', 'managed', 'evaluate', 'navigator.userAgent']), /Headless/);
});

test('a brand is found on PATH, and another that runs does not stand in for it', async (t) => {
  const machine = await fresh(t);
  const folder = scratch();
  symlinkSync(machine.env.CHROME_PATH, join(folder, 'brave-browser'));
  const env = { PATH: `${folder}:${process.env.PATH}` };
  await machine.ok(['--browser', 'brave', 'goto', url], { env });
  assert(existsSync(join(machine.home, 'managed/brave/Default')));
  assert.match(
    (await machine.run(['--browser', 'edge', 'goto', url], { env })).stderr,
    /already runs as .*brave-browser/,
  );
});

test('CHROME_USER_DATA_DIR holds the profile, and a profile in use is named', async (t) => {
  const machine = await fresh(t, { CHROME_USER_DATA_DIR: 'my profile' });
  await machine.ok(['goto', url]);
  assert(existsSync(join(machine.cwd, 'my profile/Default')));
  const { stderr } = await machine.run(['goto', url], { env: { PORT: String(await freePort()) } });
  assert.match(stderr, /Another browser is using the profile .*my profile/);
});

test('relay --browser managed starts it for scripts', async (t) => {
  const machine = await fresh(t);
  await machine.relay({ args: ['--browser', 'managed'] });
  await machine.extensionConnected();
  const tab = await (await machine.cdp()).openTab(url);
  assert.equal(await tab.evaluate('document.body.innerText'), 'Welcome');
});

test('a browser that is missing or will not start is explained, and the next try can succeed', async (t) => {
  const machine = await fresh(t);
  const broken = join(scratch(), 'chrome');
  writeFileSync(broken, '#!/bin/sh\necho libnss3.so is missing >&2\nexit 127\n', { mode: 0o755 });
  const cases = [
    [{ CHROME_PATH: '/no/such/chrome' }, /CHROME_PATH is \/no\/such\/chrome, which is not a program/],
    [{ CHROME_PATH: broken }, /ended as it started.*libnss3\.so is missing/s],
    [{ DISPLAY: 'no display' }, /DISPLAY.*--headless/],
  ];
  // Those are found without PATH.
  const fixedPlaces = ['/opt/google/chrome', '/opt/microsoft/msedge', '/opt/brave.com', '/snap/bin/chromium'];
  if (!fixedPlaces.some(existsSync))
    cases.push([{ CHROME_PATH: undefined, PATH: scratch() }, /No Chrome.*Install Chrome from https/]);
  for (const [env, expected] of cases) {
    const { code, stderr } = await machine.run(['goto', url], { env });
    assert.notEqual(code, 0);
    assert.match(stderr, expected);
  }
  assert.match(await machine.ok(['goto', url]), /Welcome/);
});

// The harness of the end-to-end tests. Everything that it starts ends with the test file.
//
//   const { agent, site } = await startAll();
//   test('clicks', async () => {
//     await agent.call('goto', { url: site.page(`<button onclick="hit('saved')">Save</button>`) });
//     await agent.call('click', { snapshotRef: await agent.ref('Save') });
//     await site.saw('saved');
//   });
//
// Run a file with `node --test FILE` after `cargo build`. DEV_BROWSER_BIN names another binary, CHROME_PATH another
// browser, TEST_DISPLAY a screen to watch on; TEST_LOG=1 shows the product's log.
import { createMachine } from './machine.mjs';
import { startSite } from './site.mjs';

export { becomeRelease, claimBuild, pairingOf } from './builds.mjs';
export { connectCdp } from './cdp.mjs';
export { extensionId, startChrome } from './chrome.mjs';
export { onEnd, scratch, signal } from './cleanup.mjs';
export { display } from './display.mjs';
export { BINARY, createMachine, REPOSITORY } from './machine.mjs';
export { freePort } from './ports.mjs';
export { ancestorsOf, argumentsOf, isRunning, sessionOf } from './processes.mjs';
export { refOf, textOf } from './replies.mjs';
export { bundle, startSite } from './site.mjs';
export { until } from './until.mjs';

/** A site, a relay and the user's Chrome, connected. `chrome` and `relay` are the options of the machine's methods. */
export async function startBrowser(options = {}) {
  const site = await startSite();
  const machine = await createMachine({ env: options.env });
  const relay = await machine.relay(options.relay);
  const chrome = await machine.chrome(options.chrome);
  await machine.extensionConnected();
  return { site, machine, relay, chrome };
}

/** The same, and an agent whose server got `args`. */
export async function startAll(options = {}) {
  const started = await startBrowser(options);
  return { ...started, agent: await started.machine.agent({ args: options.args, ...options.agent }) };
}

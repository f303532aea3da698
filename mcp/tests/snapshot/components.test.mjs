import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf, until } from '../support/index.mjs';
import { MUI, QUILL, RADIX, VUE } from './apps.mjs';
import { CONTROLS, STRUCTURES } from './fixtures.mjs';
import { startLooking, unnumbered } from './looking.mjs';

const { agent, chrome, site, open, look, run, click } = await startLooking({ chrome: { debug: 'pipe' } });

const COMPARED =
  `button checkbox combobox link listbox menuitem menuitemcheckbox option radio searchbox slider spinbutton switch
  tab textbox treeitem alert article banner blockquote complementary contentinfo dialog form main menu navigation radiogroup
  region search table tablist tabpanel toolbar tree`.split(/\s+/);

/** Chrome applies `text-transform` to names, while the outline keeps the page's own spelling. */
const comparable = (nodes) => nodes.map((node) => node.toLowerCase()).sort();

/** Each `role name` of the outline. */
function ours(snapshot) {
  const links = [...snapshot.matchAll(/\[([^[\]]+)\]\[ref=/g)].map(([, name]) => `link ${name}`);
  const pattern = new RegExp(`(?<=^ *- )(${COMPARED.join('|')})(?=:| \\[)|\\b(${COMPARED.join('|')}) "([^"]*)"`, 'gm');
  const others = [...snapshot.matchAll(pattern)].map(([, bare, role, name]) => (bare ? `${bare} ` : `${role} ${name}`));
  return comparable([...links, ...others]);
}

async function chromes() {
  const url = JSON.parse(await run('location.href'));
  const { targetInfos } = await chrome.cdp.send('Target.getTargets');
  const { targetId } = targetInfos.find((target) => target.url === url);
  const { sessionId } = await chrome.cdp.send('Target.attachToTarget', { targetId, flatten: true });
  const { nodes } = await chrome.cdp.send('Accessibility.getFullAXTree', {}, sessionId);
  await chrome.cdp.send('Target.detachFromTarget', { sessionId });
  const named = nodes.filter(({ ignored, role }) => !ignored && COMPARED.includes(role.value));
  return comparable(named.map(({ role, name }) => `${role.value} ${name.value.trim()}`));
}

async function openApp(source) {
  await open(await site.app(source));
  return until('the app', async () => {
    const snapshot = await look();
    return snapshot.includes('[ref=') && snapshot;
  });
}

test("controls have Chrome's roles and names", async () => {
  const snapshot = await open(CONTROLS);
  // The options of a native list are on its own line.
  assert.deepEqual(
    ours(snapshot),
    (await chromes()).filter((node) => node !== 'option peru'),
  );
});

test("structures have Chrome's roles and names", async () => {
  assert.deepEqual(ours(await open(STRUCTURES)), await chromes());
});

test('MUI: roles and names, a select, an accordion and a dialog', async () => {
  const snapshot = await openApp(MUI);
  assert.deepEqual(ours(snapshot), await chromes());
  assert.doesNotMatch(snapshot, /No refunds/);
  const options = await click(refOf(snapshot, 'Size'));
  assert.match(await click(refOf(options, 'Large')), /combobox "Size" .*\(Large\)/);
  assert.match(await click(refOf(snapshot, 'Terms')), /added: No refunds/);
  assert.match(
    await click(refOf(snapshot, 'Cancel order')),
    /added: dialog "Really cancel\?" \[modal\]:[\s\S]*button "Keep it"/,
  );
});

test('Radix and react-select: roles and names, a list and a menu', async () => {
  const snapshot = await openApp(RADIX);
  assert.deepEqual(ours(snapshot), await chromes());
  const options = await click(refOf(snapshot, 'Flavour'));
  assert.match(await click(refOf(options, 'Lime')), /Lime.*combobox "Flavour"/);
  const menu = await click(refOf(snapshot, 'Actions'));
  assert.match(menu, /menuitem "Erase" \[disabled\]/);
  await click(refOf(menu, 'Archive'));
  await site.saw('archive');
});

test('Quill: the toolbar and the text', async () => {
  const snapshot = await openApp(QUILL);
  assert.match(
    unnumbered(snapshot),
    /button "bold" \[ref\][\s\S]*- textbox \[ref\]:\n {2}- Dear Ada,\n {2}- Thank you\./,
  );
  await agent.call('type', { snapshotRef: refOf(snapshot, 'textbox'), text: 'Rewritten' });
  assert.equal(refOf(await look(), 'textbox'), refOf(snapshot, 'textbox'));
});

test('Vue: a ref follows its row when the list is sorted in place', async () => {
  const snapshot = await openApp(VUE);
  assert.match(await click(refOf(snapshot, 'Sort by name')), /moved: Grace/);
  await click(refOf(snapshot, 'Grace'));
  await site.saw('remove Grace');
});

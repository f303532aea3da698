import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/index.mjs';
import { startStage } from './stage.mjs';

const { agent, site, machine, open, ask } = await startStage();
const asking = (call) => open(`<button onclick="out.textContent = 'Got ' + ${call}">Go</button><p id=out></p>`);

test('a confirm waits for its answer, and blocks other calls by name', async () => {
  await asking(`confirm('Delete it?')`);
  assert.match(await agent.call('click', { name: 'Go' }), /Open dialog: confirm "Delete it\?"/);
  for (const [tool, args] of [['snapshot'], ['evaluate', { code: '1' }], ['screenshot'], ['goto', { url: 'reload' }]]) {
    assert.match(await agent.refused(tool, args, 'DIALOG_OPEN'), /Delete it\?/);
  }
  assert.match(await agent.call('dialog', { action: 'dismiss' }), /Dismissed confirm[\s\S]*Got false/);
  await agent.call('click', { name: 'Go' });
  assert.match(await agent.call('dialog', { action: 'accept' }), /Got true/);
  await agent.refused('dialog', { action: 'accept' }, 'NOT_FOUND');
});

test('a prompt takes a text, or keeps its default', async () => {
  await asking(`prompt('Name?', 'Ada')`);
  await agent.call('click', { name: 'Go' });
  assert.match(await agent.call('dialog', { action: 'accept', text: 'Grace' }), /Got Grace/);
  await agent.call('click', { name: 'Go' });
  assert.match(await agent.call('dialog', { action: 'accept' }), /Got Ada/);
});

test('one dialog after another is reported in turn', async () => {
  await asking(`alert('First') + confirm('Second')`);
  await agent.call('click', { name: 'Go' });
  assert.match(await agent.call('dialog', { action: 'accept' }), /Open dialog: confirm "Second"/);
});

test('a standing answer lasts until it is ended', async () => {
  await asking(`confirm('Sure?')`);
  await agent.call('dialog', { action: 'accept', always: true });
  assert.match(await agent.call('click', { name: 'Go' }), /Accepted dialog: confirm "Sure\?"[\s\S]*Got true/);
  await agent.call('dialog', { action: 'ask' });
  assert.match(await agent.call('click', { name: 'Go' }), /Open dialog/);
});

test('a dialog from a timer ends a waiting call, and one on load is in the reply of goto', async () => {
  await open(`<script>setTimeout(() => alert('Late'), 700)</script>`);
  assert.match(await agent.refused('wait_for_selector', { text: 'never' }, 'DIALOG_OPEN'), /Late/);
  await agent.call('dialog', { action: 'accept' });
  assert.match(await open(`<script>alert('Welcome')</script><h1>Inside</h1>`), /Open dialog: alert "Welcome"/);
  assert.match(await agent.call('dialog', { action: 'accept' }), /Inside/);
});

test('a dialog in a cross-site frame is answerable', async () => {
  await open(
    `<iframe src="${site.crossSite(site.page(`<button onclick="hit(confirm('Pay?'))">Go</button>`))}"></iframe>`,
  );
  assert.match(await agent.call('click', { name: 'Go' }), /Pay\?/);
  await agent.call('dialog', { action: 'accept' });
  await site.saw('true');
});

test('a leave-page dialog keeps the page until it is accepted', async () => {
  const next = site.page('<h1>Elsewhere</h1>');
  await open(
    `<input aria-label=Draft><a href="${next}">Leave</a><script>onbeforeunload = e => e.preventDefault()</script>`,
  );
  await agent.call('type', { name: 'Draft', text: 'unsaved' });
  assert.match(await agent.call('goto', { url: next }), /Open dialog: leave-page/);
  await agent.call('dialog', { action: 'dismiss' });
  assert.equal(await ask(`document.querySelector('input').value`), 'unsaved');
  assert.match(await agent.call('click', { name: 'Leave' }), /Open dialog: leave-page/);
  assert.match(await agent.call('dialog', { action: 'accept' }), /Elsewhere/);
});

test('another process finds the dialog, and once it has answered the first forgets it', async () => {
  await asking(`confirm('Shared?')`);
  await agent.call('click', { name: 'Go' });
  const { stderr } = await machine.run(['snapshot']);
  assert.match(stderr, /^\[DIALOG_OPEN\].*Shared\?/);
  await machine.ok(['dialog', 'accept']);
  await until('the dialog to be forgotten', async () => /Got true/.test(await agent.call('snapshot')));
});

test('a server without the dialog tool dismisses dialogs and says so', async () => {
  const core = await machine.agent({ args: ['--tools', 'core'] });
  await core.call('goto', { url: site.page(`<button onclick="hit(confirm('Sure?'))">Go</button>`) });
  assert.match(await core.call('click', { name: 'Go' }), /Dismissed dialog: confirm "Sure\?"/);
  await site.saw('false');
});

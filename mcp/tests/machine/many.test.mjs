import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createMachine, signal, startSite, until } from '../support/index.mjs';

const site = await startSite();
const machine = await createMachine();
await machine.chrome();
const agents = await Promise.all(Array.from({ length: 20 }, () => machine.agent()));
const url = site.page('<h1>Desk</h1>');

const oneRelay = () => until('one relay', () => machine.relayPids().length === 1);
const marks = (some) => Promise.all(some.map((agent) => agent.json('evaluate', { code: 'window.mark' })));

test('twenty servers started at once share one relay, and each has its own tab', async () => {
  await Promise.all(
    agents.map(async (agent) => {
      await agent.call('goto', { url });
      await agent.call('evaluate', { code: `window.mark = ${agent.pid}` });
    }),
  );
  await oneRelay();
  assert.deepEqual(
    await marks(agents),
    agents.map((agent) => agent.pid),
  );
});

test('when some end or are killed, the others go on', async () => {
  await agents.shift().close();
  signal(agents.shift().pid);
  assert.deepEqual(
    await marks(agents),
    agents.map((agent) => agent.pid),
  );
});

test("when the relay is killed, everyone's next call reaches the same tab", async () => {
  for (let round = 0; round < 2; round++) {
    await machine.killRelay();
    assert.deepEqual(
      await marks(agents),
      agents.map((agent) => agent.pid),
    );
    await oneRelay();
  }
});

// One browser and agent per test file, and a short way to put a page in front of them.
import { beforeEach } from 'node:test';
import { startAll } from '../support/index.mjs';

export async function startStage(options) {
  const all = await startAll(options);
  const { agent, site } = all;
  beforeEach(async () => {
    await agent.result('dialog', { action: 'dismiss' });
    site.hits.length = 0;
  });
  return {
    ...all,
    /** Loads a page with this body, and returns the reply. */
    open: (body) => agent.call('goto', { url: site.page(body) }),
    openApp: async (source, body) => agent.call('goto', { url: await site.app(source, body) }),
    /** The value of an expression in the page. */
    ask: (code) => agent.json('evaluate', { code }),
  };
}

import { startAll } from '../support/index.mjs';

/** An agent with a page, and the shorthands that these tests share. */
export async function startLooking(options) {
  const started = await startAll(options);
  const { agent, site } = started;
  const look = async (args = {}) => (await agent.call('snapshot', args)).replace(/^Page .*\n/, '');
  return {
    ...started,
    look,
    /** Loads a URL or a body, and returns its whole outline. */
    async open(page) {
      await agent.call('goto', { url: page.startsWith('http') ? page : site.page(page) });
      return look({ maxChars: 0 });
    },
    run: (code) => agent.call('evaluate', { code }),
    click: (snapshotRef) => agent.call('click', { snapshotRef }),
  };
}

/** Ref numbers depend on what the tab has shown before. */
export const unnumbered = (text) => text.replace(/\[ref=e\d+\]/g, '[ref]');

export const lines = (...texts) => texts.join('\n');

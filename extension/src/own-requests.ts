// What the tools ask of the extension itself. The relay passes these on unread, and only for clients that hold the key.
import { ask, leave, withdraw } from './ask/questions.ts';
import { Fault, pageClosed } from './link/faults.ts';
import type { Calls } from './link/protocol.ts';
import { reportProxy } from './proxy/report.ts';
import { showBlank } from './tabs/opening.ts';
import { agentTab } from './tabs/registry.ts';

export function performOwn({ tab, app, request }: Calls['own']): unknown {
  switch (request.op) {
    case 'ask':
      if (tab === undefined) throw pageClosed();
      return ask(tab, app, request);
    case 'leave':
      return leave(request.id);
    case 'withdraw':
      return { stood: withdraw(request.id) };
    case 'restartTab':
      return restartTab(tab);
    case 'proxy':
      return reportProxy();
  }
}

/** Discarding ends a tab's process whatever it is doing, and keeps the tab's history. */
async function restartTab(tabId: number | undefined): Promise<void> {
  const tab = agentTab(tabId ?? -1);
  if (!tab) throw pageClosed();
  if (tab.stored.kind === 'shared') throw new Fault('NOT_PERMITTED', 'This tab is the user’s own.');
  const successor = await chrome.tabs.discard(tab.id);
  if (successor?.id === undefined) throw pageClosed();
  await showBlank(successor.id);
}

// A tab that an agent's tab opens is the agent's too. Only this event names the real opener.
import { isAgentsDoing } from '../consent/activity.ts';
import { store } from '../store.ts';
import { expectFromPopup } from './downloads.ts';
import { undoFor, whenFocused } from './focus.ts';
import { adopt, agentTab, announce } from './registry.ts';

export async function popupOpened(details: { sourceTabId: number; tabId: number; url: string }): Promise<void> {
  const opener = agentTab(details.sourceTabId);
  if (!opener || store.stopped || !isAgentsDoing(opener)) return;
  expectFromPopup(opener, details.tabId, details.url);
  const record = { port: opener.stored.port, kind: 'popup', refCeiling: 0 } as const;
  // It may have closed already, as one that only starts a download does.
  const popup = await adopt(details.tabId, record, opener.id).catch(() => undefined);
  if (!popup) return;
  popup.shown.pendingUrl ||= details.url;
  announce(popup);
  const { windowId } = popup.shown;
  const giveBack = () => undoFor(popup.id, windowId, opener.shown)();
  if (windowId === opener.shown.windowId) giveBack();
  else whenFocused(windowId, giveBack);
}

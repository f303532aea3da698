// Keeps the badge, the notifications and the open pages up to date.
import type { Summary, ToPage } from './messages.ts';
import { showNotifications } from './notifications.ts';
import { currentView, summarise } from './view.ts';

const ALARM = '#c5332a';
const BADGES: Record<Summary['state'], { text: string; color: string }> = {
  connected: { text: 'on', color: '#17804a' },
  waiting: { text: '', color: '#5a6273' },
  unpaired: { text: '!', color: ALARM },
  refused: { text: '!', color: ALARM },
  stopped: { text: 'off', color: ALARM },
};

export const pages = new Set<chrome.runtime.Port>();
let shownTitle = '';

export function showStatus(): void {
  const { state, headline } = summarise();
  const waiting = showNotifications();
  const title = `dev-browser-mcp: ${waiting ? `${waiting} waiting for you` : headline}`;
  if (shownTitle !== title) {
    shownTitle = title;
    const { text, color } = waiting ? { text: String(waiting), color: '#f5b301' } : BADGES[state];
    chrome.action.setBadgeText({ text });
    chrome.action.setBadgeBackgroundColor({ color });
    chrome.action.setTitle({ title });
  }
  if (pages.size === 0) return;
  const view = currentView();
  for (const page of pages) page.postMessage({ view } satisfies ToPage);
}

// The state as the user sees it, on the badge and in open popups.
import { problems } from '../link/dialer.ts';
import { links } from '../link/link.ts';
import { store } from '../store.ts';
import { allTabs, describe } from '../tabs/registry.ts';
import type { Status } from './messages.ts';

const BADGES: Record<Status['state'], { text: string; color: string }> = {
  connected: { text: 'on', color: '#17804a' },
  waiting: { text: '', color: '#5a6273' },
  refused: { text: '!', color: '#c5332a' },
  stopped: { text: 'off', color: '#c5332a' },
};

export const popups = new Set<chrome.runtime.Port>();
let badged = '';

export function showStatus(): void {
  const summary = summarise();
  if (badged !== summary.state) {
    badged = summary.state;
    const { text, color } = BADGES[summary.state];
    chrome.action.setBadgeText({ text });
    chrome.action.setBadgeBackgroundColor({ color });
    chrome.action.setTitle({ title: `dev-browser-mcp: ${summary.headline}` });
  }
  for (const popup of popups) {
    const tabs = allTabs()
      .map(describe)
      .map(({ tab, windowId, name, title, url }) => ({
        id: tab,
        windowId,
        name: name ?? 'unnamed',
        title: title || url,
      }));
    popup.postMessage({ ...summary, tabs } satisfies Status);
  }
}

function summarise(): Omit<Status, 'tabs'> {
  const welcomed = [...links.values()].filter((link) => link.profile);
  const [problem] = problems.values();
  if (store.stopped) {
    return {
      state: 'stopped',
      headline: 'Access stopped',
      detail: 'No agent can use this browser until you press Resume.',
    };
  }
  if (welcomed.length > 0) {
    const where = welcomed.map(({ port, profile }) => `Profile “${profile}” on port ${port}.`).join(' ');
    return { state: 'connected', headline: 'Connected', detail: `${where} Agents see only the tabs that they open.` };
  }
  if (problem) return { state: 'refused', headline: 'Cannot connect', detail: problem };
  const detail =
    'This connects by itself when an agent starts dev-browser-mcp. If it does not, run “dev-browser-mcp doctor”.';
  return { state: 'waiting', headline: 'Waiting for an agent', detail };
}

// Opening, reloading and closing tabs without disturbing the user.
import { findGroup } from './group.ts';

export async function openBackgroundTab(url: string, newWindow = false): Promise<number> {
  const windowId = (await findGroup())?.windowId;
  // On macOS Chrome runs on with no window.
  const inWindow = newWindow
    ? undefined
    : await chrome.tabs.create({ url, windowId, active: false }).catch(unlessNoWindow);
  const tab = inWindow ?? (await chrome.windows.create({ url, focused: false }))?.tabs?.[0];
  if (tab?.id === undefined) throw new Error('Chrome opened no tab.');
  return tab.id;
}

function unlessNoWindow(error: Error): undefined {
  if (!/No current window|No window with id/.test(error.message)) throw error;
}

const COMMIT_PATIENCE_MS = 5000;

/** Resolves once the navigation that `start` begins has replaced the tab's document, or has failed. */
export async function navigated(tabId: number, start: () => Promise<unknown>): Promise<void> {
  const { onCommitted, onErrorOccurred } = chrome.webNavigation;
  const { promise, resolve } = Promise.withResolvers<void>();
  const listener = (details: { tabId: number; frameId: number }) => {
    if (details.tabId === tabId && details.frameId === 0) resolve();
  };
  onCommitted.addListener(listener);
  onErrorOccurred.addListener(listener);
  const overdue = setTimeout(resolve, COMMIT_PATIENCE_MS);
  try {
    await start();
    await promise;
  } finally {
    clearTimeout(overdue);
    onCommitted.removeListener(listener);
    onErrorOccurred.removeListener(listener);
  }
}

export function showBlank(tabId: number): Promise<void> {
  return navigated(tabId, () => chrome.tabs.update(tabId, { url: 'about:blank' }));
}

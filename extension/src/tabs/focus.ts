// Chrome brings a tab to the front when it is a popup or asks "Leave site?". This undoes that.

interface Switch {
  from?: number;
  to: number;
  at: number;
}

/** A switch this close to its supposed cause was not the user's. */
const CAUSED_WITHIN_MS = 1000;

const tabSwitches = new Map<number, Switch>();
let windowSwitch: Switch | undefined;

export async function watchFocus(): Promise<void> {
  chrome.tabs.onActivated.addListener(({ tabId, windowId }) => {
    tabSwitches.set(windowId, { from: tabSwitches.get(windowId)?.to, to: tabId, at: Date.now() });
  });
  chrome.windows.onRemoved.addListener((windowId) => tabSwitches.delete(windowId));
  chrome.windows.onFocusChanged.addListener((windowId) => {
    // Some systems report "no window" between any two.
    if (windowId === chrome.windows.WINDOW_ID_NONE || windowId === windowSwitch?.to) return;
    windowSwitch = { from: windowSwitch?.to, to: windowId, at: Date.now() };
  });
  const [active, focused] = await Promise.all([
    chrome.tabs.query({ active: true }),
    chrome.windows.getLastFocused().catch(() => {}),
  ]);
  for (const { id, windowId } of active)
    if (id && !tabSwitches.has(windowId)) tabSwitches.set(windowId, { to: id, at: 0 });
  if (focused?.id) windowSwitch ??= { to: focused.id, at: 0 };
}

/** Returns what undoes the recent move of `tab` to the front. If the user was in `cause`, the move was theirs. */
export function undoFor(tab: number, windowId: number, cause?: chrome.tabs.Tab): () => Promise<void> {
  const recent = (move?: Switch) => (move && Date.now() - move.at < CAUSED_WITHIN_MS ? move : undefined);
  const tabMove = recent(tabSwitches.get(windowId));
  const windowMove = recent(windowSwitch);
  const formerTab = tabMove?.to === tab ? tabMove.from : undefined;
  const formerWindow = windowMove?.to === windowId ? windowMove.from : undefined;
  const userWasIn = formerWindow === undefined ? formerTab : tabSwitches.get(formerWindow)?.to;
  return async () => {
    if (cause && userWasIn === cause.id) return;
    if (formerTab !== undefined) await chrome.tabs.update(formerTab, { active: true }).catch(() => {});
    if (formerWindow !== undefined) await chrome.windows.update(formerWindow, { focused: true }).catch(() => {});
  };
}

/** A new window gets the focus some time after it exists. */
export function whenFocused(windowId: number, then: () => void): void {
  if (windowSwitch?.to === windowId) {
    then();
    return;
  }
  const listener = (focused: number) => focused === windowId && then();
  chrome.windows.onFocusChanged.addListener(listener);
  setTimeout(() => chrome.windows.onFocusChanged.removeListener(listener), CAUSED_WITHIN_MS);
}

export async function bringForward(tabId: number): Promise<void> {
  const tab = await chrome.tabs.update(tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}

// The service worker. Listeners are added at once, as Chrome requires, and act once the stored state is read.
import { setStopped } from '../access.ts';
import { attachmentOf, debuggerEvent, forgetAttachment, restoreAttachments } from '../debug/attachments.ts';
import { startDialing } from '../link/dialer.ts';
import { prepareIntroduction } from '../link/introduction.ts';
import { receive } from '../requests.ts';
import { loadStore } from '../store.ts';
import { downloadChanged, downloadCreated, popupCommitted } from '../tabs/downloads.ts';
import { watchFocus } from '../tabs/focus.ts';
import { popupOpened } from '../tabs/popups.ts';
import { agentTab, restoreTabs, tabChanged, tabRemoved, tabReplaced, tabsOf } from '../tabs/registry.ts';
import { type Decision, POPUP_PORT } from '../ui/messages.ts';
import { popups, showStatus } from '../ui/status.ts';

let isReady = false;
const ready = (async () => {
  await loadStore();
  await restoreTabs();
  await restoreAttachments();
  isReady = true;
})();

/** Once ready the listener runs in the event's own task, which keeps Chrome's order. */
function whenReady<Args extends unknown[]>(listener: (...args: Args) => unknown): (...args: Args) => void {
  return (...args) => void (isReady ? listener(...args) : ready.then(() => listener(...args)));
}

function changed(shown: chrome.tabs.Tab): void {
  tabChanged(shown);
  showStatus();
}

function removed(tabId: number): void {
  forgetAttachment(tabId);
  tabRemoved(tabId);
  showStatus();
}

function detached({ tabId }: chrome.debugger.Debuggee, reason: string): void {
  if (tabId !== undefined && agentTab(tabId) && attachmentOf(tabId).detached(reason === 'canceled_by_user'))
    setStopped(true);
}

function pageConnected(port: chrome.runtime.Port): void {
  if (port.name !== POPUP_PORT) return;
  popups.add(port);
  port.onDisconnect.addListener(() => popups.delete(port));
  port.onMessage.addListener(({ stopped }: Decision) => setStopped(stopped));
  showStatus();
}

chrome.debugger.onEvent.addListener(whenReady(debuggerEvent));
chrome.debugger.onDetach.addListener(whenReady(detached));
chrome.tabs.onUpdated.addListener(whenReady((_id, _change, shown) => changed(shown)));
chrome.tabs.onAttached.addListener(whenReady((id) => chrome.tabs.get(id).then(changed)));
chrome.tabs.onRemoved.addListener(whenReady(removed));
chrome.tabs.onReplaced.addListener(whenReady((newId, oldId) => tabReplaced(newId, oldId).then(() => removed(oldId))));
chrome.webNavigation.onCreatedNavigationTarget.addListener(whenReady(popupOpened));
chrome.webNavigation.onCommitted.addListener(({ tabId }) => popupCommitted(tabId));
chrome.downloads.onCreated.addListener(downloadCreated);
chrome.downloads.onChanged.addListener(({ id }) => downloadChanged(id));
chrome.runtime.onConnect.addListener(whenReady(pageConnected));
watchFocus();

// These only have Chrome start the worker: with the browser, and should the watchdog be gone too.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
chrome.alarms.create('start', { periodInMinutes: 0.5 });
chrome.offscreen
  .createDocument({ url: 'watchdog.html', reasons: ['WORKERS'], justification: 'Restarts the worker if it stops.' })
  .catch(() => {});

ready.then(() => {
  showStatus();
  startDialing({
    prepare: prepareIntroduction,
    receive,
    changed: showStatus,
    lost(port) {
      for (const { id } of tabsOf(port)) attachmentOf(id).linger();
      showStatus();
    },
  });
});

// The service worker. Listeners are added at once, as Chrome requires, and act once the stored state is read.
import { bannerConnected, showBanner } from '../ask/questions.ts';
import { setStopped } from '../consent/access.ts';
import { dropTab } from '../consent/sharing.ts';
import { attachmentOf, debuggerEvent, restoreAttachments } from '../debug/attachments.ts';
import { startDialing } from '../link/dialer.ts';
import { prepareIntroduction } from '../link/introduction.ts';
import { links } from '../link/link.ts';
import { checkProxy, restoreProxy } from '../proxy/control.ts';
import { answerProxyLogins } from '../proxy/login.ts';
import { receive } from '../requests.ts';
import { loadStore } from '../store.ts';
import { downloadChanged, downloadCreated, popupCommitted } from '../tabs/downloads.ts';
import { watchFocus } from '../tabs/focus.ts';
import { disband } from '../tabs/group.ts';
import { popupOpened } from '../tabs/popups.ts';
import { agentTab, restoreTabs, tabChanged, tabReplaced, tabsOf } from '../tabs/registry.ts';
import { pageConnected } from '../ui/commands.ts';
import { BANNER_PORT, PAGE_PORT } from '../ui/messages.ts';
import { watchNotifications } from '../ui/notifications.ts';
import { showStatus } from '../ui/status.ts';

let isReady = false;
const ready = (async () => {
  await loadStore();
  await restoreTabs();
  await Promise.all([restoreAttachments(), restoreProxy()]);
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
  dropTab(tabId);
  showStatus();
}

function detached({ tabId }: chrome.debugger.Debuggee, reason: string): void {
  if (tabId !== undefined && agentTab(tabId) && attachmentOf(tabId).detached(reason === 'canceled_by_user'))
    setStopped(true);
}

function connected(port: chrome.runtime.Port): void {
  if (port.name === PAGE_PORT) pageConnected(port);
  if (port.name === BANNER_PORT) bannerConnected(port);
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
chrome.runtime.onConnect.addListener(whenReady(connected));
chrome.webNavigation.onDOMContentLoaded.addListener(({ tabId, frameId }) => frameId === 0 && showBanner(tabId));
chrome.proxy.settings.onChange.addListener(whenReady(checkProxy));
answerProxyLogins(ready);
watchNotifications();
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
      if (links.size === 0) disband();
      showStatus();
    },
  });
});

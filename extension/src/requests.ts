// Carries out what a relay asks. Every request is checked against "Stop access" and against that relay's own tabs.
import { guardInput } from './ask/questions.ts';
import { noteCommand } from './consent/activity.ts';
import { dropTab } from './consent/sharing.ts';
import { attachmentOf } from './debug/attachments.ts';
import { setFiles } from './debug/uploads.ts';
import { problems } from './link/dialer.ts';
import { accessStopped, Fault, pageClosed } from './link/faults.ts';
import type { Link } from './link/link.ts';
import type { Call, Calls, Request } from './link/protocol.ts';
import { performOwn } from './own-requests.ts';
import { guardProxy } from './proxy/control.ts';
import { store } from './store.ts';
import { cancelDownload } from './tabs/downloads.ts';
import { bringForward } from './tabs/focus.ts';
import { gather } from './tabs/group.ts';
import { openBackgroundTab, showBlank } from './tabs/opening.ts';
import { adopt, agentTab, describe, dropName, saveTabs, tabFor, tabsOf } from './tabs/registry.ts';
import { changeWindow } from './tabs/windows.ts';
import { showStatus } from './ui/status.ts';

const HARMLESS: Call['method'][] = ['welcome', 'overview', 'release', 'name'];

export function receive(link: Link, request: Request): void {
  try {
    const called = 'call' in request ? request.call.method : undefined;
    if (!called || !HARMLESS.includes(called)) {
      if (store.stopped) throw accessStopped();
      if (called !== 'own') guardProxy();
    }
    if (!('call' in request)) {
      const tab = tabFor(link.port, request.tab);
      guardInput(tab.id, request.method);
      noteCommand(tab, request.method, request.params);
      attachmentOf(tab.id).run(link, request);
      return;
    }
    const { id, call } = request;
    if ('tab' in call.params && call.params.tab !== undefined) tabFor(link.port, call.params.tab);
    if (call.method === 'attach') {
      attachmentOf(call.params.tab).attach(link, id, call.params.setup);
      return;
    }
    perform(link, call).then(
      (result) => link.send({ id, result: result ?? {} }, 'now'),
      (error) => link.fail(id, error),
    );
  } catch (error) {
    link.fail(request.id, error);
  }
}

async function perform(link: Link, { method, params }: Exclude<Call, { method: 'attach' }>): Promise<unknown> {
  const { port } = link;
  switch (method) {
    case 'open':
      return open(link, params);
    case 'revive':
      return showBlank(params.tab);
    case 'release':
      return attachmentOf(params.tab).release();
    case 'close':
      return close(port, params.tab);
    case 'activate':
      return bringForward(params.tab);
    case 'name':
      dropName(port, params.name);
      tabFor(port, params.tab).stored.name = params.name;
      return saveTabs();
    case 'forget':
      dropName(port, params.name);
      return saveTabs();
    case 'leaseRefs':
      tabFor(port, params.tab).stored.refCeiling = params.refCeiling;
      return saveTabs();
    case 'inAnyTab':
      return inAnyTab(port, params);
    case 'window':
      if (!tabsOf(port).some((tab) => tab.shown.windowId === params.windowId)) throw pageClosed();
      return changeWindow(params);
    case 'setFiles':
      noteCommand(tabFor(port, params.tab), 'DOM.setFileInputFiles', {});
      return setFiles(params);
    case 'cancelDownload':
      return cancelDownload(port, params.guid);
    case 'welcome':
      if (!link.profile && !link.managed) for (const tab of tabsOf(port)) if (tab.stored.kind === 'named') gather(tab);
      link.welcomed(params);
      problems.delete(port);
      return showStatus();
    case 'overview':
      link.overview = params;
      return showStatus();
    case 'own':
      return performOwn(params);
  }
}

async function open({ port, managed }: Link, { url, name, newWindow, refCeiling }: Calls['open']) {
  const id = await openBackgroundTab(url, newWindow);
  const tab = await adopt(id, { port, kind: 'named', name: name ?? undefined, refCeiling });
  chrome.tabs.update(id, { autoDiscardable: false }).catch(() => {});
  if (managed) showOverStartPage(tab.shown);
  else if (!newWindow) gather(tab);
  noteCommand(tab, 'Page.navigate', { url });
  return describe(tab);
}

/** In the managed browser, the blank tab that it starts with is nobody's. */
async function showOverStartPage({ id, windowId }: chrome.tabs.Tab): Promise<void> {
  const [front] = await chrome.tabs.query({ windowId, active: true });
  if (id && front?.id && front.url === 'about:blank' && !agentTab(front.id))
    await chrome.tabs.update(id, { active: true });
}

async function close(port: number, tabId: number) {
  const { targetId, kind } = tabFor(port, tabId).stored;
  if (kind === 'shared') throw new Fault('NOT_PERMITTED', 'This tab is the user’s own. Leave it open.');
  const { promise: removed, resolve } = Promise.withResolvers<void>();
  const listener = (id: number) => id === tabId && resolve();
  chrome.tabs.onRemoved.addListener(listener);
  // Unlike `chrome.tabs.remove`, this does not ask "Leave site?".
  const ask = () =>
    attachmentOf(tabId)
      .borrow('Target.closeTarget', { targetId })
      .catch(() => void chrome.tabs.remove(tabId).catch(() => resolve()));
  // Chrome forgets the request if another document commits first.
  const askAgain = (at: { tabId: number; frameId: number }) => {
    if (at.tabId === tabId && at.frameId === 0 && agentTab(tabId)) ask();
  };
  chrome.webNavigation.onCommitted.addListener(askAgain);
  await ask();
  if (agentTab(tabId)) await removed;
  chrome.webNavigation.onCommitted.removeListener(askAgain);
  chrome.tabs.onRemoved.removeListener(listener);
  dropTab(tabId);
  return { success: true };
}

/** With no tab attached, a blank one is opened for the moment. No relay learns of it. */
async function inAnyTab(port: number, { method, params }: Calls['inAnyTab']) {
  const attached = tabsOf(port).find(({ id }) => attachmentOf(id).session);
  const result = attached && (await attachmentOf(attached.id).borrow(method, params).catch(unlessRefusedByDevTools));
  if (result) return result;
  const tabId = await openBackgroundTab('about:blank');
  try {
    await chrome.debugger.attach({ tabId }, '1.3');
    return await chrome.debugger.sendCommand({ tabId }, method, params);
  } finally {
    await chrome.tabs.remove(tabId);
  }
}

function unlessRefusedByDevTools(error: Error): void {
  if (error.message.startsWith('{')) throw error;
}

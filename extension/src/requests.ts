// Carries out what a relay asks. Every request is checked against "Stop access" and against that relay's own tabs.
import { attachmentOf, forgetAttachment } from './debug/attachments.ts';
import { setFiles } from './debug/uploads.ts';
import { problems } from './link/dialer.ts';
import { accessStopped, pageClosed } from './link/faults.ts';
import type { Link } from './link/link.ts';
import type { Call, Calls, Request } from './link/protocol.ts';
import { store } from './store.ts';
import { cancelDownload } from './tabs/downloads.ts';
import { openBackgroundTab, showBlank } from './tabs/opening.ts';
import { adopt, agentTab, describe, dropName, saveTabs, tabFor, tabRemoved, tabsOf } from './tabs/registry.ts';
import { changeWindow } from './tabs/windows.ts';
import { showStatus } from './ui/status.ts';

const HARMLESS: Call['method'][] = ['welcome', 'release', 'name'];

export function receive(link: Link, request: Request): void {
  try {
    if (store.stopped && !('call' in request && HARMLESS.includes(request.call.method))) throw accessStopped();
    if (!('call' in request)) {
      attachmentOf(tabFor(link.port, request.tab).id).run(link, request);
      return;
    }
    const { id, call } = request;
    if ('tab' in call.params) tabFor(link.port, call.params.tab);
    if (call.method === 'attach') {
      attachmentOf(call.params.tab).attach(link, id, call.params.setup);
      return;
    }
    perform(link, call).then(
      (result) => link.send({ id, result: result ?? {} }, true),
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
    case 'activate': {
      const tab = await chrome.tabs.update(params.tab, { active: true });
      return void (tab && (await chrome.windows.update(tab.windowId, { focused: true })));
    }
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
      return setFiles(params);
    case 'cancelDownload':
      return cancelDownload(port, params.guid);
    case 'welcome':
      link.profile = params.profile;
      problems.delete(port);
      return showStatus();
  }
}

async function open({ port, managed }: Link, { url, name, newWindow, refCeiling }: Calls['open']) {
  const id = await openBackgroundTab(url, newWindow);
  const tab = await adopt(id, { port, kind: 'named', name: name ?? undefined, refCeiling });
  chrome.tabs.update(id, { autoDiscardable: false }).catch(() => {});
  if (managed) showOverStartPage(tab.shown);
  return describe(tab);
}

/** In the managed browser, the blank tab that it starts with is nobody's. */
async function showOverStartPage({ id, windowId }: chrome.tabs.Tab): Promise<void> {
  const [front] = await chrome.tabs.query({ windowId, active: true });
  if (id && front?.id && front.url === 'about:blank' && !agentTab(front.id))
    await chrome.tabs.update(id, { active: true });
}

async function close(port: number, tabId: number) {
  const { targetId } = tabFor(port, tabId).stored;
  const { promise: removed, resolve } = Promise.withResolvers<void>();
  const listener = (id: number) => id === tabId && resolve();
  chrome.tabs.onRemoved.addListener(listener);
  // Unlike `chrome.tabs.remove`, this does not ask "Leave site?".
  await attachmentOf(tabId)
    .borrow('Target.closeTarget', { targetId })
    .catch(() => void chrome.tabs.remove(tabId).catch(() => resolve()));
  if (agentTab(tabId)) await removed;
  chrome.tabs.onRemoved.removeListener(listener);
  forgetAttachment(tabId);
  tabRemoved(tabId);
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

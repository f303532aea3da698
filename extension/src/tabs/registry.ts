// The tabs that exist for agents. A tab that is not in here is invisible to every relay.
import { pageClosed } from '../link/faults.ts';
import { links } from '../link/link.ts';
import type { TabInfo } from '../link/protocol.ts';
import { type StoredTab, saveStore, store } from '../store.ts';

export interface AgentTab {
  id: number;
  stored: StoredTab;
  shown: chrome.tabs.Tab;
  opener?: number;
}

const REMEMBERED_CLOSED_PAGES = 100;
const tabs = new Map<number, AgentTab>();

export const agentTab = (id: number) => tabs.get(id);
export const allTabs = () => [...tabs.values()];
export const tabsOf = (port: number) => allTabs().filter((tab) => tab.stored.port === port);
export const linkOf = (tab: AgentTab | undefined) => tab && links.get(tab.stored.port);

/** Throws unless the tab belongs to the relay on `port`. */
export function tabFor(port: number, id: number): AgentTab {
  const tab = tabs.get(id);
  if (tab?.stored.port !== port) throw pageClosed();
  return tab;
}

export function describe({ id, stored, shown, opener }: AgentTab): TabInfo {
  const { targetId, kind, name, refCeiling } = stored;
  const url = shown.url || shown.pendingUrl || 'about:blank';
  return { tab: id, targetId, kind, name, refCeiling, opener, url, title: shown.title ?? '', windowId: shown.windowId };
}

/** Finds the stored tabs again. After a restart of Chrome there are none. */
export async function restoreTabs(): Promise<void> {
  const [targets, open] = await Promise.all([chrome.debugger.getTargets(), chrome.tabs.query({})]);
  for (const stored of store.tabs) {
    const id = targets.find((target) => target.id === stored.targetId)?.tabId;
    const shown = open.find((tab) => tab.id === id);
    if (id !== undefined && shown) tabs.set(id, { id, stored, shown });
    else rememberClosed(stored);
  }
  await saveTabs();
}

export async function adopt(id: number, record: Omit<StoredTab, 'targetId'>, opener?: number): Promise<AgentTab> {
  // The tab is asked last, so that no change falls between its answer and the listeners below.
  const [targets, shown] = await Promise.all([chrome.debugger.getTargets(), chrome.tabs.get(id)]);
  const targetId = targets.find((target) => target.tabId === id)?.id;
  if (!targetId) throw pageClosed();
  const tab = { id, stored: { ...record, targetId }, shown, opener };
  if (record.name) dropName(record.port, record.name);
  tabs.set(id, tab);
  saveTabs();
  return tab;
}

export function announce(tab: AgentTab): void {
  linkOf(tab)?.notify({ kind: 'tab', info: describe(tab) });
}

export function dropName(port: number, name: string): void {
  store.closedPages = store.closedPages.filter((page) => page.port !== port || page.name !== name);
  for (const { stored } of tabsOf(port)) if (stored.name === name) stored.name = undefined;
}

export function saveTabs(): Promise<void> {
  store.tabs = allTabs().map((tab) => tab.stored);
  return saveStore();
}

export function tabChanged(shown: chrome.tabs.Tab): void {
  const tab = tabs.get(shown.id ?? -1);
  if (!tab) return;
  const before = JSON.stringify(describe(tab));
  tab.shown = shown;
  if (JSON.stringify(describe(tab)) !== before) announce(tab);
}

export function tabRemoved(id: number): void {
  const tab = tabs.get(id);
  if (!tab) return;
  tabs.delete(id);
  rememberClosed(tab.stored);
  saveTabs();
  linkOf(tab)?.notify({ kind: 'tabGone', tab: id });
}

/** Discarding a tab gives it a new id and a new target. Its name and its refs' numbering go along. */
export async function tabReplaced(newId: number, oldId: number): Promise<void> {
  const stored = tabs.get(oldId)?.stored;
  if (!stored) return;
  const successor = await adopt(newId, stored).catch(() => undefined);
  tabRemoved(oldId);
  if (successor) announce(successor);
}

function rememberClosed({ port, name }: StoredTab): void {
  if (name) store.closedPages = [...store.closedPages, { port, name }].slice(-REMEMBERED_CLOSED_PAGES);
}

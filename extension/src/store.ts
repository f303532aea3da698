// What outlasts the worker. Each area is one key, so each write is whole.
import type { Policy, TabKind } from './link/protocol.ts';
import type { ProxySettings } from './proxy/settings.ts';

export interface StoredTab {
  /** Random and never reused, unlike a tab's id, so a stored one cannot come to mean a tab of the user's. */
  targetId: string;
  port: number;
  kind: TabKind;
  name?: string;
  refCeiling: number;
  /** The site that is allowed for as long as this tab is shared. */
  sharedSite?: string;
}

export interface SiteRule {
  site: string;
  allowed: boolean;
}

export interface Visit {
  site: string;
  verbs: string[];
  at: number;
}

const FORMAT = 1;

/** Lasts across restarts of Chrome. */
export const store = {
  version: FORMAT,
  profileId: crypto.randomUUID() as string,
  stopped: false,
  tabs: [] as StoredTab[],
  closedPages: [] as { port: number; name: string }[],
  sites: [] as SiteRule[],
  rawClients: 'unasked' as Policy['rawClients'],
  approveApps: false,
  approvedApps: [] as string[],
  blockedApps: [] as string[],
  pairedByCode: [] as { port: number; key: string }[],
  proxy: null as ProxySettings | null,
  lookupUrl: '',
};

/** Lasts until Chrome closes, and is never on disk. */
export const untilClose = {
  version: FORMAT,
  sites: [] as SiteRule[],
  activity: [] as Visit[],
  /** Chrome heeds that permission only if the extension had it when Chrome started. */
  startedWithWebRequest: Boolean(chrome.webRequest),
};

export async function loadStore(): Promise<void> {
  const [{ state }, { passing }] = await Promise.all([
    chrome.storage.local.get<{ state?: typeof store }>('state'),
    chrome.storage.session.get<{ passing?: typeof untilClose }>('passing'),
    // What this extension runs inside a page must not reach the user's decisions.
    chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' }),
  ]);
  if (passing?.version === FORMAT) Object.assign(untilClose, passing);
  else saveUntilClose();
  if (state?.version === FORMAT) Object.assign(store, state);
  // Another version's decisions cannot be read, so nothing is open until the user says so.
  else if (state) store.stopped = true;
}

export const saveStore = () => chrome.storage.local.set({ state: store });
export const saveUntilClose = () => chrome.storage.session.set({ passing: untilClose });

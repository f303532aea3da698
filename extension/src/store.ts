// What outlasts the worker, a reload of the extension and the relay. One key, so each write is whole.
import type { TabKind } from './link/protocol.ts';

export interface StoredTab {
  /** Random and never reused, unlike a tab's id, so a stored one cannot come to mean a tab of the user's. */
  targetId: string;
  port: number;
  kind: TabKind;
  name?: string;
  refCeiling: number;
}

const FORMAT = 1;

export const store = {
  version: FORMAT,
  profileId: crypto.randomUUID() as string,
  stopped: false,
  tabs: [] as StoredTab[],
  closedPages: [] as { port: number; name: string }[],
};

export async function loadStore(): Promise<void> {
  const { state } = await chrome.storage.local.get<{ state?: typeof store }>('state');
  if (state?.version === FORMAT) Object.assign(store, state);
  // Of a later version's state, only the user's decision must hold.
  else store.stopped = state?.stopped ?? false;
}

export function saveStore(): Promise<void> {
  return chrome.storage.local.set({ state: store });
}

// What the worker and the extension's pages say to each other, over a `chrome.runtime` port.

export const POPUP_PORT = 'popup';
export const WATCHDOG_PORT = 'watchdog';

export interface Status {
  state: 'connected' | 'waiting' | 'refused' | 'stopped';
  headline: string;
  detail: string;
  tabs: { id: number; windowId: number; name: string; title: string }[];
}

export interface Decision {
  stopped: boolean;
}

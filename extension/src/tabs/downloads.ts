// Pairs Chrome's downloads with the agents' tabs that started them. `chrome.downloads` knows the file but no tab,
// and the debugger knows the tab but no file. A download that matches no agent's tab is never reported or touched.
import { links } from '../link/link.ts';
import { type AgentTab, agentTab } from './registry.ts';

interface Download {
  guid: string;
  url: string;
  port: number;
  /** Who is told. A tab that was opened only to download closes at once, so then it is the opener. */
  tab: AgentTab;
  popup?: number;
  announced: boolean;
  cancelled?: boolean;
  since: number;
  id?: number;
}

export interface WillBegin {
  guid: string;
  url: string;
  frameId: string;
  suggestedFilename: string;
}

const MATCH_WITHIN_MS = 60_000;
const EARLY_WITHIN_MS = 2000;

let downloads: Download[] = [];
/** Downloads that Chrome reported before their tab did. */
let unclaimed: { item: chrome.downloads.DownloadItem; since: number }[] = [];

/** A popup's download can start before the debugger is there to see it. */
export function expectFromPopup(opener: AgentTab, popup: number, url: string): void {
  expect({
    guid: crypto.randomUUID(),
    url,
    port: opener.stored.port,
    tab: opener,
    popup,
    announced: false,
    since: Date.now(),
  });
}

/** The popup shows a page, so its URL was no download. */
export function popupCommitted(tabId: number): void {
  downloads = downloads.filter((download) => download.popup !== tabId || download.id !== undefined);
}

export function downloadWillBegin(tab: AgentTab, event: WillBegin): void {
  if (downloads.some((download) => download.popup === tab.id)) return;
  const download = {
    guid: event.guid,
    url: event.url,
    port: tab.stored.port,
    tab,
    announced: false,
    since: Date.now(),
  };
  announce(download, event);
  expect(download);
}

/** A download that is refused before Chrome lists it ends only in the debugger's eyes. */
export function downloadCanceled(guid: string): void {
  const download = downloads.find((download) => download.guid === guid);
  if (download) finish(download, undefined, 0);
}

export function downloadCreated(item: chrome.downloads.DownloadItem): void {
  if (item.state !== 'in_progress') return;
  const download = downloads.find((download) => isWaiting(download) && matches(download, item));
  if (download) claim(download, item.id);
  else unclaimed = [...unclaimed.filter(isRecent), { item, since: Date.now() }];
}

export async function downloadChanged(id: number): Promise<void> {
  const download = downloads.find((download) => download.id === id);
  const [item] = download ? await chrome.downloads.search({ id }) : [];
  if (!download || !item || (!item.filename && item.state === 'in_progress')) return;
  const suggestedFilename = item.filename.split(/[\\/]/).pop() ?? '';
  announce(download, {
    guid: download.guid,
    url: item.finalUrl,
    frameId: download.tab.stored.targetId,
    suggestedFilename,
  });
  if (item.state === 'in_progress') return;
  // A small file is complete before a refusal can arrive.
  if (download.cancelled && item.state === 'complete') await chrome.downloads.removeFile(id).catch(() => {});
  finish(download, item.state === 'complete' && !download.cancelled ? item.filename : undefined, item.bytesReceived);
}

export async function cancelDownload(port: number, guid: string): Promise<void> {
  const download = downloads.find((download) => download.guid === guid && download.port === port);
  if (!download) return;
  download.cancelled = true;
  if (download.id !== undefined) await chrome.downloads.cancel(download.id);
}

function expect(download: Download): void {
  downloads = [...downloads.filter((other) => other.id !== undefined || isWaiting(other)), download];
  const early = unclaimed.find((entry) => isRecent(entry) && matches(download, entry.item));
  unclaimed = unclaimed.filter((entry) => entry !== early);
  if (early) claim(download, early.item.id);
}

function claim(download: Download, id: number): void {
  download.id = id;
  if (download.cancelled) chrome.downloads.cancel(id);
  downloadChanged(id);
}

function announce(download: Download, { guid, url, frameId, suggestedFilename }: WillBegin): void {
  if (download.announced || !agentTab(download.tab.id)) return;
  download.announced = true;
  links
    .get(download.port)
    ?.notify({ kind: 'downloadStarted', tab: download.tab.id, guid, url, frameId, suggestedFilename });
}

function finish(download: Download, path: string | undefined, bytes: number): void {
  if (!downloads.includes(download)) return;
  downloads = downloads.filter((other) => other !== download);
  links.get(download.port)?.notify({ kind: 'downloadFinished', guid: download.guid, path, bytes });
}

const isWaiting = (download: Download) => download.id === undefined && Date.now() - download.since < MATCH_WITHIN_MS;
const isRecent = ({ since }: { since: number }) => Date.now() - since < EARLY_WITHIN_MS;

// Chrome cuts a long data: URL short in its list.
const matches = ({ url }: Download, item: chrome.downloads.DownloadItem) =>
  url === item.url || url === item.finalUrl || (item.url.startsWith('data:') && url.startsWith(item.url));

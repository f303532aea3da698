// What the worker and the extension's pages say to each other, over `chrome.runtime` ports.
import type { Standing, Verdict } from '../consent/policy.ts';
import type { App, ConsentRequest, Outcome } from '../link/protocol.ts';
import type { TypedProxy } from '../proxy/settings.ts';
import type { SiteRule, Visit } from '../store.ts';

export const PAGE_PORT = 'page';
export const BANNER_PORT = 'banner';
export const WATCHDOG_PORT = 'watchdog';

/** Raw CDP clients have no names that could be trusted, so they go by one. */
export const RAW_CLIENTS = 'Scripts over CDP';

export interface BannerText {
  app: string;
  message: string;
  point: boolean;
}

export interface Summary {
  state: 'connected' | 'waiting' | 'unpaired' | 'refused' | 'stopped';
  headline: string;
  detail: string;
}

export interface View {
  summary: Summary;
  requests: ConsentRequest[];
  questions: (BannerText & { id: string; tab: number })[];
  apps: (App & { connections: number; standing: Standing })[];
  approveApps: boolean;
  tabs: { id: number; name: string; title: string; shared: boolean }[];
  sites: (SiteRule & { lasting: boolean })[];
  activity: Visit[];
  profile: string;
  pairedPorts: number[];
  proxy: { address: string; username: string; hasPassword: boolean } | null;
  lookupUrl: string;
}

/** What the user can do on a page. A text that comes back is shown to them. */
export interface Commands {
  stop(stopped: boolean): unknown;
  decideRequest(request: ConsentRequest, verdict: Verdict): unknown;
  decideSite(typed: string, verdict: Verdict): unknown;
  decideApp(app: App, standing: Standing): unknown;
  approveApps(on: boolean): unknown;
  answer(question: string, outcome: Outcome): unknown;
  share(tab: number, site: string): unknown;
  unshare(tab: number): unknown;
  show(tab: number): unknown;
  clearActivity(): unknown;
  rename(name: string): unknown;
  pair(code: string): unknown;
  unpair(port: number): unknown;
  setProxy(typed: TypedProxy | null): unknown;
  lookUp(url: string): unknown;
}

export interface Command {
  id: number;
  name: keyof Commands;
  args: unknown[];
}

export type ToPage = { view: View } | { id: number; text?: string; error?: string };

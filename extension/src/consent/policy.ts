// The user's decisions about sites and apps. They are kept here, and every relay enforces them.
import { links } from '../link/link.ts';
import type { App, ConsentRequest, Policy } from '../link/protocol.ts';
import { type SiteRule, saveStore, saveUntilClose, store, untilClose } from '../store.ts';
import { covers } from './sites.ts';

export type Verdict = 'allow' | 'always' | 'deny' | 'block' | 'forget';

const rules = () => [...store.sites, ...untilClose.sites];
const sitesThatAre = (allowed: boolean) => rules().flatMap((rule) => (rule.allowed === allowed ? [rule.site] : []));

export const isDenied = (host: string) => sitesThatAre(false).some((site) => covers(site, host));

export function policyFor(port: number): Policy {
  const { rawClients, approveApps, approvedApps, blockedApps, tabs } = store;
  const shared = tabs.flatMap((tab) => (tab.port === port && tab.sharedSite ? [tab.sharedSite] : []));
  const [allowed, denied] = [[...sitesThatAre(true), ...shared], sitesThatAre(false)];
  return { allowed, denied, rawClients, approveApps, approvedApps, blockedApps };
}

export async function publishPolicy(): Promise<void> {
  for (const link of links.values()) link.notify({ kind: 'policy', policy: policyFor(link.port) });
  await Promise.all([saveStore(), saveUntilClose()]);
}

export function decideSite(site: string, verdict: Verdict): Promise<void> {
  const others = (rule: SiteRule) => rule.site !== site;
  store.sites = store.sites.filter(others);
  untilClose.sites = untilClose.sites.filter(others);
  const area = verdict === 'always' || verdict === 'block' ? store : untilClose;
  if (verdict !== 'forget') area.sites.push({ site, allowed: verdict === 'allow' || verdict === 'always' });
  return publishPolicy();
}

export type Standing = 'approved' | 'denied' | 'unasked';

/** Raw clients cannot be told apart, so one decision holds for them all. */
export function decideApp({ name, raw }: App, standing: Standing): Promise<void> {
  if (raw) {
    store.rawClients = standing;
  } else {
    const listed = (names: string[], wanted: Standing) => [
      ...names.filter((other) => other !== name),
      ...(standing === wanted ? [name] : []),
    ];
    store.approvedApps = listed(store.approvedApps, 'approved');
    store.blockedApps = listed(store.blockedApps, 'denied');
  }
  return publishPolicy();
}

export function standingOf({ name, raw }: App): Standing {
  if (raw) return store.rawClients;
  if (store.blockedApps.includes(name)) return 'denied';
  return store.approvedApps.includes(name) ? 'approved' : 'unasked';
}

export function setApproveApps(on: boolean): Promise<void> {
  store.approveApps = on;
  return publishPolicy();
}

export function decideRequest({ kind, site, app }: ConsentRequest, verdict: Verdict): Promise<void> {
  if (kind === 'site') return decideSite(site ?? '', verdict);
  return decideApp({ name: app, raw: kind === 'raw' }, verdict === 'deny' ? 'denied' : 'approved');
}

export const requestKey = ({ kind, site, app }: ConsentRequest) => `${kind} ${{ site, app, raw: '' }[kind]}`;

/** What the relays are waiting for, oldest first. Apps that want the same thing share a request. */
export function pendingRequests(): ConsentRequest[] {
  const all = store.stopped ? [] : [...links.values()].flatMap((link) => link.overview.requests);
  return [...new Map(all.map((request) => [requestKey(request), request])).values()];
}

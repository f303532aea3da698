// The state as the user sees it.
import { openQuestions } from '../ask/questions.ts';
import { pendingRequests, standingOf } from '../consent/policy.ts';
import { problems, UNPAIRED } from '../link/dialer.ts';
import { links } from '../link/link.ts';
import type { App } from '../link/protocol.ts';
import { isProxyOverruled, OVERRULED } from '../proxy/control.ts';
import { addressOf } from '../proxy/settings.ts';
import { store, untilClose } from '../store.ts';
import { allTabs, describe } from '../tabs/registry.ts';
import { RAW_CLIENTS, type Summary, type View } from './messages.ts';

const welcomed = () => [...links.values()].filter((link) => link.profile);

export function summarise(): Summary {
  const [problem] = problems.values();
  const summary = (state: Summary['state'], headline: string, detail: string) => ({ state, headline, detail });
  if (store.stopped) return summary('stopped', 'Access stopped', 'No agent can use this browser until you resume.');
  if (isProxyOverruled())
    return summary('refused', 'Agents are held back', `${OVERRULED} Turn that off, or the proxy in the options.`);
  if (welcomed().length > 0) {
    const where = welcomed().map(({ port, profile }) => `Profile “${profile}” on port ${port}`);
    const route = store.proxy ? `, through ${store.proxy.host}` : '';
    return summary('connected', 'Connected', `${where.join('; ')}${route}`);
  }
  if (problem === UNPAIRED) return summary('unpaired', 'Not paired yet', problem);
  if (problem) return summary('refused', 'Cannot connect', problem);
  const detail = 'This connects by itself when an agent starts. If it does not, run “dev-browser-mcp doctor”.';
  return summary('waiting', 'Waiting for an agent', detail);
}

export function currentView(): View {
  const { proxy, approveApps, lookupUrl } = store;
  return {
    summary: summarise(),
    requests: pendingRequests(),
    questions: openQuestions().map(({ id, tab, app, message, point }) => ({ id, tab, app, message, point })),
    apps: apps(),
    approveApps,
    tabs: allTabs()
      .map(describe)
      .map(({ tab, name, title, url, kind }) => ({
        id: tab,
        name: name ?? '',
        title: title || url,
        shared: kind === 'shared',
      })),
    sites: [
      ...store.sites.map((rule) => ({ ...rule, lasting: true })),
      ...untilClose.sites.map((rule) => ({ ...rule, lasting: false })),
    ].sort((a, b) => a.site.localeCompare(b.site)),
    activity: untilClose.activity,
    profile: welcomed()[0]?.profile ?? '',
    pairedPorts: store.pairedByCode.map(({ port }) => port),
    proxy: proxy && { address: addressOf(proxy), username: proxy.username, hasPassword: Boolean(proxy.password) },
    lookupUrl,
  };
}

/** Those that are connected, and those that the user has decided on. */
function apps(): View['apps'] {
  const connected = [...links.values()].flatMap((link) => link.overview.apps);
  const decided: App[] = [...store.approvedApps, ...store.blockedApps].map((name) => ({ name, raw: false }));
  if (store.rawClients !== 'unasked') decided.push({ name: RAW_CLIENTS, raw: true });
  const rows = new Map<string | null, View['apps'][number]>();
  for (const [index, app] of [...connected, ...decided].entries()) {
    const key = app.raw ? null : app.name;
    const row = rows.get(key) ?? { name: key ?? RAW_CLIENTS, raw: app.raw, connections: 0, standing: standingOf(app) };
    if (index < connected.length) row.connections++;
    rows.set(key, row);
  }
  // Cutting an app off must not move another under the pointer.
  return [...rows.values()].sort((a, b) => Number(a.raw) - Number(b.raw) || a.name.localeCompare(b.name));
}

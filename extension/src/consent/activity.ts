// What agents did lately, judged by their commands: a site and verbs, never a path or any content.
import type { Params } from '../link/protocol.ts';
import { saveUntilClose, untilClose } from '../store.ts';
import type { AgentTab } from '../tabs/registry.ts';
import { showStatus } from '../ui/status.ts';
import { hostOf } from './sites.ts';

const METHODS_BY_VERB = {
  opened: 'Page.navigate Page.reload Page.navigateToHistoryEntry',
  inspected: `Runtime.evaluate Runtime.callFunctionOn DOM.getDocument DOM.getOuterHTML DOMSnapshot.captureSnapshot
    Accessibility.getFullAXTree Network.getResponseBody`,
  clicked: 'Input.dispatchMouseEvent Input.dispatchTouchEvent Input.synthesizeTapGesture',
  typed: 'Input.insertText Input.dispatchKeyEvent Input.imeSetComposition',
  captured: 'Page.captureScreenshot Page.printToPDF Page.startScreencast Page.captureSnapshot',
  uploaded: 'DOM.setFileInputFiles',
  intercepted: 'Fetch.fulfillRequest Fetch.failRequest',
};
const VERBS = new Map(
  Object.entries(METHODS_BY_VERB).flatMap(([verb, methods]) => methods.split(/\s+/).map((method) => [method, verb])),
);

const MAX_VISITS = 100;
/** After a pause this long, work on a site is a new entry. */
const SAME_VISIT_MS = 5 * 60_000;
const SHOW_AFTER_MS = 500;
const AGENTS_DOING_MS = 10_000;

const uses = new Map<number, { url?: string; site?: string; at: number }>();
let showing: ReturnType<typeof setTimeout> | undefined;

export function noteCommand({ id, shown }: AgentTab, method: string, params: Params): void {
  const verb = VERBS.get(method);
  if (!verb || params.type === 'mouseMoved' || params.type === 'mouseWheel') return;
  const url = method === 'Page.navigate' ? String(params.url) : shown.url;
  const last = uses.get(id);
  const site = last?.url === url ? last?.site : hostOf(url);
  uses.set(id, { url, site, at: Date.now() });
  if (site) note(site, verb);
}

/** In a shared tab the user works too, and the tabs and downloads that they start there stay theirs. */
export function isAgentsDoing({ id, stored }: AgentTab): boolean {
  return stored.kind !== 'shared' || Date.now() - (uses.get(id)?.at ?? 0) < AGENTS_DOING_MS;
}

export const forgetUse = (tabId: number) => uses.delete(tabId);

export function clearActivity(): Promise<void> {
  untilClose.activity = [];
  return saveUntilClose();
}

function note(site: string, verb: string): void {
  const [{ activity }, at] = [untilClose, Date.now()];
  const visit = activity.find((visit) => visit.site === site && at - visit.at < SAME_VISIT_MS) ?? {
    site,
    verbs: [],
    at,
  };
  if (activity[0] !== visit)
    untilClose.activity = [visit, ...activity.filter((other) => other !== visit)].slice(0, MAX_VISITS);
  if (!visit.verbs.includes(verb)) visit.verbs.push(verb);
  visit.at = at;
  if (showing) return;
  showing = setTimeout(() => {
    showing = undefined;
    saveUntilClose();
    showStatus();
  }, SHOW_AFTER_MS);
}

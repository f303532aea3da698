// What an isolated world cannot see for itself: event listeners and closed shadow roots.

import { type Host, held } from '../host.ts';
import { forEachPossibleHost, learnRoot } from './shadow-roots.ts';

/** The built-in elements that pages give a shadow root in practice. None has one of Chrome's own. */
const PLAIN_HOSTS = new Set(['div', 'span', 'section', 'article', 'aside', 'main', 'nav', 'header', 'footer', 'body']);
/** This many hosts or roots are cheap enough to look at without a reason. */
const FEW = 40;
const MOST_PROBES = 400;
/** Each takes a command to hand over. The next look takes the next of them. */
const MOST_LISTENERS = 5000;
/** After this many elements of one custom tag had no closed root, the others are taken to have none. */
const SAMPLES_PER_TAG = 3;

/** Tells the server's notes on this document from those on an earlier one. */
const documentKey = String(Math.random());
const searched = new WeakSet<ShadowRoot>();
const listening = new WeakSet<Element>();
/** Whether each took up room when it was probed. One that did not may have been given its root since. */
const probed = new WeakMap<Element, boolean>();
const takesRoom = (element: Element) => (element as HTMLElement).offsetHeight > 0;
const probesOfTag = new Map<string, number>();
const tagsWithRoots = new Set<string>();
let onFound: (element: Element) => void = () => {};

export const hasClickListener = (element: Element): boolean => listening.has(element);

/** `callback` hears of each element that turns out to have a listener or a closed root. */
export function whenDiscovered(callback: (element: Element) => void): void {
  onFound = callback;
}

/** Finds the closed roots and up to `most` more listeners in the document, or in the parts of it that are given. */
export async function discoverHidden(host: Host, within: Node[] = [document], most = MOST_LISTENERS): Promise<void> {
  const hold = (object: unknown) => held.push(object) - 1;
  const searchedNow = new Set<ShadowRoot>();
  for (let tops = most > 0 ? within : [], isNews = true; isNews; tops = []) {
    const { suspects, roots } = survey(within);
    const due = roots
      .filter((root) => most > 0 && !searchedNow.has(root) && (roots.length <= FEW || !searched.has(root)))
      .slice(0, MOST_PROBES);
    if (tops.length + due.length + suspects.length === 0) return;
    const whole = tops.includes(document);
    const found = await host.ask<Node[]>({
      kind: 'discover',
      document: documentKey,
      most,
      whole,
      scopes: [...(whole ? [] : tops), ...due].map(hold),
      suspects: suspects.length > 0 ? hold(suspects) : null,
    });
    for (const root of due) {
      searchedNow.add(root);
      searched.add(root);
    }
    isNews = found.filter(learn).length > 0;
  }
}

/** Takes in a closed root or an element that listens. Returns whether it was a new root. */
function learn(node: Node): boolean {
  if (node instanceof Element && !listening.has(node)) {
    listening.add(node);
    onFound(node);
  }
  if (!(node instanceof ShadowRoot && learnRoot(node))) return false;
  tagsWithRoots.add(node.host.localName);
  onFound(node.host);
  return true;
}

// Asking about every element takes seconds on a large page, so there only those that show a sign are probed.
function survey(within: Node[]): { suspects: Element[]; roots: ShadowRoot[] } {
  const suspects: Element[] = [];
  const others: Element[] = [];
  const roots: ShadowRoot[] = [];
  for (const top of within) {
    forEachPossibleHost(top, (element, root) => {
      const tag = element.localName;
      if (root) roots.push(root);
      else if (suspects.length >= MOST_PROBES || !(PLAIN_HOSTS.has(tag) || tag.includes('-'))) return;
      else if (showsSignOfRoot(element, tag)) suspects.push(element);
      else if (tag !== 'body') others.push(element);
    });
  }
  if (others.length <= FEW) suspects.push(...others.filter((element) => !probed.has(element)));
  for (const element of suspects) probed.set(element, takesRoom(element));
  return { suspects, roots };
}

function showsSignOfRoot(element: Element, tag: string): boolean {
  const custom = tag.includes('-');

  if (probed.has(element)) return !probed.get(element) && takesRoom(element);
  if (custom && element.matches(':defined')) {
    const probes = probesOfTag.get(tag) ?? 0;
    probesOfTag.set(tag, probes + 1);
    if (probes < SAMPLES_PER_TAG || tagsWithRoots.has(tag)) return true;
  }
  const child = element.firstElementChild;
  // A child that no slot takes has no style at all.
  if (child) return tag !== 'span' && !child.checkVisibility() && getComputedStyle(child).display === '';
  if (/\S/.test(element.textContent)) return false;
  return tag === 'span' ? (element as HTMLElement).offsetWidth > 0 : element.checkVisibility();
}

// What an isolated world cannot see for itself: event listeners and closed shadow roots.

import { type Host, held } from '../host.ts';
import { forEachElement, learnRoot } from './shadow-roots.ts';

/** The built-in elements that pages give a shadow root in practice. */
const PLAIN_HOSTS = new Set(['div', 'span', 'section', 'article', 'aside', 'main', 'nav', 'header', 'footer', 'body']);
const FRAMES = new Set(['iframe', 'frame', 'object', 'embed']);
const MOST_PROBES = 400;
/** Each takes a command to hand over. The next look takes the next of them. */
const MOST_LISTENERS = 5000;
/** After this many elements of one custom tag had no closed root, the others are taken to have none. */
const SAMPLES_PER_TAG = 3;

/** Tells the server's notes on this document from those on an earlier one. */
const documentKey = String(Math.random());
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
  for (let scopes = within, isNews = true; isNews; scopes = []) {
    const { suspects, frames } = survey(within);
    if (scopes.length + suspects.length === 0) return;
    const found = await host.ask<Node[]>({
      kind: 'discover',
      document: documentKey,
      most,
      scopes: scopes.map(hold),
      frames: scopes.length > 0 ? frames.map(hold) : [],
      suspects: suspects.length > 0 ? hold(suspects) : null,
    });
    isNews = found.flatMap(learn).length > 0;
  }
}

/** Takes in a closed root or an element that listens. Returns the roots that are new. */
function learn(node: Node): ShadowRoot[] {
  if (node.ownerDocument !== document) return [];
  if (node instanceof Element && !listening.has(node)) {
    listening.add(node);
    onFound(node);
  }
  const roots: ShadowRoot[] = [];
  for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
    if (!canHostRoot(root.host) || !learnRoot(root)) continue;
    tagsWithRoots.add(root.host.localName);
    onFound(root.host);
    roots.push(root);
  }
  return roots;
}

/** Rules out the browser's own roots, such as the inside of a video element. */
function canHostRoot({ localName }: Element): boolean {
  return localName.includes('-') || PLAIN_HOSTS.has(localName) || /^(p|h[1-6]|blockquote)$/.test(localName);
}

// Asking about every element takes seconds on a large page, so only those that show a sign are probed, once each.
function survey(within: Node[]): { suspects: Element[]; frames: Element[] } {
  const suspects: Element[] = [];
  const frames: Element[] = [];
  for (const top of within) {
    forEachElement(top, (element, root) => {
      const tag = element.localName;
      if (FRAMES.has(tag)) frames.push(element);
      if (root || suspects.length >= MOST_PROBES || !showsSignOfRoot(element, tag)) return;
      probed.set(element, takesRoom(element));
      suspects.push(element);
    });
  }
  return { suspects, frames };
}

function showsSignOfRoot(element: Element, tag: string): boolean {
  const custom = tag.includes('-');
  if (!(custom || PLAIN_HOSTS.has(tag))) return false;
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

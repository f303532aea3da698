// The text that a step brought onto the page, which a test can then expect.

import { allRoots, collapse, isShown, withoutSecrets } from '../core.ts';

const MOST_TEXTS = 3;
const MOST_WATCHED = 200;
const LONGEST = 120;
/** What changes more often than this within one step is a clock or a ticker. */
const MOST_CHANGES = 4;

/** How often each element has changed since the last step. */
let changed = new Map<Element, number>();
let shownBefore = new Set<string>();
let isFresh = false;

function note(records: MutationRecord[]): void {
  const touched = records.flatMap(({ target, type, addedNodes }) =>
    type === 'childList' ? [...addedNodes] : [target],
  );
  for (const element of new Set(touched.map((node) => (node instanceof Element ? node : node.parentElement)))) {
    if (element && (changed.size < MOST_WATCHED || changed.has(element)))
      changed.set(element, (changed.get(element) ?? 0) + 1);
  }
}

const observer = new MutationObserver(note);

const shownLines = () => (document.body?.innerText ?? '').split(/[\n\t]/).map(collapse);

/** Starts a new step. In a document that has just loaded, all is new. */
export function watchAppearances(isNewDocument: boolean): void {
  observer.takeRecords();
  changed = new Map();
  shownBefore = new Set(isNewDocument ? [] : shownLines());
  isFresh = isNewDocument;
  const attributeFilter = ['hidden', 'open', 'class', 'style'];
  for (const root of allRoots())
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
}

export const stopWatching = () => observer.disconnect();

/** The elements at or under `top` that hold a line of text. A lone number stands for the words around it. */
function textBlocks(top: Element): Element[] {
  const hasOwnText = (element: Element) =>
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const blocks = [top, ...top.querySelectorAll('*')].slice(0, MOST_WATCHED).filter(hasOwnText);
  return blocks.map((block) => (/\p{L}/u.test(block.textContent) ? block : (block.parentElement ?? block)));
}

export function takeAppearances(): string[] {
  note(observer.takeRecords());
  const steady = [...changed].filter(([, count]) => count <= MOST_CHANGES).map(([element]) => element);
  const tops = isFresh ? [...document.querySelectorAll('h1, h2, [role=status], [role=alert]')] : steady;
  const isNews = (element: Element) => element.closest('[role=status], [role=alert], [aria-live], output') !== null;
  const blocks = tops.filter(({ isConnected }) => isConnected).flatMap(textBlocks);
  const texts = blocks
    .toSorted((a, b) => Number(isNews(b)) - Number(isNews(a)))
    .filter((block) => !block.closest('script, style, select, textarea, label, [contenteditable]') && isShown(block))
    .filter((block) => !shownBefore.has(collapse((block as HTMLElement).innerText ?? '')))
    .map((block) => collapse(block.textContent))
    .filter((text) => text && text.length <= LONGEST && withoutSecrets(text) === text);
  watchAppearances(false);
  return [...new Set(texts)].slice(0, MOST_TEXTS);
}

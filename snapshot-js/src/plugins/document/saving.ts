// Whether the page says that the document is saved. A "Saved" from before the last edit says nothing.

import type { Page } from '../page.ts';
import { quote } from './compare.ts';
import { around, surroundings } from './editors.ts';

const INDICATORS = '[role=status], [role=alert], [aria-live], [class*=save i], [class*=saving i], [id*=save i]';
const SAVED = /\bsaved\b/i;
const NOT_SAVED =
  /\b(saving|unsaved|not (\w+ ){0,2}saved?|(could|can|was|is)n.?t (be )?saved?|save (has )?failed|failed to save)\b/i;
const LONGEST_INDICATOR = 120;
/** A save that began before an edit also ends in "Saved". An autosave gets this long to begin the next one. */
const AUTOSAVE_DELAY_MS = 2000;

/** Counts edits. Each change outside the editor is stamped with the count at its time. */
let edits = 0;
let editedAt = Number.NEGATIVE_INFINITY;
const changedAfter = new WeakMap<Node, number>();
const addedAfter = new WeakMap<Node, number>();
const followed = new WeakSet<Element>();

function countEdit(): void {
  edits++;
  editedAt = performance.now();
}

export function followSaving(root: Element): void {
  if (followed.has(root)) return;
  followed.add(root);
  root.addEventListener('beforeinput', (event) => event.isTrusted && countEdit(), true);
  const observer = new MutationObserver((records) => {
    for (const { target, addedNodes } of records.filter(({ target }) => !root.contains(target))) {
      for (let node: Node | null = target; node; node = node.parentNode) changedAfter.set(node, edits);
      for (const node of addedNodes) addedAfter.set(node, edits);
    }
  });
  const changes = {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['hidden', 'style', 'class'],
  };
  for (const each of surroundings()) observer.observe(each, changes);
}

/** Returns a function that takes the note back, for input that the editor ignored. */
export function noteEdit(root: Element): () => void {
  followSaving(root);
  const before = edits;
  countEdit();
  return () => {
    edits = before;
  };
}

function isFresh(indicator: Element): boolean {
  let latest = changedAfter.get(indicator) ?? 0;
  for (let node: Node | null = indicator; node; node = node.parentNode)
    latest = Math.max(latest, addedAfter.get(node) ?? 0);
  return latest >= edits;
}

export interface Sign {
  /** The element that tells, where it is not found by itself. */
  selector?: string;
  /** What it says once the document is saved, where that is not "saved". */
  savedText?: string;
}

export function saveState(root: Element | null, { selector, savedText }: Sign = {}) {
  const saysSaved = (text: string) =>
    savedText ? text.toLowerCase().includes(savedText.toLowerCase()) : SAVED.test(text) && !NOT_SAVED.test(text);
  const signs = around(selector || INDICATORS)
    .filter((element) => !root?.contains(element) && !element.contains(root))
    .filter((element) => selector || !element.closest('a[href], nav'))
    .map((element) => ({ element, text: element.innerText.trim() }))
    .filter(({ text }) => selector || (text.length <= LONGEST_INDICATOR && (saysSaved(text) || NOT_SAVED.test(text))));
  const pending = signs.find(({ text }) => !saysSaved(text));
  if (pending) return { isSaved: false, words: `not saved: the page says ${quote(pending.text)}` };
  const fresh = signs.find(({ element }) => isFresh(element));
  if (fresh && performance.now() - editedAt < AUTOSAVE_DELAY_MS)
    return { isSaved: false, words: `not known to be saved: ${quote(fresh.text)} may mean an edit before the last` };
  if (fresh) return { isSaved: true, words: `saved: the page says ${quote(fresh.text)}` };
  const stale =
    signs[0] && `not known to be saved: the page has said ${quote(signs[0].text)} since before the last edit`;
  return { isSaved: false, words: stale ?? 'not known to be saved: the page shows no sign of saving' };
}

export async function waitForSave(sign: Sign, page: Page): Promise<string> {
  const look = () => saveState(page.element, sign);
  if (await page.until(() => look().isSaved, Number.POSITIVE_INFINITY)) return `The document is ${look().words}.`;
  const remedy = 'If it has a Save button, click that; if it tells in another way, give selector or savedText.';
  return page.fail('TIMEOUT', `The document is ${look().words}. It stays open. ${remedy}`);
}

/** Closing a tab skips the page's question of whether to leave, so it is put here. */
function objectsToLeaving(page: Document): boolean {
  const event = page.createEvent('BeforeUnloadEvent');
  event.initEvent('beforeunload', false, true);
  return !page.defaultView?.dispatchEvent(event) || event.returnValue !== '';
}

export async function close(sign: Sign, page: Page) {
  await waitForSave(sign, page);
  if (surroundings().some(objectsToLeaving)) {
    page.fail(
      'NOT_ACTIONABLE',
      'The page shows "saved" but warns against leaving, so it stays open. Try again, or use page_close.',
    );
  }
  return page.endWith(['page_close']);
}

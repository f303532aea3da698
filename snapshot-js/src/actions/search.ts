// Finds elements by selector, or by what they are called.

import { collapse, nameOf } from '../dom/names.ts';
import { inOnePass } from '../dom/pass.ts';
import { CONTROL_ROLES, isEditingHost, roleOf } from '../dom/roles.ts';
import { allRoots, discoverHidden, flatChildren, flatParent, shadowRootOf } from '../dom/tree.ts';
import { isShown } from '../dom/visibility.ts';
import { type Host, PageError } from '../host.ts';
import { describe } from '../refs/index.ts';
import { type ElementId, elementOf, handleOf } from './handles.ts';
import { quote } from './quote.ts';

export interface Query {
  selector?: string;
  name?: string;
  role?: string;
  /** Any part of the visible text. */
  text?: string;
}

/** Lower is better. Matches of different frames compete by it. */
const Rank = { ControlExactly: 0, ControlInAnyCase: 1, TextExactly: 2, ControlInPart: 3, TextInPart: 4 } as const;

interface Matches {
  rank: number;
  shown: Element[];
  hidden: Element[];
}

const NAMED = `a[href], area, button, input, select, textarea, summary, option, img, iframe, fieldset, [role], [aria-label],
  [aria-labelledby], [title], [contenteditable]`;
const UNSEEN_TEXT = new Set(['script', 'style', 'template', 'noscript', 'head', 'textarea']);

export const isControl = (element: Element) => CONTROL_ROLES.has(roleOf(element)) || isEditingHost(element);

function everywhere(selector: string): Element[] {
  return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

function bySelector(selector: string): Element[] {
  try {
    const found = everywhere(selector);
    return found.length > 0 ? found : acrossShadowRoots(selector);
  } catch {
    const hint = 'Use plain CSS, or name for visible text.';
    throw new PageError('BAD_ARGUMENT', `${JSON.stringify(selector)} is not a valid CSS selector. ${hint}`);
  }
}

/** `my-card button`, where a descendant combinator steps into a shadow root. */
function acrossShadowRoots(selector: string): Element[] {
  const [first, ...rest] = selector.match(/(?:\[[^\]]*\]|\([^)]*\)|\s*[>+~,]\s*|\S)+/g) ?? [];
  if (!first || rest.length === 0 || allRoots().length === 1 || selector.includes(',')) return [];
  let found = everywhere(first);
  for (const part of rest) {
    const ancestors = new Set(found);
    found = everywhere(part).filter((element) => closestFlat(flatParent(element), (above) => ancestors.has(above)));
  }
  return found;
}

export function closestFlat(start: Element | null, matches: (element: Element) => boolean): Element | null {
  let element = start;
  while (element && !matches(element)) element = flatParent(element);
  return element;
}

const fold = (text: string) => collapse(text).normalize().toLowerCase();

/** The innermost elements whose text holds `needle`. */
function byText(needle: string): Element[] {
  const holds = (element: Element) => !UNSEEN_TEXT.has(element.localName) && fold(element.textContent).includes(needle);
  const found: Element[] = [];
  for (const root of allRoots()) {
    const pending = [...root.children].filter(holds).reverse();
    if (pending.length === 0 && root instanceof ShadowRoot && fold(root.textContent).includes(needle))
      found.push(root.host);
    for (let element = pending.pop(); element; element = pending.pop()) {
      const inner = [...element.children].filter(holds);
      const holdsItself = () =>
        flatChildren(element).some((node) => node instanceof Text && fold(node.data).includes(needle));
      const isOnlyInScript = () =>
        element instanceof HTMLElement && element.checkVisibility() && !fold(element.innerText).includes(needle);
      if (inner.length > 0 ? holdsItself() : !isOnlyInScript() || shadowRootOf(element)) found.push(element);
      for (const child of inner.reverse()) pending.push(child);
    }
  }
  return found;
}

function hasWords(text: string, words: string): boolean {
  const isLetter = (character = '') => /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]/u.test(character);
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    if (!isLetter(text[at - 1]) && !isLetter(text[at + words.length])) return true;
  }
  return false;
}

function byName(name: string, role: string | undefined): Element[][] {
  const [exact, folded] = [collapse(name), fold(name)];
  const ranks: Set<Element>[] = Object.values(Rank).map(() => new Set());
  for (const element of everywhere(role ? '*' : NAMED)) {
    if (role && roleOf(element) !== role) continue;
    const own = nameOf(element);
    const isFirstChoice = role !== undefined || isControl(element);
    // Labels often end in a colon, or in the star of a required field.
    if (fold(own) === folded || fold(own).replace(/[\s:*]+$/, '') === folded) {
      const rank = own === exact ? Rank.ControlExactly : Rank.ControlInAnyCase;
      ranks[isFirstChoice ? rank : Rank.TextExactly]?.add(element);
    } else if (isFirstChoice && hasWords(fold(own), folded)) ranks[Rank.ControlInPart]?.add(element);
  }
  if (!role && ![...(ranks[Rank.ControlExactly] ?? [])].some(isShown)) {
    for (const element of byText(folded)) {
      const text = fold(element.textContent);
      if (text === folded) ranks[Rank.TextExactly]?.add(closestFlat(element, isControl) ?? element);
      else if (hasWords(text, folded)) ranks[Rank.TextInPart]?.add(element);
    }
  }
  return ranks.map((found) => [...found]);
}

function candidates({ selector, name, role, text }: Query): Element[][] {
  if (selector !== undefined) return [bySelector(selector)];
  if (text !== undefined) return [byText(fold(text))];
  if (name !== undefined) return byName(name, role);
  return [everywhere('*').filter((element) => roleOf(element) === role)];
}

/** Telling thousands of matches apart serves nobody, and each costs a look at its styles. */
const MOST_EXAMINED = 5000;

function best(query: Query): Matches {
  const ranks = inOnePass(() => candidates(query));
  const modal = document.querySelector(':modal, [aria-modal=true]');
  for (const [rank, found] of ranks.entries()) {
    const shown = found.slice(0, MOST_EXAMINED).filter(isShown);
    // While a modal is open, a name means the one in it.
    const inModal =
      modal && query.name ? shown.filter((element) => closestFlat(element, (above) => above === modal)) : [];
    if (shown.length > 0) return { rank, shown: inModal.length > 0 ? inModal : shown, hidden: [] };
  }
  return { rank: ranks.length, shown: [], hidden: ranks.find((found) => found.length > 0) ?? [] };
}

const LISTED = 8;

export async function search({ query, nth = 0, deep }: { query: Query; nth?: number; deep: boolean }, host: Host) {
  let matches = best(query);
  if (deep && (matches.shown.length === 0 || matches.rank > Rank.TextExactly)) {
    await discoverHidden(host);
    matches = best(query);
  }
  const found = matches.shown.length > 0 ? matches.shown : matches.hidden;
  const picked = found[nth];
  return {
    rank: matches.rank,
    isShown: matches.shown.length > 0,
    count: found.length,
    first: found.slice(0, LISTED).map(handleOf),
    picked: picked && handleOf(picked),
  };
}

/** With the text around it, which is what tells one "Edit" from the next. */
export async function describeInPlace({ target }: { target: ElementId }, host: Host): Promise<string> {
  const element = await elementOf(target, host);
  const description = await describe(element, host);
  const row = closestFlat(flatParent(element), (above) => above.matches('tr, li, [role=row], article, form, dialog'));
  const around = row instanceof HTMLElement ? collapse(row.innerText) : '';
  return around ? `${description} in ${quote(around, 60)}` : description;
}

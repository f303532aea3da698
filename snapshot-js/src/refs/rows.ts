// The row that a control belongs to: what tells one "Delete" from the next, and shows that a list has recycled it.

import { labelsOf } from '../dom/labels.ts';
import { collapse } from '../dom/names.ts';
import { cachedInPass } from '../dom/pass.ts';
import { isSecret } from '../dom/secrets.ts';
import { flatClosest, flatParent, shadowRootOf } from '../dom/tree.ts';

/** A row's pieces of text, in order. */
export type Row = readonly string[];

const NO_ROW: Row = [];
const ROW = 'tr, li, [role=row], [role=listitem]';
/** Their text is a label that toggles, a value, or the rows below this one. */
const NOT_ROW_TEXT = /^(button|select|textarea|script|style|output|svg|ul|ol|table)$/;
/** What holds more than this is a part of the page's layout. */
const MOST_PIECES = 40;
const MOST_NODES = 400;
const MOST_LEVELS = 6;
const MOST_LOOKALIKES = 12;

const rowElements = new WeakSet<Element>();

/** Whether the refs inside this element depend on its text. */
export const isRowOfSomeRef = (element: Element): boolean => rowElements.has(element);

export function rowOf(element: Element): Row {
  const row = rowElementOf(element);
  if (!row) return destinationOf(element) ? [destinationOf(element)] : NO_ROW;
  rowElements.add(row);
  const pieces = piecesOf(row);
  if (pieces.length > 0 || 'selectionStart' in element) return pieces;
  // A row made of fields alone is known by the first of them.
  const field = row.querySelector<HTMLInputElement>('input[type=text], input:not([type])');
  return field?.value && !isSecret(field) ? [field.value] : NO_ROW;
}

function rowElementOf(element: Element): Element | null {
  const declared = flatClosest(element, ROW);
  if (declared && piecesOf(declared) !== NO_ROW) return declared;
  return destinationOf(element) ? null : repeatedAncestor(element);
}

/** Outside a row, where a link leads tells it from its namesakes. Query strings often carry only tracking. */
function destinationOf(element: Element): string {
  const href = element.localName === 'a' ? (element.getAttribute('href') ?? '') : '';
  return /^(#|javascript:)/.test(href) ? '' : (href.split('?')[0] as string);
}

/** The nearest ancestor beside which stands one like it, with a control like this one. */
function repeatedAncestor(element: Element): Element | null {
  const look = lookOf(element);
  let ancestor = flatParent(element);
  for (let level = 0; ancestor && level < MOST_LEVELS; level++, ancestor = flatParent(ancestor)) {
    const hasTwin = neighboursOf(ancestor).some((neighbour) => {
      const lookalikes = (shadowRootOf(neighbour) ?? neighbour).querySelectorAll(CSS.escape(element.localName));
      return lookalikes
        .values()
        .take(MOST_LOOKALIKES)
        .some((other) => lookOf(other) === look);
    });
    if (hasTwin && piecesOf(ancestor).some((piece) => !look.includes(piece))) return ancestor;
  }
  return null;
}

const lookOf = cachedInPass((element: Element): string => {
  const hints = ['aria-label', 'placeholder', 'title', 'type'].map((attribute) => element.getAttribute(attribute));
  const text = element.childElementCount > MOST_PIECES ? '' : (labelsOf(element)[0] ?? element).textContent;
  return `${collapse(text)} ${hints.join()}`;
});

function neighboursOf(row: Element): Element[] {
  const siblings = [row.previousElementSibling, row.nextElementSibling];
  return siblings.filter((sibling): sibling is Element => sibling?.localName === row.localName);
}

const piecesOf = cachedInPass((row: Element): Row => {
  if (row.localName === 'tr' && row.querySelector('table')) return NO_ROW;
  const pieces: string[] = [];
  const pending: Node[] = [row];
  for (let budget = MOST_NODES; pending.length > 0; budget--) {
    const node = pending.pop() as Node;
    if (budget === 0 || pieces.length > MOST_PIECES) return cut(pieces, row);
    if (node !== row && node.nextSibling) pending.push(node.nextSibling);
    if (node instanceof Text) {
      const piece = node.data.trim();
      if (piece) pieces.push(piece);
    } else if (node instanceof Element && (node === row || !isAside(node))) {
      if (node.firstChild) pending.push(node.firstChild);
      const inner = shadowRootOf(node)?.firstChild;
      if (inner) pending.push(inner);
    }
  }
  return pieces;
});

/** A long row among many is known by its start. One among few is layout. */
function cut(pieces: string[], row: Element): Row {
  const isAmongMany = neighboursOf(row).some((neighbour) => neighboursOf(neighbour).length === 2);
  return isAmongMany ? pieces : NO_ROW;
}

function isAside(element: Element): boolean {
  if (NOT_ROW_TEXT.test(element.localName)) return true;
  return element.hasAttributes() && element.matches('[role=button], [role=combobox], [role=menu], [contenteditable]');
}

const hasLetters = (piece: string) => /\p{L}/u.test(piece);
/** Blanks out counts, prices and times, but not what looks like an identifier. */
const withoutAmounts = (piece: string) => piece.replace(/(?<![#\d\p{L}]|\p{L}-)\d{1,3}(?:[.,:]\d{1,3})*(?!\d)/gu, '0');

/** Whether `now` is still the row that `before` was, for the control called `name`. */
export function isSameRow(before: Row, now: Row, element: Element, name: string): boolean {
  if (before.join('') === now.join('')) return true;
  const row = rowElementOf(element);
  if (!row) {
    // The row has lost the neighbours that made it one, so it is looked for by its text.
    return now.length === 0 && wasRowOf(element, before);
  }
  // Neighbours have appeared. A control that had no row has nothing to be mistaken for.
  if (before.length === 0) return !row.matches(ROW);

  const key = keyLength(now, neighboursOf(row).map(piecesOf));
  if (now.slice(0, key).some((piece, index) => piece !== before[index])) return false;
  if (now[key - 1] === name) return true;
  // Past the pieces that identify the row, amounts may change and pieces may come or go.
  const rests = [before, now].map((pieces) => pieces.slice(key).map(withoutAmounts));
  const [shorter, longer] = rests.sort((a, b) => a.length - b.length) as [string[], string[]];
  return longer.reduce((matched, piece) => matched + Number(piece === shorter[matched]), 0) === shorter.length;
}

/** How many leading pieces it takes to hold a word and to differ from each neighbour. */
function keyLength(pieces: Row, neighbours: Row[]): number {
  const firstWord = pieces.findIndex(hasLetters);
  if (firstWord < 0) return pieces.length;
  const firstDifferences = neighbours.map((other) => {
    const index = pieces.findIndex((piece, at) => at >= firstWord && piece !== other[at]);
    return index < 0 ? pieces.length - 1 : index;
  });
  return Math.max(firstWord, ...firstDifferences) + 1;
}

function wasRowOf(element: Element, pieces: Row): boolean {
  let ancestor = flatParent(element);
  for (let level = 0; ancestor && level < MOST_LEVELS; level++, ancestor = flatParent(ancestor)) {
    if (rowElements.has(ancestor) && piecesOf(ancestor).join('') === pieces.join('')) return true;
  }
  return false;
}

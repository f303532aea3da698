// Which ref names which element. A ref gets its number when it is first shown.

import { contentNameOf, nameOf } from '../dom/names.ts';
import { CONTROL_ROLES, roleOf } from '../dom/roles.ts';
import { withoutSecrets } from '../dom/secrets.ts';
import type { Host } from '../host.ts';
import { isSameRow, type Row, rowOf } from './rows.ts';

export interface Ref {
  /** Unique in this document, and there before any number is. */
  id: number;
  number: number | undefined;
  element: WeakRef<Element>;
  readonly role: string;
  readonly name: string;
  readonly row: Row;
  /** The row as last read, which may differ from the first in what does not identify it. */
  latestRow: Row;
}

/** Spare numbers save the next reply a round trip. More of them would make numbers longer, which costs tokens. */
const SPARE_NUMBERS = 16;

const refOfElement = new WeakMap<Element, Ref>();
const refOfNumber = new Map<number, Ref>();
const leases: { first: number; next: number; end: number }[] = [];
let lastId = 0;
let newRefs: Ref[] | undefined;
let pruneAt = 20_000;

/** The name that identifies an element. Something that is merely clickable goes by its text. */
export function identifyingName(element: Element, role: string): string {
  const name = nameOf(element, role);
  if (name || CONTROL_ROLES.has(role) || isKnownByPlace(element)) return name;
  return contentNameOf(element);
}

/** What is in a scroll box or a large panel comes and goes while the box stays the same thing. */
function isKnownByPlace(element: Element): boolean {
  if (element.matches('body, html, canvas, video, iframe, table, ul, ol, tr, li, [role=row], [role=listitem]'))
    return true;
  return element.firstElementChild !== null && /auto|scroll/.test(getComputedStyle(element).overflow);
}

/** The element's ref: the one that it has, unless its role, name or row is new. */
export function refOf(element: Element, role = roleOf(element), name = identifyingName(element, role)): Ref {
  const row = rowOf(element);
  const known = refOfElement.get(element);
  if (known?.element.deref() === element && matches(known, element, role, name, row)) {
    known.latestRow = row;
    return known;
  }
  const ref = { id: ++lastId, number: undefined, element: new WeakRef(element), role, name, row, latestRow: row };
  refOfElement.set(element, ref);
  newRefs?.push(ref);
  return ref;
}

function matches(ref: Ref, element: Element, role: string, name: string, row: Row): boolean {
  if (ref.role !== role || (ref.name !== name && withoutSecrets(ref.name) !== name)) return false;
  return ref.row === row || isSameRow(ref.row, row, element, name);
}

/** The ref's element, if that is on the page and still what the ref named. */
export function elementOf(ref: Ref): Element | undefined {
  const element = ref.element.deref();
  if (!element?.isConnected) return undefined;
  const role = roleOf(element);
  return matches(ref, element, role, identifyingName(element, role), rowOf(element)) ? element : undefined;
}

/** Runs `work`, and returns its result with the refs that it made. */
export function collectingNewRefs<T>(work: () => T): [T, Ref[]] {
  const made: Ref[] = [];
  newRefs = made;
  try {
    return [work(), made];
  } finally {
    newRefs = undefined;
  }
}

export function inherit(heir: Ref, departed: Ref): void {
  heir.id = departed.id;
  heir.number = departed.number;
  if (heir.number !== undefined) refOfNumber.set(heir.number, heir);
}

export const refWithNumber = (number: number): Ref | undefined => refOfNumber.get(number);

export const isLeased = (number: number): boolean => leases.some(({ first, next }) => number >= first && number < next);

/** Gives a number to each ref that has none. Numbers come from the relay, so that a tab never reuses one. */
export async function giveNumbers(refs: Ref[], host: Host): Promise<void> {
  let waiting = refs.filter(({ number }) => number === undefined);
  while (waiting.length > 0) {
    const lease = leases.at(-1);
    if (!lease || lease.end - lease.next < waiting.length) {
      const count = waiting.length + SPARE_NUMBERS;
      const { first } = await host.ask<{ first: number }>({ kind: 'lease', count });
      if (lease && lease === leases.at(-1) && lease.end === first) lease.end += count;
      else leases.push({ first, next: first, end: first + count });
      waiting = waiting.filter(({ number }) => number === undefined);
      continue;
    }
    for (const ref of waiting) {
      ref.number ??= lease.next++;
      refOfNumber.set(ref.number, ref);
    }
    waiting = [];
  }
  if (refOfNumber.size > pruneAt) prune();
}

function prune(): void {
  for (const [number, ref] of refOfNumber) {
    const element = ref.element.deref();
    if (!element?.isConnected || refOfElement.get(element) !== ref) refOfNumber.delete(number);
  }
  pruneAt = Math.max(pruneAt, refOfNumber.size * 2);
}

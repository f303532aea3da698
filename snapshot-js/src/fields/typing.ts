// Follows text as it is typed: which fields it reaches, and whether they take it plainly.

import { focused } from '../actions/focus.ts';
import { sleep } from '../actions/timing.ts';
import { contentOf, kindOf } from './kinds.ts';

/** A field may be replaced on focus, and a code may run on through several boxes. */
let reached = new Set<Element>();
let keys: KeyboardEvent[] = [];
let isFollowing = false;

const takesText = (element: Element | null): element is Element =>
  element !== null && /text|rich/.test(kindOf(element) ?? '');

function note(event: Event): void {
  const field = focused();
  if (!isFollowing || !takesText(field)) return;
  reached.add(field);
  if (event instanceof KeyboardEvent) keys = [event];
}

export function startFollowing(): void {
  for (const type of ['keydown', 'beforeinput']) addEventListener(type, note, true);
  reached = new Set();
  keys = [];
  isFollowing = true;
}

/** The fields that the text went to and that are still there. */
export function stopFollowing(): Element[] {
  isFollowing = false;
  const remaining = [...reached].filter(({ isConnected }) => isConnected);
  const successor = focused();
  return remaining.length === 0 && reached.size > 0 && takesText(successor) ? [successor] : remaining;
}

/** Focuses the field and returns what has the focus then, if that takes text. */
export function enter(field: Element, replace: boolean): Element | undefined {
  const before = focused();
  (field as HTMLElement).focus({ preventScroll: true });
  const now = focused();
  if (!takesText(now) || (now !== field && now === before)) return undefined;
  placeCaret(now, replace);
  return now;
}

function placeCaret(field: Element, replace: boolean): void {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    field.select();
    // `setSelectionRange` throws on number and e-mail inputs.
    if (!replace) getSelection()?.modify('move', 'forward', 'documentboundary');
  } else if (!replace) {
    getSelection()?.selectAllChildren(field);
    getSelection()?.collapseToEnd();
  }
}

/** Whether the first key simply put its character in, so that the rest can follow in one piece. */
export function tookPlainly({ expected }: { expected: string }): boolean {
  const field = focused();
  if (!field || !reached.has(field) || keys[0]?.defaultPrevented) return false;
  return kindOf(field) === 'rich' || contentOf(field) === expected;
}

/** Lets the page react to a key, and selects what a box held if the focus has moved on to one. */
export async function afterKey({ replace }: { replace: boolean }): Promise<boolean> {
  await sleep(0);
  const field = focused();
  if (!takesText(field)) return false;
  if (replace && !reached.has(field)) placeCaret(field, true);
  return true;
}

// Short-lived names for elements, which hold from one step of an action to the next whatever becomes of their refs.

import { type Host, PageError } from '../host.ts';
import { resolveRef } from '../refs/index.ts';

export type ElementId = { ref: string } | { handle: number };

/** The outcome of a step that may only need more time. */
export type Attempt<T> = { ready: T } | { wait: string };

const KEPT = 256;
const elements = new Map<number, WeakRef<Element>>();
// Starts anywhere, so that a handle from the frame's previous document names nothing in this one.
let last = Math.floor(Math.random() * 2 ** 40);

export function handleOf(element: Element): ElementId {
  elements.set(++last, new WeakRef(element));
  elements.delete(last - KEPT);
  return { handle: last };
}

/** The element, also if it has left the document. */
export const recall = (id: ElementId): Element | undefined =>
  'handle' in id ? elements.get(id.handle)?.deref() : undefined;

export async function elementOf(id: ElementId, host: Host): Promise<Element> {
  if ('ref' in id) return resolveRef(id.ref, host);
  const element = recall(id);
  if (!element?.isConnected) throw new PageError('STALE_REF', 'The element left the page. Take a new snapshot.');
  return element;
}

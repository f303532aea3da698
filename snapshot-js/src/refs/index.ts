// Refs: the numbers by which an agent names elements.

import { nameOf } from '../dom/names.ts';
import { roleOf } from '../dom/roles.ts';
import { isOnScreen } from '../dom/visibility.ts';
import { type Host, PageError } from '../host.ts';

const elements = new Map<string, Element>();

export const ownsRef = (ref: string): boolean => elements.has(ref);

export async function resolveRef(ref: string, _host: Host): Promise<Element> {
  const element = elements.get(ref);
  if (!element?.isConnected) throw new PageError('STALE_REF', `${ref} is no longer on the page. Take a new snapshot.`);
  return element;
}

export async function refFor(element: Element, host: Host): Promise<string> {
  for (const [ref, known] of elements) if (known === element) return ref;
  const { first } = await host.ask<{ first: number }>({ kind: 'lease', count: 1 });
  elements.set(`e${first}`, element);
  return `e${first}`;
}

export async function describe(element: Element, host: Host): Promise<string> {
  return `${roleOf(element) || element.localName} ${JSON.stringify(nameOf(element))} [ref=${await refFor(element, host)}]`;
}

export async function refsInView(_host: Host): Promise<{ ref: string; element: Element }[]> {
  return [...elements].map(([ref, element]) => ({ ref, element })).filter(({ element }) => isOnScreen(element));
}

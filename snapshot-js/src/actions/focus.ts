// Which element has the keyboard.

import { isSecret } from '../dom/secrets.ts';
import { shadowRootOf } from '../dom/tree.ts';
import { type Host, held } from '../host.ts';
import { describe } from '../refs/index.ts';
import { bringIntoReach, isDecoration, obstacle, unusable } from './aim.ts';
import { type Attempt, type ElementId, elementOf } from './handles.ts';
import { beginAction } from './settle.ts';

export function focused(): Element | null {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowRootOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/** Why the element cannot take keys yet. It is scrolled into view on the way. */
export async function outOfKeyboardReach(element: Element, label: string, host: Host): Promise<string | undefined> {
  const wait = unusable(element, label, true);
  if (wait) return wait;
  const found = await bringIntoReach(element);
  if ('point' in found || (found.cover && isDecoration(found.cover, element))) return undefined;
  return obstacle(label, element, found.cover, host);
}

export async function focus(
  { target, viewer }: { target: ElementId; viewer: string },
  host: Host,
): Promise<Attempt<string>> {
  const element = await elementOf(target, host);
  await beginAction({ viewer }, host);
  const label = await describe(element, host);
  const wait = await outOfKeyboardReach(element, label, host);
  if (wait) return { wait };
  const before = focused();
  if (element === document.body && before instanceof HTMLElement) before.blur();
  (element as HTMLElement).focus();
  const now = focused();
  const took = now !== before || element.matches(':focus-within, body') || element.contains(now);
  return took ? { ready: label } : { wait: `${label} does not take the focus. Click it, or press without a target` };
}

/** What has the focus here: an element, or a frame to look into. */
export async function whereIsFocus(_: unknown, host: Host) {
  const element = focused();
  if (element && 'contentWindow' in element) return { frame: held.push(element) - 1 };
  if (!element || (element === document.body && !document.body.isContentEditable)) return {};
  return { label: await describe(element, host), isSecret: isSecret(element) };
}

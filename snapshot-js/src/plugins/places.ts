// The elements that a plugin's selector fits.

import { allRoots } from '../dom/shadow-roots.ts';

/** Editors keep helpers of one pixel, such as a catcher for pastes. */
function isInSight(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return Math.max(width, height) > 1;
}

/** The outermost of the visible matches. */
export function matching(selector: string, roots: ParentNode[] = allRoots()): Element[] {
  const found: Element[] = [];
  for (const element of roots.flatMap((root) => [...root.querySelectorAll(selector)])) {
    if (!found.at(-1)?.contains(element) && isInSight(element)) found.push(element);
  }
  return found;
}

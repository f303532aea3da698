// The flat tree: the page as it is drawn, with shadow roots and slots in place.

export { discoverHidden } from './discovery.ts';

import { assignedSlotOf, shadowRootOf } from './shadow-roots.ts';

export { allRoots, shadowRootOf } from './shadow-roots.ts';

export function flatParent(node: Node): Element | null {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  return (shadowRootOf(parent) && assignedSlotOf(node, parent)) ?? parent;
}

export function flatChildren(node: Node): Node[] {
  if (node instanceof HTMLSlotElement) {
    const assigned = node.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const parent = (node instanceof Element && shadowRootOf(node)) || node;
  const children: Node[] = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** Like `closest`, across shadow roots. */
export function flatClosest(start: Element | null, selector: string): Element | null {
  for (let element = start; element; ) {
    const found = element.closest(selector);
    if (found) return found;
    const root = element.getRootNode();
    element = root instanceof ShadowRoot ? root.host : null;
  }
  return null;
}

/** The elements that an attribute such as `aria-labelledby` names. */
export function referencedBy(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute);
  if (!ids || !element.isConnected) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

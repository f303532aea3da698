// Shadow roots, including the closed ones that the server has handed over.

const closedRoots = new WeakMap<Element, ShadowRoot>();

export function shadowRootOf(element: Element): ShadowRoot | null {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** Returns whether the root was unknown until now. */
export function learnRoot(root: ShadowRoot): boolean {
  if (shadowRootOf(root.host)) return false;
  closedRoots.set(root.host, root);
  return true;
}

export function assignedSlotOf(node: Node, host: Element): HTMLSlotElement | null {
  if (host.shadowRoot) return (node as Element | Text).assignedSlot ?? null;
  const slots = closedRoots.get(host)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? null;
}

/** Visits `top` and every element below it, in shadow roots too. */
export function forEachElement(top: Node, visit: (element: Element, root: ShadowRoot | null) => void): void {
  const pending = [top];
  for (const start of pending) {
    const walker = document.createTreeWalker(start, NodeFilter.SHOW_ELEMENT);
    for (let node = start instanceof Element ? start : walker.nextNode(); node; node = walker.nextNode()) {
      const root = shadowRootOf(node as Element);
      if (root) pending.push(root);
      visit(node as Element, root);
    }
  }
}

export function allRoots(): (Document | ShadowRoot)[] {
  const roots: (Document | ShadowRoot)[] = [document];
  forEachElement(document, (_, root) => root && roots.push(root));
  return roots;
}

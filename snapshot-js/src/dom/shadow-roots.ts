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

/** No selector picks custom elements. Leaving out the commonest tags that take no root spares most of a long list. */
const POSSIBLE_HOSTS = ':not(a, td, tr, li, button, code, img, path, option, input, br)';

/** Visits `top` and every element below it that could have a shadow root, in shadow roots too. */
export function forEachPossibleHost(top: Node, visit: (element: Element, root: ShadowRoot | null) => void): void {
  const pending = [top];
  for (const start of pending) {
    const visitOne = (element: Element) => {
      const root = shadowRootOf(element);
      if (root) pending.push(root);
      visit(element, root);
    };
    if (start instanceof Element) visitOne(start);
    const all = (start as ParentNode).querySelectorAll(POSSIBLE_HOSTS);
    for (let index = 0; index < all.length; index++) visitOne(all[index] as Element);
  }
}

export function allRoots(): (Document | ShadowRoot)[] {
  const roots: (Document | ShadowRoot)[] = [document];
  forEachPossibleHost(document, (_, root) => root && roots.push(root));
  return roots;
}

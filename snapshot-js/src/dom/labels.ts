// `element.labels` searches the whole document for each control, which is quadratic on a large form.

let index: Map<Node, Map<Element, HTMLLabelElement[]>> | undefined;

/** Runs `work`, during which the page cannot change, with the labels looked up once. */
export function withLabelIndex<T>(work: () => T): T {
  const outer = index;
  index ??= new Map();
  try {
    return work();
  } finally {
    index = outer;
  }
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  if (!('labels' in element) && !element.localName.includes('-')) return [];
  if (!element.id) {
    const label = element.closest('label');
    return label?.control === element ? [label] : [];
  }
  if (!index && 'labels' in element) return [...((element as HTMLInputElement).labels ?? [])];
  const root = element.getRootNode() as Document | ShadowRoot;
  const labels = index?.get(root) ?? Map.groupBy(root.querySelectorAll('label'), (label) => label.control ?? label);
  index?.set(root, labels);
  return labels.get(element) ?? [];
}

import { cachedInPass, isInPass } from './pass.ts';

// `element.labels` searches the whole document for each control, which is quadratic on a large form.
const labelsByControl = cachedInPass((root: Document | ShadowRoot) =>
  Map.groupBy(root.querySelectorAll('label'), (label) => label.control),
);

export function labelsOf(element: Element): HTMLLabelElement[] {
  if (!('labels' in element || element.localName.includes('-'))) return [];
  if (!element.id) {
    const label = element.closest('label');
    return label?.control === element ? [label] : [];
  }
  if (!isInPass() && 'labels' in element) return [...((element as HTMLInputElement).labels ?? [])];
  return labelsByControl(element.getRootNode() as Document | ShadowRoot).get(element as HTMLElement) ?? [];
}

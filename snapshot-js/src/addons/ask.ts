// What the person pointed at, in terms that an agent and a developer can use.

import { closestFlat, describe, type Host, handleOf, isControl } from '../core.ts';

/** Those that a developer chose, and that say nothing of what the page holds. */
const NAMING_ATTRIBUTES = ['data-testid', 'data-test', 'name'];

async function pointedAt(_: unknown, host: Host, node: Node | { element: Element }) {
  // A pseudo-element is no node, and belongs to its element.
  const hit = 'nodeType' in node ? node : node.element;
  if (hit.ownerDocument !== document || !hit.isConnected) return null;
  const nearest = hit instanceof Element ? hit : hit.parentElement;
  const element = closestFlat(nearest, isControl) ?? nearest;
  if (!element) return null;
  return {
    id: handleOf(element),
    description: await describe(element, host),
    selector: selectorOf(element),
    isInShadow: element.getRootNode() !== document,
  };
}

/** The shortest path upwards that matches this element alone in its document or shadow root. */
function selectorOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const isUnique = (selector: string) => root.querySelectorAll(selector).length === 1;
  let below = '';
  for (let step: Element | null = element; step; step = step.parentElement) {
    const tag = CSS.escape(step.localName);
    const named = namesOf(step, tag).find((name) => isUnique(name + below));
    if (named) return named + below;
    const path = `${tag}:nth-child(${[...(step.parentNode?.children ?? [])].indexOf(step) + 1})${below}`;
    if (!step.parentElement) return isUnique(path) ? path : path.replace(':nth-child', ':not(* > *):nth-child');
    below = ` > ${path}`;
  }
  return below;
}

function namesOf(element: Element, tag: string): string[] {
  const id = element.getAttribute('id');
  const attributes = NAMING_ATTRIBUTES.flatMap((name) => {
    const value = element.getAttribute(name);
    return value ? [`${tag}[${name}=${CSS.escape(value)}]`] : [];
  });
  const classes = [...element.classList].map((name) => `${tag}.${CSS.escape(name)}`);
  return [...(id ? [`#${CSS.escape(id)}`] : []), ...attributes, ...classes, tag];
}

export default { pointedAt };

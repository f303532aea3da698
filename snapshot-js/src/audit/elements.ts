// Names an element for someone who will look for it in their source.

import { describe, type Host, quote } from '../core.ts';

function tagOf(element: Element): string {
  const classes = [...element.classList].slice(0, 2).map((name) => `.${name}`);
  return element.localName + (element.id ? `#${element.id}` : classes.join(''));
}

export async function identify(node: Node | null | undefined, host: Host): Promise<string> {
  const element = node instanceof Element ? node : node?.parentElement;
  if (!element?.isConnected) return 'an element that is gone';
  if (element === document.documentElement) return 'the document';
  const [description, tag] = [await describe(element, host), tagOf(element)];
  const text = description.includes('"') || !(element instanceof HTMLElement) ? '' : element.innerText.trim();
  return [description, tag !== element.localName && quote(tag, 60), text && `with ${quote(text, 40)}`]
    .filter(Boolean)
    .join(' ');
}

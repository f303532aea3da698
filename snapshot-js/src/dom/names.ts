// Accessible names after https://www.w3.org/TR/accname-1.2/. The libraries for this recurse, stop at shadow roots and
// copy a password field's value into the name of what it labels.

import { labelsOf } from './labels.ts';
import { isEditingHost, roleOf } from './roles.ts';
import { isSecret, withoutSecrets } from './secrets.ts';
import { flatChildren, referencedBy, shadowRootOf } from './tree.ts';

const NAMED_BY_CONTENT = new Set(
  `button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio rowheader
  switch tab term tooltip treeitem`.split(/\s+/),
);
/** Containers that add nothing to the name of what holds them, such as the submenu of a menu item. */
const NOT_PART_OF_NAME = new Set([
  'group',
  'menu',
  'menubar',
  'tree',
  'treegrid',
  'grid',
  'dialog',
  'tablist',
  'toolbar',
]);
const NEVER_TEXT = new Set(['script', 'style', 'noscript', 'template', 'desc', 'iframe']);
const CAPTION_OF_TAG = new Map([
  ['fieldset', 'legend'],
  ['table', 'caption'],
  ['svg', 'title'],
]);
const DEFAULT_OF_INPUT = new Map([
  ['submit', 'Submit'],
  ['reset', 'Reset'],
  ['button', ''],
]);
/** Bounds the work for one name, so that nested controls cost no more than flat ones. */
const MOST_NODES = 400;

export const collapse = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The accessible name. Pass `role` if it is at hand. */
export function nameOf(element: Element, role = roleOf(element)): string {
  const name =
    fromReferences(element) ||
    element.getAttribute('aria-label')?.trim() ||
    fromLabels(element) ||
    fromMarkup(element) ||
    (NAMED_BY_CONTENT.has(role) && fromContent(element, element)) ||
    element.getAttribute('title')?.trim() ||
    element.getAttribute('placeholder') ||
    element.getAttribute('aria-placeholder');
  return name ? withoutSecrets(collapse(name)) : '';
}

/** The name that the element's content would give it, whatever its role. */
export function contentNameOf(element: Element): string {
  return withoutSecrets(collapse(fromContent(element, element)));
}

function fromReferences(element: Element): string {
  if (!element.hasAttribute('aria-labelledby')) return '';
  const texts = referencedBy(element, 'aria-labelledby').map(
    (label) =>
      (label !== element && embeddedValue(label, roleOf(label))) || ownText(label) || fromContent(label, element, true),
  );
  return texts.join(' ').trim();
}

function fromLabels(element: Element): string {
  const labels = labelsOf(element);
  if (labels.length === 0) return '';
  return labels
    .map((label) => label.getAttribute('aria-label') || fromContent(label, element, true))
    .join(' ')
    .trim();
}

const ownText = (element: Element) => element.getAttribute('aria-label')?.trim() || fromMarkup(element);

function fromMarkup(element: Element): string {
  const tag = element.localName;
  if (tag === 'img' || tag === 'area') return element.getAttribute('alt')?.trim() ?? '';
  if (tag === 'optgroup' || tag === 'option') return element.getAttribute('label') ?? '';
  if (tag === 'input') {
    const { type, alt, value, title } = element as HTMLInputElement;
    if (type === 'image') return alt || value || title || 'Submit';
    return DEFAULT_OF_INPUT.has(type) ? value || (DEFAULT_OF_INPUT.get(type) as string) : '';
  }
  const captionTag = CAPTION_OF_TAG.get(tag);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  if (!caption) return '';
  return tag === 'svg' ? caption.textContent.trim() : fromContent(caption, element, true);
}

/** What a field adds to a name that it is part of, or undefined for any other element. */
function embeddedValue(element: Element, role: string): string | undefined {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(' ');
  if (!/^(textbox|searchbox|combobox|slider|spinbutton)$/.test(role)) return undefined;
  if (isSecret(element)) return '';
  const declared = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  return declared ?? (element as HTMLInputElement).value ?? (isEditingHost(element) ? element.textContent : undefined);
}

/** The text under `top`. A label counts even when it is hidden, and leaves out the control `named`. */
function fromContent(top: Element, named: Element, isLabel = false): string {
  const only = top.firstChild;
  const isPlainLink = top.localName === 'a' && only instanceof Text && !only.nextSibling;
  if (isPlainLink && only.data.trim()) return only.data;

  const withHidden = isLabel && !top.checkVisibility({ visibilityProperty: true });
  const pending: (Node | string)[] = [];
  // Reading generated content is slow, and on a link that has text it is decoration.
  const withGenerated = top.localName !== 'a' || !top.textContent.trim();
  const open = (element: Element) => {
    if (withGenerated) pending.push(generatedText(element, '::after'));
    const children = flatChildren(element);
    for (let index = Math.min(children.length, MOST_NODES); index-- > 0; ) pending.push(children[index] as Node);
    if (withGenerated) pending.push(generatedText(element, '::before'));
  };
  open(top);

  let text = '';
  for (let budget = MOST_NODES; pending.length > 0 && budget > 0; ) {
    const node = pending.pop();
    if (typeof node === 'string') text += node;
    else if (node instanceof Text) text += node.data;
    if (!(node instanceof Element) || node === named || NEVER_TEXT.has(node.localName)) continue;
    budget--;
    const style = getComputedStyle(node);
    const { display } = style;
    if (!withHidden && (display === 'none' || style.visibility !== 'visible' || node.ariaHidden === 'true')) continue;
    const role = roleOf(node);
    if (node.hasAttribute('role') && NOT_PART_OF_NAME.has(role)) continue;
    const replacement = embeddedValue(node, role) ?? (ownText(node) || undefined);
    if (replacement !== undefined) text += ` ${replacement} `;
    else if (node.localName === 'br') text += ' ';
    else if (!node.firstChild && !shadowRootOf(node) && node.hasAttribute('title'))
      text += ` ${node.getAttribute('title')} `;
    else {
      const gap = display === 'inline' || display === 'contents' ? '' : ' ';
      text += gap;
      pending.push(gap);
      open(node);
    }
  }
  return text.trim();
}

/** The text of `::before` or `::after`, without the private characters of icon fonts. */
export function generatedText(element: Element, pseudo: '::before' | '::after'): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none') return '';
  let text = '';
  for (const [token, literal] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"((?:\\.|[^"\\])*)"|\//g)) {
    // What follows a slash is the alternative text, which replaces the rest.
    text = token === '/' ? '' : text + (literal ?? '');
  }
  return text.replace(/\\(?:[\da-f]{1,6} ?|(.))/g, (_, literal) => literal ?? ' ').replace(/\p{Co}/gu, '');
}

// The page as HTML: cleaned, or as it is.

import { allRoots, contentOf, isChecked, isSecret, MASK, rememberSecret, withoutSecrets } from '../core.ts';
import type { Frames } from './frames.ts';
import { urlOf } from './inline.ts';
import { type Content, isPart, type Part } from './parts.ts';

const KEPT_TAGS = new Set(
  `h1 h2 h3 h4 h5 h6 p a ul ol li dl dt dd table caption thead tbody tfoot tr th td pre code blockquote strong em del sub
  sup img figure figcaption main nav article aside header footer form fieldset legend label input select textarea button
  details summary dialog time hr`.split(/\s+/),
);
const VOID_TAGS = /^(img|input|hr)$/;
const KEPT_WHEN_EMPTY = /^(td|th|select|textarea)$/;
const KEPT_ATTRIBUTES = new Map(
  Object.entries({
    img: ['alt'],
    td: ['colspan', 'rowspan'],
    th: ['colspan', 'rowspan'],
    ol: ['start'],
    time: ['datetime'],
    form: ['method'],
    input: ['type', 'name', 'placeholder', 'aria-label', 'required', 'disabled'],
    select: ['name', 'aria-label', 'multiple', 'required', 'disabled'],
    textarea: ['name', 'placeholder', 'aria-label', 'required', 'disabled'],
    button: ['aria-label', 'disabled'],
  }),
);
const URL_ATTRIBUTES = new Map(Object.entries({ a: 'href', img: 'src', form: 'action' }));

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const asText = (text: string) => escaped(withoutSecrets(text));
const attribute = (name: string, value: string) =>
  value ? ` ${name}="${asText(value).replaceAll('"', '&quot;')}"` : ` ${name}`;

function attributesOf(part: Part): string {
  const { tag, element } = part;
  const urlName = URL_ATTRIBUTES.get(tag);
  const url = urlName && urlOf(part, urlName);
  let text = url ? attribute(urlName, url) : '';
  for (const name of KEPT_ATTRIBUTES.get(tag) ?? []) {
    const value = element.getAttribute(name);
    if (value !== null) text += attribute(name, value);
  }
  if (tag !== 'input') return text;
  if (/^(checkbox|radio)$/.test((element as HTMLInputElement).type))
    return text + (isChecked(element) ? ' checked' : '');
  return contentOf(element) ? text + attribute('value', shownValue(element)) : text;
}

const shownValue = (field: Element) => (isSecret(field) ? MASK : contentOf(field));

function innerOf({ tag, element, children }: Part, frames: Frames, inCode: boolean): string {
  if (tag === 'textarea') return asText(shownValue(element));
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].filter(({ hidden }) => !hidden);
    return options.map(({ label, selected }) => `<option${selected ? ' selected' : ''}>${asText(label)}`).join('');
  }
  let html = '';
  let isAfterSpace = false;
  for (const child of children) {
    const piece = cleanHtml(child, frames, inCode || tag === 'pre');
    const isSpace = piece === ' ' && !inCode && tag !== 'pre';
    if (!(isSpace && isAfterSpace)) html += piece;
    if (piece) isAfterSpace = isSpace || (isPart(child) && child.isBlock);
  }
  return html;
}

export function cleanHtml(content: Content, frames: Frames, inCode = false): string {
  if (!isPart(content)) return inCode ? asText(content) : asText(content).replaceAll('\n', '<br>');
  const { tag, isBlock, children } = content;
  if (tag === 'iframe') return frames.place(content);
  if (tag === 'math') return asText(content.element.getAttribute('alttext') ?? content.element.textContent);
  const attributes = attributesOf(content);
  if (tag === 'img' && !content.element.getAttribute('alt')) return '';
  if (VOID_TAGS.test(tag)) return `<${tag}${attributes}>`;
  const inner = innerOf(content, frames, inCode);
  if (!/\S/.test(inner) && !KEPT_WHEN_EMPTY.test(tag) && !(tag === 'button' && attributes)) return isBlock ? '' : inner;
  const isKept = KEPT_TAGS.has(tag) && (tag !== 'a' || attributes !== '');
  if (!isBlock) return isKept ? `<${tag}${attributes}>${inner}</${tag}>` : inner;
  const hasOwnLine = children.some((child) => (isPart(child) ? !child.isBlock && child.chars > 0 : child.trim()));
  if (!isKept && !hasOwnLine) return inner;
  const name = isKept ? tag : 'div';
  const ending = inCode || /^t[dh]$/.test(tag) ? '' : '\n';
  return `<${name}${attributes}>${inCode || tag === 'pre' ? inner : inner.trim()}</${name}>${ending}`;
}

/** Everything but passwords, with shadow roots as declarative templates. Frames follow the document. */
export function rawHtml(top: Element, frames: Frames): string {
  const roots = allRoots();
  const shadowRoots = roots.filter((root) => root instanceof ShadowRoot);
  const startTag = (element: Element) => {
    // A copy in a document without a window runs no code and loads nothing.
    const { outerHTML } = document.implementation.createHTMLDocument().importNode(element, false);
    return outerHTML.replace(/<\/[^<>]+>$/, '');
  };
  const fields = roots.flatMap((root) => [...root.querySelectorAll('input[value]')]).filter(isSecret);
  const inner = top.getHTML({ shadowRoots });
  let html = inner ? `${startTag(top)}${inner}</${top.localName}>` : top.outerHTML;
  for (const field of fields) {
    rememberSecret(field.getAttribute('value') ?? '');
    const { outerHTML } = field;
    html = html.replaceAll(outerHTML, () => outerHTML.replace(/ value="[^"]+"/g, ` value="${MASK}"`));
  }
  for (const field of roots.flatMap((root) => [...root.querySelectorAll('input')]).filter(isSecret)) {
    rememberSecret(escaped(field.value));
    rememberSecret(escaped(field.value).replaceAll('"', '&quot;'));
  }
  const isWhole = top === document.documentElement;
  const inside = (isWhole ? roots : [top]).flatMap((root) => [...root.querySelectorAll('iframe, frame')]);
  const places = inside.map((element) => frames.place({ element })).filter(Boolean);
  const doctype = isWhole && document.doctype ? `<!DOCTYPE ${document.doctype.name}>\n` : '';
  return doctype + html + places.map((place) => `\n<!-- frame -->\n${place}`).join('');
}

// Parts as text within one line.

import { contentOf, isChecked, isSecret, MASK, withoutSecrets } from '../core.ts';
import { type Content, isPart, type Part } from './parts.ts';

const MARKS = new Map(Object.entries({ strong: '**', em: '*', del: '~~' }));
const LONGEST_URL = 2000;

/** The absolute URL in an attribute. None for scripts, inline data, and places on this very page. */
export function urlOf({ element }: Part, attribute: string): string | undefined {
  const given = element.getAttribute(attribute)?.trim();
  // A fragment that starts with a slash is a route of an app.
  if (!given || /^#(?![/!])/.test(given)) return undefined;
  const resolved = (element as unknown as Record<string, unknown>)[attribute];
  const url = typeof resolved === 'string' ? resolved : '';
  return /^(?!javascript:|data:|blob:|about:)[\w+.-]+:/i.test(url) && url.length <= LONGEST_URL ? url : undefined;
}

export const oneLine = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, ' ').trim();

/** Escapes only what Markdown would take for markup, since each backslash costs a token. */
export function escaped(text: string): string {
  return withoutSecrets(text).replace(
    /`|\*(?! )|(?<! )\*|\](?=\()|<(?=[a-z/!?])|\\(?=[!-/:-@[-`{-~])|(?<!\w)_(?=\w)/gi,
    '\\$&',
  );
}

export function fenceFor(code: string, least: number): string {
  let length = least;
  for (const [run] of code.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

export function destination(url: string): string {
  const needsCare = /[\s<>\\]/.test(url) || /[()]/.test(url.replace(/\([^()]*\)/g, ''));
  return needsCare ? url.replace(/[\s<>()\\]/g, (char) => (/[()]/.test(char) ? `\\${char}` : encodeURI(char))) : url;
}

const label = (text: string) =>
  /[[\]]/.test(text.replace(/\\.|\[[^[\]]*\]/g, '')) ? text.replace(/(?<!\\)[[\]]/g, '\\$&') : text;

/** Puts markup around the text, and leaves the spaces at its ends outside. */
function around(text: string, mark: (inner: string) => string): string {
  const inner = oneLine(text);
  return inner ? (/^\s/.test(text) ? ' ' : '') + mark(inner) + (/\s/.test(text.slice(-1)) ? ' ' : '') : text;
}

/** What a link with no text is called. */
export function spokenName({ element }: Part): string {
  const name = element.getAttribute('aria-label') ?? element.getAttribute('title');
  return oneLine(name ?? element.querySelector('img[alt]')?.getAttribute('alt') ?? '');
}

function fieldText({ element }: Part): string {
  const { type } = element as HTMLInputElement;
  if (type === 'checkbox' || type === 'radio') return isChecked(element) ? ' [x] ' : ' [ ] ';
  const value = type === 'file' ? '' : contentOf(element);
  return value && ` [${isSecret(element) ? MASK : value}] `;
}

/** Blocks and breaks become line feeds. `open` lists the marks that are in force already. */
export function inline(content: Content, isMarkdown: boolean, open = ''): string {
  if (!isPart(content)) return isMarkdown ? escaped(content) : content;
  const text = marked(content, isMarkdown, open);
  return content.isBlock ? `\n${text}\n` : text;
}

export function inlineChildren({ children }: Part, isMarkdown: boolean, open = ''): string {
  let text = '';
  for (const child of children) text += inline(child, isMarkdown, open);
  return text;
}

function marked(part: Part, isMarkdown: boolean, open: string): string {
  const { tag, element } = part;
  switch (tag) {
    case 'input':
    case 'select':
    case 'textarea':
      return inline(fieldText(part), isMarkdown);
    case 'progress':
    case 'meter':
      return element.hasAttribute('value')
        ? ` ${(element as HTMLMeterElement).value}/${(element as HTMLMeterElement).max} `
        : '';
    case 'math':
      return `$${oneLine(element.getAttribute('alttext') ?? (element.querySelector('annotation') ?? element).textContent)}$`;
    case 'img': {
      const alt = oneLine(element.getAttribute('alt') ?? '');
      const source = isMarkdown && alt && !open.includes('<a>') && urlOf(part, 'src');
      return source ? `![${label(escaped(alt))}](${destination(source)})` : alt && inline(` ${alt} `, isMarkdown);
    }
  }
  if (!isMarkdown || open.includes(`<${tag}>`)) return inlineChildren(part, isMarkdown, open);
  if (tag === 'code' || tag === 'pre') {
    return around(inlineChildren(part, false), (code) => {
      const fence = fenceFor(code, 1);
      return fence.length > 1 ? `${fence} ${code} ${fence}` : fence + code + fence;
    });
  }
  const url = tag === 'a' && urlOf(part, 'href');
  if (url) {
    const text = inlineChildren(part, true, `${open}<a>`);
    return around(text.trim() ? text : escaped(spokenName(part)), (inner) =>
      inner === url ? `<${url}>` : `[${label(inner)}](${destination(url)})`,
    );
  }
  const mark = MARKS.get(tag);
  if (mark) return around(inlineChildren(part, true, `${open}<${tag}>`), (inner) => mark + inner + mark);
  const text = inlineChildren(part, true, open);
  // Without a sign, 10² would read as 102.
  return tag === 'sup' && /^[-−+]?\w{1,4}$/.test(text) ? `^${text}` : text;
}

// Content as plain HTML, free of any editor's own markup.

import { addressOf, type Content, type Line, MARKS, type Run, type Span } from './content.ts';

export const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const MARK_TAGS = { strong: MARKS.bold, em: MARKS.italic, s: MARKS.strike, u: MARKS.underline, code: MARKS.code };

/** An element to be written. Two with the same key are the same one. */
interface Wrapper {
  key: unknown;
  tag: string;
  attributes?: string;
}

/** Writes pieces, each inside its own wrappers, and keeps open those that neighbours share. */
class Nest {
  private html = '';
  private open: Wrapper[] = [];

  add(wrappers: Wrapper[], piece: string, separator = ''): void {
    let shared = 0;
    while (shared < wrappers.length && wrappers[shared]?.key === this.open[shared]?.key) shared++;
    if (shared === wrappers.length && shared === this.open.length) this.html += separator;
    for (const { tag } of this.open.slice(shared).reverse()) this.html += `</${tag}>`;
    for (const { tag, attributes = '' } of wrappers.slice(shared)) this.html += `<${tag}${attributes}>`;
    this.html += piece;
    this.open = wrappers;
  }

  finish(): string {
    this.add([], '');
    return this.html;
  }
}

type SourceOf = (image: HTMLImageElement) => string;

function inline(content: Content, runs: Run[], address: (run: Run) => string, sourceOf: SourceOf): string {
  const nest = new Nest();
  for (const run of runs) {
    const href = address(run);
    const link = href ? [{ key: `a ${href}`, tag: 'a', attributes: ` href="${escaped(href)}"` }] : [];
    const marks = Object.entries(MARK_TAGS).flatMap(([tag, mark]) => (run.marks & mark ? [{ key: tag, tag }] : []));
    const { node } = run;
    const image =
      node instanceof HTMLImageElement && `<img src="${escaped(sourceOf(node))}" alt="${escaped(node.alt)}">`;
    nest.add([...link, ...marks], image || escaped(content.slice(run)));
  }
  return nest.finish();
}

/** A part of one line, with its links replaced by `href`, or by none if that is empty. */
export const relinked = (content: Content, span: Span, href: string): string =>
  inline(
    content,
    content.runsIn(span),
    () => href,
    (image) => image.src,
  );

/** What a block is, however its editor spells that. */
export function tagOf(element: Element): string {
  if (element.matches('pre, code, .ql-code-block-container')) return 'pre';
  if (element.role === 'heading') return `h${element.ariaLevel ?? 2}`;
  return /^(h[1-6]|blockquote|[ou]l|li|table|t[rdh]|p|hr)$/.test(element.localName) ? element.localName : '';
}

/** Quill writes every list as one flat `ol`, with the kind and depth on each item. */
function quillItem(item: Element, earlier: Wrapper[]): Wrapper[] {
  const depth = Number(/ql-indent-(\d)/.exec(item.className)?.[1] ?? 0);
  const tag = item.getAttribute('data-list') === 'ordered' ? 'ol' : 'ul';
  const lists = earlier.filter((wrapper) => /^([ou]l|li)$/.test(wrapper.tag));
  const sibling = lists[depth * 2];
  return [...lists.slice(0, depth * 2), sibling?.tag === tag ? sibling : { key: {}, tag }, { key: item, tag: 'li' }];
}

function wrappersOf({ block }: Line, root: Element, earlier: Wrapper[]): Wrapper[] {
  if (block.matches('li[data-list]')) return quillItem(block, earlier);
  const wrappers: Wrapper[] = [];
  for (let element = block; element !== root; element = element.parentElement ?? root) {
    let tag = tagOf(element) || (element === block ? 'p' : '');
    // Markdown has no table without a header, and no paragraphs in a cell or a code block.
    if (tag === 'td' && (element.parentElement as HTMLTableRowElement).rowIndex === 0) tag = 'th';
    if (/^(pre|t[dh])$/.test(tag) || (tag === 'li' && element.querySelectorAll(':scope > p').length === 1)) {
      if (wrappers[0]?.tag === 'p' || tag === 'pre') wrappers.shift();
    }
    // Lexical gives an inner list an item of its own, after the item that it belongs to.
    const isListHolder = tag === 'li' && /^[OU]L$/.test(element.firstChild?.nodeName ?? '');
    const key = (isListHolder && element.previousElementSibling) || element;
    const start = element instanceof HTMLOListElement && element.start !== 1 ? ` start="${element.start}"` : '';
    if (tag === 'pre') wrappers.unshift({ key: 'code', tag: 'code' });
    if (tag) wrappers.unshift({ key, tag, attributes: start });
  }
  return wrappers.length > 0 ? wrappers : [{ key: {}, tag: 'p' }];
}

export function toHtml(content: Content, span: Span, sourceOf: SourceOf = (image) => image.src): string {
  const nest = new Nest();
  let wrappers: Wrapper[] = [];
  for (const line of content.linesIn(span)) {
    wrappers = wrappersOf(line, content.root, wrappers);
    const part = { start: Math.max(line.start, span.start), end: Math.min(line.end, span.end) };
    const tag = wrappers.at(-1)?.tag;
    if (tag === 'hr') nest.add(wrappers.slice(0, -1), '<hr>');
    else if (tag === 'code') nest.add(wrappers, escaped(content.slice(part)), '\n');
    else {
      const html = inline(content, content.runsIn(part), (run) => addressOf(run.link), sourceOf);
      nest.add(wrappers, html, '<br>');
    }
  }
  return nest.finish();
}

const FEATURES = {
  heading: /<h[1-6]\b/g,
  'list item': /<li\b/g,
  table: /<table\b/g,
  image: /<img\b/g,
  link: /<a [^>]*href/g,
  quote: /<blockquote\b/g,
  'code block': /<pre\b/g,
  rule: /<hr\b/g,
  'bold part': /<(b|strong)\b/g,
  'italic part': /<(i|em)\b/g,
  'underlined part': /<u\b/g,
  'struck part': /<(s|del|strike)\b/g,
};

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** What sanitised HTML has more of than what became of it. */
export const losses = (wanted: string, got: string): string[] =>
  Object.entries(FEATURES).flatMap(([name, pattern]) => {
    const lost = (wanted.match(pattern)?.length ?? 0) - (got.match(pattern)?.length ?? 0);
    return lost > 0 ? [plural(lost, name)] : [];
  });

const BLOCK_TAG =
  /<\/?(p|div|h[1-6]|[oud]l|li|d[td]|blockquote|pre|table|t[rdh]|caption|fig\w+|article|aside|header|footer|nav|details|summary|center|hr|br)\b/;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', nbsp: ' ', quot: '"' };

export const hasBlocks = (html: string): boolean => BLOCK_TAG.test(html.replaceAll('<br>', ''));

export const respelled = (html: string, tags: Record<string, string>): string =>
  html.replace(/(<\/?)(\w+)((?:"[^"]*"|[^">])*>)/g, (_, open, tag: string, rest) => open + (tags[tag] ?? tag) + rest);

export const paragraphs = (text: string): string =>
  text.replace(/([^\n]+)\n?|\n/g, (_, line) => `<p>${line ? escaped(line) : '<br>'}</p>`);

/** The text of HTML that a serialiser wrote. A page may forbid parsing it. */
export const textOf = (html: string): string =>
  html
    .replace(/(<pre\b.*?<\/pre>)|\n/gs, (_, code) => code ?? ' ')
    .replace(/<(?:"[^"]*"|[^">])*>/g, (tag) => (BLOCK_TAG.test(tag) ? '\n' : ''))
    .replace(/&(#\d+|\w+);/g, (all, name: string) =>
      name.startsWith('#') ? String.fromCharCode(Number(name.slice(1))) : (ENTITIES[name] ?? all),
    );

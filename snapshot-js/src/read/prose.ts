// Parts as Markdown or as plain text.

import type { Frames } from './frames.ts';
import { destination, escaped, fenceFor, inline, inlineChildren, oneLine, urlOf } from './inline.ts';
import { type Content, isPart, type Part } from './parts.ts';
import { dataTable, tableLines } from './tables.ts';

/** Indenting further would make the text of a deep page grow with the square of its depth. */
const WIDEST_INDENT = 24;
const LONGEST_ROW = 400;
const PARAGRAPHS = /^(p|figure|dl|details|article|section|form|fieldset|dialog|header|footer|address)$/;
const WITHIN_LINE = /^(a|strong|em|del|code|sup|img|input|select|textarea|progress|meter|math)$/;

export function prose(top: Part, isMarkdown: boolean, frames: Frames): string {
  const writer = new Writer(isMarkdown, frames);
  writer.write(top);
  return writer.lines.join('\n');
}

class Writer {
  readonly lines: string[] = [];
  private pending = '';
  private indent = '';
  /** Stands in for the indent of the next line, which starts a list item. */
  private marker: string | undefined;
  private needsGap = false;
  private lists = 0;

  constructor(
    private readonly isMarkdown: boolean,
    private readonly frames: Frames,
  ) {}

  write(content: Content): void {
    if (!isPart(content) || (WITHIN_LINE.test(content.tag) && !spansLines(content))) {
      this.pending += inline(content, this.isMarkdown);
      return;
    }
    const { tag } = content;
    if (/^h[1-6]$/.test(tag) && !content.needsLines) this.heading(content);
    else if (tag === 'pre') this.code(content);
    else if (tag === 'ul' || tag === 'ol') this.list(content);
    else if (tag === 'li' && content.isBlock) this.item(content, '- ');
    else if (tag === 'table') this.table(content);
    else if (tag === 'blockquote' && this.isMarkdown) this.apart(() => this.indented('> ', '> ', content));
    else if (tag === 'hr') this.apart(() => this.isMarkdown && this.line('---'));
    else if (tag === 'iframe') this.apart(() => this.lines.push('', this.frames.place(content), ''));
    else if (PARAGRAPHS.test(tag) && content.isBlock && this.lists === 0) this.apart(() => this.children(content));
    else this.container(content);
  }

  private container(part: Part): void {
    if (part.isBlock) this.flush();
    this.children(part);
    const url = this.isMarkdown && part.tag === 'a' && urlOf(part, 'href');
    if (url) this.pending += ` [link](${destination(url)})`;
    if (part.isBlock) this.flush();
  }

  private children(part: Part): void {
    if (!part.isSideBySide || part.hasStructure || part.chars > LONGEST_ROW) {
      for (const child of part.children) this.write(child);
      return;
    }
    // What is drawn as one row, such as a message in an inbox, stays one line.
    const cells = part.children.map((child) => oneLine(inline(child, this.isMarkdown)));
    this.pending += cells.filter(Boolean).join(' · ');
  }

  private heading(part: Part): void {
    const text = oneLine(inlineChildren(part, this.isMarkdown, '<strong>')).replace(/^[§¶]\s*|\s*[§¶]$|\s#$/g, '');
    const hashes = this.isMarkdown ? `${'#'.repeat(Number(part.tag[1]))} ` : '';
    if (text) this.apart(() => this.line(hashes + text));
  }

  private code(part: Part): void {
    const code = codeOf(part).replace(/^\n+/, '').trimEnd();
    if (!code) return void this.children(part);
    const fence = fenceFor(code, 3);
    const lines = this.isMarkdown ? [fence + languageOf(part), ...code.split('\n'), fence] : code.split('\n');
    this.apart(() => {
      for (const line of lines) this.line(line);
    });
  }

  private list(list: Part): void {
    const start = Number.parseInt(list.element.getAttribute('start') ?? '', 10);
    const step = list.element.hasAttribute('reversed') ? -1 : 1;
    const isItem = (child: Content): child is Part => isPart(child) && child.tag === 'li';
    let next = Number.isNaN(start) ? (step > 0 ? 1 : list.children.filter(isItem).length) : start;
    this.flush();
    this.needsGap ||= this.lists === 0;
    for (const child of list.children) {
      if (isItem(child)) {
        const number = (child.element as HTMLLIElement).value || next;
        this.item(child, list.tag === 'ol' ? `${number}. ` : '- ');
        next = number + step;
      } else this.write(child);
    }
    this.flush();
    this.needsGap ||= this.lists === 0;
  }

  private item(item: Part, marker: string): void {
    this.lists++;
    this.indented(marker, ' '.repeat(marker.length), item);
    this.lists--;
  }

  private table(part: Part): void {
    const table = dataTable(part);
    if (!table) return void this.apart(() => this.children(part));
    const caption = oneLine(table.loose.join(' '));
    if (caption) this.apart(() => this.line(this.isMarkdown ? escaped(caption) : caption));
    this.apart(() => {
      for (const line of tableLines(table, this.isMarkdown)) this.line(line);
    });
  }

  private indented(first: string, rest: string, part: Part): void {
    this.flush();
    const { indent, marker } = this;
    const base = indent.length > WIDEST_INDENT ? indent.slice(0, WIDEST_INDENT) : (marker ?? indent);
    this.marker = base + first;
    this.indent = indent.slice(0, WIDEST_INDENT) + rest;
    const before = this.lines.length;
    this.children(part);
    this.flush();
    this.indent = indent;
    this.marker = this.lines.length === before ? marker : undefined;
  }

  /** With an empty line before and after. */
  private apart(write: () => unknown): void {
    this.flush();
    const before = this.lines.length;
    const hadGap = this.needsGap;
    this.needsGap ||= this.marker === undefined;
    write();
    this.flush();
    this.needsGap = this.lines.length > before || hadGap;
  }

  private flush(): void {
    if (!this.pending) return;
    for (const text of this.pending.split('\n').map(oneLine)) {
      if (text) this.line(this.isMarkdown ? text.replace(/^(?=#{1,6} |>|[-+*] |[-=~]{3})/, '\\') : text);
    }
    this.pending = '';
  }

  private line(text: string): void {
    if (this.needsGap && this.lines.at(-1)) this.lines.push(this.marker === undefined ? this.indent.trimEnd() : '');
    this.lines.push((this.marker ?? this.indent) + text);
    this.marker = undefined;
    this.needsGap = false;
  }
}

/** A link around a whole card is written as the card, with the link after it. */
const spansLines = ({ tag, needsLines, hasStructure, hasBlocks, chars }: Part) =>
  needsLines || (tag === 'a' ? hasBlocks && chars > LONGEST_ROW : hasStructure || (hasBlocks && tag !== 'code'));

function codeOf(top: Part): string {
  const pieces: string[] = [];
  const endLine = () => pieces.length > 0 && !pieces.at(-1)?.endsWith('\n') && pieces.push('\n');
  const add = (content: Content) => {
    if (!isPart(content)) return void (content && pieces.push(content));
    // A copy button is no part of the code.
    if (content.tag === 'button') return;
    if (content.isBlock) endLine();
    content.children.forEach(add);
    if (content.isBlock) endLine();
  };
  add(top);
  return pieces.join('').replaceAll('\u00a0', ' ');
}

function languageOf({ element }: Part): string {
  for (const holder of [element.querySelector('code'), element, element.parentElement]) {
    const named = /(?:^|\s)(?:language|lang|highlight-source|highlight)-([\w+#-]+)/.exec(
      holder?.getAttribute('class') ?? '',
    );
    const language = named?.[1] ?? holder?.getAttribute('data-language') ?? holder?.getAttribute('data-lang');
    if (language && /^[\w+#-]{1,20}$/.test(language)) return language;
  }
  return '';
}

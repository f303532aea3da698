// A document as text, with the way back from each offset to the DOM. Each paragraph, item and cell is a line.

import { FURNITURE } from './editors.ts';

/** Stands for an image or a rule. */
export const OBJECT = '\ufffc';
export const MARKS = { bold: 1, italic: 2, underline: 4, strike: 8, code: 16 };

export interface Span {
  start: number;
  end: number;
}

export type Point = [node: Node, offset: number];

export interface Look {
  marks: number;
  link: HTMLAnchorElement | undefined;
  /** The part around it that cannot be edited, such as a mention. */
  island: Element | undefined;
}

/** Characters that follow one another in one node. */
export interface Run extends Span, Look {
  node: Text | Element;
  offset: number;
}

export interface Line extends Span {
  block: Element;
  runs: Run[];
  /** Where the caret goes if there are no runs. */
  home: Point;
}

interface Context extends Look {
  block: Element;
  blockWeight: number;
  keepsSpaces: boolean;
}

const pointBefore = (node: Node): Point => [
  node.parentNode as Node,
  Array.prototype.indexOf.call(node.parentNode?.childNodes, node),
];

/** TinyMCE saves the address in its own attribute, whatever `href` says. */
export const addressOf = (link: Element | undefined): string =>
  link?.getAttribute('data-mce-href') ?? link?.getAttribute('href') ?? '';

function within(outer: Context, element: Element, style: CSSStyleDeclaration, isBlock: boolean): Context {
  const weight = Number(style.fontWeight);
  const tag = element.localName;
  const blockWeight = isBlock ? weight : outer.blockWeight;
  const lines = style.textDecorationLine;
  let marks = outer.marks & ~MARKS.italic;
  if (!isBlock && weight < 600) marks &= ~MARKS.bold;
  else if (!isBlock && (blockWeight < 600 || tag === 'b' || tag === 'strong')) marks |= MARKS.bold;
  if (style.fontStyle !== 'normal' && !isBlock) marks |= MARKS.italic;
  if (lines.includes('underline') && tag !== 'a') marks |= MARKS.underline;
  if (lines.includes('line-through')) marks |= MARKS.strike;
  if (tag === 'code' && !isBlock) marks |= MARKS.code;
  return {
    marks,
    link: element instanceof HTMLAnchorElement && element.hasAttribute('href') ? element : outer.link,
    island: outer.island ?? (element.getAttribute('contenteditable') === 'false' ? element : undefined),
    block: isBlock ? element : outer.block,
    blockWeight,
    keepsSpaces: style.getPropertyValue('white-space-collapse') !== 'collapse',
  };
}

class Reader {
  readonly lines: Line[] = [];
  readonly pieces: string[] = [];
  private length = 0;
  private open: Line | undefined;
  /** A collapsible space, which counts only if something follows it on its line. */
  private space: [Text, number, Context] | undefined;

  read(element: Element, context: Context): void {
    for (let node = element.firstChild; node; node = node.nextSibling) {
      if (node instanceof Text) this.readText(node, context);
      else if (node instanceof Element && !node.matches(FURNITURE)) this.readElement(node, context);
    }
  }

  private readElement(element: Element, outer: Context): void {
    const style = getComputedStyle(element);
    const { display } = style;
    const tag = element.localName;
    if (display === 'none') return;
    if (tag === 'br') {
      this.line(outer.block, () => pointBefore(element));
      this.close();
    } else if (tag === 'img' || tag === 'hr') {
      if (tag === 'hr') this.close();
      this.add(element, 0, OBJECT, tag === 'hr' ? { ...outer, block: element } : outer);
      if (tag === 'hr') this.close();
    } else {
      const isBlock = !/^(inline|contents|ruby)/.test(display);
      if (isBlock) this.close();
      const before = this.lines.length;
      this.read(element, within(outer, element, style, isBlock));
      if ((tag === 'td' || tag === 'th') && this.lines.length === before) this.line(element, () => [element, 0]);
      if (isBlock) this.close();
    }
  }

  private readText(node: Text, context: Context): void {
    const pieces = context.keepsSpaces ? /[^\ufeff]+/g : /([ \t\n\r]+)|[^ \t\n\r\ufeff]+(?: [^ \t\n\r\ufeff]+)*/g;
    for (const { 0: text, 1: blank, index } of node.data.matchAll(pieces)) {
      if (!blank) this.add(node, index, text, context);
      else if (this.open) this.space ??= [node, index, context];
    }
  }

  private add(node: Text | Element, offset: number, text: string, { block, marks, link, island }: Context): void {
    const { space } = this;
    this.space = undefined;
    if (space) this.add(space[0], space[1], ' ', space[2]);
    const line = this.line(block, () => [node, offset]);
    line.end = this.length + text.length;
    line.runs.push({ start: this.length, end: line.end, node, offset, marks, link, island });
    this.pieces.push(text);
    this.length = line.end;
  }

  line(block: Element, home: () => Point): Line {
    if (this.open) return this.open;
    if (this.lines.length > 0) {
      this.pieces.push('\n');
      this.length++;
    }
    this.open = { start: this.length, end: this.length, block, runs: [], home: home() };
    this.lines.push(this.open);
    return this.open;
  }

  private close(): void {
    this.open = undefined;
    this.space = undefined;
  }
}

/** Editors swap spaces and no-break spaces as they see fit. */
export const plain = (text: string): string => text.replaceAll('\u00a0', ' ');

export class Content {
  readonly text: string;
  readonly lines: Line[];

  constructor(readonly root: HTMLElement) {
    const reader = new Reader();
    const outside = { marks: 0, link: undefined, island: undefined, block: root, blockWeight: 0, keepsSpaces: false };
    reader.read(root, { ...within(outside, root, getComputedStyle(root), true), island: undefined });
    if (reader.lines.length === 0) reader.line(root, () => [root.firstElementChild ?? root, 0]);
    this.lines = reader.lines;
    this.text = plain(reader.pieces.join(''));
  }

  get whole(): Span {
    return { start: 0, end: this.text.length };
  }

  slice = ({ start, end }: Span): string => this.text.slice(start, end);

  lineAt = (offset: number): Line => this.lines[this.lineNumber(offset)] as Line;

  linesIn = ({ start, end }: Span): Line[] => this.lines.slice(this.lineNumber(start), this.lineNumber(end) + 1);

  /** The runs in a span, cut to fit it. */
  runsIn(span: Span): Run[] {
    const runs = this.linesIn(span).flatMap((line) => line.runs);
    return runs
      .map((run) => ({ ...run, start: Math.max(run.start, span.start), end: Math.min(run.end, span.end) }))
      .filter((run) => run.start < run.end);
  }

  /** The same offset ends one node and starts the next: `side` says which is meant. */
  point(offset: number, side: 'ending' | 'starting'): Point {
    const { runs, home } = this.lineAt(offset);
    const run = runs.find(({ end }) => (side === 'ending' ? offset <= end : offset < end)) ?? runs.at(-1);
    if (!run) return home;
    const whole = run.island ?? (run.node instanceof Element && run.node);
    if (!whole) return [run.node, run.offset + offset - run.start];
    const [parent, index] = pointBefore(whole);
    return [parent, offset > run.start ? index + 1 : index];
  }

  /** The spans of the lines inside each element that `selector` matches, the nearest one counting. */
  spansOf(selector: string): Map<Element, Span> {
    const spans = new Map<Element, Span>();
    for (const { block, start, end } of this.lines) {
      const holder = block.closest(selector);
      if (holder && this.root.contains(holder)) spans.set(holder, { start: spans.get(holder)?.start ?? start, end });
    }
    return spans;
  }

  private lineNumber(offset: number): number {
    let [low, high] = [0, this.lines.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.lines[middle] as Line).end < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Joins neighbours for which `key` is the same, and leaves out those for which it is undefined. */
export function stretches<Key>(runs: Run[], key: (run: Run) => Key | undefined): (Span & { key: Key })[] {
  const joined: (Span & { key: Key })[] = [];
  for (const run of runs) {
    const [last, own] = [joined.at(-1), key(run)];
    if (own === undefined) continue;
    if (last?.key === own && last.end === run.start) last.end = run.end;
    else joined.push({ start: run.start, end: run.end, key: own });
  }
  return joined;
}

// The outline as a tree of lines. Lines never change once made, so readings of a page share those that still hold.

import type { Ref } from '../refs/registry.ts';
import { asProse, plain, REF } from './text.ts';

export type Kind =
  /** Text, perhaps with links and controls in it. */
  | 'prose'
  | 'links'
  | 'control'
  | 'heading'
  | 'container'
  | 'dialog'
  | 'frame'
  /** Prints nothing of its own: it spares the wrappers above it from copying its children. */
  | 'group';

export interface Line {
  readonly kind: Kind;
  /** Holds `REF` once for each of `refs`. */
  readonly text: string;
  readonly refs: readonly Ref[];
  readonly children: readonly Line[];
  /** Where on the page the line is. */
  readonly element: Element;
  readonly hasRefs: boolean;
  readonly hasFrames: boolean;
  /** Rises with each line made. */
  readonly serial: number;
}

/** A finished part of a line. */
export interface Atom {
  readonly inline: 'link' | 'control' | 'text';
  readonly text: string;
  readonly refs: readonly Ref[];
}

export const BREAK = Symbol('line break');

/** What an element adds to the outline. A string is raw page text. */
export type Item = string | Atom | Line | typeof BREAK;

export const NONE: readonly never[] = [];
const LARGEST_COPIED = 8;
const MOST_CONTROLS_IN_LINE = 3;

let lastSerial = 0;

export const newestSerial = (): number => lastSerial;
export const isLine = (item: Item): item is Line => typeof item === 'object' && 'kind' in item;

/** Whether the line can become a part of another. */
export const isPlain = ({ kind, children }: Line): boolean =>
  children.length === 0 && (kind === 'prose' || kind === 'links' || kind === 'control');

export function makeLine(
  kind: Kind,
  text: string,
  element: Element,
  refs: readonly Ref[] = NONE,
  children: readonly Line[] = NONE,
): Line {
  const hasRefs = refs.length > 0 || children.some((child) => child.hasRefs);
  const hasFrames = kind === 'frame' || children.some((child) => child.hasFrames);
  return { kind, text, refs, children, element, hasRefs, hasFrames, serial: ++lastSerial };
}

export function grouped(lines: readonly Line[], element: Element): readonly Line[] {
  return lines.length > LARGEST_COPIED ? [makeLine('group', '', element, NONE, lines)] : lines;
}

export function ungrouped(lines: readonly Line[]): readonly Line[] {
  return lines.length === 1 && lines[0]?.kind === 'group' ? lines[0].children : lines;
}

export function joinLines(lines: readonly Line[], separator: string, element: Element): Line {
  if (lines.length === 1) return lines[0] as Line;
  const kind = lines.every((line) => line.kind === 'links') ? 'links' : 'prose';
  const text = lines.map((line) => line.text).join(separator);
  return makeLine(
    kind,
    text,
    element,
    lines.flatMap((line) => line.refs),
  );
}

/** Closes each run of text and atoms into a line. */
export function toLines(items: readonly Item[], element: Element): Line[] {
  const lines: Line[] = [];
  let run: (string | Atom)[] = [];
  let text = '';
  const endRun = () => {
    if (run.length > 0 || /\S/.test(text)) addRun([...run, text], element, lines);
    if (run.length > 0) run = [];
    text = '';
  };
  for (const item of items) {
    if (typeof item === 'string') text += item;
    else if (item === BREAK) endRun();
    else if (isLine(item)) {
      endRun();
      lines.push(item);
    } else {
      run.push(text, item);
      text = '';
    }
  }
  endRun();
  return lines;
}

function addRun(run: (string | Atom)[], element: Element, lines: Line[]): void {
  const atoms = run.filter((part) => typeof part !== 'string');
  const hasText = run.some((part) => (typeof part === 'string' ? /\S/.test(part) : part.inline === 'text'));
  if (!hasText && atoms.some(({ inline }) => inline === 'control')) {
    for (const { inline, text, refs } of atoms) {
      lines.push(makeLine(inline === 'link' ? 'links' : 'control', text, refs[0]?.element.deref() ?? element, refs));
    }
    return;
  }
  if (atoms.filter(({ inline }) => inline === 'control').length > MOST_CONTROLS_IN_LINE) {
    // Each control keeps the text before it, which is most often its caption.
    let start = 0;
    for (const [index, part] of run.entries()) {
      if (index < run.length - 1 && (typeof part === 'string' || part.inline !== 'control')) continue;
      addRun(run.slice(start, index + 1), element, lines);
      start = index + 1;
    }
    return;
  }
  let text = '';
  let needsSpace = false;
  for (const part of run) {
    let piece = typeof part === 'string' ? plain(part) : part.text;
    if (!text) piece = typeof part === 'string' ? asProse(piece.trimStart()) : piece;
    if (!piece) continue;
    const standsApart = typeof part !== 'string' && part.inline !== 'link';
    const touches = text !== '' && !text.endsWith(' ') && !piece.startsWith(' ');
    text += touches && (needsSpace || standsApart) ? ` ${piece}` : piece;
    needsSpace = standsApart;
  }
  const kind = !hasText && atoms.every(({ inline }) => inline === 'link') ? 'links' : 'prose';
  if (text)
    lines.push(
      makeLine(
        kind,
        text.trimEnd(),
        element,
        atoms.flatMap(({ refs }) => refs),
      ),
    );
}

/** Visits the printed lines in order. Returning false from `visit` skips the children of that line. */
export function visitLines(top: Line, visit: (line: Line, depth: number) => unknown): void {
  const pending = [{ lines: [top] as readonly Line[], next: 0, depth: 0 }];
  for (let level = pending.at(-1); level; level = pending.at(-1)) {
    const line = level.lines[level.next++];
    if (!line) pending.pop();
    else if (line.kind === 'group') pending.push({ lines: line.children, next: 0, depth: level.depth });
    else if (visit(line, level.depth) !== false && line.children.length > 0) {
      pending.push({ lines: line.children, next: 0, depth: level.depth + 1 });
    }
  }
}

export function refsUnder(top: Line): Ref[] {
  const refs: Ref[] = [];
  visitLines(top, (line) => {
    for (const ref of line.refs) refs.push(ref);
    return line.hasRefs;
  });
  return refs;
}

/** The line's text with `mark` in the place of each ref. */
export function textOf({ text, refs }: Line, mark: (ref: Ref) => string): string {
  let next = 0;
  return refs.length === 0 ? text : text.replaceAll(REF, () => mark(refs[next++] as Ref));
}

// What each kind of element becomes in the outline, given what it holds.

import { nameOf } from '../dom/names.ts';
import { CONTROL_ROLES, roleOf } from '../dom/roles.ts';
import { isSeen, standInLabel } from '../dom/visibility.ts';
import { refOf } from '../refs/registry.ts';
import { boxLine, type Clickability, cardLine, controlItems, hasRefs } from './controls.ts';
import {
  BREAK,
  grouped,
  type Item,
  isPlain,
  joinLines,
  type Line,
  makeLine,
  NONE,
  toLines,
  ungrouped,
} from './lines.ts';
import { shownValue } from './states.ts';
import { clip, quoted, REF } from './text.ts';

/** What the reader has learned of an element. */
export interface Box {
  readonly element: Element;
  readonly tag: string;
  readonly role: string;
  readonly layout: 'inline' | 'block' | 'sideBySide';
  readonly clickable: Clickability;
  readonly scrolls: boolean;
}

/** Roles that get a line of their own, above what they hold. */
const CONTAINERS = new Set(
  `alert alertdialog application article banner blockquote complementary contentinfo dialog feed form grid list log main
  menu menubar navigation radiogroup region search status table tablist tabpanel toolbar tooltip tree treegrid`.split(
    /\s+/,
  ),
);
const CELLS = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);
const MEDIA = new Set(['canvas', 'video', 'audio']);
const LONGEST_JOINED = 200;
const LONGEST_CELL = 1500;
const MOST_LINKS_JOINED = 12;

export function shape(box: Box, content: Item[]): readonly Item[] {
  const { element, tag, role } = box;
  if (CONTROL_ROLES.has(role)) return controlItems(element, role, content);
  if (tag === 'iframe' || tag === 'frame' || (tag === 'object' && (element as HTMLObjectElement).contentWindow))
    return [makeLine('frame', `iframe${nameAfter(element, role)}`, element)];
  if (MEDIA.has(tag))
    return [{ inline: 'control', text: `${tag}${nameAfter(element, role)} ${REF}`, refs: [refOf(element)] }];
  const control = tag === 'label' && (element as HTMLLabelElement).control;
  if (control) return labelItems(element, control, content);
  if (!role && box.layout === 'inline' && box.clickable === 'no' && !box.scrolls) return content;
  if (role === 'progressbar' || role === 'meter') return [gauge(element, role), ...content];
  if (role === 'deletion' && content.length > 0 && box.layout === 'inline') return ['~~', ...content, '~~'];

  const lines = box.layout === 'inline' && box.clickable === 'no' ? undefined : linesOf(box, content);
  if (lines && box.clickable !== 'no' && !CONTAINERS.has(role)) {
    const clickable = clickableItems(box, content, lines);
    if (clickable) return clickable;
  }
  if (role === 'img') {
    const name = nameAfter(element, role);
    return name ? [{ inline: 'text', text: `img${name}`, refs: NONE }, ...(tag === 'svg' ? content : NONE)] : content;
  }
  const hasOwnLine = CONTAINERS.has(role) || /^(heading|group|row)$/.test(role) || CELLS.has(role) || box.scrolls;
  if (box.layout === 'inline' && !hasOwnLine) return content;
  return structure(box, lines ?? linesOf(box, content));
}

function nameAfter(element: Element, role: string): string {
  const name = nameOf(element, role);
  return name && ` ${quoted(clip(name, 300))}`;
}

function gauge(element: Element, role: string): Item {
  const value = shownValue(element);
  return { inline: 'text', text: `${role}${nameAfter(element, role)}${value && `: ${value}`}`, refs: NONE };
}

function linesOf({ element, role, layout }: Box, content: Item[]): readonly Line[] {
  const lines = toLines(content, element);
  if (role === 'row') return rowLines(ungrouped(lines), element);
  if (lines.length < 2) return lines;
  if (layout === 'sideBySide' && isShort(lines, LONGEST_JOINED) && lines.some(({ kind }) => kind === 'prose')) {
    return [joinLines(lines, ' | ', element)];
  }
  return joinLinks(lines);
}

function isShort(lines: readonly Line[], longest: number): boolean {
  return lines.every(isPlain) && lines.reduce((length, { text }) => length + text.length, 0) <= longest;
}

/** Links that follow one another with no text between them share lines. */
function joinLinks(lines: Line[]): Line[] {
  const joined: Line[] = [];
  for (const line of lines) {
    const last = joined.at(-1);
    const fits =
      line.kind === 'links' && last?.kind === 'links' && last.refs.length + line.refs.length <= MOST_LINKS_JOINED;
    if (fits) joined[joined.length - 1] = joinLines([last, line], ' ', last.element);
    else joined.push(line);
  }
  return joined;
}

/** A row is one line, unless its cells hold structures of their own. */
function rowLines(cells: readonly Line[], element: Element): readonly Line[] {
  const filled = cells.filter(({ text, kind }) => text || kind === 'group');
  if (filled.length === 0 || !cells.every(isPlain)) return filled;
  const text = cells.map((cell) => (cells.length > 1 ? cell.text.replaceAll('|', '\\|') : cell.text)).join(' | ');
  return [
    makeLine(
      'prose',
      text.trim(),
      element,
      cells.flatMap(({ refs }) => refs),
    ),
  ];
}

function cellLines(element: Element, lines: readonly Line[]): readonly Line[] {
  // An empty cell keeps its place, so that the others stay under their headers.
  if (lines.length === 0)
    return element.parentElement?.matches('tr:not([role]), [role=row]') ? [makeLine('prose', '', element)] : lines;
  const parts = ungrouped(lines).flatMap((line) => (line.text === 'list:' ? ungrouped(line.children) : [line]));
  const cell = isShort(parts, LONGEST_CELL) ? joinLines(parts, ' ', element) : undefined;
  if (!cell) return grouped(lines, element);
  const sort = /^(asc|desc)ending$/.exec(element.getAttribute('aria-sort') ?? '')?.[0];
  return [makeLine('prose', sort ? `${cell.text} [${sort}]` : cell.text, element, cell.refs)];
}

function structure(box: Box, lines: readonly Line[]): readonly Item[] {
  const { element, role, scrolls } = box;
  if (CELLS.has(role)) return cellLines(element, lines);
  if (lines.length === 0) return [BREAK];
  if (role === 'heading') return [headingLine(element, lines)];
  const name = CONTAINERS.has(role) || role === 'group' ? nameAfter(element, role) : '';
  const isContainer = CONTAINERS.has(role) ? role !== 'region' || name !== '' : name !== '';
  if (isContainer) return containerLines(box, name, lines);
  if (scrolls) return [boxLine(element, role, 'box [scrollable]', lines)];
  if (role === 'row' && element.ariaSelected === 'true') return [boxLine(element, role, 'row', lines)];
  if (role === 'listitem') return itemLines(element, lines);
  return grouped(lines, element);
}

function headingLine(element: Element, lines: readonly Line[]): Line {
  const level = Number(element.ariaLevel ?? element.localName.slice(1)) || 2;
  const head = `heading [level=${level}]:`;
  if (!lines.every(isPlain)) return makeLine('heading', head, element, NONE, lines);
  const { text, refs } = joinLines(lines, ' ', element);
  return makeLine('heading', `${head} ${text}`, element, refs);
}

function containerLines(
  { element, role, scrolls, clickable }: Box,
  name: string,
  lines: readonly Line[],
): readonly Line[] {
  const isDialog = role.endsWith('dialog');
  const only = lines.length === 1 && !isDialog ? lines[0] : undefined;
  if (role === 'list' && !name && !scrolls && only?.kind === 'links') return lines;
  const modal = isDialog && (element.ariaModal === 'true' || element.matches(':modal')) ? ' [modal]' : '';
  const busy = element.ariaBusy === 'true' ? ' [busy]' : '';
  const takesClicks = clickable === 'looks' || (clickable === 'listens' && /^(article|alert|status)$/.test(role));
  const refs = scrolls || takesClicks ? [refOf(element, role)] : NONE;
  const head = `${role}${name}${modal}${busy}${scrolls ? ' [scrollable]' : ''}${refs.length > 0 ? ` ${REF}` : ''}:`;
  if (only && isPlain(only) && /^(alert|status|tooltip)$/.test(role)) {
    return [makeLine('prose', `${head} ${only.text}`, element, [...refs, ...only.refs])];
  }
  // A legend or caption has already given its container the name.
  const children = name && lines[0]?.text === name.slice(2, -1) && isPlain(lines[0]) ? lines.slice(1) : lines;
  return [makeLine(isDialog ? 'dialog' : 'container', head, element, refs, children)];
}

/** An item's first line stands for it, and the rest go below that. */
function itemLines(element: Element, lines: readonly Line[]): readonly Line[] {
  if (lines.length === 1) return lines;
  if (isShort(lines, LONGEST_JOINED) && !element.querySelector('ul, ol')) return [joinLines(lines, ' ', element)];
  const [first, ...rest] = lines as [Line, ...Line[]];
  const children = rest.length === 1 && rest[0]?.text === 'list:' ? rest[0].children : rest;
  if (isPlain(first)) return [makeLine('prose', first.text, element, first.refs, children)];
  return [makeLine('container', 'item:', element, NONE, lines)];
}

/** Nothing, for an element that only listens on behalf of the controls in it. */
function clickableItems(box: Box, content: Item[], lines: readonly Line[]): readonly Item[] | undefined {
  const { element, role, layout } = box;
  const isRow = role === 'row' || role === 'listitem';
  if (content.some(hasRefs)) {
    const wrapsControls = lines.every(({ kind }) => kind === 'control' || kind === 'links');
    if (wrapsControls || (box.clickable === 'listens' && !isRow && !isShort(lines, LONGEST_JOINED))) return undefined;
  } else if (
    !isRow &&
    !box.scrolls &&
    isShort(lines, LONGEST_JOINED) &&
    (lines.length <= 1 || box.clickable === 'looks')
  ) {
    if (lines.length === 0 && !hasArea(element)) return undefined;
    const items = controlItems(element, role, content);
    return layout === 'inline' ? items : toLines(items, element);
  }
  if (box.scrolls) return undefined;
  return [cardLine(element, role, lines)];
}

function hasArea(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0;
}

/** A label's text is in the name of its control, and so is not said twice. */
function labelItems(label: Element, control: HTMLElement, content: Item[]): readonly Item[] {
  const seen = isSeen(control);
  const standsIn = !seen && standInLabel(control) === label;
  const own = standsIn ? controlItems(control, roleOf(control), []) : NONE;
  const names = (seen || standsIn) && CONTROL_ROLES.has(roleOf(control)) && !isNamedOtherwise(control, label);
  if (!names) return [...own, ...content];
  const kept = content.filter(hasRefs);
  return [' ', ...own, ...kept, ' '];
}

function isNamedOtherwise(control: Element, label: Element): boolean {
  const references = control.getAttribute('aria-labelledby');
  return references ? !references.split(/\s+/).includes(label.id) : control.hasAttribute('aria-label');
}

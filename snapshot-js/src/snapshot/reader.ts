// Walks the page as it is drawn, with a stack of its own so that no depth of DOM overflows the script's.

import { hasClickListener } from '../dom/discovery.ts';
import { generatedText } from '../dom/names.ts';
import { CONTROL_ROLES, roleOf } from '../dom/roles.ts';
import { watchSecrets } from '../dom/secrets.ts';
import { flatChildren, referencedBy, shadowRootOf } from '../dom/tree.ts';
import {
  escapes,
  imageOfMap,
  isClippedAway,
  isOperatedUnseen,
  isPainted,
  isSeen,
  isTransparent,
  mayClip,
  standInLabel,
} from '../dom/visibility.ts';
import { isRowOfSomeRef } from '../refs/rows.ts';
import { clickabilityOf, controlItems } from './controls.ts';
import { type Atom, BREAK, type Item, isLine, isPlain, type Line } from './lines.ts';
import { Reading, type Readings } from './readings.ts';
import { type Box, shape } from './shapes.ts';
import { isField, liveState } from './states.ts';

const NEVER_DRAWN = new Set([
  'head',
  'script',
  'style',
  'template',
  'noscript',
  'meta',
  'link',
  'title',
  'defs',
  'desc',
]);
/** Their children are fallback content or a value. */
const OPAQUE = new Set([
  'input',
  'select',
  'textarea',
  'iframe',
  'frame',
  'canvas',
  'video',
  'audio',
  'progress',
  'meter',
]);
const DRAWINGS = new Set(['path', 'use', 'circle', 'rect', 'line', 'polygon', 'polyline', 'ellipse']);

const { TEXT_NODE, ELEMENT_NODE } = Node;

/** An element that is being read. */
interface Open extends Box {
  readonly style: CSSStyleDeclaration;
  /** The next child to read. Its siblings follow, unless `listed` holds the rest in reverse. */
  next: Node | null;
  readonly listed: Node[] | undefined;
  readonly content: Item[];
  /** The reading of the nearest block or shadow host, which may be this element. */
  readonly reading: Reading;
  /** Its own text is not drawn, though a descendant may be. */
  readonly invisible: boolean;
  /** The ancestor that cuts it off. */
  readonly clipper: Element | undefined;
  readonly pointer: boolean;
  readonly inControl: boolean;
  /** Nothing that was read of it before can be trusted. */
  readonly afresh: boolean;
  /** It stands apart from the text beside it, as an inline block does. */
  readonly spaced: boolean;
  /** A list or table that listens for clicks does so for its rows. */
  readonly delegates: boolean;
  /** Whether to watch that it stays painted, which matters once it shows something itself. */
  watched: boolean;
  readonly painted: boolean;
}

export interface Scope {
  readonly readings: Readings;
  /** Blocks to leave out. */
  readonly skips?: (element: Element) => boolean;
}

/** Reads `top` and all that it draws. */
export function read(top: Element, scope: Scope): Reading {
  const whole = new Reading(top, 0);
  const style = getComputedStyle(top);
  const outside: Open = {
    element: top,
    tag: '',
    role: '',
    layout: 'block',
    clickable: 'no',
    scrolls: false,
    style,
    next: top,
    listed: [],
    content: [],
    reading: whole,
    invisible: false,
    clipper: undefined,
    pointer: false,
    inControl: false,
    afresh: false,
    spaced: false,
    delegates: false,
    watched: false,
    painted: true,
  };
  const stack = [outside];
  for (let open = stack.at(-1); open; open = stack.at(-1)) {
    const child = open.next;
    if (!child) {
      stack.pop();
      const parent = stack.at(-1);
      if (parent) close(open, parent, scope);
      continue;
    }
    open.next = open.listed ? (open.listed.pop() ?? null) : child.nextSibling;
    const type = child.nodeType;
    if (type === TEXT_NODE) addText((child as Text).data, open);
    const opened = type === ELEMENT_NODE && enter(child as Element, open, scope);
    if (opened) stack.push(opened);
  }
  whole.items = outside.content;
  return whole;
}

function addText(text: string, open: Open): void {
  if (open.invisible || open.clipper) return;
  if (!/\S/.test(text)) {
    const last = open.content.at(-1);
    const isBetweenBlocks = last === undefined ? open.layout !== 'inline' : last === BREAK || isLine(last);
    if (!isBetweenBlocks) open.content.push(text.includes('\n') && keepsBreaks(open) ? BREAK : ' ');
    return;
  }
  if (open.style.fontSize === '0px') return;
  open.watched = true;
  if (!text.includes('\n') || !keepsBreaks(open)) open.content.push(text);
  else for (const [index, line] of text.split('\n').entries()) open.content.push(index > 0 ? BREAK : '', line);
}

const keepsBreaks = ({ style }: Open) => style.whiteSpaceCollapse !== 'collapse';

function enter(element: Element, parent: Open, { readings, skips }: Scope): Open | undefined {
  const tag = element.localName;
  if (NEVER_DRAWN.has(tag)) return undefined;
  if (tag === 'br') return void parent.content.push(BREAK);

  const context = +parent.pointer | (+parent.inControl << 1) | (+!parent.clipper << 2) | (+parent.delegates << 3);
  const kept = parent.afresh ? undefined : readings.get(element, context);
  if (kept) return void adopt(kept, parent);

  parent.reading.size++;
  const style = getComputedStyle(element);
  const { display } = style;
  const painted = display !== 'none' && isPainted(element);
  const isBoxless = display === 'contents';
  if (!painted && !isBoxless) parent.reading.unpainted.push(element);
  if (!painted && !isBoxless && (!element.checkVisibility() || isTransparent(element, style))) {
    return void addUnseen(element, parent);
  }
  const isInline =
    display === 'inline' ||
    isBoxless ||
    display.startsWith('inline') ||
    display.startsWith('ruby') ||
    display === 'math';
  if (!isInline && skips?.(element)) return undefined;

  const reading = isInline && !shadowRootOf(element) ? parent.reading : new Reading(element, context);
  const clips = display !== 'inline' && !isBoxless && mayClip(style);
  let clipper = parent.clipper;
  if (clips && clipper && escapes(element, clipper)) clipper = undefined;
  if (clips && !clipper && watchClipping(element, style, reading)) clipper = element;
  const invisible = !painted && style.visibility !== 'visible';
  if (isBoxless) reading.watch(() => style.display + style.visibility);
  if ((invisible || clipper) && isField(element)) return void addUnseen(element, parent, reading);

  const hidden = invisible || clipper !== undefined;
  const role = hidden ? '' : roleOf(element);
  const isControl = CONTROL_ROLES.has(role);
  const pointer = isControl || parent.inControl || style.cursor === 'pointer';
  const mayBeClickable = !hidden && !isControl && !isBoxless && (!parent.inControl || hasClickListener(element));
  const startsPointer =
    (pointer && !parent.pointer) || (parent.delegates && element.querySelector('a, button, input') === null);
  const clickable = mayBeClickable ? clickabilityOf(element, tag, startsPointer) : 'no';
  if (DRAWINGS.has(tag) && clickable === 'no' && !role) return undefined;
  if (OPAQUE.has(tag) && isField(element)) reading.watch(liveState(element));
  if (element.hasAttribute('aria-labelledby')) {
    for (const label of referencedBy(element, 'aria-labelledby')) readings.depend(element, label);
  }
  const listed = childrenIfNotOwn(element, tag, style, reading, readings)?.reverse();
  const sideBySide = display.endsWith('flex') && !style.flexDirection.startsWith('column');
  return {
    element,
    tag,
    role,
    layout: isInline ? 'inline' : sideBySide ? 'sideBySide' : 'block',
    clickable,
    scrolls:
      clips && !hidden && !isControl && /auto|scroll/.test(style.overflow) && reading.watch(() => isScrollBox(element)),
    style,
    next: listed ? (listed.pop() ?? null) : element.firstChild,
    listed,
    content: [],
    reading,
    invisible,
    clipper,
    pointer,
    // The items of a list box or a tree are controls in their own right, and may be merely clickable.
    inControl: parent.inControl || (isControl && role !== 'listbox' && role !== 'combobox'),
    afresh: parent.afresh || readings.isChangedBelow(element) || isRowOfSomeRef(element),
    spaced: isInline && display !== 'inline' && !isBoxless,
    delegates: hasClickListener(element) && /^(ul|ol|tbody)$/.test(tag),
    watched: isControl || clickable !== 'no' || role === 'img' || OPAQUE.has(tag),
    painted,
  };
}

function adopt(reading: Reading, parent: Open): void {
  parent.reading.inner.push(reading);
  parent.reading.size += reading.size;
  for (const item of reading.items) parent.content.push(item);
}

/** Some elements that are not drawn can be operated all the same. */
function addUnseen(element: Element, parent: Open, reading = parent.reading): void {
  if (reading !== parent.reading) adopt(reading, parent);
  if (parent.invisible || parent.clipper) return;
  if (isField(element) && !standInLabel(element) && parent.reading.watch(() => isOperatedUnseen(element))) {
    parent.reading.watch(liveState(element));
    parent.content.push(...controlItems(element, roleOf(element), []));
  }
}

/** Whether the element is clipped away. A box in the flow is watched by its height alone, which is quick to read. */
function watchClipping(element: Element, style: CSSStyleDeclaration, reading: Reading): boolean {
  const isClipped = () => isClippedAway(element, style);
  if (/absolute|fixed/.test(style.position) || element.clientHeight <= 1 || element.clientWidth <= 1)
    return reading.watch(isClipped);
  return reading.watch(() => element.clientHeight <= 1 || element.clientWidth <= 1);
}

function isScrollBox(element: Element): boolean {
  if (element === document.documentElement) return false;
  if (element === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return false;
  return element.scrollHeight > element.clientHeight + 8 || element.scrollWidth > element.clientWidth + 8;
}

/** The nodes drawn inside the element, where those are not simply its children. */
function childrenIfNotOwn(
  element: Element,
  tag: string,
  style: CSSStyleDeclaration,
  reading: Reading,
  readings: Readings,
): Node[] | undefined {
  if (OPAQUE.has(tag)) return [];
  const root = shadowRootOf(element);
  if (root) {
    readings.observe(root);
    watchSecrets(root);
  } else if (tag.includes('-')) {
    reading.watch(() => shadowRootOf(element));
  }

  if (tag === 'details' && !element.hasAttribute('open'))
    return flatChildren(element).filter((child) => child.nodeName === 'SUMMARY');
  if (reading.element === element && style.contentVisibility === 'hidden') {
    reading.watch(() => style.contentVisibility);
    return [];
  }
  return root || tag === 'slot' ? flatChildren(element) : undefined;
}

function close(open: Open, parent: Open, { readings }: Scope): void {
  const { element, reading, content } = open;
  const hidden = open.invisible || open.clipper !== undefined;
  if (open.watched && open.painted) reading.painted.push(element);
  if (!hidden) addExtras(open, readings);
  const items = hidden ? content : shape(open, content);
  const placed = open.spaced
    ? spacedOut(items)
    : open.layout === 'inline' || items.every(isLine)
      ? items
      : ([BREAK, ...items, BREAK] as const);
  if (reading === parent.reading) {
    for (const item of placed) parent.content.push(item);
    return;
  }
  reading.items = placed;
  readings.keep(reading);
  adopt(reading, parent);
}

/** An inline block of one line stays within the line around it. */
function spacedOut(items: readonly Item[]): Item[] {
  const only = items.length === 1 ? items[0] : undefined;
  return [' ', ...(only && isLine(only) && isPlain(only) ? [asAtom(only)] : items), ' '];
}

const asAtom = ({ kind, text, refs }: Line): Atom => ({
  inline: kind === 'links' ? 'link' : kind === 'control' ? 'control' : 'text',
  text,
  refs,
});

/** What is drawn or operated here but is no child. */
function addExtras({ element, tag, content, reading, role, inControl }: Open, readings: Readings): void {
  const control = tag === 'label' && (element as HTMLLabelElement).control;
  if (control) {
    readings.depend(element, control);
    if (isField(control) && standInLabel(control) && !isSeen(control)) reading.watch(liveState(control));
  } else if (tag === 'map' && imageOfMap(element as HTMLMapElement)) {
    for (const area of element.querySelectorAll('area[href]')) content.push(...controlItems(area, 'link', []));
  } else if (
    content.length === 0 &&
    !CONTROL_ROLES.has(role) &&
    role !== 'img' &&
    !inControl &&
    !element.firstChild &&
    element.hasAttribute('class')
  ) {
    const text = generatedText(element, '::before') + generatedText(element, '::after');
    if (/[\p{L}\p{N}]{2}/u.test(text)) content.push(text);
  }
}

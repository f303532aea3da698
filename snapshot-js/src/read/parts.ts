// What a person can see of the page, as a tree that is shallow enough to be written out by recursion.

import {
  escapes,
  flatChildren,
  isClippedAway,
  isEditingHost,
  isPainted,
  isSeen,
  isShown,
  isTransparent,
  shadowRootOf,
} from '../core.ts';

/** Text has its white space collapsed, outside code blocks. A line feed in it is a break that is drawn. */
export type Content = Part | string;

export interface Part {
  /** The HTML tag that says what it is, which ARIA or style may have decided. */
  readonly tag: string;
  readonly element: Element;
  readonly children: Content[];
  readonly isBlock: boolean;
  readonly isSideBySide: boolean;
  chars: number;
  linkChars: number;
  hasBlocks: boolean;
  /** It holds a heading, list, table, quotation, code block or frame. */
  hasStructure: boolean;
  /** It holds something that no single line can stand for. */
  needsLines: boolean;
}

/** Below this depth, mere containers add their content to an ancestor. Below twice that, all elements do. */
const DEEPEST_CONTAINER = 100;

const words = (list: string) => new Set(list.split(' '));
const NEVER_DRAWN = words('head script style template noscript meta link title defs desc symbol rp');
/** Their children are fallback content or a value. */
const LEAVES = words('img input select textarea iframe canvas video audio progress meter hr math');
const STRUCTURE = words('h1 h2 h3 h4 h5 h6 ul ol dl table pre blockquote iframe');
const NEEDS_LINES = words('table pre iframe');
const TAG_OF_TAG = new Map(Object.entries({ frame: 'iframe', b: 'strong', i: 'em', s: 'del', strike: 'del' }));
for (const tag of ['tt', 'kbd', 'samp']) TAG_OF_TAG.set(tag, 'code');
const TAG_OF_ROLE = new Map(
  Object.entries({
    table: 'table',
    grid: 'table',
    treegrid: 'table',
    row: 'tr',
    cell: 'td',
    gridcell: 'td',
    columnheader: 'th',
    rowheader: 'th',
    list: 'ul',
    listitem: 'li',
  }),
);

interface Open {
  readonly part: Part;
  readonly isOwnPart: boolean;
  readonly style: CSSStyleDeclaration;
  /** The next child to read. Its siblings follow, unless `listed` holds the rest in reverse. */
  next: Node | null;
  readonly listed: Node[] | undefined;
  readonly isInvisible: boolean;
  readonly clipper: Element | undefined;
  readonly inCode: boolean;
  /** What sets it apart from the text after it, where no part of its own does. */
  readonly gap: string;
}

export const isPart = (content: Content): content is Part => typeof content !== 'string';

export function newPart(tag: string, element: Element, isBlock: boolean, isSideBySide = false): Part {
  const [hasBlocks, hasStructure, needsLines] = [false, false, false];
  return {
    tag,
    element,
    children: [],
    isBlock,
    isSideBySide,
    chars: 0,
    linkChars: 0,
    hasBlocks,
    hasStructure,
    needsLines,
  };
}

/** Visits the parts below `top` in order, and those below each for which `visit` does not return false. */
export function visitParts(top: Part, visit: (part: Part) => unknown): void {
  for (const child of top.children) if (isPart(child) && visit(child) !== false) visitParts(child, visit);
}

/** `withTyped` includes the fields and editors, which hold what a person has typed. */
export function partsOf(top: Element, withTyped: boolean): Part {
  const whole = newPart('div', top, true);
  if (top !== document.documentElement && top.checkVisibility() && !isSeen(top) && !isShown(top)) return whole;
  const stack: Open[] = [
    {
      part: whole,
      isOwnPart: false,
      style: getComputedStyle(top),
      next: top,
      listed: [],
      isInvisible: false,
      clipper: undefined,
      inCode: false,
      gap: '',
    },
  ];
  for (let open = stack.at(-1); open; open = stack.at(-1)) {
    const child = open.next;
    if (!child) {
      stack.pop();
      close(open, stack.at(-1)?.part ?? whole);
      continue;
    }
    open.next = open.listed ? (open.listed.pop() ?? null) : child.nextSibling;
    const type = child.nodeType;
    if (type === Node.TEXT_NODE) addText((child as Text).data, open);
    const opened = type === Node.ELEMENT_NODE && enter(child as Element, open, stack.length, withTyped);
    if (opened) stack.push(opened);
  }
  return whole;
}

function addText(data: string, { part, style, isInvisible, clipper, inCode }: Open): void {
  if (isInvisible || clipper) return;
  const isBlank = !/\S/.test(data);
  if (!isBlank && style.fontSize === '0px') return;
  const keepsBreaks = data.includes('\n') && style.whiteSpaceCollapse !== 'collapse';
  const isVerbatim = inCode && (keepsBreaks || !data.includes('\n'));
  const text = isVerbatim ? data : data.replace(keepsBreaks ? /[^\S\n]+/g : /\s+/g, ' ');
  part.children.push(text);
  if (!isBlank) part.chars += text.length;
}

function enter(element: Element, parent: Open, depth: number, withTyped: boolean): Open | undefined {
  const name = element.localName;
  if (NEVER_DRAWN.has(name)) return undefined;
  const isField = name === 'input' || name === 'select' || name === 'textarea';
  if (!withTyped && (isField || isEditingHost(element))) return undefined;
  if (name === 'svg' && !element.querySelector('text, foreignObject')) return undefined;

  const style = getComputedStyle(element);
  const { display } = style;
  if (name === 'br') return void (display === 'none' || parent.clipper || parent.part.children.push('\n'));
  if (isField) {
    // Pages hide a native control behind a drawing of their own.
    if (isShown(element)) parent.part.children.push(newPart(name, element, false));
    return undefined;
  }
  if (display === 'none') return undefined;
  const isBoxless = display === 'contents';
  const painted = isPainted(element);
  if (!painted && !isBoxless && (!element.checkVisibility() || isTransparent(element, style))) return undefined;

  const isFlowing = display === 'inline' || isBoxless || display.startsWith('ruby') || display === 'math';
  const isBlock = !isFlowing && !display.startsWith('inline');
  let clipper = parent.clipper;
  if (!isFlowing && clipper && escapes(element, clipper)) clipper = undefined;
  if (!isFlowing && !clipper && isClippedAway(element, style)) clipper = element;
  const isInvisible = !painted && style.visibility !== 'visible';

  const tag = tagOf(element, name, isBlock && !parent.inCode ? style : undefined);
  const isLeaf = LEAVES.has(tag);
  const isHidden = isInvisible || clipper !== undefined;
  const isContainer = (tag === 'div' || tag === 'span') && !element.hasAttribute('role');
  const isOwnPart = !isHidden && (isLeaf || depth < DEEPEST_CONTAINER || (!isContainer && fits(parent.part)));
  const isSideBySide = display.endsWith('flex') && !style.flexDirection.startsWith('column');
  const part = isOwnPart ? newPart(tag, element, isBlock, isSideBySide) : parent.part;
  if (isOwnPart && depth >= DEEPEST_CONTAINER) depthsBelow.set(part, (depthsBelow.get(parent.part) ?? 0) + 1);
  const gap = isBlock ? (isOwnPart || isHidden ? '' : '\n') : isFlowing || parent.inCode || tag === 'code' ? '' : ' ';
  if (gap) parent.part.children.push(gap);

  const listed = isLeaf ? [] : childrenIfNotOwn(element, name, isFlowing ? undefined : style)?.reverse();
  const next = listed ? (listed.pop() ?? null) : element.firstChild;
  return { part, isOwnPart, style, next, listed, isInvisible, clipper, inCode: parent.inCode || tag === 'pre', gap };
}

/** How many parts lie between a part and the depth at which containers end. */
const depthsBelow = new WeakMap<Part, number>();
const fits = (parent: Part) => (depthsBelow.get(parent) ?? 0) < DEEPEST_CONTAINER;

function tagOf(element: Element, name: string, blockStyle: CSSStyleDeclaration | undefined): string {
  const role = element.getAttribute('role');
  if (role === 'heading') return `h${/^[1-6]$/.exec(element.getAttribute('aria-level') ?? '')?.[0] ?? 2}`;
  if (name === 'table' && (role === 'presentation' || role === 'none')) return 'div';
  const byRole = role && name !== 'ol' && name !== 'a' && TAG_OF_ROLE.get(role);
  if (byRole) return byRole;
  // Editors and highlighters draw code without a `pre`.
  const mayBeCode = blockStyle && (name === 'div' || name === 'code') && blockStyle.whiteSpaceCollapse === 'preserve';
  const isMonospace = mayBeCode && /mono|courier|consol|menlo/i.test(blockStyle.fontFamily);
  if (isMonospace && !element.closest('h1, h2, h3, h4, h5, h6, td, th')) return 'pre';
  return TAG_OF_TAG.get(name) ?? name;
}

function childrenIfNotOwn(element: Element, name: string, boxStyle?: CSSStyleDeclaration): Node[] | undefined {
  if (name === 'details' && !element.hasAttribute('open'))
    return flatChildren(element).filter((child) => child.nodeName === 'SUMMARY');
  if (boxStyle?.contentVisibility === 'hidden') return [];
  return name === 'slot' || shadowRootOf(element) ? flatChildren(element) : undefined;
}

function close({ part, isOwnPart, gap }: Open, parent: Part): void {
  if (isOwnPart) {
    parent.children.push(part);
    parent.chars += part.chars;
    if (part.tag === 'a') part.linkChars = part.chars;
    parent.linkChars += part.linkChars;
    parent.hasBlocks ||= part.isBlock || part.hasBlocks;
    parent.hasStructure ||= part.hasStructure || STRUCTURE.has(part.tag);
    parent.needsLines ||= part.needsLines || NEEDS_LINES.has(part.tag);
  }
  if (gap) parent.children.push(gap);
}

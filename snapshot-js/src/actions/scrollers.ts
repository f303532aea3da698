// Finding and moving whatever scrolls.

import { flatParent } from '../dom/tree.ts';
import { type Host, PageError } from '../host.ts';
import { describe } from '../refs/index.ts';
import { type ElementId, elementOf, handleOf } from './handles.ts';
import { elementAt, type Point } from './hit-test.ts';
import { closestFlat } from './search.ts';
import { painted } from './timing.ts';

export const viewportScroller = () => document.scrollingElement ?? document.documentElement;

function canScroll(element: Element, horizontally: boolean): boolean {
  const room = horizontally ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  if (room < 1) return false;
  const overflow = (box: Element) => getComputedStyle(box)[horizontally ? 'overflowX' : 'overflowY'];
  const rootOverflow = overflow(document.documentElement);
  // The body's overflow is the viewport's, unless the root has its own.
  if (element === viewportScroller())
    return !/hidden|clip/.test(rootOverflow === 'visible' ? overflow(document.body) : rootOverflow);
  if (element === document.body && rootOverflow === 'visible') return false;
  return /auto|scroll/.test(overflow(element));
}

export function scrollerAround(start: Element | null, horizontally: boolean): Element | null {
  const found = closestFlat(start, (element) => canScroll(element, horizontally));
  return found ?? (canScroll(viewportScroller(), horizontally) ? viewportScroller() : null);
}

/** The page itself if it scrolls, else the scroller that fills most of the window. */
function mainScroller(horizontally: boolean): Element | null {
  if (canScroll(viewportScroller(), horizontally) && !document.querySelector(':modal')) return viewportScroller();
  const spots = [0.5, 0.2, 0.8].flatMap((x) => [0.5, 0.2, 0.8].map((y) => ({ x: x * innerWidth, y: y * innerHeight })));
  const scrollers = spots.flatMap((spot) => scrollerAround(elementAt(spot), horizontally) ?? []);
  const share = (scroller: Element) => scrollers.filter((other) => other === scroller).length;
  return scrollers.toSorted((a, b) => share(b) - share(a))[0] ?? null;
}

/** Where in the window to try an element, when sticky bars cover the usual places. */
const HEIGHTS = [0.75, 0.25, 0.9, 0.1, 0.62, 0.38];

/** Scrolls to one place after another, as long as the caller keeps asking. It ends centred. */
export function* placements(element: Element, offset?: () => Point): Generator<void> {
  const place = (block: ScrollLogicalPosition) => element.scrollIntoView({ block, inline: block, behavior: 'instant' });
  for (const block of ['center', 'end', 'start'] as const) {
    place(block);
    yield;
  }
  for (const height of HEIGHTS) {
    const box = element.getBoundingClientRect();
    const { x, y } = offset?.() ?? { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const left = x < 0 || x > innerWidth ? x - innerWidth / 2 : 0;
    scrollerAround(flatParent(element), false)?.scrollBy({ left, top: y - height * innerHeight, behavior: 'instant' });
    yield;
  }
  place('center');
}

interface Movement {
  target?: ElementId;
  dx: number;
  dy: number;
  /** A position on one axis, in pixels or as a share of the way. */
  to?: { horizontally: boolean; pixels?: number; share?: number };
}

export async function scroll({ target, dx, dy, to }: Movement, host: Host) {
  const element = target && (await elementOf(target, host));
  const horizontally = to?.horizontally ?? Math.abs(dx) > Math.abs(dy);
  const scroller = element ? scrollerAround(element, horizontally) : mainScroller(horizontally);
  if (!scroller) return null;
  const room = horizontally
    ? scroller.scrollWidth - scroller.clientWidth
    : scroller.scrollHeight - scroller.clientHeight;
  const before = [scroller.scrollLeft, scroller.scrollTop].join();
  if (to) {
    // Positions run from zero down to negative numbers in a right-to-left or bottom-up scroller.
    const side = horizontally ? 'left' : 'top';
    scroller.scrollTo({ [side]: -room, behavior: 'instant' });
    scroller.scrollBy({ [side]: to.pixels ?? (to.share ?? 0) * room, behavior: 'instant' });
  } else scroller.scrollBy({ left: dx, top: dy, behavior: 'instant' });
  const moved = before !== [scroller.scrollLeft, scroller.scrollTop].join();
  if (moved) await painted();
  return { scroller: handleOf(scroller), horizontally, moved };
}

export async function scrollPosition(
  { scroller, horizontally }: { scroller: ElementId; horizontally: boolean },
  host: Host,
) {
  const box = await elementOf(scroller, host);
  const [at, room] = horizontally
    ? [box.scrollLeft, box.scrollWidth - box.clientWidth]
    : [box.scrollTop, box.scrollHeight - box.clientHeight];
  const position = Math.round(Math.abs(at));
  const end = position >= room - 1 ? ' (the end)' : '';
  const what = box === viewportScroller() ? 'The page' : await describe(box, host);
  return `${what} is at ${horizontally ? 'x' : 'y'}=${position} of ${room} px${end}`;
}

export async function reveal({ target }: { target: ElementId }, host: Host): Promise<string> {
  const element = await elementOf(target, host);
  const label = await describe(element, host);
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  await painted();
  const { bottom, right, top, left } = element.getBoundingClientRect();
  if (element.isConnected && (bottom < 0 || right < 0 || top > innerHeight || left > innerWidth)) {
    throw new PageError('NOT_ACTIONABLE', `${label} cannot be scrolled into view. Open whatever holds it first.`);
  }
  return label;
}

// Waits until a person could act on an element, brings it into view, and finds where to press.

import { collapse } from '../dom/names.ts';
import { isDisabled } from '../dom/roles.ts';
import { flatParent } from '../dom/tree.ts';
import { isShown } from '../dom/visibility.ts';
import { type Host, PageError } from '../host.ts';
import { describe } from '../refs/index.ts';
import { expectPress } from './guard.ts';
import { type Attempt, type ElementId, elementOf, handleOf } from './handles.ts';
import { elementAt, isWithin, type Point, type Reach, reach, surfacesOf } from './hit-test.ts';
import { quote } from './quote.ts';
import { placements } from './scrollers.ts';
import { closestFlat, isControl } from './search.ts';
import { beginAction } from './settle.ts';
import { nextFrame, painted } from './timing.ts';

/** A press must land on its element. A hover needs no enabled one. A drop goes to whatever the drag has put on top. */
type Purpose = 'press' | 'hover' | 'drop';

const placeOf = (element: Element) => JSON.stringify(element.getBoundingClientRect());

const MOVING = /^(transform|translate|scale|left|top|right|bottom|inset|margin.*|width|height|offsetDistance)$/;
const STILLNESS_MS = 1000;

function isAnimated(element: Element): boolean {
  return document.getAnimations().some(({ effect, playState }) => {
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
    if (!effect.target || !isWithin(element, effect.target)) return false;
    const ends = Number.isFinite(effect.getComputedTiming().endTime);
    return ends && effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOVING.test(property)));
  });
}

/** Gives up on an element that never rests: the guard then decides. */
async function stillness(element: Element): Promise<void> {
  const end = performance.now() + STILLNESS_MS;
  await nextFrame();
  for (let last = ''; last !== placeOf(element) && performance.now() < end; await nextFrame()) last = placeOf(element);
}

/** The browser routes input between frames by what was last drawn. */
const involvesFrames = () => window.length > 0 || window !== top || document.querySelector('iframe') !== null;

export async function bringIntoReach(element: Element): Promise<Reach> {
  let found = reach(element);
  if ('point' in found) return found;
  for (const _ of placements(surfacesOf(element).at(-1) ?? element)) {
    found = reach(element);
    if ('point' in found) break;
  }
  if (!('point' in found)) {
    for (const _ of placements(element)) if ('point' in reach(element)) break;
  } else if (involvesFrames()) await painted();
  return reach(element);
}

export async function obstacle(
  label: string,
  element: Element,
  cover: Element | undefined,
  host: Host,
): Promise<string> {
  if (!cover) return `${label} is outside the window, and no scrolling brings it in. Open whatever holds it first`;
  const modal = document.querySelector(':modal');
  const isBehindModal = modal && !isWithin(element, modal);
  if (isWithin(element, cover) && !isBehindModal) return `${label} takes no pointer input: it is inert or cut off`;
  const floats = (box: Element) => /fixed|sticky/.test(getComputedStyle(box).position) && !isWithin(element, box);
  const layer = isBehindModal ? modal : (closestFlat(cover, floats) ?? closestFlat(cover, isControl) ?? cover);
  const description = await describe(layer, host);
  const text = layer instanceof HTMLElement ? collapse(layer.innerText) : '';
  const gist = text && !description.includes(text.slice(0, 20)) ? ` (${quote(text, 100)})` : '';
  return `${label} is covered by ${description}${gist}. Close or answer that first`;
}

/** Why a person could not use the element yet, wherever it is. */
export function unusable(element: Element, label: string, mustBeEnabled: boolean): string | undefined {
  if (!isShown(element)) return `${label} is not visible. Open or hover over whatever holds it first`;
  const control = element instanceof HTMLLabelElement ? element.control : closestFlat(element, isControl);
  return mustBeEnabled && isDisabled(control ?? element) ? `${label} is disabled` : undefined;
}

interface Aiming {
  target: ElementId;
  viewer: string;
  purpose: Purpose;
  /** The last press missed, so something moves without an animation to show for it. */
  careful: boolean;
}

export async function aim({ target, viewer, purpose, careful }: Aiming, host: Host): Promise<Attempt<object>> {
  const element = await elementOf(target, host);
  await beginAction({ viewer }, host);
  const label = await describe(element, host);
  const wait = unusable(element, label, purpose === 'press');
  if (wait) return { wait };
  const select = element.closest('select');
  if (purpose === 'press' && select && !select.multiple && select.size < 2) {
    const index = element instanceof HTMLOptionElement ? element.index : undefined;
    return { ready: { label, id: handleOf(select), x: 0, y: 0, menu: { index } } };
  }
  if (careful || isAnimated(element)) await stillness(element);
  let found = await bringIntoReach(element);
  if (!element.isConnected) return { wait: `${label} keeps being replaced` };
  if (!('point' in found) && found.cover && purpose === 'drop') {
    const box = element.getBoundingClientRect();
    found = { point: { x: box.x + box.width / 2, y: box.y + box.height / 2 } };
  }
  if (!('point' in found)) return { wait: await obstacle(label, element, found.cover, host) };
  if (purpose === 'press') expectPress(element, found.point);
  const { x, y } = element.getBoundingClientRect();
  return { ready: { label, id: handleOf(element), ...found.point, inset: [found.point.x - x, found.point.y - y] } };
}

/** Where a point of the frame that `owner` shows lies in this one. */
export function outOfFrame(owner: HTMLElement, { x, y }: Point): Point {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const [scaleX, scaleY] = [box.width / owner.offsetWidth || 1, box.height / owner.offsetHeight || 1];
  return {
    x: box.x + (owner.clientLeft + Number.parseFloat(style.paddingLeft) + x) * scaleX,
    y: box.y + (owner.clientTop + Number.parseFloat(style.paddingTop) + y) * scaleY,
  };
}

type ThroughFrame = Point & { label: string; purpose: Purpose; careful: boolean };

export async function aimThroughFrame(inner: ThroughFrame, host: Host, owner: HTMLElement): Promise<Attempt<Point>> {
  if (!isShown(owner)) return { wait: `${inner.label} is in a frame that is not visible` };
  if (inner.careful || isAnimated(owner)) await stillness(owner);
  const point = () => outOfFrame(owner, inner);
  const isOpen = () => elementAt(point()) === owner;
  if (!isOpen()) {
    for (const _ of placements(owner, point)) if (isOpen()) break;
    await painted();
  }
  if (!isOpen()) return { wait: await obstacle(inner.label, owner, elementAt(point()) ?? undefined, host) };
  if (inner.purpose === 'press') expectPress(undefined, point());
  return { ready: point() };
}

export async function aimAtPoint({ x, y, viewer }: Point & { viewer: string }, host: Host) {
  const hit = elementAt({ x, y });
  if (!hit) {
    const size = `${innerWidth}×${innerHeight}`;
    throw new PageError('BAD_ARGUMENT', `${x},${y} is outside the window, which is ${size} CSS pixels. Scroll first.`);
  }
  await beginAction({ viewer }, host);
  const control = closestFlat(hit, isControl);
  const label = `${await describe(control ?? hit, host)} at ${x},${y}`;
  if (control && isDisabled(control)) throw new PageError('NOT_ACTIONABLE', `${label} is disabled.`);
  return label;
}

export const windowSize = () => [innerWidth, innerHeight];

/** Whether `cover` is a part of the same widget: a placeholder over a field, or the thumb around a slider's input. */
export function isDecoration(cover: Element, field: Element): boolean {
  const parent = flatParent(field);
  const widget = [parent, parent && flatParent(parent)].find((above) => above && isWithin(cover, above));
  if (!widget || widget === document.body || widget === document.documentElement) return false;
  const isSimilarInSize =
    cover.getBoundingClientRect().height <= 2 * Math.max(field.getBoundingClientRect().height, 24);
  return isSimilarInSize && getComputedStyle(cover).position !== 'fixed';
}

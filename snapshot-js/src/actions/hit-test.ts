// Where a pointer would land on an element, and what is in the way.

import { labelsOf } from '../dom/labels.ts';
import { flatParent, shadowRootOf } from '../dom/tree.ts';
import { imageOfMap, isShown } from '../dom/visibility.ts';
import { closestFlat, isControl } from './search.ts';

export interface Point {
  x: number;
  y: number;
}

export function elementAt({ x, y }: Point): Element | null {
  let hit = document.elementFromPoint(x, y);
  for (let root = hit && shadowRootOf(hit); root; ) {
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner === hit || inner.getRootNode() !== root) break;
    hit = inner;
    root = shadowRootOf(inner);
  }
  return hit;
}

export const isWithin = (inner: Element | null, outer: Element): boolean =>
  closestFlat(inner, (above) => above === outer) !== null;

/** The element, then the labels that operate it. */
export const surfacesOf = (element: Element): Element[] => [element, ...labelsOf(element).filter(isShown)];

/** `nested` is a control inside the element, which would take the press for itself. */
type Landing = 'on' | 'nested' | 'off';

export function landing(hit: Element | null, element: Element): Landing {
  if (!hit) return 'off';
  for (const surface of surfacesOf(element)) {
    if (!isWithin(hit, surface)) continue;
    const inner = closestFlat(hit, (above) => above === surface || above === element || isControl(above));
    if (inner === surface || inner === element) return 'on';
    return surface === element ? 'nested' : 'off';
  }
  // Text that a slot draws inside the element is hit as part of the host.
  const root = shadowRootOf(hit);
  if (root && isWithin(element, hit) && element.querySelector('slot')) return 'on';
  // A caption that lets the pointer through stands for whatever holds it.
  const passesThrough = !isControl(element) && getComputedStyle(element).pointerEvents === 'none';
  return passesThrough && isWithin(flatParent(element), hit) && isControl(hit) ? 'on' : 'off';
}

const hasArea = ({ width, height }: DOMRect) => width > 0 && height > 0;

export function boxesOf(element: Element): DOMRect[] {
  if (element instanceof HTMLAreaElement) {
    const image = imageOfMap(element.closest('map'));
    return image ? [areaBox(element, image.getBoundingClientRect())] : [];
  }
  const own = [...element.getClientRects()].filter(hasArea);
  if (own.length > 0) return own;
  const contents = document.createRange();
  contents.selectNodeContents(shadowRootOf(element) ?? element);
  return [...contents.getClientRects()].filter(hasArea);
}

function areaBox({ coords, shape }: HTMLAreaElement, image: DOMRect): DOMRect {
  const numbers = coords.split(/[\s,]+/).map(Number);
  const [x = 0, y = 0, radius = 0] = numbers;
  if (numbers.length < 3) return image;
  if (shape.startsWith('circ')) return new DOMRect(image.x + x - radius, image.y + y - radius, 2 * radius, 2 * radius);
  const [xs = [], ys = []] = [0, 1].map((axis) => numbers.filter((_, index) => index % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

const FRACTIONS = [0.5, 0.25, 0.75, 0.05, 0.95];
const MOST_BOXES = 6;

/** Points of the box that are in the viewport, the middle first. */
function* pointsIn(box: DOMRect): Generator<Point> {
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  if (width <= 0 || height <= 0) return;
  // Mouse events carry whole pixels, so aim at one where the box is large enough.
  const along = (start: number, length: number, fraction: number) =>
    length >= 4
      ? Math.min(Math.ceil(start + (length - 1) * fraction), Math.floor(start + length - 1))
      : start + length / 2;
  for (const down of FRACTIONS) {
    for (const across of FRACTIONS) yield { x: along(left, width, across), y: along(top, height, down) };
  }
}

export type Reach = { point: Point } | { cover: Element | undefined };

/** A point where the element can be pressed as the page is scrolled now. */
export function reach(element: Element): Reach {
  let nested: Point | undefined;
  let cover: Element | undefined;
  for (const surface of surfacesOf(element)) {
    for (const box of boxesOf(surface).slice(0, MOST_BOXES)) {
      for (const point of pointsIn(box)) {
        const hit = elementAt(point);
        const outcome = landing(hit, element);
        if (outcome === 'on') return { point };
        if (outcome === 'nested') nested ??= point;
        else cover ??= hit ?? undefined;
      }
    }
  }
  return nested ? { point: nested } : { cover };
}

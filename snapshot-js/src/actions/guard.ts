// Checks a press as it arrives. The page can change between aiming and pressing; a press that would miss is swallowed.

import { elementAt, landing, type Point } from './hit-test.ts';

export type Verdict = 'hit' | 'missed' | 'unseen';

interface Expectation {
  /** None where the press is meant for a frame inside this one. */
  element: Element | undefined;
  point: Point;
  verdict: Verdict;
  until: number;
  placeAtPress?: string;
}

const EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
/** Should the server never come back, the person's own clicks must not be held for long. */
const LIFE_MS = 10_000;
const SLACK_PX = 3;

let expected: Expectation | undefined;

const placeOf = (element: Element) => JSON.stringify(element.getBoundingClientRect());

function judge(expectation: Expectation, event: MouseEvent): Verdict {
  const { element, verdict } = expectation;
  const isOnTarget = () => element && landing(elementAt({ x: event.clientX, y: event.clientY }), element) !== 'off';
  if (verdict === 'unseen') {
    expectation.placeAtPress = element && placeOf(element);
    return isOnTarget() ? 'hit' : 'missed';
  }
  // A menu that opens over its button on the press is no miss; an element that slid from under the pointer is.
  const endsFirstClick = event.type === 'click' && event.detail === 1 && expectation.placeAtPress !== undefined;
  if (verdict !== 'hit' || !endsFirstClick || !element?.checkVisibility()) return verdict;
  const slid = placeOf(element) !== expectation.placeAtPress && !isOnTarget();
  expectation.placeAtPress = undefined;
  return slid ? 'missed' : 'hit';
}

function inspect(event: Event): void {
  if (!expected || !event.isTrusted || !(event instanceof MouseEvent) || performance.now() > expected.until) return;
  const { x, y } = expected.point;
  const isAtPoint = Math.abs(event.clientX - x) <= SLACK_PX && Math.abs(event.clientY - y) <= SLACK_PX;
  // A frame may have moved as a whole, which shifts the point within it.
  if (!isAtPoint && window === top) return;
  expected.verdict = judge(expected, event);
  if (expected.verdict !== 'missed') return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function expectPress(element: Element | undefined, point: Point): void {
  // Adding them again does nothing, unless `document.open` has removed them.
  listen();
  expected = { element, point, verdict: 'unseen', until: performance.now() + LIFE_MS };
}

export function pressVerdict(): Verdict {
  const verdict = expected?.verdict ?? 'unseen';
  expected = undefined;
  return verdict;
}

function listen(): void {
  for (const type of EVENTS) addEventListener(type, inspect, true);
}

// At once, so as to come before the page's own listeners.
listen();

// Whether a person can see an element. Being scrolled out of view does not count as hidden.

import { labelsOf } from './labels.ts';
import { flatChildren, flatParent } from './tree.ts';

const PAINTED = { visibilityProperty: true, opacityProperty: true };

/** The quick test: it has a box, and is neither invisible nor fully transparent. */
export const isPainted = (element: Element): boolean => element.checkVisibility(PAINTED);

/** Whether a person can see the element, or operate it through its label. */
export function isShown(element: Element): boolean {
  if (element instanceof HTMLOptionElement) {
    const select = element.closest('select');
    return !element.hidden && isSeen(select ?? element);
  }
  if (element instanceof HTMLAreaElement) return imageOfMap(element.closest('map')) !== undefined;
  return isSeen(element) || standInLabel(element) !== undefined || isOperatedUnseen(element);
}

/** The label through which a person operates a control that the page may have hidden in its favour. */
export function standInLabel(element: Element): HTMLLabelElement | undefined {
  const takesClicks = element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type);
  return takesClicks ? labelsOf(element).find(isSeen) : undefined;
}

/** A native control that the page lays transparently over a drawing of its own. */
export function isOperatedUnseen(element: Element): boolean {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLSelectElement)) return false;
  const parent = flatParent(element);
  if (!parent || !element.checkVisibility({ visibilityProperty: true })) return false;
  const style = getComputedStyle(element);

  // Widgets keep an unseen twin of their value for the form, and take it out of the tab order.
  if (element.tabIndex < 0 && element.getAttribute('aria-hidden') === 'true') return false;
  const isWidgetCore = element.type === 'range' || element.role === 'combobox';
  const { width, height } = element.getBoundingClientRect();
  return (
    (isWidgetCore || (width > 1 && height > 1 && style.pointerEvents !== 'none' && !isClippedAway(element, style))) &&
    isSeen(parent)
  );
}

export function imageOfMap(map: HTMLMapElement | null): Element | undefined {
  return map ? [...document.images].find((image) => image.useMap === `#${map.name}` && isSeen(image)) : undefined;
}

export function isSeen(element: Element): boolean {
  const style = getComputedStyle(element);
  if (style.display === 'contents') {
    const parent = flatParent(element);
    const hasContent = flatChildren(element).length > 0;
    return hasContent && style.visibility === 'visible' && parent !== null && isSeen(parent);
  }
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  for (let box: Element | null = element; box; box = flatParent(box)) {
    const boxStyle = box === element ? style : getComputedStyle(box);
    if (boxStyle.display === 'contents') continue;
    if (isTransparent(box, boxStyle)) return false;
    if (isClippedAway(box, boxStyle) && !escapes(element, box)) return false;
  }
  return true;
}

/** What is fading, growing or sliding in counts as there already. */
const isAnimating = (element: Element) => element.getAnimations().some(({ playState }) => playState === 'running');

export function isTransparent(element: Element, style: CSSStyleDeclaration): boolean {
  return style.opacity === '0' && !isAnimating(element);
}

/** Whether the element's place or size could hide it, so that `isClippedAway` is worth asking. */
export function mayClip(style: CSSStyleDeclaration): boolean {
  const { position } = style;
  return position === 'absolute' || position === 'fixed' || style.overflow !== 'visible';
}

/** Collapsed to nothing, cut down to a pixel, or parked where no scrolling reaches. */
export function isClippedAway(element: Element, style: CSSStyleDeclaration): boolean {
  if (element === document.body || element === document.documentElement || !mayClip(style)) return false;
  const box = element.getBoundingClientRect();
  if (style.display !== 'inline') {
    if (box.width <= 1 && style.overflowX !== 'visible') return !isAnimating(element);
    if (box.height <= 1 && style.overflowY !== 'visible') return !isAnimating(element);
  }
  const { position } = style;
  if (position !== 'absolute' && position !== 'fixed') return false;
  if (/^rect\(([01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath)) return true;
  if (box.width === 0 || box.height === 0) return false;
  if (position === 'fixed') {
    const outside = box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
    return outside && innerWidth > 0 && (element as HTMLElement).offsetParent === null && !isAnimating(element);
  }
  if (box.right > 0 && box.bottom > 0) return false;
  // Offsets ignore scrolling, which tells a parked element from one that has been scrolled past.
  const { offsetLeft, offsetTop } = element as HTMLElement;
  const parkedLeft = box.right + scrollX <= 0 && offsetLeft + box.width <= 0 && style.direction === 'ltr';
  return parkedLeft || (box.bottom + scrollY <= 0 && offsetTop + box.height <= 0);
}

/** Whether a positioned descendant is drawn although `clipper` hides its own overflow. */
export function escapes(element: Element, clipper: Element): boolean {
  for (let box: Element | null = element; box && box !== clipper; box = flatParent(box)) {
    if (box.matches(':modal, :popover-open')) return true;
    const { position } = getComputedStyle(box);
    if (position !== 'fixed' && position !== 'absolute') continue;
    const anchor = (box as HTMLElement).offsetParent;
    if (!anchor || !clipper.contains(anchor)) return true;
  }
  return false;
}

export function isOnScreen(element: Element): boolean {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

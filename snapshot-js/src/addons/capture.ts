// What a screenshot needs from the page: where things are, and refs drawn over them.

import {
  type Attempt,
  boxesOf,
  describe,
  type ElementId,
  elementOf,
  type Host,
  isShown,
  outOfFrame,
  painted,
  refsInView,
} from '../core.ts';

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

function between(left: number, top: number, right: number, bottom: number): Box {
  return { x: left, y: top, width: right - left, height: bottom - top };
}

async function show(element: Element): Promise<void> {
  const before = JSON.stringify(element.getBoundingClientRect());
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  if (window !== top || JSON.stringify(element.getBoundingClientRect()) !== before) await painted();
}

async function boxInView({ target }: { target: ElementId }, host: Host): Promise<Attempt<Box>> {
  const element = await elementOf(target, host);
  if (isShown(element)) await show(element);
  const boxes = isShown(element) ? boxesOf(element) : [];
  if (boxes.length === 0) return { wait: `${await describe(element, host)} is not visible` };
  const edge = (pick: (a: number, b: number) => number, side: 'left' | 'top' | 'right' | 'bottom') =>
    boxes.map((box) => box[side]).reduce((a, b) => pick(a, b));
  return {
    ready: between(edge(Math.min, 'left'), edge(Math.min, 'top'), edge(Math.max, 'right'), edge(Math.max, 'bottom')),
  };
}

/** The part of a box in the frame that `owner` shows which can be seen, in this frame's terms. */
async function boxThroughFrame({ x, y, width, height }: Box, _: Host, owner: HTMLElement): Promise<Box> {
  // Scrolling in a cross-site frame reaches this one later, if at all.
  await painted();
  await show(owner);
  const start = outOfFrame(owner, { x: Math.max(x, 0), y: Math.max(y, 0) });
  const end = outOfFrame(owner, {
    x: Math.min(x + width, owner.clientWidth),
    y: Math.min(y + height, owner.clientHeight),
  });
  return between(start.x, start.y, end.x, end.y);
}

/** Null if nothing of the frame is painted. */
function frameBox(_: unknown, __: Host, owner: Element): Box | null {
  const { x, y, width, height } = owner.getBoundingClientRect();
  const isPainted = owner.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return isPainted && width > 0 && height > 0 ? { x, y, width, height } : null;
}

const VEIL_LIFE_MS = 60_000;
const veils = new WeakMap<Element, Animation>();

/** An animation leaves the page's DOM as it is, and ends by itself. */
function veilFrame(_: unknown, __: Host, owner: Element): null {
  unveilFrame(_, __, owner);
  veils.set(owner, owner.animate({ visibility: ['hidden', 'hidden'] }, VEIL_LIFE_MS));
  return null;
}

function unveilFrame(_: unknown, __: Host, owner: Element): null {
  veils.get(owner)?.cancel();
  veils.delete(owner);
  return null;
}

const LABEL_STYLE = `position: absolute; padding: 0 3px; border-radius: 3px; background: #c2185b; color: #fff;
  font: bold 11px/14px sans-serif; white-space: nowrap`;
const OUTLINE_STYLE = 'position: absolute; box-sizing: border-box; border: 1px solid #c2185b';
/** The labels go by themselves should the server not come back. */
const LABELS_LIFE_MS = 30_000;

let layer: HTMLElement | undefined;

async function drawLabels(_: unknown, host: Host): Promise<void> {
  removeLabels();
  const refs = await refsInView(host);
  const drawn = document.createElement('div');
  // Styles set this way pass any content security policy.
  drawn.style.cssText = 'all: initial; position: absolute; left: 0; top: 0; pointer-events: none';
  drawn.popover = 'manual';
  const root = drawn.attachShadow({ mode: 'closed' });
  for (const { ref, element } of refs) {
    const [box] = boxesOf(element);
    if (!box) continue;
    const [outline, label] = [document.createElement('div'), document.createElement('div')];
    const [left, top] = [box.x + scrollX, box.y + scrollY];
    outline.style.cssText = `${OUTLINE_STYLE}; left: ${left}px; top: ${top}px; width: ${box.width}px; height: ${box.height}px`;
    label.style.cssText = `${LABEL_STYLE}; left: ${left}px; top: ${Math.max(top - 11, scrollY)}px`;
    label.textContent = ref;
    root.prepend(outline);
    root.append(label);
  }
  document.documentElement.append(drawn);
  drawn.showPopover();
  layer = drawn;
  setTimeout(() => drawn.remove(), LABELS_LIFE_MS);
  if (window !== top) await painted();
}

function removeLabels(): void {
  layer?.remove();
  layer = undefined;
}

export default { boxInView, boxThroughFrame, frameBox, veilFrame, unveilFrame, drawLabels, removeLabels };

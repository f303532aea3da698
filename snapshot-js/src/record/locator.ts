// Names an element the way a test would: by role and name, else by label or text, else by its place.

import { allRoots, collapse, flatParent, inOnePass, isShown, nameOf, roleOf } from '../core.ts';

export interface Locator {
  by: 'role' | 'label' | 'text' | 'css';
  value: string;
  role?: string;
  /** Among the visible matches, where there are several. */
  nth?: number;
  /** The place of each frame in its parent, from the top down. */
  frames: number[];
}

const LONGEST_TEXT = 80;
/** Inputs for which test tools know no role, or do not agree on it. */
const BY_LABEL = /^(password|file|date|time|datetime-local|month|week|color)$/;

function framePath(): number[] {
  const path: number[] = [];
  for (let frame: Window = window; frame !== frame.parent; frame = frame.parent) {
    const { parent } = frame;
    path.unshift(Array.from({ length: parent.length }, (_, index) => parent[index]).indexOf(frame));
  }
  return path;
}

const everything = (selector: string) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);

function cssPath(element: Element): string {
  const steps: string[] = [];
  for (let step: Element | null = element; step && step !== document.documentElement; step = flatParent(step)) {
    const testId = step.getAttribute('data-testid');
    // An id with digits or a colon is usually generated.
    const id = /^[a-z][a-z_-]*$/i.test(step.id) ? `#${step.id}` : testId && `[data-testid=${JSON.stringify(testId)}]`;
    const { localName, parentElement } = step;
    const place = [...(parentElement?.children ?? [])].filter((other) => other.localName === localName).indexOf(step);
    steps.unshift(id || `${CSS.escape(localName)}${place < 0 ? '' : `:nth-of-type(${place + 1})`}`);
    if (id) break;
    steps.unshift(parentElement ? '>' : '');
  }
  return collapse(steps.join(' ')).replace(/^> /, '') || 'html';
}

export function locatorOf(element: Element): Locator {
  const among = (twins: Element[]) => {
    const shown = twins.filter((twin) => twin === element || isShown(twin));
    return { nth: shown.length > 1 ? shown.indexOf(element) : undefined, frames: framePath() };
  };
  return inOnePass(() => {
    const [role, name] = [roleOf(element), nameOf(element)];
    const named = (selector: string) =>
      everything(selector).filter((other) => roleOf(other) === role && nameOf(other) === name);
    // An editor without a role of its own has one only in our snapshots.
    const hasOwnRole = role && (element.hasAttribute('role') || !(element as HTMLElement).isContentEditable);
    if (name && element instanceof HTMLInputElement && BY_LABEL.test(element.type)) {
      if (element.labels?.length || element.ariaLabel) return { by: 'label', value: name, ...among(named('input')) };
    } else if (name && hasOwnRole) return { by: 'role', role, value: name, ...among(named('*')) };
    const text = collapse(element.textContent);
    if (
      text &&
      text.length <= LONGEST_TEXT &&
      !element.firstElementChild &&
      !element.matches('textarea, [contenteditable]')
    ) {
      const twins = everything('*').filter((other) => !other.firstElementChild && collapse(other.textContent) === text);
      return { by: 'text', value: text, ...among(twins) };
    }
    return { by: 'css', value: cssPath(element), frames: framePath() };
  });
}

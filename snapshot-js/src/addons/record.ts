// Reports what is done in the page, by a person or by a tool. Both arrive as trusted events.

import { closestFlat, contentOf, elementAt, focused, isControl, isSecret, kindOf, roleOf } from '../core.ts';
import { stopWatching, takeAppearances, watchAppearances } from '../record/appearances.ts';
import { locatorOf } from '../record/locator.ts';

/** Past this, a press and a release are a drag. */
const DRAG_PX = 10;
const COMMAND_KEYS = /^(Enter|Escape|Delete|Backspace|Arrow.*|Page.*|Home|End|F\d+| )$/;

/** The bindings of the servers that are recording. */
const bindings = new Set<string>();
let listening = new AbortController();
let press: { element: Element; x: number; y: number } | undefined;
/** The field whose typing is the current step. */
let typingIn: Element | undefined;

function send(message: object): void {
  const report = globalThis as unknown as Record<string, ((json: string) => void) | undefined>;
  for (const binding of bindings) report[binding]?.(JSON.stringify(message));
}

/** Whatever has appeared by now belongs to the step before this one. */
function endStep(): void {
  const texts = takeAppearances();
  if (texts.length > 0) send({ kind: 'appeared', texts, frames: locatorOf(document.documentElement).frames });
  typingIn = undefined;
}

function step(element: Element, details: object): void {
  endStep();
  send({ target: locatorOf(element), ...details });
}

/** A hidden checkbox is worked through its label, and a test has to do the same. */
const isDrawn = (element: Element) => element.checkVisibility() && element.getBoundingClientRect().width > 1;

/** Whether a `change` or `input` event will tell what a press on this element did. */
function tellsItself(element: Element): boolean {
  const control = element.closest('label')?.control ?? element.closest('select') ?? element;
  const kind = kindOf(control);
  if (kind === 'text' || kind === 'rich') return roleOf(control) !== 'combobox';
  return (
    control.matches('select, input:not([type=button], [type=submit], [type=reset], [type=image])') &&
    (kind !== 'toggle' || isDrawn(control))
  );
}

function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent): string[] {
  return Object.entries({ Alt: altKey, Control: ctrlKey, Meta: metaKey, Shift: shiftKey }).flatMap(([name, held]) =>
    held ? [name] : [],
  );
}

function subjectAt({ clientX: x, clientY: y }: MouseEvent): Element | null {
  const hit = elementAt({ x, y });
  return closestFlat(hit, (element) => isControl(element) || element.matches('[draggable=true]')) ?? hit;
}

// On the press, since menus open then and the click may never come.
function onPress(event: MouseEvent): void {
  const element = subjectAt(event);
  press = undefined;
  if (!element || (event.button === 0 && tellsItself(element))) return;
  press = { element, x: event.clientX, y: event.clientY };
  const box = element.getBoundingClientRect();
  const offset = element.matches('canvas, html, body') ? [press.x - box.x, press.y - box.y] : undefined;
  const button = ['left', 'middle', 'right'][event.button];
  step(element, {
    kind: 'click',
    button,
    modifiers: modifiersOf(event),
    at: [press.x, press.y],
    offset,
    windowWidth: innerWidth,
  });
}

function onRelease(event: MouseEvent): void {
  const hasMoved = press && Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PX;
  const under = document
    .elementsFromPoint(event.clientX, event.clientY)
    .find((element) => !press?.element.contains(element));
  if (hasMoved && under && getSelection()?.isCollapsed !== false) send({ kind: 'dropped', on: locatorOf(under) });
  press = undefined;
}

function onKey(event: KeyboardEvent): void {
  const element = focused() ?? document.documentElement;
  const kind = kindOf(element);
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (/^(Shift|Control|Alt.*|Meta|Tab|Dead|Process|Unidentified)$/.test(event.key) || event.isComposing) return;
  if (
    kind === 'text' ||
    kind === 'rich' ||
    element.matches('select, input[type=checkbox], input[type=radio]') ||
    kind === 'native'
  ) {
    const movesInList = /^Arrow(Up|Down)$/.test(event.key) && element.ariaExpanded !== null;
    const isShortcut = isChord && event.key.length === 1 && !/[acvxyz]/i.test(event.key) && !event.altKey;
    if (!(/^(Enter|Escape)$/.test(event.key) || movesInList || isShortcut) || (isShortcut && isSecret(element))) return;
  } else if (!isChord && !COMMAND_KEYS.test(event.key) && event.key.length > 1) return;
  const key = [...modifiersOf(event), event.key === ' ' ? 'Space' : event.key].join('+');
  step(element === document.documentElement ? document.body : element, { kind: 'press', key });
}

function onInput(event: Event): void {
  const field = focused();
  if (!field || !/text|rich/.test(kindOf(field) ?? '')) return;
  // The Enter before it made a new line, which the text now holds.
  if (/^insert(LineBreak|Paragraph)$/.test((event as InputEvent).inputType)) send({ kind: 'undone' });
  if (typingIn !== field) endStep();
  typingIn = field;
  send({ kind: 'fill', target: locatorOf(field), text: isSecret(field) ? null : contentOf(field) });
}

function onChoice(event: Event): void {
  const [field] = event.composedPath();
  // Our own tools can set a date or a colour only by script, and focus it first.
  if (!(field instanceof Element) || !(event.isTrusted || field === focused())) return;
  if (field instanceof HTMLSelectElement)
    step(field, { kind: 'select', labels: [...field.selectedOptions].map(({ label }) => label) });
  if (!(field instanceof HTMLInputElement)) return;
  if (field.type === 'file') step(field, { kind: 'upload', names: [...(field.files ?? [])].map(({ name }) => name) });
  else if (kindOf(field) === 'toggle' && isDrawn(field)) step(field, { kind: 'check', checked: field.checked });
  else if (kindOf(field) === 'native') step(field, { kind: 'fill', text: field.value });
}

function listen(): void {
  listening.abort();
  listening = new AbortController();
  const on = <T extends Event>(type: string, listener: (event: T) => void) =>
    addEventListener(type, (event) => (event.isTrusted || listener === onChoice) && listener(event as T), {
      capture: true,
      signal: listening.signal,
    });
  on('pointerdown', onPress);
  on('pointerup', onRelease);
  on('drop', onRelease);
  on('dblclick', () => send({ kind: 'doubled' }));
  on('keydown', onKey);
  on('input', onInput);
  // A native control says `input` first, and its value is final then. `change` would come after the page has reacted.
  on('input', onChoice);
  on('beforeunload', endStep);
}

export default {
  startRecording({ binding, isNewDocument }: { binding: string; isNewDocument: boolean }) {
    if (bindings.has(binding)) return;
    bindings.add(binding);
    listen();
    watchAppearances(isNewDocument);
  },
  stopRecording({ binding }: { binding: string }) {
    if (bindings.has(binding)) endStep();
    bindings.delete(binding);
    if (bindings.size > 0) return;
    listening.abort();
    stopWatching();
  },
};

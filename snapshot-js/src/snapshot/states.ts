// What a control's line says besides its role and name.

import { collapse } from '../dom/names.ts';
import { isDisabled, isEditingHost } from '../dom/roles.ts';
import { isSecret, MASK, withoutSecrets } from '../dom/secrets.ts';
import { clip, plain, quoted } from './text.ts';

const ARIA_STATES = [
  'checked',
  'pressed',
  'selected',
  'expanded',
  'current',
  'required',
  'readonly',
  'invalid',
  'busy',
];
const WITH_ARIA_STATE = [...ARIA_STATES, 'disabled'].map((state) => `[aria-${state}]`).join();
/** Types that the role does not give away, and that decide what can be typed. */
const TELLING_TYPES = /^(password|date|time|datetime-local|month|week|color|file)$/;
const WITHOUT_VALUE = /^(checkbox|radio|button|submit|reset|image)$/;
const LONGEST_VALUE = 2000;
const MOST_OPTIONS = 25;

export type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export const isField = (element: Element): element is Field => /^(input|select|textarea)$/.test(element.localName);

/** Such as ` [checked] [disabled]`. */
export function statesOf(element: Element, role: string): string {
  if (role === 'link' && !element.matches(WITH_ARIA_STATE)) return '';
  const states = new Set<string>();
  if (isField(element)) addNativeStates(element, states);
  else if (element instanceof HTMLOptionElement && element.selected) states.add('selected');
  else if (element.localName === 'summary')
    states.add(element.parentElement?.hasAttribute('open') ? 'expanded' : 'collapsed');
  if (element.matches(WITH_ARIA_STATE)) addAriaStates(element, states);
  if (isDisabled(element)) states.add('disabled');
  return states.size === 0 ? '' : [...states].map((state) => ` [${state}]`).join('');
}

function addNativeStates(field: Field, states: Set<string>): void {
  if (field instanceof HTMLInputElement) {
    if (TELLING_TYPES.test(field.type)) states.add(`type=${field.type}`);
    if (field.type === 'checkbox' && field.indeterminate) states.add('checked=mixed');
    else if (field.checked) states.add('checked');
    if (field.type === 'range') states.add(`${Number(field.min)}..${Number(field.max || 100)}`);
  }
  if (field.required) states.add('required');
  if ('readOnly' in field && field.readOnly) states.add('readonly');
  if (field.matches(':user-invalid')) states.add('invalid');
}

function addAriaStates(element: Element, states: Set<string>): void {
  for (const state of ARIA_STATES) {
    const value = element.getAttribute(`aria-${state}`);
    if (value === 'mixed') states.add(`${state}=mixed`);
    else if (value === 'false' && state === 'expanded') states.add('collapsed');
    else if (value && value !== 'false' && value !== 'undefined') states.add(state);
  }
}

/** The value as it follows the ref, or '' for none. */
export function shownValue(element: Element): string {
  if (isSecret(element)) return (element as Field).value ? MASK : '';
  const value = withoutSecrets(rawValue(element));
  if (!value) return '';
  const lines = clip(value, LONGEST_VALUE).split('\n');
  return `"${lines.map((line) => quoted(line).slice(1, -1)).join('\\n')}"`;
}

function rawValue(element: Element): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map(({ name }) => name).join(', ');
  const declared = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  if (declared !== null) return declared;
  if (isField(element)) return WITHOUT_VALUE.test(element.type) ? '' : element.value;
  if (element instanceof HTMLProgressElement)
    return element.position < 0 ? '' : `${Math.round(element.position * 100)}%`;
  return element instanceof HTMLMeterElement ? String(element.value) : '';
}

/** The choices of a native list. Past the first few they go on lines of their own, which a cap can leave out. */
export function optionsOf(select: HTMLSelectElement): string[] {
  const labels = [...select.options].filter((option) => !option.hidden).map(optionText);
  const lines: string[] = [];
  for (let start = 0; start < labels.length; start += MOST_OPTIONS) {
    lines.push(`options: ${labels.slice(start, start + MOST_OPTIONS).join(' | ')}`);
  }
  return lines;
}

const optionText = (option: HTMLOptionElement) =>
  (plain(option.label) || '""') + (option.disabled ? ' [disabled]' : '');

/** A reader of what can change in a field with no change to the DOM. It runs after every action, so it does little. */
export function liveState(field: Field): () => unknown {
  const input = field as HTMLInputElement;
  const { type } = field;
  const value =
    type === 'checkbox' || type === 'radio'
      ? () => (input.indeterminate ? 'mixed' : input.checked)
      : type === 'select-multiple'
        ? () => rawValue(field)
        : () => field.value;
  return field.validity.valid ? value : () => `${field.matches(':user-invalid')} ${value()}`;
}

/** A clue to what a nameless control does, from what the page's authors called it. */
export function hintOf(element: Element): string {
  const inner = element.querySelector('use, img, i[class], svg[class], svg[data-testid], span[class]');
  const candidates =
    isField(element) || isEditingHost(element)
      ? [element.getAttribute('name'), element.id, element.getAttribute('data-placeholder')]
      : [
          element.getAttribute('href')?.replace(/^(#$|javascript:.*)|\?.*/s, ''),
          inner?.getAttribute('data-testid') ?? inner?.getAttribute('href') ?? inner?.getAttribute('xlink:href'),
          fileName(inner ?? element),
          element.getAttribute('data-testid'),
          element.id,
          inner?.getAttribute('class'),
          element.getAttribute('class'),
        ];
  const hint = withoutSecrets(collapse(candidates.find(Boolean) ?? ''));
  return hint && ` [hint=${quoted(hint.slice(-40))}]`;
}

function fileName(image: Element): string | undefined {
  return /^(?!data:|blob:)[^?]*?([^/?]+)(?:\?|$)/.exec(image.getAttribute('src')?.slice(0, 300) ?? '')?.[1];
}

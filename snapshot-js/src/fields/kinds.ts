// Which field an element stands for, and how such a field is filled.

import { closestFlat } from '../actions/search.ts';
import { isEditingHost, roleOf } from '../dom/roles.ts';
import { shadowRootOf } from '../dom/tree.ts';
import { isShown } from '../dom/visibility.ts';

export type Kind = 'text' | 'rich' | 'toggle' | 'native' | 'picker' | 'group' | 'stepper';

const NATIVE_VALUES = /^(date|time|datetime-local|month|week|range|color)$/;
const FIELDS = 'input:not([type=hidden]), textarea, select, [contenteditable], [role]';

export function kindOf(element: Element): Kind | undefined {
  if (element instanceof HTMLSelectElement) return 'native';
  if (element instanceof HTMLTextAreaElement) return 'text';
  const role = roleOf(element);
  if (element instanceof HTMLInputElement) {
    if (/^(checkbox|radio)$/.test(element.type)) return 'toggle';
    if (NATIVE_VALUES.test(element.type)) return 'native';
    if (/^(button|submit|reset|image|file|hidden)$/.test(element.type)) return undefined;
    return role === 'combobox' && element.readOnly ? 'picker' : 'text';
  }
  if (isEditingHost(element)) return 'rich';
  if (/^(checkbox|switch|radio|menuitemcheckbox|menuitemradio)$/.test(role)) return 'toggle';
  if (role === 'slider' || role === 'spinbutton') return 'stepper';
  if (role === 'radiogroup' || role === 'listbox') return 'group';
  if (role === 'combobox' || element.ariaHasPopup === 'listbox') return 'picker';
  return undefined;
}

/** The element itself, the control of a label, the editor around it, or the one field inside it. */
export function fieldOf(element: Element): Element | undefined {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  const kind = kindOf(element);
  if (kind && kind !== 'picker') return element;
  if (element instanceof HTMLElement && element.isContentEditable)
    return closestFlat(element, isEditingHost) ?? undefined;
  const inner = [element, shadowRootOf(element)]
    .flatMap((scope) => [...(scope?.querySelectorAll(FIELDS) ?? [])])
    .filter((field) => kindOf(field) && isShown(field));
  if (kind) return inner.find((field) => kindOf(field) === 'text') ?? element;
  const areRadios = inner.length > 1 && inner.every((field) => roleOf(field) === 'radio');
  const areBoxes = inner.every(
    (field) => field instanceof HTMLInputElement && field.maxLength > 0 && field.maxLength < 5,
  );
  if (areRadios) return element;
  return inner.length === 1 || areBoxes ? inner[0] : undefined;
}

export function isChecked(element: Element): boolean {
  return element instanceof HTMLInputElement ? element.checked : element.ariaChecked === 'true';
}

export function isReadOnly(element: Element): boolean {
  return element.ariaReadOnly === 'true' || (element.hasAttribute('readonly') && kindOf(element) !== 'picker');
}

/** The text that a field shows. */
export function contentOf(element: Element): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  const text = element.ariaValueNow ?? (element as HTMLElement).innerText;
  return text
    .replaceAll('\u00a0', ' ')
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/\n+/g, '\n')
    .trim();
}

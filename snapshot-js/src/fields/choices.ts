// Matching the text that an agent gave to one of a field's choices.

import { quote } from '../actions/quote.ts';
import { collapse, nameOf } from '../dom/names.ts';
import { allRoots, referencedBy } from '../dom/tree.ts';
import { isShown } from '../dom/visibility.ts';
import { PageError } from '../host.ts';

const fold = (text: string) => collapse(text).normalize().toLowerCase();
const labelOf = (choice: Element) => (choice instanceof HTMLOptionElement ? choice.label : nameOf(choice));
const LISTED = 25;

export function exactChoice<T extends Element>(choices: T[], text: string): T | undefined {
  const submitted = (choice: Element) => choice.getAttribute('value') ?? choice.getAttribute('data-value');
  return (
    choices.find((choice) => labelOf(choice) === text) ??
    choices.find((choice) => fold(labelOf(choice)) === fold(text)) ??
    choices.find((choice) => submitted(choice) === text)
  );
}

/** The exact match, or the only choice that begins with the text as whole words: "Oslo" for "Oslo (OSL)". */
export function bestChoice<T extends Element>(choices: T[], text: string): T | undefined {
  const begins = (label: string) =>
    label.startsWith(fold(text)) && /[^\p{L}\p{N}]/u.test(label[fold(text).length] ?? '');
  const close = text.trim() ? choices.filter((choice) => begins(fold(labelOf(choice)))) : [];
  return exactChoice(choices, text) ?? (close.length === 1 ? close[0] : undefined);
}

export function noSuchChoice(label: string, choices: Element[], text: string): string {
  const names = choices.map(labelOf);
  const near = names.filter((name) => fold(name).includes(fold(text)));
  const listed = (near.length > 0 ? near : names).slice(0, LISTED).map((name) => quote(name, 60));
  const more = names.length > listed.length ? ` (${names.length} in all)` : '';
  return `${label} has no option ${quote(text)}. ${listed.length > 0 ? `It offers ${listed.join(', ')}${more}` : 'It shows none'}`;
}

/** The options or radio buttons that belong to a widget and can be seen now. */
export function choicesOf(widget: Element): Element[] {
  const within = (scopes: ParentNode[], selector: string) =>
    scopes.flatMap((scope) => [...scope.querySelectorAll(selector)]).filter(isShown);
  const owned = [widget, ...referencedBy(widget, 'aria-controls'), ...referencedBy(widget, 'aria-owns')];
  const found = within(owned, '[role=option], [role=radio], [role=menuitemradio], [role=treeitem], input[type=radio]');
  const namesItsList = owned.length > 1 || widget.ariaExpanded === 'false';
  return found.length > 0 || namesItsList ? found : within(allRoots(), '[role=option]');
}

/** The radio buttons that share a name with this one. */
export function siblingsOf(radio: Element): Element[] {
  if (!(radio instanceof HTMLInputElement)) return choicesOf(radio.closest('[role=radiogroup]') ?? radio);
  const radios = (radio.getRootNode() as Document).querySelectorAll<HTMLInputElement>('input[type=radio]');
  return [...radios].filter(({ name, form }) => name === radio.name && form === radio.form);
}

export function truthOf(text: string): boolean | undefined {
  if (/^(true|on|yes|checked|check|1)$/i.test(text.trim())) return true;
  return /^(false|off|no|unchecked|uncheck|0)$/i.test(text.trim()) ? false : undefined;
}

export function badValue(label: string, text: string, expected: string): PageError {
  return new PageError('BAD_ARGUMENT', `${label} cannot take ${quote(text)}. Give ${expected}.`);
}

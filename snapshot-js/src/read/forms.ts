// The forms of a page: each field with what it takes, what it holds and its ref.

import {
  contentOf,
  flatClosest,
  giveNumbers,
  type Host,
  inOnePass,
  isChecked,
  isDisabled,
  isReadOnly,
  isSecret,
  isSeen,
  kindOf,
  MASK,
  nameOf,
  quote,
  referencedBy,
  refOf,
  roleOf,
} from '../core.ts';
import type { Frames } from './frames.ts';
import { oneLine } from './inline.ts';
import { type Part, visitParts } from './parts.ts';

const LIMITS = ['min', 'max', 'step', 'minlength', 'maxlength', 'pattern', 'accept', 'aria-valuemin', 'aria-valuemax'];
const MOST_OPTIONS = 300;

const formOf = (element: Element) => (element as HTMLInputElement).form ?? flatClosest(element, 'form, [role=form]');

function isListed({ tag, element }: Part): boolean {
  if (tag === 'input' || tag === 'select' || tag === 'textarea') return true;
  if (!(tag === 'button' || element.hasAttribute('role') || element.hasAttribute('contenteditable'))) return false;
  if (kindOf(element)) return roleOf(element) !== 'radiogroup';
  return roleOf(element) === 'button' && formOf(element) !== null;
}

export async function forms(top: Part, frames: Frames, host: Host): Promise<string> {
  const elements: Element[] = [];
  const places: string[] = [];
  const fields = inOnePass(() => {
    visitParts(top, (part) => {
      if (part.tag === 'iframe') places.push(frames.place(part));
      else if (isListed(part)) elements.push(part.element);
    });
    return elements.map((element) => ({ form: formOf(element), ref: refOf(element), line: fieldLine(element) }));
  });
  await giveNumbers(
    fields.map(({ ref }) => ref),
    host,
  );
  const groups = [...Map.groupBy(fields, ({ form }) => form)].map(([form, members]) =>
    [formLine(form), ...members.map(({ line, ref }) => `- ${line} [ref=e${ref.number}]`)].join('\n'),
  );
  return [...groups, ...places].join('\n\n');
}

function formLine(form: Element | null): string {
  if (!form) return 'Fields outside any form:';
  // A field named `action` or `method` hides the form's own property.
  const given = (name: string) => Element.prototype.getAttribute.call(form, name);
  const name = nameOf(form, 'form') || given('name') || given('id');
  const action = given('action');
  const url =
    action && URL.canParse(action, document.baseURI) ? ` ${quote(new URL(action, document.baseURI).href, 300)}` : '';
  const method = /^(get|post|dialog)$/i.exec(given('method') ?? '')?.[0].toUpperCase() ?? (url && 'GET');
  return `Form${name ? ` ${quote(name)}` : ''}${method && ` ${method}`}${url}:`;
}

function typeOf(element: Element): string {
  if (element instanceof HTMLInputElement) return element.type;
  if (element instanceof HTMLButtonElement && !kindOf(element)) return element.type;
  return /^(select|textarea)$/.test(element.localName) ? element.localName : roleOf(element);
}

function fieldLine(element: Element): string {
  const kind = kindOf(element);
  const facts = [typeOf(element), quote(nameOf(element))];
  const add = (name: string, value: string | null | undefined) => value && facts.push(`${name}=${quote(value, 500)}`);
  const flag = (name: string, holds: unknown) => holds && facts.push(name);
  add('name', element.getAttribute('name'));
  const group = kind === 'toggle' && flatClosest(element, 'fieldset, [role=radiogroup], [role=group]');
  if (group) add('group', nameOf(group));
  flag('required', element.hasAttribute('required') || element.ariaRequired === 'true');
  flag('multiple', element.hasAttribute('multiple') || element.ariaMultiSelectable === 'true');
  flag('readonly', isReadOnly(element));
  flag('disabled', isDisabled(element));
  for (const limit of LIMITS) add(limit.replace('aria-value', ''), element.getAttribute(limit));
  if (element.getAttribute('placeholder') !== nameOf(element)) add('placeholder', element.getAttribute('placeholder'));
  const hints = referencedBy(element, 'aria-describedby').filter(isSeen);
  add('hint', oneLine(hints.map((hint) => (hint as HTMLElement).innerText).join(' ')));

  if (kind === 'toggle') facts.push(isChecked(element) ? 'checked' : 'unchecked');
  else if (isSecret(element)) add('value', contentOf(element) && MASK);
  else if (kind && (kind !== 'group' || element instanceof HTMLSelectElement)) add('value', contentOf(element));
  else add('files', [...((element as HTMLInputElement).files ?? [])].map(({ name }) => name).join(', '));
  if (element.matches(':user-invalid, [aria-invalid=true]')) {
    facts.push('invalid');
    if (!isSecret(element)) add('error', (element as HTMLInputElement).validationMessage);
  }
  const options = optionsOf(element);
  const more = options.length > MOST_OPTIONS ? `, and ${options.length - MOST_OPTIONS} more` : '';
  if (options.length > 0) facts.push(`options=[${options.slice(0, MOST_OPTIONS).map(optionText).join(', ')}${more}]`);
  return facts.join(' ');
}

function optionsOf(element: Element): Element[] {
  const native = element instanceof HTMLSelectElement ? element : (element as HTMLInputElement).list;
  if (native) return [...native.options].filter(({ hidden }) => !hidden);
  const lists = [element, ...referencedBy(element, 'aria-controls')];
  return lists.flatMap((list) => [...list.querySelectorAll('[role=option]')]).filter(isSeen);
}

function optionText(option: Element): string {
  const text = option instanceof HTMLOptionElement ? option.label || option.value : nameOf(option);
  return quote(text) + (isDisabled(option) ? ' (disabled)' : option.ariaSelected === 'true' ? ' (selected)' : '');
}

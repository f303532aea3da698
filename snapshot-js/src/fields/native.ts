// Selects, dates, sliders and colours: controls whose popups no script can reach.

import { quote } from '../actions/quote.ts';
import { PageError } from '../host.ts';
import { badValue, bestChoice, noSuchChoice } from './choices.ts';

export type NativeField = HTMLSelectElement | HTMLInputElement;

const FORMATS: Record<string, string> = {
  date: 'YYYY-MM-DD',
  time: 'HH:MM',
  'datetime-local': 'YYYY-MM-DDTHH:MM',
  month: 'YYYY-MM',
  week: 'YYYY-Www',
  range: 'a number',
  color: 'a colour, such as #ff8800',
};

const two = (number: number | string) => String(number).padStart(2, '0');

function isoTime(text: string): string {
  const [, hours, minutes = '00', seconds = '', half] =
    text.match(/^(\d\d?)(?::(\d\d))?(:\d\d)?\s*(?:([ap])\.?m\.?)?$/i) ?? [];
  if (!hours || (half && Number(hours) > 12)) return text;
  return `${two(half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : hours)}:${minutes}${seconds}`;
}

/** Takes the spellings that leave no doubt. Whether 01/02 is in January is not for us to guess. */
function isoDate(text: string): string {
  const [, year, month, day] = text.match(/^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/) ?? [];
  if (year && month && day) return `${year}-${two(month)}-${two(day)}`;
  const date = new Date(/[a-z]{3}/i.test(text) && /\d{4}/.test(text) ? text.replace(/(\d)(st|nd|rd|th)/, '$1') : '');
  // `Date` rolls 30 February over into March.
  const isAsWritten = new RegExp(`\\b0?${date.getDate()}(?!\\d)`).test(text);
  return isAsWritten ? `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}` : text;
}

function hexColour(text: string): string {
  const context = new OffscreenCanvas(1, 1).getContext('2d');
  const colour = /^[\da-f]{6}$/i.test(text) ? `#${text}` : text;
  if (!context || !CSS.supports('color', colour)) return '';
  context.fillStyle = colour;
  return /^#[\da-f]{6}$/.test(context.fillStyle) ? context.fillStyle : '';
}

/** The value that the input would hold, after its own rounding and limits. */
export function inputValue(input: HTMLInputElement, given: string, label: string): string {
  const text = given.trim();
  const spellings: Record<string, (text: string) => string> = {
    date: isoDate,
    time: isoTime,
    color: hexColour,
    range: (number) => (number && Number.isFinite(Number(number)) ? String(Number(number)) : ''),
  };
  const spelled = spellings[input.type]?.(text) ?? text;
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = spelled;
  const canBeEmpty = text === '' && !/range|color/.test(input.type);
  if ((!spelled || !trial.value) && !canBeEmpty) throw badValue(label, given, FORMATS[input.type] ?? 'another value');
  return trial.value;
}

function listOf(text: string): string[] {
  try {
    return (JSON.parse(text) as unknown[]).map(String);
  } catch {
    return text.split(/[,\n]/).filter((part) => part.trim());
  }
}

/** The options to select, or the reason to wait: a list is often filled by the answer to a request. */
export function optionsFor(select: HTMLSelectElement, text: string, label: string): HTMLOptionElement[] | string {
  const options = [...select.options].filter(({ hidden }) => !hidden);
  const wanted = select.multiple && !bestChoice(options, text) ? listOf(text) : [text];
  const chosen: HTMLOptionElement[] = [];
  for (const name of wanted) {
    const option = bestChoice(options, name);
    if (!option) return noSuchChoice(label, options, name);
    if (option.matches(':disabled'))
      throw new PageError('NOT_ACTIONABLE', `Option ${quote(name)} of ${label} is disabled.`);
    chosen.push(option);
  }
  return chosen;
}

/** How to bring a field to its value. */
export interface Setting {
  isDone(): boolean;
  /** Quietly puts the field one key away from the value and names that key, so that the page sees trusted events. */
  approach(): string | undefined;
  assign(): void;
}

export function selecting(select: HTMLSelectElement, chosen: HTMLOptionElement[]): Setting {
  return {
    isDone: () => [...select.options].every((option) => option.selected === chosen.includes(option)),
    approach() {
      const [option] = chosen;
      const initial = option?.label.trim().match(/^[a-z\d]/i)?.[0];
      if (!option || !initial || select.multiple || select.length < 2) return undefined;
      // Type-ahead picks the next option with that initial. Leaving the field ends an earlier search.
      select.blur();
      select.focus();
      select.selectedIndex = (option.index || select.length) - 1;
      return initial;
    },
    assign() {
      for (const option of select.options) option.selected = chosen.includes(option);
    },
  };
}

export function entering(input: HTMLInputElement, value: string): Setting {
  return {
    isDone: () => input.value === value,
    approach() {
      // A widget that draws its own slider counts keys from the value that it remembers.
      const isDrawn = getComputedStyle(input).clip === 'auto' && input.checkVisibility({ opacityProperty: true });
      if (input.type !== 'range' || input.step === 'any' || !isDrawn) return undefined;
      const before = input.value;
      input.value = value;
      input.stepDown();
      const key = input.value === value ? 'ArrowDown' : 'ArrowUp';
      if (key === 'ArrowDown') input.stepUp();
      if (input.value !== value) return key;
      input.value = before;
      return undefined;
    },
    assign() {
      input.value = value;
    },
  };
}

export function assignAndAnnounce(field: NativeField, setting: Setting): void {
  setting.assign();
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

// The page's half of filling a field: say how it is done, and read back what came of it.

import { focused, outOfKeyboardReach } from '../actions/focus.ts';
import { type Attempt, type ElementId, elementOf, handleOf, recall } from '../actions/handles.ts';
import { quote } from '../actions/quote.ts';
import { beginAction, withGlimpse } from '../actions/settle.ts';
import { collapse, nameOf } from '../dom/names.ts';
import { roleOf } from '../dom/roles.ts';
import { isSecret, rememberSecret } from '../dom/secrets.ts';
import { flatParent } from '../dom/tree.ts';
import { type Host, PageError } from '../host.ts';
import { describe } from '../refs/index.ts';
import { badValue, bestChoice, choicesOf, exactChoice, noSuchChoice, siblingsOf, truthOf } from './choices.ts';
import { contentOf, fieldOf, isChecked, isReadOnly, kindOf } from './kinds.ts';
import {
  assignAndAnnounce,
  entering,
  inputValue,
  type NativeField,
  optionsFor,
  type Setting,
  selecting,
} from './native.ts';
import { afterKey, enter, startFollowing, stopFollowing, tookPlainly } from './typing.ts';

interface Filling {
  target: ElementId;
  text: string;
  replace: boolean;
  viewer: string;
  /** Chooses the option of a select by position instead of by text. */
  index?: number;
}

type Plan = Attempt<{ id: ElementId; label: string; how: { kind: string; [detail: string]: unknown } }>;

/** In elements. */
const SMALL_PAGE = 3000;

/** What `planFill` left for `finishSetting`. */
let unfinished: { field: NativeField; setting: Setting } | undefined;

async function planFill(filling: Filling, host: Host): Promise<Plan> {
  const element = await elementOf(filling.target, host);
  await beginAction(filling, host);
  const field = fieldOf(element);
  const label = await describe(field ?? element, host);
  if (!field) {
    const remedy = element.matches('[type=file]') ? 'Use upload.' : 'Target a field, or use click or press.';
    throw new PageError('NOT_ACTIONABLE', `${label} is not a field. ${remedy}`);
  }
  const wait = (await outOfKeyboardReach(field, label, host)) ?? (isReadOnly(field) && `${label} is read-only`);
  if (wait) return { wait };
  const kind = kindOf(field) ?? 'group';
  if (kind === 'text' || kind === 'rich') return planTyping(field, label, filling);
  if (kind === 'toggle') return planToggle(field, label, filling.text, host);
  if (kind === 'native') return planSetting(field as NativeField, label, filling);
  if (kind === 'stepper') {
    if (!filling.text.trim() || !Number.isFinite(Number(filling.text))) throw badValue(label, filling.text, 'a number');
    (field as HTMLElement).focus();
  }
  const isOpen = kind === 'group' || field.ariaExpanded === 'true';
  return { ready: { id: handleOf(field), label, how: kind === 'stepper' ? { kind } : { kind: 'pick', isOpen } } };
}

function planTyping(given: Element, label: string, { text, replace }: Filling): Plan {
  const field = enter(given, replace);
  if (!field) return { wait: `${label} does not take the focus` };
  const secret = isSecret(field);
  if (secret) rememberSecret(text);
  startFollowing();
  const before = contentOf(field);
  const { maxLength = -1 } = field as HTMLInputElement;
  const isSearch = field.matches('[type=search], search *, [role=search] *');
  const how = {
    kind: 'text',
    isRich: kindOf(field) === 'rich',
    isSecret: secret,
    before,
    overflows: maxLength >= 0 && text.length > maxLength,
    isQuickToSurvey: field.getRootNode() === document && document.getElementsByTagName('*')[SMALL_PAGE] === undefined,
    suggests: roleOf(field) === 'combobox' && !isSearch && !field.hasAttribute('list'),
  };
  return { ready: { id: handleOf(field), label, how } };
}

async function planToggle(field: Element, label: string, text: string, host: Host): Promise<Plan> {
  const isRadio = /radio/.test(roleOf(field));
  // "No" may be the label of another button in the group, but "false" is about this one.
  const other = isRadio && !/^(true|false|on)$/i.test(text.trim()) ? exactChoice(siblingsOf(field), text) : undefined;
  const wanted = other ? true : truthOf(text);
  if (wanted === undefined)
    throw badValue(label, text, isRadio ? 'true, or the label of a button in its group' : 'true or false');
  if (isRadio && !wanted && isChecked(field)) {
    throw new PageError('NOT_ACTIONABLE', `${label} cannot be unchecked. Check another button of its group.`);
  }
  const toggle = other ?? field;
  const how = { kind: 'toggle', wanted, isDone: isChecked(toggle) === wanted };
  return { ready: { id: handleOf(toggle), label: other ? await describe(other, host) : label, how } };
}

function planSetting(field: NativeField, label: string, { text, index }: Filling): Plan {
  let setting: Setting;
  if (field instanceof HTMLSelectElement) {
    const chosen = index === undefined ? optionsFor(field, text, label) : [...field.options].slice(index, index + 1);
    if (typeof chosen === 'string') return { wait: chosen };
    setting = selecting(field, chosen);
  } else setting = entering(field, inputValue(field, text, label));
  field.focus({ preventScroll: true });
  const key = setting.isDone() || focused() !== field ? undefined : setting.approach();
  unfinished = { field, setting };
  return { ready: { id: handleOf(field), label, how: { kind: 'set', key } } };
}

/** Sets the value outright where there was no key for it, or the page took the key its own way. */
function finishSetting(): void {
  if (unfinished && !unfinished.setting.isDone()) {
    assignAndAnnounce(unfinished.field, unfinished.setting);
  }
}

interface Picking {
  target: ElementId;
  text: string;
  label: string;
  exactly: boolean;
}

async function findChoice({ target, text, label, exactly }: Picking, host: Host): Promise<Attempt<ElementId>> {
  const choices = choicesOf(await elementOf(target, host));
  const choice = (exactly ? exactChoice : bestChoice)(choices, text);
  return choice ? { ready: handleOf(choice) } : { wait: noSuchChoice(label, choices, text) };
}

const essence = (text: string) =>
  text
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

function isSubsequence(part: string, whole: string): boolean {
  let at = 0;
  for (const character of part) {
    at = whole.indexOf(character, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

/** `formatted` has the same letters and digits; `padded` has others among them. */
function compare(held: string, expected: string, isRich: boolean) {
  const wanted = expected.replaceAll('\r\n', '\n');
  if (held === wanted || (isRich && collapse(held) === collapse(wanted))) return 'exact';
  if (essence(held) === essence(wanted) && (essence(held) || held)) return 'formatted';
  if (essence(wanted) && isSubsequence(essence(wanted), essence(held))) return 'padded';
  return 'different';
}

async function readTyped({ target, expected }: { target: ElementId; expected: string }, host: Host) {
  const reached = stopFollowing();
  const fields =
    reached.length > 0 ? reached : [recall(target)].filter((field): field is Element => !!field?.isConnected);
  const [first] = fields;
  if (!first) return null;
  const held = fields.map(contentOf).join('');
  const match = compare(held, expected, kindOf(first) === 'rich');
  const secret = fields.some(isSecret);
  const count = `${[...held].length} characters`;
  let what = fields.map((field) => quote(contentOf(field), 300)).join(', ');
  if (secret || (match === 'exact' && held.length > 300)) what = match === 'exact' ? `the ${count} given` : count;
  const subject = `${await describe(first, host)} ${fields.length > 1 ? `and the next ${fields.length - 1} hold` : 'holds'}`;
  const { maxLength = -1, validity, validationMessage } = first as HTMLInputElement;
  const limit =
    maxLength >= 0 && fields.length === 1 && held.length >= maxLength ? ` (it takes ${maxLength} characters)` : '';
  const caveat = {
    exact: '',
    formatted: secret ? ', not as given' : '',
    padded: '',
    different: `, not the text given${limit}`,
  };
  const complaint = validity && !validity.valid && held && !secret ? ` Invalid: ${quote(validationMessage)}` : '';
  return { match, isEmpty: held === '', line: `${subject} ${what}${caveat[match]}.${complaint}` };
}

/** A widget may show its choice beside its input. */
function shownChoice(field: Element): string {
  let shown = contentOf(field);
  let above = flatParent(field);
  for (let level = 0; !shown && above && level < 2; level++, above = flatParent(above)) shown = contentOf(above);
  return collapse(shown);
}

function readField({ target, choice }: { target: ElementId; choice?: ElementId }) {
  const field = recall(target);
  if (!field?.isConnected) return null;
  const option = choice && recall(choice);
  const isMarked = option?.isConnected && (isChecked(option) || option.ariaSelected === 'true');
  const isGroup = option && (kindOf(field) ?? 'group') === 'group';
  const chosen = option && collapse(isGroup && option.matches('input') ? nameOf(option) : option.textContent);
  const value = isGroup ? (isMarked ? (chosen ?? '') : '') : option ? shownChoice(field) : contentOf(field);
  const overlaps = (a: string, b: string) => a !== '' && (a.includes(b) || b.includes(a));
  const isSet = option ? isMarked || overlaps(essence(value), essence(chosen ?? '')) : unfinished?.setting.isDone();
  return { shown: quote(value), number: Number(value), isChecked: isChecked(field), isSet: isSet ?? false };
}

export const fieldMethods = {
  afterKey,
  findChoice,
  finishSetting,
  planFill,
  readField,
  readTyped: withGlimpse(readTyped),
  tookPlainly,
};

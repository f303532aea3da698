// The lines of things to act on.

import { hasClickListener } from '../dom/discovery.ts';
import { isEditingHost } from '../dom/roles.ts';
import { identifyingName, type Ref, refOf } from '../refs/registry.ts';
import { type Atom, type Item, isLine, isPlain, type Line, makeLine, toLines, ungrouped, visitLines } from './lines.ts';
import { hintOf, optionsOf, shownValue, statesOf } from './states.ts';
import { clip, plain, quoted, REF } from './text.ts';

/** Their text is their value or their choices, never a repeat of their name. */
const HOLDS_CONTENT = new Set(['textbox', 'searchbox', 'combobox', 'listbox']);
const LONGEST_NAME = 300;
const SHORTENED_NAME = 60;

/** How sure it is that an element with no such role does something when clicked. */
export type Clickability = 'no' | 'listens' | 'looks';

export function clickabilityOf(element: Element, tag: string, startsPointer: boolean): Clickability {
  if (tag === 'body' || tag === 'html' || (tag === 'label' && (element as HTMLLabelElement).control)) return 'no';
  if (startsPointer) return 'looks';
  // A label that listens passes the focus to its widget, which has a ref of its own.
  if (hasClickListener(element) && !(tag === 'label' && element.id)) return 'listens';
  if (!element.matches('[onclick], [tabindex="0"], [draggable=true]')) return 'no';
  return (element as HTMLElement).draggable ? 'looks' : 'listens';
}

/** `content` is what the element holds. */
export function controlItems(element: Element, role: string, content: Item[]): Item[] {
  const ref = refOf(element, role, identifyingName(element, role));
  const states = statesOf(element, role);
  const repeatsName = content.length === 0 || (!HOLDS_CONTENT.has(role) && isWithin(ref.name, content));
  if (repeatsName && role === 'link' && !states && ref.name) {
    const name = plain(ref.name).trim();
    // A footnote mark brings its own brackets.
    const bracketed = /^\[[^[\]]+\]$/.test(name) ? name : `[${name}]`;
    if (/^\[[^[\]]+\]$/.test(bracketed)) return [{ inline: 'link', text: bracketed + REF, refs: [ref] }];
  }

  const lines = repeatsName ? [] : toLines(content, element);
  if (element.localName === 'select') {
    for (const text of optionsOf(element as HTMLSelectElement)) lines.push(makeLine('prose', text, element));
  }
  const value = shownValue(element);
  const name = lines.length > 0 && ref.name.length > LONGEST_NAME ? clip(ref.name, SHORTENED_NAME) : ref.name;
  const label = plain(name).trim() ? ` ${quoted(name)}` : role === 'listbox' ? '' : hintOf(element);
  const head = `${role && role !== 'paragraph' ? role : 'clickable'}${label}${states} ${REF}${value && `: ${value}`}`;
  if (lines.length === 0) return [atom(head, [ref])];
  const only = lines.length === 1 && !isEditingHost(element) ? lines[0] : undefined;
  if (only && isPlain(only)) return [atom(`${head} (${only.text})`, [ref, ...only.refs])];
  return [makeLine('control', value ? head : `${head}:`, element, [ref], lines)];
}

const atom = (text: string, refs: Ref[]): Atom => ({ inline: 'control', text, refs });

/** Whether the content says nothing that the name does not, and holds nothing else to act on. */
function isWithin(name: string, content: Item[]): boolean {
  if (content.length === 1 && content[0] === name) return true;
  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, '').toLowerCase();
  const said = letters(name);
  let within = true;
  const check = (text: string) => {
    within &&= said.includes(letters(text.replace(/\bimg "|^(heading|text|list)\b|\[level=\d+\]/g, '')));
    return within;
  };
  for (const item of content) {
    if (typeof item === 'string') check(item);
    else if (typeof item === 'symbol') continue;
    else if (!isLine(item)) within &&= item.refs.length === 0 && check(item.text);
    else if (item.hasRefs || item.hasFrames) return false;
    else visitLines(item, ({ text }) => check(text));
  }
  return within;
}

export const hasRefs = (item: Item): boolean =>
  typeof item === 'object' && (isLine(item) ? item.hasRefs : item.refs.length > 0);

/** A box that takes clicks and has more in it than a name can hold. Its first words go before its ref. */
export function cardLine(element: Element, role: string, lines: readonly Line[]): Line {
  const word = role === 'row' ? 'row' : 'clickable';
  const first = ungrouped(lines).find(
    ({ kind, text }) => kind === 'heading' || (kind === 'prose' && !text.startsWith('img ')),
  );
  const title = first?.refs.length === 0 && first.text.replace(/^heading \S+ /, '');
  if (!first || !title) return boxLine(element, role, word, lines);
  const isWhole = first === lines[0] && isPlain(first) && title.length <= LONGEST_NAME;
  const rest = isWhole ? lines.slice(1) : lines;
  const head = `${word} ${quoted(isWhole ? title : clip(title, SHORTENED_NAME))}${statesOf(element, role)} ${REF}`;
  return makeLine('control', rest.length > 0 ? `${head}:` : head, element, [refOf(element, role)], rest);
}

/** A box with a ref, followed by what it holds. */
export function boxLine(element: Element, role: string, word: string, lines: readonly Line[]): Line {
  const ref = refOf(element, role);
  const head = `${word}${statesOf(element, role)} ${REF}:`;
  const only = lines.length === 1 ? lines[0] : undefined;
  if (only && isPlain(only)) return makeLine('prose', `${head} ${only.text}`, element, [ref, ...only.refs]);
  return makeLine('container', head, element, [ref], lines);
}

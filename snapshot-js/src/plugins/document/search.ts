// From the words or offsets that an agent gives to spans of the document.

import { quote } from './compare.ts';
import { type Content, plain, type Span } from './content.ts';
import type { Editor } from './editor.ts';

export interface Search {
  find: string;
  ignoreCase?: boolean;
  wholeWord?: boolean;
  /** Which of several matches, from 1. */
  occurrence?: number;
}

export interface Offsets {
  start: number;
  end: number;
  expectedText?: string;
}

export type Passage = Partial<Search & Offsets>;

const WORD = '[\\p{L}\\p{N}\\p{M}_]';
const MOST_LISTED = 10;

/** The text as the agent last had the chance to see it, which is what its offsets count in. */
const lastSeen = new WeakMap<Element, string>();

export const remember = ({ root, text }: Content) => lastSeen.set(root, text);

export const withPlainBreaks = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Editors curl the quotes that people type straight, and accents come composed or not. */
function patternOf({ find, ignoreCase, wholeWord }: Search): RegExp {
  const spelled = (text: string) =>
    text
      .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
      .replace(/['‘’]/g, "['‘’]")
      .replace(/["“”]/g, '["“”]');
  const text = plain(withPlainBreaks(find));
  const forms = [...new Set([text, text.normalize('NFC'), text.normalize('NFD')])].map(spelled).join('|');
  return new RegExp(
    wholeWord ? `(?<!${WORD})(?:${forms})(?!${WORD})` : `(?:${forms})(?!\\p{M})`,
    ignoreCase ? 'giu' : 'gu',
  );
}

export function matches(editor: Editor, search: Search): Span[] {
  if (!search.find) editor.fail('BAD_ARGUMENT', 'The text to find is empty.');
  const found = editor.content.text.matchAll(patternOf(search));
  return Array.from(found, ({ 0: text, index }) => ({ start: index, end: index + text.length }));
}

export function inContext({ text }: Content, spans: Span[], context = 30): string {
  const line = ({ start, end }: Span, index: number) => {
    const shown = `${text.slice(Math.max(0, start - context), start)}«${text.slice(start, end)}»${text.slice(end, end + context)}`;
    return `${index + 1}. ${start}-${end} ${quote(shown, 2 * context + 200)}`;
  };
  return spans.map(line).join('\n');
}

export function noMatch(editor: Editor, search: Search): never {
  const near = matches(editor, { find: search.find, ignoreCase: true }).slice(0, MOST_LISTED);
  const hint =
    near.length > 0
      ? `These differ in case or are part of a word:\n${inContext(editor.content, near)}`
      : 'Use find or read.';
  return editor.fail('NOT_FOUND', `${quote(search.find)} is not in the document. ${hint}`);
}

export function ambiguous(editor: Editor, problem: string, found: Span[]): never {
  return editor.fail('AMBIGUOUS', `${problem}\n${inContext(editor.content, found.slice(0, MOST_LISTED))}`);
}

export function oneMatch(editor: Editor, search: Search, remedy = 'Give more of the text, or occurrence.'): Span {
  const found = matches(editor, search);
  const { find, occurrence } = search;
  if (found.length === 0) noMatch(editor, search);
  if (occurrence === undefined && found.length > 1) {
    ambiguous(editor, `${quote(find)} occurs ${found.length} times, so nothing was changed. ${remedy}`, found);
  }
  return found[(occurrence ?? 1) - 1] ?? editor.fail('NOT_FOUND', `occurrence must be from 1 to ${found.length}.`);
}

export function atOffsets(editor: Editor, { start, end, expectedText }: Offsets): Span {
  const { text, root } = editor.content;
  if (start > end || end > text.length) {
    editor.fail('BAD_ARGUMENT', `start and end must be in order, and at most ${text.length}.`);
  }
  if ([start, end].some((offset) => /^[\udc00-\udfff]/.test(text.charAt(offset)))) {
    editor.fail('BAD_ARGUMENT', 'The range splits a character. Take offsets from find.');
  }
  const held = text.slice(start, end);
  const isStale =
    expectedText === undefined
      ? (lastSeen.get(root) ?? text).slice(0, end) !== text.slice(0, end)
      : plain(withPlainBreaks(expectedText)) !== held;
  if (isStale) editor.fail('STALE_REF', `${start}-${end} now holds ${quote(held)}, so nothing was changed. Use find.`);
  return { start, end };
}

/** Some text, given by its words or by its offsets. */
export function passage(editor: Editor, { find, start, end, ...rest }: Passage): Span {
  if (find) return oneMatch(editor, { find, ...rest });
  if (start === undefined || end === undefined || start === end) {
    return editor.fail('BAD_ARGUMENT', 'Give find, or the start and end of some text.');
  }
  return atOffsets(editor, { start, end, ...rest });
}

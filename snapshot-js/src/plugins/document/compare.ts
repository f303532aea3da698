// Compares a document before and after an edit.

import { addressOf, type Content, type Line, type Run, type Span, stretches } from './content.ts';
import { tagOf } from './html.ts';

export const quote = (text: string, longest = 80): string =>
  JSON.stringify(text.length > longest ? `${text.slice(0, longest)}…` : text);

export const lookOf = ({ marks, link }: Run): string => `${marks} ${addressOf(link)}`;

/** The formats and links of a span, wherever it starts. */
export const looksIn = (content: Content, span: Span, look = lookOf): string =>
  stretches(content.runsIn(span), look)
    .map(({ key, end }) => `${key} ${end - span.start}`)
    .join();

const kindsOf = (lines: Line[]): string => lines.map(({ block }) => tagOf(block) || 'p').join();

/** A line that the edit starts at the very start of may be another paragraph afterwards. */
const linesBegun = (content: Content, head: Span) => content.linesIn(head).filter(({ start }) => start < head.end);

export function firstDifference(wanted: string, got: string): string {
  let at = 0;
  while (at < wanted.length && wanted[at] === got[at]) at++;
  const from = Math.max(0, at - 20);
  return `it reads ${quote(got.slice(from))} where ${quote(wanted.slice(from))} was expected`;
}

/** What stands in the place of `span` now, or how the rest of the document has changed. */
export function whatReplaced(span: Span, before: Content, after: Content): Span | string {
  const grown = after.text.length - before.text.length;
  const head = { start: 0, end: span.start };
  const tail = { start: span.end, end: before.text.length };
  const newTail = { start: span.end + grown, end: after.text.length };
  if (before.slice(head) !== after.slice(head)) {
    return `the text before it changed: ${firstDifference(before.slice(head), after.text)}`;
  }
  if (newTail.start < span.start || before.slice(tail) !== after.slice(newTail)) {
    return `the text after it changed: ${firstDifference(before.slice(tail), after.text.slice(span.start))}`;
  }
  if (looksIn(before, head) !== looksIn(after, head) || looksIn(before, tail) !== looksIn(after, newTail)) {
    return 'formats or links changed outside it';
  }
  const [line, newLine] = [before.lineAt(tail.start), after.lineAt(newTail.start)];
  const isLineWhole = line.start === tail.start && newLine.start === newTail.start && line.runs.length > 0;
  const touched = isLineWhole ? 0 : 1;
  const isShapeKept =
    kindsOf(linesBegun(before, head)) === kindsOf(linesBegun(after, head)) &&
    kindsOf(before.linesIn(tail).slice(touched)) === kindsOf(after.linesIn(newTail).slice(touched));
  return isShapeKept ? { start: span.start, end: newTail.start } : 'a paragraph outside it changed its kind';
}

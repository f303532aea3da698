// The edits that all actions on text are made of, each with the keys and pastes that keep the rest as it was.

import { firstDifference, lookOf, quote } from './compare.ts';
import { Content, type Line, OBJECT, plain, type Span } from './content.ts';
import type { Editor, Judge } from './editor.ts';
import { hasBlocks, losses, paragraphs, tagOf, textOf, toHtml } from './html.ts';
import { withPlainBreaks } from './search.ts';

/** Backspace takes one level off a list item before it joins anything. */
const DEEPEST_LIST = 10;

const cellOf = (content: Content, offset: number) => content.lineAt(offset).block.closest('td, th');

export function requireEditable(editor: Editor, span: Span): void {
  const { content } = editor;
  if (cellOf(content, span.start) !== cellOf(content, span.end)) {
    editor.fail(
      'BAD_ARGUMENT',
      `${span.start}-${span.end} crosses the edge of a table cell. Edit each cell by itself.`,
    );
  }
  for (const edge of [span.start, span.end]) {
    const [left, right] = content.runsIn({ start: Math.max(0, edge - 1), end: edge + 1 });
    const island = left?.island;
    if (island && (right ? right.island === island : left.end - left.start === 2)) {
      editor.fail('NOT_ACTIONABLE', `${quote(island.textContent)} cannot be edited in part. Replace the whole of it.`);
    }
  }
}

const caret = (offset: number): Span => ({ start: offset, end: offset });

const startsLine = (content: Content, offset: number) => content.lineAt(offset).start === offset;

const holds =
  (text: string): Judge =>
  (after, made) =>
    after.slice(made) === plain(text) ? undefined : firstDifference(text, after.slice(made));

/** Never by Enter, which sends the message where an editor is a chat box. */
async function enter(editor: Editor, text: string): Promise<void> {
  if (!text.includes('\n')) return editor.page.insertText(text);
  // Chrome guards a space against collapsing only where one line is typed.
  if (editor.kind.typesLines) return editor.page.insertText(text.replace(/ (?=[ \n])|(?<=\n) /g, '\u00a0'));
  // Some editors fold the blank lines of one paste.
  for (const piece of text.split(/(?<=\n)(?=\n)/)) await editor.paste(piece);
}

/** A break at the start of a heading can leave the heading's kind above it. So the last line goes in as a block. */
async function putAboveHeading(editor: Editor, at: number, text: string, asBlocks: (html: string) => string) {
  const rest = text.slice(0, text.slice(0, -1).lastIndexOf('\n') + 1);
  const last = text.slice(rest.length);
  await editor.edit(caret(at), () => editor.paste(last, asBlocks(paragraphs(last))), holds(last));
  await putText(editor, caret(at), rest);
}

/** Joining paragraphs can give one the kind of the other, so each case takes the keys that keep both right. */
async function remove(editor: Editor, span: Span): Promise<Span> {
  const { content, kind, page, root } = editor;
  const { start, end } = span;
  const isWhole = startsLine(content, start) && startsLine(content, end);
  const isInCell = (offset: number) => cellOf(content, offset) === cellOf(content, start);
  const canShift = isWhole && start > 0 && !kind.kindIsOnBreak && isInCell(start - 1) && isInCell(end - 1);
  const takesBreakApart = isWhole ? !canShift && !kind.followsDom : kind.kindIsOnBreak && startsLine(content, end);
  if (!takesBreakApart) {
    const selected = canShift ? { start: start - 1, end: end - 1 } : span;
    return editor.edit(span, () => page.keys('Backspace'), holds(''), selected);
  }
  await putText(editor, { start, end: end - 1 }, '');
  const lineBreak = { start, end: start + 1 };
  if (isWhole) return editor.edit(lineBreak, () => page.keys('Delete'), holds(''), caret(start));
  const { text } = editor.content;
  const join = async () => {
    for (let level = 0; level < DEEPEST_LIST && new Content(root).text === text; level++) await page.keys('Backspace');
  };
  return editor.edit(lineBreak, join, holds(''), caret(start + 1));
}

/** What is typed at the edge of a link lands outside it. Returns an offset inside the span at which it would not. */
function insideLink(content: Content, span: Span): number | undefined {
  const [first, ...rest] = content.runsIn(span);
  if (!first?.link || rest.some((run) => lookOf(run) !== lookOf(first))) return undefined;
  const isLinked = (offset: number) => content.runsIn({ start: offset, end: offset + 1 })[0]?.link === first.link;
  const [, second] = new Intl.Segmenter().segment(content.slice(span));
  return second && !(isLinked(span.start - 1) && isLinked(span.end)) ? span.start + second.index : undefined;
}

/** Returns whether the new text looks like the text that it replaced. */
export async function putText(editor: Editor, span: Span, typed: string): Promise<boolean> {
  const [{ content }, text] = [editor, withPlainBreaks(typed)];
  if (content.slice(span) === text) return true;
  requireEditable(editor, span);
  const inside = text.includes('\n') ? undefined : insideLink(content, span);
  const { asBlocks } = editor.kind;
  const { start, block } = content.lineAt(span.end);
  const isAboveHeading = span.start === span.end && start === span.end && /^h\d/.test(tagOf(block));
  if (text === '') await remove(editor, span);
  else if (asBlocks && isAboveHeading && text.endsWith('\n')) await putAboveHeading(editor, start, text, asBlocks);
  else if (inside === undefined) await editor.edit(span, () => enter(editor, text), holds(text));
  else {
    await putText(editor, caret(inside), text);
    await remove(editor, { start: inside + text.length, end: span.end + text.length });
    await remove(editor, { start: span.start, end: inside });
  }
  const looks = new Set(content.runsIn(span).map(lookOf));
  const made = editor.content.runsIn({ start: span.start, end: span.start + text.length });
  return looks.size === 0 || made.every((run) => looks.size === 1 && looks.has(lookOf(run)));
}

/** The lines that have words, spaced as HTML would space them. */
export const wordLines = (text: string): string[] =>
  text
    .replaceAll(OBJECT, '')
    .split('\n')
    .flatMap((line) => line.replace(/\s+/g, ' ').trim() || []);

/** Pastes sanitised HTML as `input` does, with the caret at `from`. Returns what the editor did not keep, as a sentence. */
async function putHtml(editor: Editor, span: Span, html: string, from: Span, input: (text: string) => Promise<void>) {
  const wanted = wordLines(textOf(html));
  const { content: before } = editor;
  const judge: Judge = (after, made) => {
    const got = wordLines(after.slice(made));
    // An editor may give an image a paragraph of its own, but must not run paragraphs together.
    if (got.join(' ') !== wanted.join(' ') || got.length < wanted.length) {
      return firstDifference(wanted.join('\n'), got.join('\n'));
    }
    return wanted.length > 0 || toHtml(after, after.whole) !== toHtml(before, before.whole)
      ? undefined
      : 'nothing was added';
  };
  const made = await editor.edit(span, () => input(wanted.join('\n')), judge, from);
  // Where the kind is on the break, the line that was pasted into is left over.
  const isLineSpare = made.end > made.start && editor.content.lineAt(made.end).runs.length === 0;
  if (editor.kind.kindIsOnBreak && isLineSpare && hasBlocks(html) && !/(<\/table>|<hr>)\s*$/.test(html)) {
    await putText(editor, { start: made.end - 1, end: made.end-- }, '');
  }
  // A paste of several blocks at the start of a paragraph can split off an empty one.
  const isFirstEmpty = editor.content.lineAt(made.start).runs.length === 0 && made.end > made.start;
  if (isFirstEmpty && !cellOf(editor.content, made.start + 1) && !/^\s*<(table|p>(<br>|<\/p>))/.test(html)) {
    await putText(editor, { start: made.start, end: made.start + 1 }, '');
    made.end--;
  }
  const lost = losses(html, toHtml(editor.content, made));
  return lost.length > 0 ? ` All the text is there, but this editor did not keep: ${lost.join(', ')}.` : '';
}

export async function insertHtml(editor: Editor, offset: number, html: string): Promise<string> {
  const { asBlocks, kindIsOnBreak } = editor.kind;
  let [at, pasted] = [offset, html];
  // Blocks need a line of their own, or the first would melt into the paragraph that is there.
  if (hasBlocks(html)) {
    editor.progress('A paragraph break may have been added.');
    if (!startsLine(editor.content, at)) await putText(editor, caret(at++), '\n');
    const isLineTaken = editor.content.lineAt(at).runs.length > 0;
    if ((isLineTaken || kindIsOnBreak) && asBlocks) pasted = asBlocks(html);
    else if (isLineTaken) await putText(editor, caret(at), '\n');
  }
  return putHtml(editor, caret(at), html, caret(at), (text) => editor.paste(text, pasted));
}

/** Where the editor's own shortcut selects everything. Our own selection could leave out an image or a table's frame. */
function outsideTables(editor: Editor): Span {
  const { content, kind } = editor;
  const isPlain = ({ block, runs }: Line) => !block.closest('td, th, hr') && !runs[0]?.island;
  const line = content.lines.find(isPlain);
  const isStuck = kind.kindIsOnBreak ? cellOf(content, content.text.length) : !line && !kind.followsDom;
  if (isStuck)
    editor.fail('NOT_ACTIONABLE', 'This editor cannot replace a last table. Add a paragraph after it first.');
  return caret(line?.start ?? 0);
}

export function replaceAllWith(editor: Editor, html: string): Promise<string> {
  const { asBlocks, kindIsOnBreak } = editor.kind;
  return putHtml(editor, editor.content.whole, html, outsideTables(editor), async (text) => {
    await editor.page.keys('Mod+a');
    // Pasted text would melt into a first block that is a list, a heading or a quote. Backspace undoes an empty one.
    const startsPlainly = () => /^<p>/.test(toHtml(new Content(editor.root), caret(0)));
    for (let level = 0; level < DEEPEST_LIST && !kindIsOnBreak && !startsPlainly(); level++) {
      await editor.page.keys('Backspace');
    }
    await editor.paste(text, kindIsOnBreak && asBlocks && hasBlocks(html) ? asBlocks(html) : html);
  });
}

export async function empty(editor: Editor): Promise<void> {
  await editor.edit(editor.content.whole, () => editor.page.keys('Mod+a Backspace'), holds(''), outsideTables(editor));
}

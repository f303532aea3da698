// The actions that change a document's text.

import { firstDifference, lookOf, quote } from './compare.ts';
import { type Content, OBJECT, plain, type Span } from './content.ts';
import type { Editor, Judge } from './editor.ts';
import { escaped, hasBlocks, losses, plural, respelled, tagOf, textOf, toHtml } from './html.ts';
import {
  ambiguous,
  atOffsets,
  matches,
  noMatch,
  type Offsets,
  oneMatch,
  type Search,
  withPlainBreaks,
} from './search.ts';

const MOST_REPLACEMENTS = 1000;

const cellOf = (content: Content, offset: number) => content.lineAt(offset).block.closest('td, th');

function requireEditable(editor: Editor, span: Span): void {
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

/** Never by Enter, which sends the message where an editor is a chat box. */
async function enter(editor: Editor, text: string): Promise<void> {
  if (text === '') return editor.page.keys('Backspace');
  if (!text.includes('\n') || editor.kind.typesLines) return editor.page.insertText(text);
  // Some editors fold the blank lines of one paste.
  for (const piece of text.split(/(?<=\n)(?=\n)/)) await editor.paste({ text: piece });
}

/** A plain deletion of whole lines would give the next paragraph the kind of the first. */
async function deleteLines(editor: Editor, { start, end }: Span): Promise<void> {
  const { content } = editor;
  const shifted = { start: start - 1, end: end - 1 };
  const kindAt = ({ lineAt }: Content, offset: number) => tagOf(lineAt(offset).block);
  const judge: Judge = (after, made) => {
    if (made.start < made.end) return firstDifference('', after.slice(made));
    return kindAt(after, start) === kindAt(content, end) ? undefined : 'the next paragraph changed its kind';
  };
  const press = (key: string) => () => editor.page.keys(key);
  if (start > 0 && [shifted.start, shifted.end].every((at) => cellOf(content, at) === cellOf(content, start))) {
    await editor.edit(shifted, press('Backspace'), judge);
  } else if (editor.kind.followsDom) {
    await editor.edit({ start, end }, press('Backspace'), judge);
  } else {
    await putText(editor, { start, end: end - 1 }, '');
    await editor.edit({ start, end: start + 1 }, press('Delete'), judge, { start, end: start });
  }
}

/** Returns whether the new text looks like the text that it replaced. */
export async function putText(editor: Editor, span: Span, typed: string): Promise<boolean> {
  const [{ content }, text] = [editor, withPlainBreaks(typed)];
  if (content.slice(span) === text) return true;
  requireEditable(editor, span);
  if (text === '' && [span.start, span.end].every((edge) => content.lineAt(edge).start === edge)) {
    await deleteLines(editor, span);
    return true;
  }
  const looks = new Set(content.runsIn(span).map(lookOf));
  const made = await editor.edit(
    span,
    () => enter(editor, text),
    (after, made) => (after.slice(made) === plain(text) ? undefined : firstDifference(text, after.slice(made))),
  );
  return looks.size === 0 || editor.content.runsIn(made).every((run) => looks.size === 1 && looks.has(lookOf(run)));
}

const words = (text: string) => text.replaceAll(OBJECT, '').replace(/\s+/g, ' ').trim();

/** Quill keeps the line that was pasted into, after a last block that is no paragraph. */
async function dropEmptyLine(editor: Editor, { start, end }: Span): Promise<void> {
  const { content } = editor;
  const isSpare = end > start && content.lineAt(end).runs.length === 0 && content.lineAt(end - 1).runs.length > 0;
  if (isSpare && editor.kind.name === 'Quill') await putText(editor, { start: end - 1, end }, '');
}

/** Returns what the editor did not keep, as a sentence. */
async function putHtml(editor: Editor, span: Span, html: string, first?: () => Promise<void>): Promise<string> {
  const wanted = words(textOf(html));
  const before = toHtml(editor.content, editor.content.whole);
  const input = async () => {
    await first?.();
    await editor.paste({ html: respelled(html, editor.kind.tags), text: wanted });
  };
  const made = await editor.edit(span, input, (after, made) => {
    if (words(after.slice(made)) !== wanted) return firstDifference(wanted, words(after.slice(made)));
    return wanted || toHtml(after, after.whole) !== before ? undefined : 'nothing was added';
  });
  const lost = losses(html, toHtml(editor.content, made));
  if (/<\/(h[1-6]|[ou]l|blockquote|pre)>\s*$/.test(html)) await dropEmptyLine(editor, made);
  return lost.length > 0 ? ` All the text is there, but this editor did not keep: ${lost.join(', ')}.` : '';
}

function requireContent(editor: Editor, html: string): string {
  if (words(textOf(html)) || /<(img|hr|table)\b/.test(html)) return html;
  return editor.fail('BAD_ARGUMENT', 'There is no content to put in. To empty the document, use set with empty text.');
}

const RESTYLED = ' Formats or links in the replaced text were not all kept.';
const length = (editor: Editor) => `The document has ${plural(editor.content.text.length, 'character')}.`;

type Replacing = Search & { text: string; all?: boolean; expectedMatchCount?: number };

export async function replace(editor: Editor, { text, all, expectedMatchCount, ...search }: Replacing) {
  if (all || expectedMatchCount !== undefined) editor.requireWhole();
  const found = matches(editor, search);
  if (found.length === 0 && expectedMatchCount !== 0) noMatch(editor, search);
  if (expectedMatchCount !== undefined && found.length !== expectedMatchCount) {
    const problem = `${quote(search.find)} occurs ${plural(found.length, 'time')}, not ${expectedMatchCount}`;
    ambiguous(editor, `${problem}, so nothing was changed.`, found);
  }
  const takesAll = search.occurrence === undefined && (all ?? expectedMatchCount !== undefined);
  const spans = takesAll ? found : [oneMatch(editor, search, 'Give more of the text, occurrence, or all.')];
  if (spans.length > MOST_REPLACEMENTS) {
    editor.fail('TOO_LARGE', `There are ${spans.length} matches; at most ${MOST_REPLACEMENTS} are replaced at once.`);
  }
  for (const span of spans) requireEditable(editor, span);
  let isLookKept = true;
  // From the end, so that the offsets still to come stay right.
  for (const [done, span] of spans.toReversed().entries()) {
    if (spans.length > 1) editor.progress(`Replaced and verified ${done} of ${spans.length}, from the end.`);
    isLookKept = (await putText(editor, span, text)) && isLookKept;
  }
  return `Replaced ${plural(spans.length, 'occurrence')}.${isLookKept ? '' : RESTYLED}`;
}

export async function replaceRange(editor: Editor, { text, ...offsets }: Offsets & { text: string }) {
  const span = atOffsets(editor, offsets);
  const old = quote(editor.content.slice(span));
  const isLookKept = await putText(editor, span, text);
  return `${text ? 'Replaced' : 'Deleted'} ${old}. ${length(editor)}${isLookKept ? '' : RESTYLED}`;
}

interface Inserting {
  text?: string;
  html?: string;
  at?: 'start' | 'end';
  before?: string;
  after?: string;
  occurrence?: number;
}

function insertionPoint(editor: Editor, { at, before, after, occurrence }: Inserting): number {
  if ([at, before, after].filter(Boolean).length !== 1)
    editor.fail('BAD_ARGUMENT', 'Give one of at, before and after.');
  if (before) return oneMatch(editor, { find: before, occurrence }).start;
  if (after) return oneMatch(editor, { find: after, occurrence }).end;
  editor.requireWhole();
  return at === 'start' ? 0 : editor.content.text.length;
}

export async function insert(editor: Editor, args: Inserting) {
  if (!args.text === !args.html) editor.fail('BAD_ARGUMENT', 'Give either text or html.');
  let at = insertionPoint(editor, args);
  let note = '';
  if (args.text) await putText(editor, { start: at, end: at }, args.text);
  else {
    const html = requireContent(editor, await editor.page.sanitize(args.html as string));
    const line = editor.content.lineAt(at);
    // Blocks get a paragraph of their own, or the first would melt into the one that is there.
    if (hasBlocks(html) && line.start < line.end) {
      editor.progress('A paragraph break may have been added.');
      if (at > line.start) await putText(editor, { start: at, end: at++ }, '\n');
      if (editor.content.lineAt(at).end > at) await putText(editor, { start: at, end: at }, '\n');
    }
    note = await putHtml(editor, { start: at, end: at }, html);
  }
  return `Inserted at ${at}. ${length(editor)}${note}`;
}

async function replaceAllWith(editor: Editor, html: string): Promise<string> {
  // A selection of all the text can leave out an image or a table's frame, and the editor's own shortcut does not.
  const selectAll = () => editor.page.keys('Mod+a');
  const note = await putHtml(editor, editor.content.whole, html, selectAll);
  return `Replaced everything. ${length(editor)}${note}`;
}

export async function set(editor: Editor, { text, html }: { text?: string; html?: string }) {
  if (html ? text : text === undefined) editor.fail('BAD_ARGUMENT', 'Give either text or html.');
  editor.requireWhole();
  if (html) return replaceAllWith(editor, requireContent(editor, await editor.page.sanitize(html)));
  const wanted = withPlainBreaks(text ?? '');
  if (wanted.trim()) {
    // As HTML, to be rid of the old paragraphs' kinds. That can fold spaces and blank lines, which text then mends.
    await replaceAllWith(
      editor,
      wanted.replace(/(.+)\n?|\n/g, (_, line) => `<p>${line ? escaped(line) : '<br>'}</p>`),
    );
    if (editor.content.text !== plain(wanted)) await putText(editor, editor.content.whole, wanted);
    return `Replaced everything. ${length(editor)}`;
  }
  await editor.edit(
    editor.content.whole,
    () => editor.page.keys('Mod+a Backspace'),
    (after) => (after.text.trim() ? firstDifference('', after.text) : undefined),
  );
  return 'The document is empty.';
}

export async function importMarkdown(editor: Editor, source: { path?: string; markdown?: string }) {
  editor.requireWhole();
  return replaceAllWith(editor, requireContent(editor, await editor.page.readMarkdown(source)));
}

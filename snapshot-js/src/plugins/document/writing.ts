// The actions that change a document's text.

import { quote } from './compare.ts';
import { plain } from './content.ts';
import type { Editor } from './editor.ts';
import { empty, insertHtml, putText, replaceAllWith, requireEditable, wordLines } from './edits.ts';
import { paragraphs, plural, textOf } from './html.ts';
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

function requireContent(editor: Editor, html: string): string {
  if (wordLines(textOf(html)).length > 0 || /<(img|hr|table)\b/.test(html)) return html;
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
  const at = insertionPoint(editor, args);
  let note = '';
  if (args.text) await putText(editor, { start: at, end: at }, args.text);
  else note = await insertHtml(editor, at, requireContent(editor, await editor.page.sanitize(args.html as string)));
  return `Inserted at ${at}. ${length(editor)}${note}`;
}

async function setHtml(editor: Editor, html: string): Promise<string> {
  const note = await replaceAllWith(editor, requireContent(editor, html));
  return `Replaced everything. ${length(editor)}${note}`;
}

export async function set(editor: Editor, { text, html }: { text?: string; html?: string }) {
  if (html ? text : text === undefined) editor.fail('BAD_ARGUMENT', 'Give either text or html.');
  editor.requireWhole();
  if (html) return setHtml(editor, await editor.page.sanitize(html));
  const wanted = withPlainBreaks(text ?? '');
  if (wanted.trim()) {
    // As HTML, to be rid of the old paragraphs' kinds. That can fold spaces and blank lines, which text then mends.
    await replaceAllWith(editor, paragraphs(wanted));
    if (editor.content.text !== plain(wanted)) {
      await empty(editor);
      await putText(editor, editor.content.whole, wanted);
    }
    return `Replaced everything. ${length(editor)}`;
  }
  await empty(editor);
  return 'The document is empty.';
}

export async function importMarkdown(editor: Editor, source: { path?: string; markdown?: string }) {
  editor.requireWhole();
  return setHtml(editor, await editor.page.readMarkdown(source));
}

// The actions that only look at a document.

import { openComments } from './comments.ts';
import { quote } from './compare.ts';
import { OBJECT } from './content.ts';
import type { Editor } from './editor.ts';
import { isEditable } from './editors.ts';
import { linksIn } from './formats.ts';
import { plural, toHtml } from './html.ts';
import { saveState } from './saving.ts';
import { inContext, matches, type Search } from './search.ts';
import { tablesIn } from './tables.ts';

/** Both keep a reply under the cap on all replies, so that its last line can say where to go on. */
const MOST_BYTES = 30_000;
const MOST_LINES = 1400;
const IMAGE_PATIENCE_MS = 5000;

export function state(editor: Editor) {
  const { kind, root, content } = editor;
  const mode = isEditable(root) ? 'editing' : 'read-only';
  const selection = getSelection();
  const selected = selection && root.contains(selection.anchorNode) && selection.toString();
  const facts = `${kind.name}, ${mode}, ${plural(content.text.length, 'character')}, ${saveState(root).words}.`;
  return `${facts}${selected ? ` Selected: ${quote(selected)}.` : ''}`;
}

export function info(editor: Editor) {
  const { content, kind, root } = editor;
  return {
    editor: kind.name,
    mode: isEditable(root) ? 'editing' : 'read-only',
    isComplete: !editor.isPartial,
    characters: content.text.length,
    words: content.text.replaceAll(OBJECT, '').match(/\S+/g)?.length ?? 0,
    lines: content.lines.length,
    headings: content.spansOf(HEADINGS).size,
    tables: tablesIn(content).length,
    links: linksIn(content).length,
    images: imagesIn(editor).length,
    comments: openComments().length,
  };
}

type Reading = { start?: number; end?: number; maxChars?: number; format?: 'text' | 'markdown' };

export async function read(editor: Editor, { start = 0, end: wantedEnd, maxChars = 8000, format }: Reading) {
  const { content } = editor;
  const { length } = content.text;
  const last = Math.min(wantedEnd ?? length, length);
  if (start > last) editor.fail('BAD_ARGUMENT', `start must be at most ${last}.`);
  const room = format === 'markdown' ? MOST_BYTES / 2 : MOST_BYTES;
  const wanted = content.text.slice(start, Math.min(last, start + (maxChars || length)));
  const fitting = wanted.slice(0, new TextEncoder().encodeInto(wanted, new Uint8Array(room)).read);
  const lines = fitting.split('\n').slice(0, format === 'markdown' ? MOST_LINES / 2 : MOST_LINES);
  const span = { start, end: start + lines.join('\n').replace(/(?<=.)[\ud800-\udbff]$/s, '').length };
  const html = () => toHtml(content, span, ({ src }) => (/^(data|blob):/.test(src) ? 'embedded' : src));
  const body =
    format === 'markdown' ? (await editor.page.writeMarkdown({ html: html() })).trimEnd() : content.slice(span);
  const more = span.end < last ? ` Go on with start=${span.end}.` : '';
  return `${body}\n[${start}-${span.end} of ${length}.${more}]`;
}

const HEADINGS = 'h1, h2, h3, h4, h5, h6, [role=heading]';

export function outline(editor: Editor) {
  const lines = Array.from(editor.content.spansOf(HEADINGS), ([heading, span]) => {
    const level = Math.min(Number(heading.ariaLevel ?? heading.localName[1]) || 2, 6);
    return `${span.start} ${'#'.repeat(level)} ${editor.content.slice(span).replaceAll('\n', ' ').slice(0, 200)}`;
  });
  return lines.join('\n') || 'There are no headings.';
}

export function find(
  editor: Editor,
  { context = 30, limit = 20, ...search }: Search & { context?: number; limit?: number },
) {
  const found = matches(editor, search);
  const count = `${plural(found.length, 'occurrence')}${found.length > limit ? `; the first ${limit}` : ''}.`;
  return `${count}\n${inContext(editor.content, found.slice(0, limit), context)}`.trimEnd();
}

const imagesIn = ({ content }: Editor) =>
  content.runsIn(content.whole).flatMap(({ node }) => (node instanceof HTMLImageElement ? [node] : []));

/** An image that only this page can reach goes along with the file. One from elsewhere keeps its URL. */
async function embedded(source: string): Promise<string> {
  if (URL.parse(source)?.origin !== origin) return source;
  const response = await fetch(source, { signal: AbortSignal.timeout(IMAGE_PATIENCE_MS) });
  const blob = await response.blob();
  if (!response.ok || !blob.type.startsWith('image/')) throw new Error('not an image');
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((resolve) => reader.addEventListener('loadend', resolve));
  return reader.result as string;
}

export async function exportMarkdown(editor: Editor, { path, overwrite }: { path: string; overwrite?: boolean }) {
  editor.requireWhole();
  if (!path.trim()) editor.fail('BAD_ARGUMENT', 'path is empty. Give a file name, such as notes.md.');
  const sources = [...new Set(imagesIn(editor).map(({ src }) => src))];
  const copies = await Promise.all(sources.map((source) => embedded(source).catch(() => undefined)));
  const copyOf = new Map(sources.map((source, index) => [source, copies[index]]));
  const html = toHtml(editor.content, editor.content.whole, ({ src }) => copyOf.get(src) ?? src);
  const failed = copies.filter((copy) => copy === undefined).length;
  const written = await editor.page.writeMarkdown({ html, path, overwrite });
  return failed > 0 ? `${written} ${plural(failed, 'image')} could not be fetched and copied.` : written;
}

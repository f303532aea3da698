// Bold, italic, underline, strike and links.

import { nextTask } from '../../actions/timing.ts';
import { firstDifference, looksIn, quote } from './compare.ts';
import { addressOf, type Content, MARKS, type Run, type Span, stretches } from './content.ts';
import type { Editor, Judge } from './editor.ts';
import { relinked } from './html.ts';
import { type Passage, passage } from './search.ts';

const WAYS = {
  bold: { keys: 'Mod+b', inputType: 'formatBold', command: 'bold' },
  italic: { keys: 'Mod+i', inputType: 'formatItalic', command: 'italic' },
  underline: { keys: 'Mod+u', inputType: 'formatUnderline', command: 'underline' },
  // Editors agree on no shortcut for it, and each candidate means something else in some.
  strike: { keys: '', inputType: 'formatStrikeThrough', command: 'strikeThrough' },
};

type Style = keyof typeof WAYS;

/** Passes when the text is as it was, each run that is not blank is right, and `rest` of its look is unchanged. */
function restyled(before: Content, span: Span, isRight: (run: Run) => boolean, rest: (run: Run) => string): Judge {
  return (after, made) => {
    if (after.slice(made) !== before.slice(span)) return firstDifference(before.slice(span), after.slice(made));
    if (looksIn(after, made, rest) !== looksIn(before, span, rest)) return 'its other formats changed';
    return after.runsIn(made).every((run) => isRight(run) || !after.slice(run).trim())
      ? undefined
      : 'part of it is as before';
  };
}

async function command(editor: Editor, name: string, value?: string): Promise<void> {
  await editor.page.announce('Gave an editing command.');
  document.execCommand(name, false, value);
  await nextTask();
}

/** The shortcut first, then what the browser's Format menu does. */
async function toggle(editor: Editor, span: Span, style: Style, judge: Judge): Promise<void> {
  const { keys, inputType, command: name } = WAYS[style];
  const fromMenu = async () => {
    await editor.page.announce('Gave an editing command.');
    const event = new InputEvent('beforeinput', { inputType, bubbles: true, cancelable: true, composed: true });
    if (editor.root.dispatchEvent(event) && editor.kind.followsDom) await command(editor, name);
  };
  if (await editor.editSomehow(span, keys ? [() => editor.page.keys(keys), fromMenu] : [fromMenu], judge)) return;
  editor.fail(
    'NOT_ACTIONABLE',
    `The editor shows no change of ${style} here. Use its toolbar, if that has it; the text is selected.`,
  );
}

export async function format(editor: Editor, { style, on = true, ...where }: Passage & { style: Style; on?: boolean }) {
  const span = passage(editor, where);
  const mark = MARKS[style];
  const isRight = (run: Run) => Boolean(run.marks & mark) === on;
  // A shortcut toggles, so it is given only where the text is not yet as wanted.
  const parts = stretches(editor.content.runsIn(span), (run) => (isRight(run) ? undefined : true)).filter((part) =>
    editor.content.slice(part).trim(),
  );
  const rest = (run: Run) => `${run.marks & ~mark} ${addressOf(run.link)}`;
  for (const [done, part] of parts.entries()) {
    if (parts.length > 1) editor.progress(`Formatted and verified ${done} of ${parts.length} parts.`);
    await toggle(editor, part, style, restyled(editor.content, part, isRight, rest));
  }
  return `${quote(editor.content.slice(span))} ${parts.length > 0 ? 'is now' : 'was already'} ${on ? '' : 'not '}${style}.`;
}

export const linksIn = (content: Content) =>
  stretches(content.runsIn(content.whole), (run) => run.link && addressOf(run.link));

export function links({ content }: Editor) {
  const lines = linksIn(content).map(
    (link, index) => `${index + 1}. ${link.start}-${link.end} ${quote(content.slice(link))} ${quote(link.key, 500)}`,
  );
  return lines.join('\n') || 'There are no links.';
}

function addressFrom(editor: Editor, typed: string): string {
  const given = typed.trim();
  const isHost = /^[\p{L}\d-]+(\.[\p{L}\d-]+)+(:\d+)?([/?#]|$)/u.test(given);
  const address = /^[^\s@:/]+@[^\s@/]+$/.test(given) ? `mailto:${given}` : isHost ? `https://${given}` : given;
  if (/^(https?:\/\/.|mailto:|tel:|[/#])/i.test(address)) return address.replace(/\s/g, encodeURIComponent);
  return editor.fail(
    'BAD_ARGUMENT',
    `${quote(typed)} is no address for a link. Give an http, https, mailto or tel URL, /path or #name.`,
  );
}

/** An empty `href` removes the link. */
async function relink(editor: Editor, span: Span, href: string): Promise<void> {
  const { content } = editor;
  if (content.slice(span).includes('\n')) editor.fail('BAD_ARGUMENT', 'A link must stay within one paragraph.');
  const resolved = (address: string) => address && (URL.parse(address, document.baseURI)?.href ?? address);
  const isRight = (run: Run) => resolved(addressOf(run.link)) === resolved(href);
  const judge = restyled(content, span, isRight, (run) => String(run.marks));
  const byCommand = () => command(editor, href ? 'createLink' : 'unlink', href);
  const byPaste = () => editor.paste(content.slice(span), relinked(content, span, href));
  if (await editor.editSomehow(span, editor.kind.followsDom ? [byCommand, byPaste] : [byPaste], judge)) return;
  editor.fail('NOT_ACTIONABLE', 'The editor ignores this change of link. Use its toolbar; the text is selected.');
}

type Which = Passage & { link?: number };

function chosenLink(editor: Editor, { link, ...where }: Which): Span {
  const all = linksIn(editor.content);
  if (link !== undefined) return all[link - 1] ?? editor.fail('NOT_FOUND', `There is no link ${link}. Use links.`);
  if (!where.find) editor.fail('BAD_ARGUMENT', 'Give link, a number from links, or find.');
  const { start, end } = passage(editor, where);
  const [only, other] = all.filter((each) => each.start < end && each.end > start);
  if (other) editor.fail('AMBIGUOUS', 'That text has several links in it. Give link, a number from links.');
  return only ?? editor.fail('NOT_FOUND', 'That text is not a link. Use links.');
}

async function linkTo(editor: Editor, span: Span, url: string): Promise<string> {
  const href = addressFrom(editor, url);
  // Given a link, the command would change an attribute that the editor may not read again.
  if (editor.kind.followsDom && editor.content.runsIn(span).some((run) => run.link)) {
    await relink(editor, span, '');
    editor.progress('The old link is removed.');
  }
  await relink(editor, span, href);
  return `${quote(editor.content.slice(span))} now links to ${href}`;
}

export const addLink = (editor: Editor, { url, ...where }: Passage & { url: string }) =>
  linkTo(editor, passage(editor, where), url);

export const changeLink = (editor: Editor, { url, ...which }: Which & { url: string }) =>
  linkTo(editor, chosenLink(editor, which), url);

export async function removeLink(editor: Editor, which: Which) {
  const span = chosenLink(editor, which);
  await relink(editor, span, '');
  return `${quote(editor.content.slice(span))} is no longer a link.`;
}

// Comments, where the page marks them up as ARIA describes (https://w3c.github.io/aria/#comment) and labels its buttons.

import { quote } from './compare.ts';
import { Content } from './content.ts';
import type { Editor } from './editor.ts';
import { around } from './editors.ts';
import { type Passage, passage } from './search.ts';

const BUTTONS = 'button, [role=button], [role=menuitem]';
const FIELDS = 'textarea, input[type=text], input:not([type]), [contenteditable=true], [contenteditable=""]';
const NEW = /^((add|new|insert)( a)? )?comment$/i;
const POST = /^(post|comment|save|send|submit|add)( comment)?$/i;
const RESOLVE = /^(mark as )?resolved?\b/i;
const REOPEN = /^(re-?open|unresolve)\b/i;
const CONTROL_PATIENCE_MS = 1000;

const nameOf = (button: HTMLElement) =>
  (button.ariaLabel || button.innerText || button.title).replace(/\(.*\)/, '').trim();

const buttonsIn = (scope: Element, name: RegExp) =>
  around(BUTTONS).filter((button) => scope.contains(button) && name.test(nameOf(button)));

export const openComments = (): HTMLElement[] =>
  around('[role=comment]').filter(
    (comment) => !comment.parentElement?.closest('[role=comment]') && buttonsIn(comment, REOPEN).length === 0,
  );

function wordsOf(comment: HTMLElement): string {
  const labels = [...comment.querySelectorAll<HTMLElement>(BUTTONS)].map((button) => button.innerText);
  const without = (text: string, label: string) => {
    const at = text.lastIndexOf(label);
    return at < 0 ? text : text.slice(0, at) + text.slice(at + label.length);
  };
  return labels.reduce(without, comment.innerText).replace(/\s+/g, ' ').trim();
}

export function comments({ root }: Editor) {
  const lines = openComments().map((comment, index) => {
    const marked = comment.id ? root.querySelectorAll(`[aria-details~="${CSS.escape(comment.id)}"]`) : [];
    const on = Array.from(marked, (mark) => mark.textContent).join('');
    return `${index + 1}. ${quote(wordsOf(comment), 1000)}${on && ` on ${quote(on)}`}`;
  });
  return lines.join('\n') || 'No open comments are shown. If the page has a comments pane, open it.';
}

function requireSameText({ page, root, content }: Editor, done: string): string {
  if (new Content(root).text === content.text) return done;
  return page.fail('OUTCOME_UNKNOWN', `${done} But the document's text changed meanwhile. Read it.`);
}

export async function addComment(editor: Editor, { text, ...where }: Passage & { text: string }) {
  const { page, root } = editor;
  if (!text.trim()) page.fail('BAD_ARGUMENT', 'The comment is empty.');
  const span = passage(editor, where);
  await editor.select(span);
  // The button may come up only once there is a selection.
  const openers = () => around(BUTTONS).filter((button) => NEW.test(nameOf(button)));
  await page.until(() => openers().length, CONTROL_PATIENCE_MS);
  const [opener, other] = openers();
  if (!opener) page.fail('NOT_FOUND', 'This editor shows no button for a new comment, so it may have no comments.');
  if (other)
    page.fail('AMBIGUOUS', 'Several buttons could start a comment. The text is selected: click the right one.');
  const [earlier, fields] = [openComments().map(wordsOf), around(FIELDS)];
  const stopped = (soFar: string) => page.fail('OUTCOME_UNKNOWN', `${soFar} Look at the page before you repeat it.`);

  await page.click({ element: opener });
  const isForComment = (field: HTMLElement) => field !== root && (!fields.includes(field) || field.matches(':focus'));
  const field = (await page.until(() => around(FIELDS).find(isForComment))) ?? stopped('No comment box opened.');
  await page.type({ element: field, text });
  let post: HTMLElement | undefined;
  for (let box = field.parentElement; box && !post; box = box.parentElement) {
    // A Save button further out is the document's.
    if (box.contains(root) || box.contains(frameElement)) break;
    [post] = buttonsIn(box, POST).filter((button) => button !== opener);
  }
  await page.click({ element: post ?? stopped('The comment is typed, but its box has no button to post it.') });

  const count = (all: string[]) => all.filter((words) => words.includes(text.replace(/\s+/g, ' ').trim())).length;
  const isPosted = () =>
    count(openComments().flatMap((comment) => (comment.contains(field) ? [] : wordsOf(comment)))) > count(earlier);
  if (!(await page.until(isPosted))) stopped('The comment was posted, but the page does not show it.');
  return requireSameText(editor, `Commented on ${quote(editor.content.slice(span))}.`);
}

export async function resolveComment(editor: Editor, { comment: number }: { comment: number }) {
  const { page } = editor;
  const open = openComments();
  const comment = open[number - 1] ?? page.fail('NOT_FOUND', `There is no open comment ${number}. Use comments.`);
  const words = wordsOf(comment);
  const count = () => openComments().filter((each) => wordsOf(each) === words).length;
  const before = count();
  // Many pages show a comment's buttons only once it is chosen.
  if (buttonsIn(comment, RESOLVE).length === 0) await page.click({ element: comment });
  const button = await page.until(() => buttonsIn(comment, RESOLVE)[0], CONTROL_PATIENCE_MS);
  await page.click({ element: button ?? page.fail('NOT_ACTIONABLE', 'That comment has no Resolve button.') });
  if (!(await page.until(() => count() < before && openComments().length < open.length))) {
    page.fail('OUTCOME_UNKNOWN', 'Resolve was clicked, but the comment is still shown as open. Look at the page.');
  }
  return requireSameText(editor, `Resolved ${quote(words)}.`);
}

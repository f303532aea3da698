// An editor as a person uses it: select, give input, and look at what came of it.

import { nextFrame, nextTask } from '../../actions/timing.ts';
import type { FailureCode, Page } from '../page.ts';
import { whatReplaced } from './compare.ts';
import { Content, type Point, type Span } from './content.ts';
import { isEditable, isPartlyRendered, type Kind, kindOf } from './editors.ts';
import { respelled } from './html.ts';
import { noteEdit } from './saving.ts';

const SELECTION_PATIENCE_MS = 1500;
/** How long an editor may take to show an edit. */
const EDIT_PATIENCE_MS = 1500;
/** How long it gets to react before the next way of asking is tried. */
const REACTION_MS = 250;

/** Says what is wrong with the part of the document that an edit made, if anything. */
export type Judge = (after: Content, made: Span) => string | undefined;

function nothingBetween(one: Point, other: Point): boolean {
  const range = new Range();
  range.setStart(...one);
  range.collapse(true);
  if (range.comparePoint(...other) < 0) range.setStart(...other);
  else range.setEnd(...other);
  return /^\ufeff*$/.test(range.toString());
}

export class Editor {
  readonly root: HTMLElement;
  readonly kind: Kind;
  /** As it was last read. */
  content: Content;
  /** What the action has done and verified so far, if it has several parts. */
  private soFar = '';
  private hasEdited = false;

  constructor(readonly page: Page) {
    const missing =
      'No editor is rendered here. If the document is open for viewing, switch it to editing; if it is in a frame, that site must be allowed too.';
    this.root = (page.element as HTMLElement | null) ?? page.fail('NOT_FOUND', missing);
    this.kind = kindOf(this.root);
    this.content = new Content(this.root);
  }

  /** Word Online, the one editor known by its URL, draws only the pages near the screen. */
  get isPartial(): boolean {
    return this.page.isUrlMatch || isPartlyRendered(this.root);
  }

  requireWhole(): void {
    if (!this.isPartial) return;
    const remedy = 'Scroll to the place, and work on one passage at a time.';
    this.fail('NOT_ACTIONABLE', `This needs the whole document, and only part of it may be rendered. ${remedy}`);
  }

  /** A refusal is a plain one only as long as nothing has been changed. */
  fail(code: FailureCode, message: string): never {
    return this.hasEdited ? this.unverified(message) : this.page.fail(code, message);
  }

  progress(soFar: string): void {
    this.soFar = soFar;
    this.page.progress(soFar);
  }

  /** Gives `input` to the selected span and verifies the whole document. Returns the span of what it made. */
  async edit(span: Span, input: () => Promise<unknown>, judge: Judge, selected = span): Promise<Span> {
    await this.select(selected);
    const made = await this.give(span, input, judge, EDIT_PATIENCE_MS);
    return made ?? this.unverified('The editor showed no change, though it may yet.');
  }

  /** Tries each way of giving the input, until the editor does not ignore one. Returns whether one served. */
  async editSomehow(span: Span, ways: (() => Promise<unknown>)[], judge: Judge): Promise<boolean> {
    for (const way of ways) {
      await this.select(span);
      if (await this.give(span, way, judge, REACTION_MS)) return true;
    }
    return false;
  }

  private async give(span: Span, input: () => Promise<unknown>, judge: Judge, patience: number) {
    const before = this.content;
    const undo = noteEdit(this.root);
    await input();
    const verdict = await this.readBack(before, span, judge, patience);
    if (typeof verdict !== 'string') {
      this.hasEdited = true;
      return verdict;
    }
    const isUnchanged = typeof whatReplaced({ start: 0, end: 0 }, before, this.content) !== 'string';
    if (!isUnchanged || before.text !== this.content.text) {
      this.unverified(`The edit at offset ${span.start} did not come out as asked: ${verdict}.`);
    }
    undo();
    return undefined;
  }

  /** Ends an action that edited. An editor can still take an edit back, as when its server refuses it. */
  async finish(): Promise<void> {
    if (!this.hasEdited) return;
    const { text } = this.content;
    const hasChanged = this.watch();
    if (this.kind.wantsKey) await this.page.keys('ArrowRight');
    await nextFrame();
    if (hasChanged() && new Content(this.root).text !== text) this.unverified('The text changed again after the edit.');
  }

  async paste(text: string, html?: string): Promise<void> {
    const { marker = '', tags } = this.kind;
    // A page that leaves pasting to the browser keeps no model of its own to fall behind.
    if (!(await this.page.paste(this.root, { text, html: html && marker + respelled(html, tags) }))) {
      document.execCommand(html ? 'insertHTML' : 'insertText', false, html ?? text);
    }
    await nextTask();
  }

  async select(span: Span): Promise<void> {
    if (!isEditable(this.root)) this.fail('NOT_ACTIONABLE', 'The document is read-only. Switch it to editing first.');
    if (this.page.timeLeft() <= 0) this.fail('TIMEOUT', 'Time ran out. Pass a longer timeoutMs.');
    // A tab in the background gets its focus events with its first input.
    if (!document.hasFocus() || document.hidden) {
      this.root.focus({ preventScroll: true });
      await this.page.keys('Shift');
    }
    const { text } = this.content;
    const holds = await this.page.until(async () => {
      const hasChanged = this.watch();
      const wanted = await this.placeSelection(span);
      if (hasChanged()) this.content = new Content(this.root);
      if (this.content.text !== text) this.fail('NOT_ACTIONABLE', 'Someone else is changing the document. Try again.');
      return this.isSelected(span, wanted);
    }, SELECTION_PATIENCE_MS);
    if (!holds)
      this.fail('NOT_ACTIONABLE', 'The editor does not take the focus or the selection. Close what covers it.');
  }

  private async placeSelection({ start, end }: Span): Promise<[Point, Point]> {
    const to = this.content.point(end, 'ending');
    const from = start === end ? to : this.content.point(start, 'starting');
    this.root.focus({ preventScroll: true });
    // The editor's own listener is older than this one, so it has run by then.
    const heard = new Promise((resolve) => document.addEventListener('selectionchange', resolve, { once: true }));
    this.selection.setBaseAndExtent(...from, ...to);
    await Promise.race([heard, nextFrame()]);
    await nextTask();
    return [from, to];
  }

  private get selection(): Selection {
    const scope = this.root.getRootNode() as { getSelection?: () => Selection };
    return scope.getSelection?.() as Selection;
  }

  private isSelected(span: Span, [from, to]: [Point, Point]): boolean {
    const { selection } = this;
    if (!this.root.contains((this.root.getRootNode() as Document).activeElement) || !selection.rangeCount) return false;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const isAt = (wanted: Point, offset: number, actual: Point) =>
      wanted[0].isConnected &&
      (actual[0] === wanted[0] || this.content.lineAt(offset).block.contains(actual[0])) &&
      nothingBetween(wanted, actual);
    return isAt(from, span.start, [startContainer, startOffset]) && isAt(to, span.end, [endContainer, endOffset]);
  }

  private async readBack(before: Content, span: Span, judge: Judge, patience: number): Promise<Span | string> {
    let verdict: Span | string = '';
    await nextTask();
    await this.page.until(() => {
      this.content = new Content(this.root);
      const made = this.root.isConnected ? whatReplaced(span, before, this.content) : 'the editor left the page';
      verdict = typeof made === 'string' ? made : (judge(this.content, made) ?? made);
      return typeof verdict !== 'string';
    }, patience);
    return verdict;
  }

  /** Returns a function, to be called once, that tells whether the editor's DOM has changed since. */
  private watch(): () => boolean {
    let hasChanged = false;
    const observer = new MutationObserver(() => {
      hasChanged = true;
    });
    observer.observe(this.root, { subtree: true, childList: true, characterData: true });
    return () => {
      hasChanged ||= observer.takeRecords().length > 0;
      observer.disconnect();
      return hasChanged;
    };
  }

  private unverified(what: string): never {
    const advice = 'Read the document before you repeat anything; Mod+z undoes.';
    return this.page.fail('OUTCOME_UNKNOWN', [what, this.soFar, advice].filter(Boolean).join(' '));
  }
}

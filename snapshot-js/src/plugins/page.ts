// The `page` that a plugin's action is given; see docs/plugins.md.

import { nextChange } from '../actions/timing.ts';
import type { ErrorCode } from '../host.ts';

export type FailureCode = ErrorCode | 'OUTCOME_UNKNOWN' | 'AUTH_REQUIRED';
export type ToolArgs = { element?: Element; [name: string]: unknown };
export type ToolUse = [tool: string, args?: ToolArgs];

/** What `Page` needs of the run that it belongs to. */
export interface Channel {
  ask<Answer>(request: { kind: string; [detail: string]: unknown }): Promise<Answer>;
  encode(use: ToolUse): object;
  refusal(code: FailureCode, message: string): Error;
  ending(uses: ToolUse[]): object;
  progress: string;
}

/** Styles and other frames change without a sign. */
const LONGEST_PAUSE_MS = 50;

export function pageFor(channel: Channel, element: Element | null, isUrlMatch: boolean, ms: number) {
  const deadline = performance.now() + ms;
  const timeLeft = () => deadline - performance.now();
  const tool = (...use: ToolUse) => channel.ask<string>({ kind: 'tool', ...channel.encode(use) });
  const announce = (what: string) => channel.ask<void>({ kind: 'announce', what });

  return {
    element,
    isUrlMatch,
    timeLeft,
    tool,
    announce,
    click: (args: ToolArgs) => tool('click', args),
    type: (args: ToolArgs) => tool('type', args),
    keys: (keys: string) => channel.ask<void>({ kind: 'keys', keys }),
    insertText: (text: string) => channel.ask<void>({ kind: 'insertText', text }),
    sanitize: (html: string) => channel.ask<string>({ kind: 'sanitize', html }),
    readMarkdown: (source: { path?: string; markdown?: string }) =>
      channel.ask<string>({ ...source, kind: 'readMarkdown' }),
    writeMarkdown: (what: { html: string; path?: string; overwrite?: boolean }) =>
      channel.ask<string>({ ...what, kind: 'writeMarkdown' }),
    endWith: (...uses: ToolUse[]) => channel.ending(uses),

    progress(soFar: string): void {
      channel.progress = String(soFar);
    },

    fail(code: FailureCode, message: string): never {
      throw channel.refusal(code, message);
    },

    /** The first truthy value of `look`, or undefined once time is up. */
    async until<T>(look: () => T, patience = 5000): Promise<NonNullable<T> | undefined> {
      const end = Math.min(deadline, performance.now() + patience);
      for (;;) {
        const found = await look();
        if (found) return found;
        if (performance.now() >= end) return undefined;
        await nextChange({ ms: LONGEST_PAUSE_MS });
      }
    },

    /** The data travels in the event, so the clipboard is not touched. Returns whether the page took it. */
    async paste(target: Element, data: { text?: string; html?: string }): Promise<boolean> {
      await announce('Pasted.');
      const clipboardData = new DataTransfer();
      if (data.html !== undefined) clipboardData.setData('text/html', data.html);
      if (data.text !== undefined) clipboardData.setData('text/plain', data.text);
      const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
      return !target.dispatchEvent(new ClipboardEvent('paste', options));
    },
  };
}

export type Page = ReturnType<typeof pageFor>;

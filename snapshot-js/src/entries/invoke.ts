// The function that the server calls to reach the installed page script.
import type { Entries } from '../conversation.ts';

declare const devBrowser: Record<keyof Entries, (...args: unknown[]) => unknown>;

export default (entry: keyof Entries, ...args: unknown[]) =>
  Object.hasOwn(globalThis, 'devBrowser') ? devBrowser[entry](...args) : '{"absent":{}}';

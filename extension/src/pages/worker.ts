// A page's line to the worker, which holds all state.
import { type Command, type Commands, PAGE_PORT, type ToPage, type View } from '../ui/messages.ts';
import { part } from './dom.ts';

type Reply = { text?: string; error?: string };

const RECONNECT_MS = 200;
const waiting = new Map<number, (reply: Reply) => void>();
let port: chrome.runtime.Port | undefined;
let lastId = 0;

export function watchView(show: (view: View) => void): void {
  port = chrome.runtime.connect({ name: PAGE_PORT });
  port.onMessage.addListener((message: ToPage) => {
    if ('view' in message) show(message.view);
    else waiting.get(message.id)?.(message);
  });
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    port = undefined;
    for (const answer of waiting.values()) answer(INTERRUPTED);
    setTimeout(() => watchView(show), RECONNECT_MS);
  });
}

const INTERRUPTED = { error: 'The extension was restarting. Try again.' };

/** Shows the outcome in the part `where`, and returns whether it went well. */
export async function runIn<Name extends keyof Commands>(
  where: string,
  name: Name,
  ...args: Parameters<Commands[Name]>
) {
  const id = ++lastId;
  const { text, error } = await new Promise<Reply>((answer) => {
    waiting.set(id, answer);
    if (port) port.postMessage({ id, name, args } satisfies Command);
    else answer(INTERRUPTED);
  });
  waiting.delete(id);
  Object.assign(part(where), { textContent: error ?? text ?? '', className: error ? 'outcome failed' : 'outcome' });
  return !error;
}

export const run = <Name extends keyof Commands>(name: Name, ...args: Parameters<Commands[Name]>) =>
  runIn('outcome', name, ...args);

// One run of a plugin's action, as steps: each is a request to the server, or the end.

import { type Channel, type FailureCode, type Page, pageFor, type ToolUse } from './page.ts';
import { matching } from './places.ts';

type Actions = Record<string, (args: object, page: Page) => unknown>;

interface Start {
  action: string;
  args: object;
  element: [selector: string, nth: number] | null;
  isUrlMatch: boolean;
  ms: number;
  version: string;
  source?: string;
}

/** A script is loaded once per document, so its variables last from one action to the next. */
const world = globalThis as { loadedPlugin?: { version: string; actions: Actions } };

class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly isOwn = false,
  ) {
    super(message);
  }
}

class Ending {
  constructor(readonly uses: ToolUse[]) {}
}

const json = (value: unknown) => JSON.stringify(value, (_, v) => (typeof v === 'string' ? v.toWellFormed() : v));

export class Run implements Channel {
  progress = '';
  private step = Promise.withResolvers<object>();
  private answer = Promise.withResolvers<unknown>();
  /** Requests go out one at a time, whether or not the script awaits each. */
  private queue: Promise<unknown> = Promise.resolve();
  private readonly held: Element[] = [];

  async start(given: string): Promise<string> {
    const start: Start = JSON.parse(given);
    if (world.loadedPlugin?.version !== start.version) {
      if (start.source === undefined) return json({ unloaded: {} });
      try {
        const actions: Actions = {};
        new Function('actions', start.source)(actions);
        world.loadedPlugin = { version: start.version, actions };
      } catch (error) {
        return json({ unloadable: String(error) });
      }
    }
    this.perform(world.loadedPlugin.actions, start)
      .catch((error) => this.failureOf(error))
      .then((last) => this.queue.then(() => this.step.resolve(last)));
    return json(await this.step.promise);
  }

  async resume(given: string): Promise<string> {
    const { value, error } = JSON.parse(given);
    this.step = Promise.withResolvers();
    if (error) this.answer.reject(new Failure(error.code, error.message));
    else this.answer.resolve(value);
    return json(await this.step.promise);
  }

  take = (index: string) => this.held[Number(index)];

  ask<Answer>(request: object): Promise<Answer> {
    const answered = this.queue.then(() => {
      this.answer = Promise.withResolvers();
      this.step.resolve({ request: { request, progress: this.progress } });
      return this.answer.promise;
    });
    this.queue = answered.catch(() => {});
    return answered as Promise<Answer>;
  }

  encode([tool, given = {}]: ToolUse): object {
    const { element, ...args } = given;
    if (!('element' in given)) return { tool, args };
    if (!element?.isConnected) throw new Failure('NOT_FOUND', `The element for ${tool} is not in the page.`);
    let height = 0;
    for (let view: Window = window; view.document !== element.ownerDocument; view = view.parent, height++) {
      if (view === view.parent) throw new Failure('BAD_ARGUMENT', 'The element is in an inner frame. Use a selector.');
    }
    return { tool, args, element: { index: this.held.push(element) - 1, height } };
  }

  refusal = (code: FailureCode, message: string) => new Failure(code, String(message), true);

  ending = (uses: ToolUse[]) => new Ending(uses);

  private async perform(actions: Actions, { action, args, element, isUrlMatch, ms }: Start): Promise<object> {
    const perform = Object.hasOwn(actions, action) && actions[action];
    if (!perform) throw new Failure('SCRIPT_ERROR', `The plugin is broken: its script sets no actions.${action}.`);
    const matched = element && matching(element[0])[element[1]];
    if (matched === undefined) throw new Failure('NOT_FOUND', 'The page changed meanwhile. Try again.');
    const result = await perform(args, pageFor(this, matched, isUrlMatch, ms));
    if (result instanceof Ending) return { endWith: result.uses.map((use) => this.encode(use)) };
    return { text: typeof result === 'string' ? result : (json(result) ?? 'Done.') };
  }

  private failureOf(error: unknown): object {
    if (!(error instanceof Failure)) return { error: { code: 'SCRIPT_ERROR', message: `The plugin failed: ${error}` } };
    return { [error.isOwn ? 'refusal' : 'error']: { code: error.code, message: error.message } };
  }
}

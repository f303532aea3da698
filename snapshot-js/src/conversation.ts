// Runs methods for the server. A method ends with a value or an error, and may stop on the way to ask a question.
import { type Host, held, PageError } from './host.ts';

export type Method = (args: never, host: Host, ...objects: never[]) => unknown;

type Step = { value: unknown } | { error: { code: string; message: string } } | { ask: unknown } | { unknown: object };

/** Questions that the server never answered, because its call was cancelled, are dropped past this number. */
const MAX_OPEN_QUESTIONS = 64;

const wellFormed = (_key: string, value: unknown) => (typeof value === 'string' ? value.toWellFormed() : value);

function serialise(step: Step): string {
  const json = JSON.stringify(step);
  // Only half a surrogate pair is written as an escape.
  return json.includes('\\ud') ? JSON.stringify(step, wellFormed) : json;
}

function failure(error: unknown): Step {
  if (error instanceof PageError) return { error: { code: error.code, message: error.message } };
  return { error: { code: 'SCRIPT_ERROR', message: `The page script failed: ${error}.` } };
}

/** The steps of one running method, handed to the server one at a time. */
class Steps {
  private readonly ready: Step[] = [];
  private deliver: ((step: Step) => void) | undefined;

  push(step: Step): void {
    if (this.deliver) this.deliver(step);
    else this.ready.push(step);
    this.deliver = undefined;
  }

  async next(): Promise<string> {
    const arrives = () =>
      new Promise<Step>((resolve) => {
        this.deliver = resolve;
      });
    return serialise(this.ready.shift() ?? (await arrives()));
  }
}

export function converse(methods: Record<string, Method>) {
  const questions = new Map<number, { steps: Steps; answer: (answer: never) => void }>();
  let lastTicket = 0;

  const hostFor = (steps: Steps): Host => ({
    ask: (question) =>
      new Promise((answer) => {
        questions.set(++lastTicket, { steps, answer });
        questions.delete(lastTicket - MAX_OPEN_QUESTIONS);
        steps.push({ ask: { ticket: lastTicket, question } });
      }),
  });

  return {
    call(name: string, args: string, ...objects: never[]): Promise<string> {
      const steps = new Steps();
      if (!Object.hasOwn(methods, name)) return Promise.resolve(serialise({ unknown: {} }));
      const run = async () => (methods[name] as Method)(JSON.parse(args) as never, hostFor(steps), ...objects);
      run().then(
        (value) => steps.push({ value: value ?? null }),
        (error) => steps.push(failure(error)),
      );
      return steps.next();
    },

    resume(ticket: number, json: string, ...objects: unknown[]): Promise<string> {
      const question = questions.get(ticket);
      if (!question) throw new Error('The question has expired');
      questions.delete(ticket);
      question.answer((json ? JSON.parse(json) : objects) as never);
      return question.steps.next();
    },

    extend(addon: Record<string, Method>): void {
      Object.assign(methods, addon);
    },

    take(index: number): unknown {
      const object = held[index];
      if (object instanceof WeakRef) return object.deref();
      delete held[index];
      return object;
    },
  };
}

export type Entries = ReturnType<typeof converse>;

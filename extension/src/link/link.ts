// The sending side of one proved connection to a relay.
import { Fault, toCdpError } from './faults.ts';
import type { Calls, Item, Notice } from './protocol.ts';

const MAX_MESSAGE_BYTES = 256 * 2 ** 20;
const MAX_BATCH_CHARS = 32 * 2 ** 10;

export type Pace = 'now' | 'soon' | 'with the next';

/** By port. Each relay has its own tabs, because Chrome gives an extension one debugger session for each tab. */
export const links = new Map<number, Link>();

export class Link {
  /** The name under which the relay knows this Chrome profile. */
  profile = '';
  overview: Calls['overview'] = { apps: [], requests: [] };
  private renaming?: PromiseWithResolvers<void>;
  private batch: string[] = [];
  private batchChars = 0;
  private flushScheduled = false;
  private readonly nextTask = new MessageChannel();

  constructor(
    readonly port: number,
    readonly managed: boolean,
    private readonly socket: WebSocket,
  ) {
    this.nextTask.port1.onmessage = () => {
      this.flushScheduled = false;
      this.flush();
    };
  }

  /** Chrome delivers each reply and event in a task of its own. Those already queued go out in one message. */
  send(item: Item, pace: Pace = 'soon'): void {
    const text = JSON.stringify(item);
    if (text.length * 3 > MAX_MESSAGE_BYTES && new Blob([text]).size > MAX_MESSAGE_BYTES) {
      if ('id' in item) this.fail(item.id, new Fault('TOO_LARGE', 'The reply is over 256 MiB. Ask for it in parts.'));
      return;
    }
    this.batch.push(text);
    this.batchChars += text.length;
    if (pace === 'now' || this.batchChars > MAX_BATCH_CHARS) {
      this.flush();
    } else if (pace === 'soon' && !this.flushScheduled) {
      this.flushScheduled = true;
      this.nextTask.port2.postMessage(null);
    }
  }

  fail(id: number, error: unknown): void {
    this.send({ id, error: toCdpError(error) });
  }

  notify(notice: Notice): void {
    this.send({ notice });
  }

  /** Settles with the relay's next welcome. */
  rename(name: string): Promise<void> {
    this.renaming ??= Promise.withResolvers();
    this.notify({ kind: 'rename', name });
    return this.renaming.promise;
  }

  welcomed({ profile, problem }: Calls['welcome']): void {
    this.profile = profile;
    if (problem) this.renaming?.reject(new Error(problem));
    else this.renaming?.resolve();
    this.renaming = undefined;
  }

  close(): void {
    this.socket.close();
  }

  /** Only a data message keeps Chrome from stopping the worker. */
  keepAlive(): void {
    this.socket.send('[]');
  }

  dispose(): void {
    this.nextTask.port1.close();
    this.renaming?.reject(new Error('The relay has gone. Try again once it is connected.'));
  }

  private flush(): void {
    if (this.batch.length > 0 && this.socket.readyState === WebSocket.OPEN)
      this.socket.send(`[${this.batch.join(',')}]`);
    this.batch = [];
    this.batchChars = 0;
  }
}

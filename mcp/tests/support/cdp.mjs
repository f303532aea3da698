// A raw CDP client, over a WebSocket or Chrome's debugging pipe.
import { EventEmitter, once } from 'node:events';
import WebSocket from 'ws';
import { onEnd } from './cleanup.mjs';
import { until } from './until.mjs';

/** Emits each event under its method, as (params, sessionId). */
class Cdp extends EventEmitter {
  /** Every message received, replies included, in order. */
  messages = [];
  #waiting = new Map();
  #lastId = 0;
  #gone = false;

  constructor(write, closed) {
    super();
    this.write = write;
    this.closed = closed.then((reason) => {
      this.#gone = true;
      for (const { reject } of this.#waiting.values()) reject(new Error('the connection closed'));
      return reason;
    });
  }

  receive(text) {
    const message = JSON.parse(text);
    this.messages.push(message);
    if (message.method) return this.emit(message.method, message.params, message.sessionId);
    const waiter = this.#waiting.get(message.id);
    this.#waiting.delete(message.id);
    if (message.error) waiter?.reject(Object.assign(new Error(message.error.message), message.error));
    else waiter?.resolve(message.result);
  }

  /** The command's result. A CDP error is thrown. */
  send(method, params = {}, sessionId = undefined) {
    return new Promise((resolve, reject) => {
      if (this.#gone) throw new Error('the connection closed');
      this.#waiting.set(++this.#lastId, { resolve, reject });
      this.write(JSON.stringify({ id: this.#lastId, method, params, sessionId }));
    });
  }

  /** The params of the events of this method so far. */
  events(method, sessionId) {
    const wanted = (message) => message.method === method && (!sessionId || message.sessionId === sessionId);
    return this.messages.filter(wanted).map((message) => message.params);
  }

  /** The params of the first such event, past or coming. */
  event(method, matches = () => true, sessionId = undefined) {
    return until(method, () => this.events(method, sessionId).find(matches));
  }

  async attach(targetId) {
    const { sessionId } = await this.send('Target.attachToTarget', { targetId, flatten: true });
    const send = (method, params) => this.send(method, params, sessionId);
    return {
      targetId,
      sessionId,
      send,
      events: (method) => this.events(method, sessionId),
      event: (method, matches) => this.event(method, matches, sessionId),
      detach: () => this.send('Target.detachFromTarget', { sessionId }),
      async evaluate(expression) {
        const options = { expression, returnByValue: true, awaitPromise: true, userGesture: true };
        const { result, exceptionDetails } = await send('Runtime.evaluate', options);
        if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
        return result.value;
      },
    };
  }

  /** A session on a new tab, once `url` has loaded. */
  async openTab(url = 'about:blank') {
    const session = await this.attach((await this.send('Target.createTarget', { url })).targetId);
    const arrived = url === 'about:blank' ? 'true' : `location.href != 'about:blank'`;
    await until(url, () => session.evaluate(`${arrived} && document.readyState == 'complete'`));
    return session;
  }
}

/** `options` go to the `ws` package. The client also has `socket`, `close()` and `closed` ({ code, reason }). */
export async function connectCdp(url, options = {}) {
  const socket = new WebSocket(url, { maxPayload: 0, perMessageDeflate: false, ...options });
  const closed = new Promise((done) => socket.on('close', (code, reason) => done({ code, reason: String(reason) })));
  const cdp = new Cdp((text) => socket.send(text), closed);
  socket.on('message', (data) => cdp.receive(data));
  await once(socket, 'open');
  socket.on('error', () => {});
  const close = onEnd(() => {
    socket.terminate();
    return closed;
  });
  return Object.assign(cdp, { socket, close });
}

export function cdpOverPipe(toChrome, fromChrome) {
  for (const pipe of [toChrome, fromChrome]) pipe.on('error', () => {});
  const cdp = new Cdp((text) => toChrome.write(`${text}\0`), new Promise((done) => fromChrome.on('close', done)));
  let partial = '';
  fromChrome.setEncoding('utf8').on('data', (chunk) => {
    const parts = chunk.split('\0');
    parts[0] = partial + parts[0];
    partial = parts.pop();
    for (const text of parts) cdp.receive(text);
  });
  return cdp;
}

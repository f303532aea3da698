// Follows the timers that input sets off. Only the page's own world can see them, so this runs there, and sleeps
// between actions. The page may have replaced any built-in; the worst it can do here is make us wait more or less.

import { type Outlook, probeLine, signalOf } from '../actions/probe.ts';

/** A longer timer is a plan for later, such as hiding a toast, and not the answer to the input. */
const LONGEST_MS = 600;
/** How long to allow a timer that was set through a saved reference, whose delay cannot be seen. */
const UNSEEN_MS = 120;
/** A timer set this recently before a request was seen to end is taken for its sequel. */
const SEQUEL_MS = 25;
const MOST_GENERATIONS = 3;
const LIFE_MS = 60_000;
const INPUTS = [
  'pointerover',
  'pointerdown',
  'pointerup',
  'click',
  'keydown',
  'keyup',
  'input',
  'change',
  'scroll',
  'drop',
];

type Callback = (...args: unknown[]) => void;
type Schedule = (callback: Callback, ...rest: unknown[]) => number;
type Cancel = (id: number) => void;

interface Timer {
  /** How many timers lie between the input and this one. None for the page's own doing. */
  generation: number | undefined;
  setAt: number;
}

const isClosing = () => window.closed && window === window.top;

function watchTimers() {
  const { setTimeout: later, clearTimeout: cancel } = window;
  const RealPromise = (async () => {})().constructor as PromiseConstructor;
  const { port1, port2 } = new MessageChannel();
  const post = port2.postMessage.bind(port2);
  const timers: Record<string, Timer> = {};
  const undo: (() => void)[] = [];
  const afterTask: (() => void)[] = [];
  let cause: { generation: number; callback?: Callback } | undefined;
  let openCauses = 0;
  let seen = 0;
  let startsDownload = false;
  /** The page, or the browser for it, has queued a task other than a timer. */
  let hasQueued = false;
  let idAtInput: number | undefined;
  let hasUnsettledInput = false;
  /** Counts the renewals. */
  let round = 0;
  let expiry: number | undefined;
  let onProgress = () => {};

  port1.onmessage = () => afterTask.shift()?.();
  const nextTask = () =>
    new RealPromise<void>((resolve) => {
      afterTask.push(resolve);
      post(0);
    });

  /** Timer ids count up, so a gap between two of ours reveals timers that we did not see. */
  function nextId(): number {
    const id = later(() => {}, 1);
    cancel(id);
    return id - ++seen;
  }

  function follow(key: string, generation: number | undefined): void {
    timers[key] = { generation, setAt: performance.now() };
  }

  function forget(key: string): void {
    delete timers[key];
    onProgress();
  }

  /** Whatever is scheduled from now until the tasks that this one queues have run is a consequence. */
  async function beginCause(generation: number, callback?: Callback): Promise<void> {
    cause = { generation, callback };
    const idBefore = openCauses++ === 0 ? nextId() : undefined;
    idAtInput ??= idBefore;
    const begunIn = round;
    await nextTask();
    await nextTask();
    if (begunIn !== round) return;
    if (idBefore !== undefined && generation === 0 && nextId() > idBefore) {
      const key = `unseen ${++seen}`;
      follow(key, MOST_GENERATIONS);
      later(() => forget(key), UNSEEN_MS);
    }
    if (--openCauses === 0) cause = undefined;
    onProgress();
  }

  function replace(
    owner: object,
    name: string,
    apply: (target: Schedule & Cancel, self: unknown, args: never[]) => unknown,
  ): void {
    const members = owner as Record<string, Schedule & Cancel>;
    const original = members[name] as Schedule & Cancel;
    const replacement = new Proxy(original, { apply });
    members[name] = replacement;
    undo.push(() => {
      if (members[name] === replacement) members[name] = original;
    });
  }

  function wrap(set: string, clear: string): void {
    replace(window, set, (schedule: Schedule, self, [callback, ...rest]: unknown[]) => {
      if (set === 'setTimeout') seen++;
      if (typeof callback !== 'function' || undo.length === 0 || Number(rest[0]) > LONGEST_MS) {
        return schedule.call(self, callback as Callback, ...rest);
      }
      const id = schedule.call(
        self,
        function (this: unknown, ...args: unknown[]) {
          const generation = timers[set + id]?.generation;
          if (generation !== undefined) void beginCause(generation + 1, callback as Callback);
          forget(set + id);
          return callback.apply(this, args);
        },
        ...rest,
      );
      // A loop that sets itself again never ends.
      const isSequel = cause && cause.callback !== callback && cause.generation < MOST_GENERATIONS;
      follow(set + id, isSequel ? cause?.generation : undefined);
      return id;
    });
    replace(window, clear, (unschedule, self, [id]: number[]) => {
      forget(set + id);
      return (unschedule as Cancel).call(self, id as number);
    });
  }

  function listen(target: EventTarget | undefined, type: string, listener: (event: Event) => void): void {
    target?.addEventListener(type, listener, { capture: true, passive: true });
    undo.push(() => target?.removeEventListener(type, listener, true));
  }

  function stop(): void {
    while (undo.length > 0) undo.pop()?.();
    cancel(expiry);
    port1.close();
  }

  function hasTimers(): boolean {
    for (const key in timers) if (timers[key]?.generation !== undefined) return true;
    return false;
  }

  async function drain(afterRequests: boolean): Promise<void> {
    await nextTask();
    for (const key in timers) {
      const timer = timers[key] as Timer;
      if (afterRequests && performance.now() - timer.setAt < SEQUEL_MS) timer.generation ??= 1;
    }
    while (openCauses > 0 || hasTimers()) {
      await new RealPromise<void>((resolve) => {
        onProgress = resolve;
      });
    }
  }

  /** After input Chrome runs no task until the next frame, which is too long to wait for nothing. */
  function isPending(): boolean {
    hasUnsettledInput = false;
    const hasUnseenTimer = idAtInput === undefined || nextId() > idAtInput;
    return hasQueued || hasUnseenTimer || hasTimers() || isClosing();
  }

  async function settled(afterRequests: boolean): Promise<Outlook> {
    if (!isClosing()) await drain(afterRequests);
    const download = startsDownload;
    startsDownload = false;
    return isClosing() ? 'close' : download ? 'download' : 'waited';
  }

  /** What earlier input set off is from now on the page's own doing. A drag aims again with the button still down. */
  function renew(): void {
    cancel(expiry);
    expiry = later(stop, LIFE_MS);
    seen++;
    if (hasUnsettledInput) return;
    for (const key in timers) delete timers[key];
    [cause, idAtInput, hasQueued, startsDownload] = [undefined, undefined, false, false];
    round++;
    openCauses = 0;
  }

  wrap('setTimeout', 'clearTimeout');
  wrap('requestAnimationFrame', 'cancelAnimationFrame');
  const queuers = [MessagePort.prototype, Worker.prototype];
  for (const owner of queuers) {
    replace(owner, 'postMessage', (queue, self, args) => {
      hasQueued = true;
      return (queue as (...args: unknown[]) => unknown).apply(self, args);
    });
  }
  for (const type of INPUTS) {
    listen(window, type, ({ target }) => {
      hasUnsettledInput = true;
      // `<details>` tells of its toggling in a later task.
      hasQueued ||= type === 'scroll' || (type === 'click' && (target as Element).closest?.('summary') != null);
      // A scroller that moves by itself, such as a carousel, says `scroll` at every frame.
      void beginCause(type === 'scroll' ? MOST_GENERATIONS - 1 : 0);
    });
  }
  listen(window, 'beforetoggle', () => {
    hasQueued = true;
  });
  listen((window as { navigation?: EventTarget }).navigation, 'navigate', (event) => {
    hasQueued = true;
    startsDownload ||= (event as { downloadRequest?: string | null }).downloadRequest != null;
  });
  return { isPending, renew, settled, stop, isRunning: () => undo.length > 0 };
}

export default function installProbe(viewer: string): void {
  const line = probeLine();
  let watch: ReturnType<typeof watchTimers> | undefined;
  line.addEventListener(signalOf(viewer, 'start'), (signal) => {
    // A new debugger session installs the probe again.
    signal.stopImmediatePropagation();
    if (!watch?.isRunning()) watch = watchTimers();
    watch.renew();
  });
  line.addEventListener(signalOf(viewer, 'peek'), (question) => {
    if (watch?.isRunning() && watch.isPending()) question.preventDefault();
  });
  line.addEventListener(signalOf(viewer, 'stop'), () => watch?.stop());
  line.addEventListener(signalOf(viewer, 'settle'), (question) => {
    const afterRequests = (question as CustomEvent<boolean>).detail;
    if (!watch?.isRunning() || !(watch.isPending() || afterRequests)) return;
    question.preventDefault();
    watch
      .settled(afterRequests)
      .then((detail) => line.dispatchEvent(new CustomEvent(signalOf(viewer, 'settled'), { detail })));
  });
}

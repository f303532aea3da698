// One stretch of being attached to a tab on behalf of one link: commands in, replies and events out.
import { Fault, pageClosed, SECURITY_WARNING } from '../link/faults.ts';
import type { Link, Pace } from '../link/link.ts';
import type { Params, TabCommand } from '../link/protocol.ts';
import { navigated, showBlank } from '../tabs/opening.ts';
import { FOREIGN_FRAME, removeForeignFrames } from './connect.ts';
import { Painter } from './painter.ts';
import { prepared } from './parameters.ts';

const SETS_UP = /^(?!DOM|Network.setCookie)\w+\.(enable|set\w+|add\w+|getFrameTree)$/;
const MOUSE = 'Input.dispatchMouseEvent';
const DETACHED = /^(Detached while handling command|Debugger is not attached)/;
/** Chrome's refusal while a document commits. That can last past the renderer's `Page.frameNavigated`. */
const COMMITTING = 'Not attached to an active page';
/** Only these may wait for the next document: they are allowed on any site. */
const USES_HISTORY = /^Page\.(getNavigationHistory|navigateToHistoryEntry)$/;
const COMMIT_PATIENCE_MS = 3000;
const COMMIT_POLL_MS = 20;

export class Session {
  readonly since = performance.now();
  /** Why Chrome ended it. Commands that were cut off get this answer. */
  readonly ending = Promise.withResolvers<Fault>();
  /** Commands that cannot work yet, and all behind them. */
  held: TabCommand[] = [];
  /** Scripts to remove if the tab cannot be let go. */
  readonly scripts: Params[] = [];
  private readonly painter: Painter;
  /** Counted for each frame or worker, since one that goes away never answers. */
  private readonly inFlight = new Map<string | undefined, number>();
  private mouseEventsInFlight = 0;
  private ended = false;
  /** Whether the tab had a renderer when this began. */
  private renderer: 'unknown' | 'there' | 'gone' = 'unknown';
  private readonly probed: Promise<void>;
  /** The set-up that waits for a renderer. */
  private readonly deferred: TabCommand[] = [];

  constructor(
    private readonly tabId: number,
    private readonly link: Link,
  ) {
    const isBusy = () => [...this.inFlight.values()].some((count) => count > 0);
    this.painter = new Painter((method, params) => tell(tabId, method, params), isBusy);
    // Chrome reports an earlier crash before it answers this.
    const answered = chrome.debugger.sendCommand({ tabId }, 'Inspector.enable').catch(() => {});
    this.probed = answered.then(() => {
      if (this.renderer === 'unknown') this.renderer = 'there';
    });
  }

  run(command: TabCommand): void {
    this.painter.wake();
    const obstacle = this.held.length === 0 && this.obstacleTo(command);
    if (!obstacle && this.held.length === 0) {
      if (this.renderer === 'gone' && SETS_UP.test(command.method)) this.deferred.push(command);
      else this.dispatch(command);
      return;
    }
    this.held.push(command);
    if (obstacle) this.resumeAfter(obstacle);
  }

  event(sessionId: string | undefined, method: string, params: Params): void {
    if (!sessionId && !this.painter.observe(method, params)) return;
    if (!sessionId && method === 'Inspector.targetCrashed' && this.renderer === 'unknown') this.renderer = 'gone';
    if (!sessionId && method === 'Inspector.targetReloadedAfterCrash' && this.renderer === 'gone') {
      // The user reloaded it.
      this.renderer = 'there';
      for (const command of this.deferred.splice(0)) this.dispatch(command);
    }
    if (method === 'Target.detachedFromTarget') this.inFlight.delete(params.sessionId as string);
    this.link.send({ tab: this.tabId, sessionId, method, params });
  }

  end(cause: Fault | Promise<Fault> = pageClosed()): void {
    this.ended = true;
    this.ending.resolve(cause);
    this.painter.dispose();
  }

  private async resumeAfter(obstacle: Promise<unknown>): Promise<void> {
    await obstacle;
    // Ids rise in the order of sending, which a refused command has dropped out of.
    if (!this.ended) for (const waiting of this.held.splice(0).sort((a, b) => a.id - b.id)) this.run(waiting);
  }

  /** What must happen before this command can work. */
  private obstacleTo({ method }: TabCommand): Promise<unknown> | undefined {
    if (this.renderer === 'unknown') return this.probed;
    if (!this.painter.painted && /^Input\.(?!set)/.test(method)) return this.painter.whenPainted();
    if (this.renderer === 'there' || !/^Page\.(navigate|reload)/.test(method)) return undefined;
    // A session that began on a crashed tab can be set up only once there is a renderer, so one is started first.
    this.renderer = 'there';
    const { tabId } = this;
    const started = method === 'Page.reload' ? navigated(tabId, () => chrome.tabs.reload(tabId)) : showBlank(tabId);
    const setUp = () => {
      for (const command of this.deferred.splice(0)) this.dispatch(command);
      return chrome.debugger.sendCommand({ tabId }, 'Page.getFrameTree');
    };
    return started.then(setUp).catch(() => {});
  }

  private dispatch(command: TabCommand): void {
    const { id, sessionId, method } = command;
    if (method === 'Page.startScreencast' && !sessionId) this.painter.yieldToClient();
    if (method === 'Page.stopScreencast' && !sessionId) this.painter.clientStopped();
    this.inFlight.set(sessionId, (this.inFlight.get(sessionId) ?? 0) + 1);
    if (method === MOUSE) this.mouseEventsInFlight++;
    // With a promise, a reply would fall behind the events that came after it.
    chrome.debugger.sendCommand(
      { tabId: this.tabId, sessionId },
      method,
      prepared(method, command.params),
      (result) => {
        const error = chrome.runtime.lastError;
        const left = (this.inFlight.get(sessionId) ?? 1) - 1;
        if (left > 0) this.inFlight.set(sessionId, left);
        else this.inFlight.delete(sessionId);
        if (method === MOUSE) this.mouseEventsInFlight--;
        if (error) return this.failed(command, error.message ?? '');
        if (method === 'Page.addScriptToEvaluateOnNewDocument' && !sessionId) this.scripts.push(result as Params);
        this.link.send({ id, result: result ?? {} }, this.paceOfReplyTo(method));
        if (!this.ended && method !== 'Page.stopScreencast') this.painter.wake();
      },
    );
  }

  /** A message costs Chrome nearly as much as a command, so the replies to move, press and release share one. */
  private paceOfReplyTo(method: string): Pace {
    if (this.inFlight.size === 0) return 'now';
    return method === MOUSE && this.mouseEventsInFlight > 0 ? 'with the next' : 'soon';
  }

  private failed(command: TabCommand, message: string): void {
    const [mayRetry, again] = [!this.ended && !('retried' in command), { ...command, retried: true }];
    if (DETACHED.test(message)) {
      this.ending.promise.then((cause) => this.link.fail(command.id, cause));
    } else if (mayRetry && message.includes(FOREIGN_FRAME)) {
      if (!this.held.some((waiting) => 'retried' in waiting)) this.resumeAfter(removeForeignFrames(this.tabId));
      this.held.push(again);
    } else if (mayRetry && message.startsWith(SECURITY_WARNING) && command.method === 'Page.navigate') {
      showBlank(this.tabId).then(
        () => this.dispatch(again),
        (error) => this.link.fail(command.id, error),
      );
    } else if (message.includes(COMMITTING) && USES_HISTORY.test(command.method)) {
      this.retryAfterCommit(command, message);
    } else {
      this.link.fail(command.id, message);
    }
  }

  private retryAfterCommit(command: TabCommand & { deadline?: number }, refusal: string): void {
    const patient = { deadline: performance.now() + COMMIT_PATIENCE_MS, ...command };
    setTimeout(() => {
      if (this.ended || performance.now() > patient.deadline) this.link.fail(command.id, refusal);
      else this.dispatch(patient);
    }, COMMIT_POLL_MS);
  }
}

export const cutOff = () =>
  new Fault('OUTCOME_UNKNOWN', 'Chrome detached from the page while this was under way. Look before you repeat it.');

/** Sends a command whose outcome is of no interest. */
export function tell(tabId: number, method: string, params?: Params): void {
  chrome.debugger.sendCommand({ tabId }, method, params, () => void chrome.runtime.lastError);
}

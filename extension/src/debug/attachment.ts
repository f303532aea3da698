// Whether the debugger is attached to one tab. It is while a relay wants it, and while a dialog is open:
// after a detach that dialog could never be answered.
import { accessStopped, Fault, pageClosed, toCdpError } from '../link/faults.ts';
import type { Link } from '../link/link.ts';
import type { Params, TabCommand } from '../link/protocol.ts';
import { store } from '../store.ts';
import { agentTab, linkOf } from '../tabs/registry.ts';
import { connect } from './connect.ts';
import { cutOff, Session, tell } from './session.ts';

/** Time for a new relay to take over, so that a dialog that opens meanwhile is not missed. */
const LINGER_MS = 30_000;
/** No person presses Cancel this soon after the bar appears. */
const TOO_SOON_FOR_A_PERSON_MS = 400;
const MAX_REATTACHES_IN_A_ROW = 10;

/** Nothing may stay paused or altered for clients that have gone. */
const SWEEP: [string, Params?][] = [
  ...['Fetch', 'Debugger', 'Runtime', 'Network', 'Log', 'Emulation'].map((domain): [string] => [`${domain}.disable`]),
  ['Target.setAutoAttach', { autoAttach: false, waitForDebuggerOnStart: false, flatten: true }],
  ['Page.stopScreencast'],
  ['Page.setInterceptFileChooserDialog', { enabled: false }],
  ['Input.setInterceptDrags', { enabled: false }],
  ['Emulation.clearDeviceMetricsOverride'],
];

export class Attachment {
  session?: Session;
  /** The parameters of `Page.javascriptDialogOpening`. */
  dialog?: Params;
  /** Commands that wait for the attachment. */
  private waiting?: TabCommand[];
  /** Attaching and detaching happen one at a time. */
  private turn: Promise<unknown> = Promise.resolve();
  private lingering?: ReturnType<typeof setTimeout>;
  private quickLosses = 0;

  constructor(
    readonly tabId: number,
    /** A new worker must assume so: attachments outlive the one that made them. */
    private attached: boolean,
  ) {}

  run(link: Link, command: TabCommand): void {
    if (this.session) this.session.run(command);
    else if (this.waiting) this.waiting.push(command);
    else link.fail(command.id, pageClosed());
  }

  /** Answers request `id` itself, because no event may come before that answer. */
  attach(link: Link, id: number, setup: TabCommand[]): void {
    clearTimeout(this.lingering);
    this.lingering = undefined;
    const waiting = this.waiting ?? [];
    this.waiting = waiting;
    this.inTurn(async () => {
      // Detaching is the one sure way to a clean session.
      await this.detachUnlessDialog();
      if (!this.attached) await this.connect();
      if (this.waiting !== waiting) return;
      const session = new Session(this.tabId, link);
      this.session = session;
      this.waiting = undefined;
      link.send({ id, result: {} });
      if (this.dialog) session.event(undefined, 'Page.javascriptDialogOpening', this.dialog);
      for (const command of [...setup, ...waiting]) session.run(command);
    }).catch((error) => {
      if (this.waiting === waiting) this.waiting = undefined;
      link.fail(id, error);
    });
  }

  release(): Promise<void> {
    if (this.dialog) this.sweep();
    this.endSession();
    return this.inTurn(() => this.detachUnlessDialog());
  }

  linger(): void {
    this.sweep();
    this.endSession();
    clearTimeout(this.lingering);
    this.lingering = setTimeout(() => {
      this.lingering = undefined;
      this.release();
    }, LINGER_MS);
  }

  /** Lets go even of a dialog, which the user can answer. */
  stop(cause: Fault): void {
    this.session?.end(cause);
    this.setDialog(undefined);
    this.release();
  }

  /** Lends the debugger for one command, whether or not a relay has the tab attached. */
  borrow(method: string, params: Params): Promise<unknown> {
    return this.inTurn(async () => {
      if (this.session) return chrome.debugger.sendCommand({ tabId: this.tabId }, method, params);
      await this.detachUnlessDialog();
      if (!this.attached) await this.connect();
      return chrome.debugger
        .sendCommand({ tabId: this.tabId }, method, params)
        .finally(() => this.detachUnlessDialog());
    });
  }

  setDialog(dialog: Params | undefined): void {
    if (dialog === this.dialog) return;
    this.dialog = dialog;
    const key = `dialog ${this.tabId}`;
    if (dialog) chrome.storage.session.set({ [key]: dialog });
    else chrome.storage.session.remove(key);
    if (!dialog && !this.session && !this.waiting && !this.lingering) this.release();
  }

  /** Chrome has detached. Returns whether that was the user's doing. */
  detached(canceled: boolean): boolean {
    const session = this.session;
    const age = session ? performance.now() - session.since : Number.POSITIVE_INFINITY;
    this.attached = false;
    this.setDialog(undefined);
    if (canceled && age > TOO_SOON_FOR_A_PERSON_MS) return true;
    if (session) this.recover(session, canceled, age);
    return false;
  }

  private async recover(session: Session, canceled: boolean, age: number): Promise<void> {
    this.session = undefined;
    const waiting = session.held.splice(0);
    this.waiting = waiting;
    this.quickLosses = age < 1000 ? this.quickLosses + 1 : 0;
    const rival = canceled ? 'is debugging this browser' : 'keeps adding a frame to this page';
    const giveUp = canceled || this.quickLosses > MAX_REATTACHES_IN_A_ROW;
    const fault = giveUp
      ? new Fault('NOT_PERMITTED', `Another extension ${rival}. Ask the user to turn it off.`)
      : undefined;
    const stillThere = chrome.tabs.get(this.tabId).then(Boolean, () => false);
    session.end(stillThere.then((there) => (there ? (fault ?? cutOff()) : pageClosed())));
    // If the tab has closed, the relay hears of that by itself.
    if (!(await stillThere) || this.waiting !== waiting) return;
    if (fault) this.waiting = undefined;
    linkOf(agentTab(this.tabId))?.notify({ kind: 'detached', tab: this.tabId, error: fault && toCdpError(fault) });
  }

  private async connect(): Promise<void> {
    const tab = agentTab(this.tabId);
    if (!tab) throw pageClosed();
    if (store.stopped) throw accessStopped();
    await connect(this.tabId, tab.shown);
    this.attached = true;
  }

  private sweep(): void {
    if (!this.attached) return;
    for (const [method, params] of SWEEP) tell(this.tabId, method, params);
    for (const script of this.session?.scripts ?? [])
      tell(this.tabId, 'Page.removeScriptToEvaluateOnNewDocument', script);
  }

  private endSession(): void {
    this.session?.end();
    this.session = undefined;
    this.waiting = undefined;
  }

  private async detachUnlessDialog(): Promise<void> {
    if (!this.attached || this.dialog) return;
    this.attached = false;
    await chrome.debugger.detach({ tabId: this.tabId }).catch(() => {});
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }
}

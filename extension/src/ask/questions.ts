// What agents have asked the person to do, one question for each tab. Only the extension's own pages and its
// notifications can answer: whatever is inside a web page, the page and every client could press.
import { Fault, pageClosed } from '../link/faults.ts';
import type { Asking, Outcome } from '../link/protocol.ts';
import { bringForward } from '../tabs/focus.ts';
import type { BannerText } from '../ui/messages.ts';
import { openPopup } from '../ui/notifications.ts';
import { showStatus } from '../ui/status.ts';

interface Question extends BannerText {
  id: string;
  tab: number;
  outcome?: Outcome;
  /** Until then a call is waiting for the answer, or is about to again. */
  awaitedUntil: number;
  changed: PromiseWithResolvers<Fault | undefined>;
  banner?: chrome.runtime.Port;
  expiry?: ReturnType<typeof setTimeout>;
}

const BETWEEN_WAITS_MS = 3000;
const RESUMABLE_MS = 15 * 60_000;

const questions = new Map<number, Question>();

export const openQuestions = () => [...questions.values()].filter((question) => !question.outcome);
const withId = (id: string) => [...questions.values()].find((question) => question.id === id);

/** Puts the question unless it stands already, and waits a while for its answer. */
export async function ask(tab: number, app: string, { message, point, waitMs }: Asking) {
  if (navigator.userAgent.includes('HeadlessChrome')) {
    const remedy = 'Ask them in the conversation to run it on a desktop, without --headless.';
    throw new Fault('NOT_PERMITTED', `This browser has no window, so the user cannot see the page. ${remedy}`);
  }
  const standing = questions.get(tab);
  const resumes = standing?.app === app && standing.message === message && standing.point === point;
  if (standing && !resumes && isAwaited(standing)) throw userIsAsked();
  const question = resumes ? standing : put(tab, { app, message, point });
  question.awaitedUntil = Date.now() + waitMs + BETWEEN_WAITS_MS;
  clearTimeout(question.expiry);
  question.expiry = setTimeout(() => withdraw(question.id), waitMs + RESUMABLE_MS);
  const { changed } = question;
  const waited = new Promise<undefined>((done) => setTimeout(done, waitMs));
  const fault = question.outcome ? undefined : await Promise.race([changed.promise, waited]);
  if (fault) throw fault;
  return { id: question.id, outcome: question.outcome };
}

/** The call has ended with no answer. The question stands, for another call to take up. */
export function leave(id: string): void {
  const question = withId(id);
  if (question) question.awaitedUntil = 0;
}

/** Returns whether the question had stood until now, and so no client's input has reached its tab. */
export function withdraw(id: string): boolean {
  const question = withId(id);
  if (question) endQuestion(question.tab);
  return Boolean(question);
}

export function answer(id: string, outcome: Outcome): void {
  const question = withId(id);
  if (!question || question.outcome) return;
  question.outcome = outcome;
  settle(question, undefined);
}

export function endQuestion(tab: number, fault = pageClosed()): void {
  const question = questions.get(tab);
  if (!question) return;
  questions.delete(tab);
  clearTimeout(question.expiry);
  settle(question, fault);
}

/** While a call waits, the tab is the person's. Once none does, a client that acts there has moved on. */
export function guardInput(tab: number, method: string): void {
  const question = questions.get(tab);
  if (!question || !/^(Input\.(?!set)|Page\.navigate)/.test(method)) return;
  if (isAwaited(question)) throw userIsAsked();
  endQuestion(tab);
}

/** The banner is drawn anew in each document, since signing in leads through several. */
export async function showBanner(tabId: number): Promise<boolean> {
  if (!openQuestions().some((question) => question.tab === tabId)) return false;
  const injection = { target: { tabId }, files: ['banner.js'], injectImmediately: true };
  return chrome.scripting.executeScript(injection).then(Boolean, () => false);
}

export function bannerConnected(port: chrome.runtime.Port): void {
  const question = openQuestions().find(({ tab }) => tab === port.sender?.tab?.id);
  if (!question) {
    port.disconnect();
    return;
  }
  const { app, message, point } = question;
  question.banner?.disconnect();
  question.banner = port;
  port.onDisconnect.addListener(() => void chrome.runtime.lastError);
  port.onMessage.addListener(() => openPopup());
  port.postMessage({ app, message, point } satisfies BannerText);
}

function put(tab: number, text: BannerText): Question {
  endQuestion(tab);
  const question: Question = {
    ...text,
    id: crypto.randomUUID(),
    tab,
    awaitedUntil: 0,
    changed: Promise.withResolvers(),
  };
  questions.set(tab, question);
  showStatus();
  Promise.all([showBanner(tab), bringForward(tab)]).then(
    ([isShown]) => (!isShown && withId(question.id) ? openPopup() : undefined),
    () => {},
  );
  return question;
}

function settle(question: Question, fault: Fault | undefined): void {
  question.changed.resolve(fault);
  question.banner?.disconnect();
  showStatus();
}

const isAwaited = (question: Question) => !question.outcome && Date.now() < question.awaitedUntil;

const userIsAsked = () =>
  new Fault('NOT_PERMITTED', 'The user has been asked to do something in this tab. Wait until they have answered.');

// Talks to `entries/timers.ts`. The two worlds share no values, but they do share events, and those cost no command.

/** What the browser is about to do, or else that there was something to wait for. */
export type Outlook = 'close' | 'download' | 'waited';

type Signal = 'start' | 'peek' | 'settle' | 'settled' | 'stop';

/** Keeps its listeners through `document.open`, unlike the window. */
export const probeLine = (): EventTarget => visualViewport ?? window;

/** Each viewer has a probe of its own, and its name is one that the page cannot guess. */
export const signalOf = (viewer: string, signal: Signal) => `${viewer} ${signal}`;

export function followTimers({ viewer }: { viewer: string }): void {
  probeLine().dispatchEvent(new Event(signalOf(viewer, 'start')));
}

export function leaveTimers({ viewer }: { viewer: string }): void {
  probeLine().dispatchEvent(new Event(signalOf(viewer, 'stop')));
}

export function hasTimers(viewer: string): boolean {
  return !probeLine().dispatchEvent(new Event(signalOf(viewer, 'peek'), { cancelable: true }));
}

/** Undefined at once, if there is nothing to wait for or the page has broken the probe. */
export function timersDone(viewer: string, afterRequests: boolean): Promise<Outlook> | undefined {
  const question = new CustomEvent(signalOf(viewer, 'settle'), { detail: afterRequests, cancelable: true });
  if (probeLine().dispatchEvent(question)) return undefined;
  return new Promise((resolve) => {
    const answered = (event: Event) => resolve((event as CustomEvent<Outlook>).detail);
    probeLine().addEventListener(signalOf(viewer, 'settled'), answered, { once: true });
  });
}

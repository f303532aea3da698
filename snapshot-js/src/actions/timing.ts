// Waiting for the page to take its next step.

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

/** Takes no timer id. Both worlds draw on one count of those, and the timer probe would wait for ours as the page's. */
const limit = (ms: number) => new Promise((resolve) => AbortSignal.timeout(ms).addEventListener('abort', resolve));

/** Lets the tasks that are already queued run. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}

/** A cross-site frame that is out of view is not drawn at all. */
const UNDRAWN_MS = 100;

export const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), limit(UNDRAWN_MS)]);

export const nextTurn = () => nextFrame().then(nextTask);

/** Resolves once what the page holds now has been drawn. */
export async function painted(): Promise<void> {
  await nextFrame();
  await nextFrame();
}

/** Resolves soon after the DOM changes, or after `ms`: styles and shadow roots change without a sign. */
export async function nextChange({ ms }: { ms: number }): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<unknown>();
  const observer = new MutationObserver(resolve);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  await Promise.race([promise.then(nextFrame), limit(ms)]);
  observer.disconnect();
}

const LONGEST_ANIMATION_MS = 600;
const REVEALING =
  /^(opacity|visibility|display|transform|translate|scale|(max)?height|width|gridTemplateRows|left|top)$/i;

/** The short animations, begun after `since`, that bring content in or take it away. */
export function revealingTransitions(since: number): Animation[] {
  return document.getAnimations().filter(({ effect, playState, startTime }) => {
    if (playState !== 'running' || Number(startTime ?? since) < since || !(effect instanceof KeyframeEffect))
      return false;
    if (Number(effect.getComputedTiming().endTime) > LONGEST_ANIMATION_MS || effect.pseudoElement) return false;
    // A ripple has no content, and a control's own press effect reveals none.
    const { target } = effect;
    if (!target?.textContent.trim() || target.matches('button, a, label, legend, label *, button *')) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => REVEALING.test(property)));
  });
}

export async function transitionsDone(since: number): Promise<void> {
  const awaited = revealingTransitions(since);
  if (awaited.length === 0) return;
  await Promise.race([Promise.allSettled(awaited.map(({ finished }) => finished)), limit(LONGEST_ANIMATION_MS + 100)]);
  await nextFrame();
  await nextTask();
}

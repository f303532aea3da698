// The first and the last steps of every action.

import type { Host } from '../host.ts';
import { beforeAction, changesInFrame } from '../snapshot/index.ts';
import { expectGlimpse, forgetGlimpse } from './glimpse.ts';
import { followTimers, hasTimers, timersDone } from './probe.ts';
import { revealingTransitions, transitionsDone } from './timing.ts';

interface Viewer {
  viewer: string;
}

interface Glimpsing extends Viewer {
  glimpse?: boolean;
}

/** On the clock of animations, which stands still between frames. */
let begunAt = 0;

const isStill = () => revealingTransitions(begunAt).length === 0;

export async function beginAction({ viewer }: Viewer, host: Host): Promise<void> {
  begunAt = Number(document.timeline.currentTime);
  forgetGlimpse(viewer);
  followTimers({ viewer });
  await beforeAction(viewer, host);
}

/** Makes a method that checks on input take a glimpse too, if the input has left nothing to wait for. */
export function withGlimpse<Args>(check: (args: Args, host: Host) => unknown) {
  return async (args: Args & Glimpsing, host: Host) => {
    const take = args.glimpse ? expectGlimpse(args.viewer, host) : undefined;
    const value = (await check(args, host)) ?? null;
    return { value, changes: take && !hasTimers(args.viewer) && isStill() ? await take() : undefined };
  };
}

/** Waits for the timers that input set off. */
export async function settle({ viewer, afterRequests, glimpse }: Glimpsing & { afterRequests: boolean }, host: Host) {
  const take = glimpse ? expectGlimpse(viewer, host) : undefined;
  const value = (await timersDone(viewer, afterRequests)) ?? null;
  return { value, changes: take && isStill() ? await take() : undefined };
}

export async function endAction({ viewer }: Viewer, host: Host): Promise<unknown> {
  await transitionsDone(begunAt);
  return changesInFrame(viewer, host);
}

// The first and the last step of every action.

import type { Host } from '../host.ts';
import { beforeAction, changesInFrame } from '../snapshot/index.ts';
import { transitionsDone } from './timing.ts';

/** On the clock of animations, which stands still between frames. */
let begunAt = 0;

export async function beginAction({ viewer }: { viewer: string }, host: Host): Promise<void> {
  begunAt = Number(document.timeline.currentTime);
  await beforeAction(viewer, host);
}

export const awaitTransitions = () => transitionsDone(begunAt);

export async function endAction({ viewer }: { viewer: string }, host: Host): Promise<unknown> {
  await awaitTransitions();
  return changesInFrame(viewer, host);
}

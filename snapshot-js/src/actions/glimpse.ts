// Reads what an action changed along with an earlier step, in the hope that the server has nothing else to wait for.

import type { Host } from '../host.ts';
import { baselineOf, changesInFrame, setBaseline } from '../snapshot/index.ts';
import type { Line } from '../snapshot/lines.ts';
import { isQuickToRead } from '../snapshot/model.ts';

/** By viewer: the glimpse that it last asked for, with the baseline that this replaced. */
const asked = new Map<string, { before?: Line }>();

/** Returns what takes the glimpse. That gives nothing if it was discarded meanwhile, or would cost more than it saves. */
export function expectGlimpse(viewer: string, host: Host): () => Promise<unknown> | undefined {
  const glimpse: { before?: Line } = {};
  asked.set(viewer, glimpse);
  return () => {
    const before = baselineOf(viewer);
    if (!before || asked.get(viewer) !== glimpse || !isQuickToRead()) return undefined;
    glimpse.before = before;
    return changesInFrame(viewer, host);
  };
}

/** The viewer was not told of those changes, so they are still news to it. */
export function discardGlimpse({ viewer }: { viewer: string }): void {
  const before = asked.get(viewer)?.before;
  forgetGlimpse(viewer);
  if (before) setBaseline(viewer, before);
}

export const forgetGlimpse = (viewer: string) => asked.delete(viewer);

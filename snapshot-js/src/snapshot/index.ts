// What the server calls, once for each frame.

import { type ElementId, elementOf } from '../actions/handles.ts';
import type { Host } from '../host.ts';
import { ownsRef } from '../refs/index.ts';
import { diff, everythingIn } from './diff.ts';
import type { Line } from './lines.ts';
import { discoverAdded, discoverAll, readPage, readPageThoroughly, readPart, readScreen } from './model.ts';
import { type ChildFrame, framesUnder, type Outline, print } from './print.ts';
import { report } from './report.ts';

/** How many characters of changes an action replies with. */
const ACTION_BUDGET = 3000;
const MOST_VIEWERS = 8;
/** What a first reading may take on a busy machine: some five times the usual. */
const SLOW_MS_PER_ELEMENT = 0.15;

/** The page as each client last saw it, the most recent client last. */
const baselines = new Map<string, Line>();

export const baselineOf = (viewer: string): Line | undefined => baselines.get(viewer);

export function setBaseline(viewer: string, top: Line): void {
  baselines.delete(viewer);
  baselines.set(viewer, top);
  if (baselines.size > MOST_VIEWERS) baselines.delete(baselines.keys().next().value as string);
}

interface Changes {
  lines: string[];
  frames: ChildFrame[];
  /** Whether there was an earlier look to compare with. */
  wasSeen: boolean;
}

interface ChangesArgs {
  viewer: string;
  budget: number;
  /** Takes the time that a snapshot would. */
  thorough: boolean;
  /** Whether a page that the viewer has not seen counts as added. */
  unseenIsNew: boolean;
}

async function changes({ viewer, budget, thorough, unseenIsNew }: ChangesArgs, host: Host): Promise<Changes> {
  await (thorough || !baselines.has(viewer) ? discoverAll(host) : discoverAdded(host));
  const before = baselines.get(viewer);
  const top = thorough ? readPageThoroughly() : readPage();
  setBaseline(viewer, top);
  const found = before ? diff(before, top) : unseenIsNew ? everythingIn(top) : [];
  return { lines: await report(found, budget, host), frames: framesUnder(top), wasSeen: before !== undefined };
}

/** Makes sure that there is something to compare with after the action. */
export async function beforeAction(viewer: string, host: Host): Promise<void> {
  if (baselines.has(viewer)) return;
  const ms = document.getElementsByTagName('*').length * SLOW_MS_PER_ELEMENT;
  if (ms > 1000) await host.ask({ kind: 'time', ms: Math.ceil(ms) });
  await discoverAll(host);
  setBaseline(viewer, readPage());
}

export function changesInFrame(viewer: string, host: Host): Promise<Changes> {
  return changes({ viewer, budget: ACTION_BUDGET, thorough: false, unseenIsNew: true }, host);
}

export const snapshotMethods = {
  async outline({ viewer, cap }: { viewer: string; cap: number }, host: Host): Promise<Outline> {
    await discoverAll(host);
    const top = readPageThoroughly();
    setBaseline(viewer, top);
    return print(top, cap, host);
  },

  async outlineOfScreen(
    { viewer, cap }: { viewer: string; cap: number },
    host: Host,
  ): Promise<Outline & { partial: boolean }> {
    const { top, whole } = await readScreen(host);
    if (whole) setBaseline(viewer, top);
    else baselines.delete(viewer);
    return { ...(await print(top, cap, host)), partial: !whole };
  },

  async outlineOfPart({ id, cap }: { id: ElementId; cap: number }, host: Host): Promise<Outline> {
    const element = await elementOf(id, host);
    await discoverAll(host);
    return print(readPart(element), cap, host);
  },

  changes,
  ownsRef: ({ ref }: { ref: string }): boolean => ownsRef(ref),
};

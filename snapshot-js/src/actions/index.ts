import { isShown } from '../dom/visibility.ts';
import { type Host, held } from '../host.ts';
import { aim, aimAtPoint, aimThroughFrame, windowSize } from './aim.ts';
import { focus, whereIsFocus } from './focus.ts';
import { discardGlimpse } from './glimpse.ts';
import { pressVerdict } from './guard.ts';
import { type ElementId, elementOf } from './handles.ts';
import { followTimers, leaveTimers } from './probe.ts';
import { reveal, scroll, scrollPosition } from './scrollers.ts';
import { describeInPlace, search } from './search.ts';
import { beginAction, endAction, settle, withGlimpse } from './settle.ts';
import { nextChange, nextTurn, painted } from './timing.ts';

export const actionMethods = {
  aim,
  aimAtPoint,
  aimThroughFrame,
  beginAction,
  describeInPlace,
  discardGlimpse,
  endAction,
  focus,
  followTimers,
  leaveTimers,
  nextChange,
  nextTurn,
  painted,
  pressVerdict: withGlimpse(pressVerdict),
  reveal,
  scroll,
  scrollPosition,
  search,
  settle,
  whereIsFocus,
  windowSize,
  holdElement: async ({ target }: { target: ElementId }, host: Host) => held.push(await elementOf(target, host)) - 1,
  isOwnerShown: (_: unknown, _host: Host, owner: Element) => isShown(owner),
  screenMetrics: () => [innerWidth, innerHeight, devicePixelRatio],
};

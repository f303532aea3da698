// After a re-render, a new element takes over the ref of the one that it replaces, if there can be no doubt.

import { type Line, visitLines } from '../snapshot/lines.ts';
import { elementOf, inherit, type Ref } from './registry.ts';

/** `fresh` are the refs that were made while `after` was read. */
export function passOnRefs(before: Line, after: Line, fresh: Ref[]): void {
  const names = new Set(fresh.map(({ name }) => name));
  const isFresh = new Set(fresh);
  const earlier = refsByPlace(before, names);
  if (earlier.size === 0) return;
  for (const [place, [heir, rival]] of refsByPlace(after, names)) {
    const [departed, twin] = earlier.get(place) ?? [];
    if (heir && departed && !rival && !twin && isFresh.has(heir) && !elementOf(departed)) inherit(heir, departed);
  }
}

/** Groups refs by role, name and row, and by the heading or dialog that they are under. */
function refsByPlace(top: Line, names: Set<string>): Map<string, Ref[]> {
  const places = new Map<string, Ref[]>();
  let heading = '';
  let dialog: { depth: number; start: string; heading: string } | undefined;
  visitLines(top, (line, depth) => {
    if (dialog && depth <= dialog.depth) [heading, dialog] = [dialog.heading, undefined];
    if (line.kind === 'heading') heading = line.text;
    if (line.kind === 'dialog') dialog = { depth, start: line.text + dialogText(line), heading };
    for (const ref of line.refs) {
      if (!names.has(ref.name)) continue;
      const place = [ref.role, ref.name, heading, dialog?.start, ...ref.latestRow].join('\n');
      const group = places.get(place);
      if (group) group.push(ref);
      else places.set(place, [ref]);
    }
  });
  return places;
}

/** "OK" in one question is not "OK" in the next. */
const dialogText = (dialog: Line) => dialog.children.find(({ kind }) => kind === 'prose')?.text ?? '';

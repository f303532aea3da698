// Prints changes within a budget: dialogs and alerts first, then what is on screen.

import { withoutSecrets } from '../dom/secrets.ts';
import { isOnScreen } from '../dom/visibility.ts';
import type { Host } from '../host.ts';
import { giveNumbers } from '../refs/registry.ts';
import type { Change } from './diff.ts';
import { type Line, textOf } from './lines.ts';
import { indent, printed } from './print.ts';
import { clip } from './text.ts';

const MOST_REMOVED = 6;
const LONGEST_REMOVED = 100;
const LONGEST_LINE = 600;
/** How much of a long line is kept before the place where it changed. */
const LEAD_IN = 80;
const COST_OF_REF = 11;

/** With a `budget` of 0, prints all of them in full. */
export async function report(changes: Change[], budget: number, host: Host): Promise<string[]> {
  const gone = new Set(changes.filter(isRemoval).map(({ line }) => line));
  // Of something removed, its first line is enough.
  const worthSaying = changes.filter((change) => !(isRemoval(change) && change.parent && gone.has(change.parent)));
  const shown = budget > 0 ? choose(worthSaying, budget) : changes;
  await giveNumbers(
    shown.flatMap((change) => (isRemoval(change) ? [] : change.line.refs)),
    host,
  );

  const lines: string[] = [];
  const above = new Map<Line | undefined, { what: string; depth: number }>();
  let context = '';
  for (const change of shown) {
    const { what, line, parent } = change;
    const depth = (above.get(parent)?.depth ?? -1) + 1;
    above.set(line, { what, depth });
    if (depth === 0) {
      const place = parent && /^[a-z]+ "|^(alert)?dialog/.test(parent.text) ? `in ${withoutRefs(parent)}:` : '';
      if (place !== context) lines.push(place || 'elsewhere:');
      context = place;
    }
    const mark = what !== 'changed' && above.get(parent)?.what === what ? '-' : `${what}:`;
    const text = isRemoval(change) ? withoutRefs(line) : budget > 0 ? excerpt(change) : printed(line);
    lines.push(`${indent(depth + Number(context !== ''))}${mark} ${text}`);
  }
  const left = Map.groupBy(new Set(worthSaying).difference(new Set(shown)), isRemoval);
  if (left.has(true)) lines.push(`… more lines removed: ${left.get(true)?.length}`);
  if (left.has(false)) lines.push(`… more lines added, changed or moved: ${left.get(false)?.length}. See a snapshot.`);
  return lines;
}

const isRemoval = ({ what }: Change) => what === 'removed';

/** The refs of a removed line are of no more use, and it may predate a secret. */
const withoutRefs = (line: Line) =>
  clip(withoutSecrets(textOf(line, () => '')).replace(/ *:$| +(?=:|$| )/g, ''), LONGEST_REMOVED);

function choose(changes: Change[], budget: number): Change[] {
  const urgent = new Set<Line | undefined>();
  const cost = ({ line }: Change) => Math.min(line.text.length + line.refs.length * COST_OF_REF, LONGEST_LINE) + 4;
  const present = changes.filter((change) => !isRemoval(change));
  const rank = ({ line, parent }: Change) => {
    if (line.kind === 'dialog' || /^(alert|status)[ :]/.test(line.text) || urgent.has(parent))
      return urgent.add(line) && 0;
    return isOnScreen(line.element) ? 1 : 2;
  };
  const fits = present.reduce((sum, change) => sum + cost(change), 0) <= budget;
  const ranks = Map.groupBy(present, fits ? () => 0 : rank);
  const chosen = new Set(changes.filter(isRemoval).slice(0, MOST_REMOVED));
  let left = budget;
  for (const change of [0, 1, 2].flatMap((level) => ranks.get(level) ?? [])) {
    left -= cost(change);
    if (left < 0) break;
    chosen.add(change);
  }
  return changes.filter((change) => chosen.has(change));
}

/** Of a long line, the part where it changed. */
function excerpt({ line, was }: Change): string {
  const text = printed(line);
  if (text.length <= LONGEST_LINE) return text;
  const earlier = was ? printed(was) : '';
  let same = 0;
  while (same < text.length && text[same] === earlier[same]) same++;
  const start = same > LONGEST_LINE - LEAD_IN ? same - LEAD_IN : 0;
  // Half a ref would name something else.
  const part = text
    .slice(start, start + LONGEST_LINE)
    .replace(start > 0 ? /^\S{0,20}/ : /^/, '')
    .replace(/\[ref=e\d*$/, '');
  return `${start > 0 ? '…' : ''}${part}${start + LONGEST_LINE < text.length ? '…' : ''}`;
}

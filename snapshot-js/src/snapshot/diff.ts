// The lines that differ between two outlines. What they share is passed over without being opened.

import { type Line, textOf } from './lines.ts';

export interface Change {
  readonly what: 'added' | 'removed' | 'changed' | 'moved';
  readonly line: Line;
  /** The line that this one stands under. */
  readonly parent: Line | undefined;
  /** What a changed line was. */
  readonly was?: Line;
}

/** A printed line, or a whole subtree that both outlines hold. */
interface Entry {
  readonly key: string | Line;
  readonly line: Line;
  readonly parent: Line | undefined;
}

export function diff(before: Line, after: Line): Change[] {
  // The top line is made last, so any line of `after` with a lower serial than `before` may be shared.
  const reused = new Set<Line>();
  entriesOf(after, (line) => line.serial < before.serial && Boolean(reused.add(line)));
  const old = entriesOf(before, (line) => reused.has(line));
  const shared = new Set(old.map(({ key }) => key));
  const now = entriesOf(after, (line) => shared.has(line));

  const changes: Change[] = [];
  let [oldStart, nowStart] = [0, 0];
  for (const [oldIndex, nowIndex] of [...commonRun(old, now), [old.length, now.length] as const]) {
    if (oldIndex > oldStart || nowIndex > nowStart) {
      addGap(opened(old.slice(oldStart, oldIndex)), opened(now.slice(nowStart, nowIndex)), changes);
    }
    [oldStart, nowStart] = [oldIndex + 1, nowIndex + 1];
  }
  // What has moved shows where it is now, and is not also said to be gone.
  const keysOf = (what: Change['what']) =>
    new Set(changes.filter((change) => change.what === what).map(({ line }) => keyOf(line)));
  const moved = keysOf('removed').intersection(keysOf('added'));
  return changes.flatMap((change): Change[] => {
    if (change.what === 'changed' || !moved.has(keyOf(change.line))) return [change];
    return change.what === 'added' ? [{ ...change, what: 'moved' }] : [];
  });
}

const keyOf = (line: Line) => textOf(line, ({ id }) => `\0${id}\0`);

function entriesOf(top: Line, isWhole: (line: Line) => boolean, parent?: Line): Entry[] {
  const entries: Entry[] = [];
  const pending = [{ line: top, parent }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { line } = next;
    if (isWhole(line)) {
      entries.push({ key: line, ...next });
      continue;
    }
    const prints = line.kind !== 'group';
    if (prints) entries.push({ key: keyOf(line), ...next });
    for (let index = line.children.length; index-- > 0; ) {
      pending.push({
        line: line.children[index] as Line,

        parent: prints ? line : next.parent,
      });
    }
  }
  return entries;
}

function opened(entries: Entry[]): Entry[] {
  return entries.flatMap((entry) =>
    typeof entry.key === 'string' ? entry : entriesOf(entry.line, () => false, entry.parent),
  );
}

/** Pairs of indices that match and keep their order: the ends, and the longest rising run of matches between them. */
function commonRun(old: Entry[], now: Entry[]): (readonly [number, number])[] {
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head]?.key === now[head]?.key) head++;
  while (head + tail < shortest && old.at(-1 - tail)?.key === now.at(-1 - tail)?.key) tail++;

  const places = new Map<Entry['key'], number[]>();
  for (let index = old.length - tail; index-- > head; ) {
    const { key } = old[index] as Entry;
    if (!places.get(key)?.push(index)) places.set(key, [index]);
  }
  type Link = { pair: readonly [number, number]; previous: Link | undefined };
  const ends: Link[] = [];
  for (let index = head; index < now.length - tail; index++) {
    const place = places.get((now[index] as Entry).key)?.pop();
    if (place === undefined) continue;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as Link).pair[0] < place) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair: [place, index], previous: ends[low - 1] };
  }
  const between: (readonly [number, number])[] = [];
  for (let link = ends.at(-1); link; link = link.previous) between.push(link.pair);
  return [
    ...Array.from({ length: head }, (_, index) => [index, index] as const),
    ...between.reverse(),
    ...Array.from({ length: tail }, (_, index) => [old.length - tail + index, now.length - tail + index] as const),
  ];
}

/** A line that takes the place of one from the same element has changed. The others came or went. */
function addGap(gone: Entry[], come: Entry[], changes: Change[]): void {
  const [goneKeys, comeKeys] = [new Set(gone.map(({ key }) => key)), new Set(come.map(({ key }) => key))];
  const candidates = Map.groupBy(gone.filter(({ key }) => !comeKeys.has(key)).reverse(), ({ line }) => line.element);
  const replaced = new Set<Entry>();
  const arrivals = come.map(({ key, line, parent }): Change => {
    const earlier = !goneKeys.has(key) && candidates.get(line.element)?.pop();
    if (!earlier) return { what: 'added', line, parent };
    replaced.add(earlier);
    return { what: 'changed', line, parent, was: earlier.line };
  });
  for (const entry of gone) if (!replaced.has(entry)) changes.push({ what: 'removed', ...entry });
  for (const arrival of arrivals) changes.push(arrival);
}

export function everythingIn(top: Line): Change[] {
  return entriesOf(top, () => false).map((entry) => ({ what: 'added', ...entry }));
}

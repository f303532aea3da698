// Reading what a tool answered.
import assert from 'node:assert/strict';

const REF = /\[ref=(\w+)\]/;

export const textOf = (result) => result.content.flatMap((part) => part.text ?? []).join('\n');

/** The first ref that follows `label` on a line of the snapshot. A label in quotes is preferred to one in prose. */
export function refOf(snapshot, label) {
  const after = (text) =>
    snapshot
      .split('\n')
      .map((line) => line.includes(text) && line.slice(line.indexOf(text)).match(REF)?.[1])
      .find(Boolean);
  return after(`"${label}"`) ?? after(label) ?? assert.fail(`no ref for ${label} in:\n${snapshot}`);
}

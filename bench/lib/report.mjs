import { writeFileSync } from 'node:fs';

export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

export async function medianMs(runs, work) {
  const times = [];
  for (let run = -1; run < runs; run++) {
    const began = performance.now();
    await work(run + 1);
    if (run >= 0) times.push(performance.now() - began);
  }
  return median(times);
}

/** Prints { contestant: { row: value } } as a Markdown table, and saves it as JSON where $SCORES names a file. */
export function report(scores) {
  const names = Object.keys(scores);
  const rows = new Set(names.flatMap((name) => Object.keys(scores[name])));
  const cell = (value) =>
    typeof value === 'number' ? +value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0) : (value ?? '');
  console.log(`| | ${names.join(' | ')} |\n|${' --- |'.repeat(names.length + 1)}`);
  for (const row of rows) console.log(`| ${row} | ${names.map((name) => cell(scores[name][row])).join(' | ')} |`);
  if (process.env.SCORES) writeFileSync(process.env.SCORES, JSON.stringify(scores));
}

// Runs a benchmark whose cases pass or fail, so that its cases need not be written twice.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratch } from './cleanup.mjs';
import { display } from './display.mjs';
import { BINARY, REPOSITORY } from './machine.mjs';

/** Adds one subtest to `t` for each case of bench/SCRIPT. */
export async function expectEveryCase(t, script) {
  const SCORES = join(scratch(), 'scores.json');
  const env = { ...process.env, ...(await display()), DEV_BROWSER_BIN: BINARY, SCORES, ONLY: '' };
  const { stderr } = await promisify(execFile)('node', [join(REPOSITORY, 'bench', script), 'dev-browser-mcp'], { env });
  const { passed, ...cases } = JSON.parse(readFileSync(SCORES))['dev-browser-mcp'];
  assert(Object.keys(cases).length > 0, `${passed} passed`);
  for (const [name, outcome] of Object.entries(cases)) {
    await t.test(name, () =>
      assert.equal(
        outcome,
        'ok',
        stderr.split('\n').find((line) => line.includes(name)),
      ),
    );
  }
}

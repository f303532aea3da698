import assert from 'node:assert/strict';
import { test } from 'node:test';
import { soak } from '../../../bench/lib/soak.mjs';

test('a short soak: no action is lost, doubled or misplaced', async (t) => {
  const { figures } = await soak({ agents: 4, calls: 1200, callsPerFault: 70, seed: 1 });
  t.diagnostic(JSON.stringify(figures));
  assert(figures['relay killed'] > 0 && figures['worker stopped'] > 0);
  assert(figures['confirmed clicks'] > 200);
});

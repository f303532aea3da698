// 20 agents make 50,000 calls through seeded faults.   CALLS=n and SEED=n change the run.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { report } from './lib/report.mjs';
import { soak } from './lib/soak.mjs';

test('soak', async () => {
  const [calls, seed] = [Number(process.env.CALLS ?? 50_000), Number(process.env.SEED ?? 1)];
  const { figures, growing } = await soak({ agents: 20, calls, callsPerFault: 500, seed });
  report({ 'dev-browser-mcp': figures });
  assert.deepEqual(growing, [], 'memory grew');
});

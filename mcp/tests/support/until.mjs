import { setTimeout as sleep } from 'node:timers/promises';

/** The first truthy value of `probe`, which may throw meanwhile. */
export async function until(what, probe, timeoutMs = 20_000) {
  let cause;
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(20)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`timed out waiting for ${what}`, { cause });
}

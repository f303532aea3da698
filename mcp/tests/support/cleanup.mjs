// Whatever a test file starts is undone when its tests end, newest first.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';

const pending = new Set();

/** Runs `undo` once: when the returned function is called, or else at the end. Its synchronous part also runs on a crash. */
export function onEnd(undo) {
  let result;
  const once = () => {
    if (pending.delete(once)) result = undo();
    return result;
  };
  pending.add(once);
  return once;
}

const newestFirst = () => [...pending].reverse();

after(async () => {
  for (const undo of newestFirst()) await undo();
});
process.on('exit', () => {
  for (const undo of newestFirst()) undo();
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

/** A new empty folder. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'dev-browser-test-')));
  onEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

/** Sends a signal to a process, or to a group for a negative id. False when it is gone. */
export function signal(pid, name = 'SIGKILL') {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

// An offscreen page that restarts the worker at once if Chrome stops it. An alarm would take up to 30 s.
import { WATCHDOG_PORT } from '../ui/messages.ts';

/** Keeps a worker that cannot start from being retried in a tight loop. */
const RETRY_MS = 200;

function watch(): void {
  chrome.runtime.connect({ name: WATCHDOG_PORT }).onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    setTimeout(watch, RETRY_MS);
  });
}

watch();

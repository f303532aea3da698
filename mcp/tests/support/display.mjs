// Headless Chrome hides the faults of background tabs, so tests use a window. On Linux it is on a screen of their own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onEnd } from './cleanup.mjs';

let started;

async function startXvfb() {
  const args = ['-displayfd', '1', '-screen', '0', '1400x1000x24', '-nolisten', 'tcp', '-noreset'];
  const xvfb = spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'ignore'] });
  await once(xvfb, 'spawn');
  onEnd(() => xvfb.kill());
  // Xvfb ends if this pipe closes before it has written the whole line.
  const [number] = await once(createInterface(xvfb.stdout), 'line');
  xvfb.stdout.unref();
  xvfb.unref();
  return { DISPLAY: `:${number}` };
}

/** The environment variables that put a program's windows on this test file's screen. TEST_DISPLAY names one to watch. */
export async function display() {
  if (process.platform !== 'linux') return {};
  if (process.env.TEST_DISPLAY) return { DISPLAY: process.env.TEST_DISPLAY };
  started ??= startXvfb();
  return started;
}

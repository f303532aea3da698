// Makes a background tab behave like a visible one.
//
// Focus emulation makes the page visible and focused, and its timers exact. It stays on, or menus would close
// between an agent's steps. Frames still come once a second until something consumes them, so a screencast of one
// pixel runs while commands come. That costs CPU on an animated page, and so it stops when they cease.
import type { Params } from '../link/protocol.ts';

const SLEEP_AFTER_MS = 5000;
/** A page that is loading or hung may not paint at all. */
const PAINT_PATIENCE_MS = 1000;
/** Never acknowledged, so Chrome encodes only the first few frames. */
const ONE_PIXEL = { format: 'jpeg', quality: 0, maxWidth: 1, maxHeight: 1 };

export class Painter {
  /** Chrome drops input for a page that has never been painted. */
  painted = false;
  /** A tab has one screencast. A client's does the same job, and takes the place of ours. */
  private cast: 'none' | 'ours' | 'client' = 'none';
  private focused = false;
  private lastUse = 0;
  private sleepTimer?: ReturnType<typeof setTimeout>;
  private firstPaint = Promise.withResolvers<void>();

  constructor(
    private readonly tell: (method: string, params?: Params) => void,
    private readonly isBusy: () => boolean,
  ) {}

  wake(): void {
    this.lastUse = performance.now();
    if (this.cast !== 'none') return;
    if (!this.focused) this.tell('Emulation.setFocusEmulationEnabled', { enabled: true });
    this.focused = true;
    this.cast = 'ours';
    this.tell('Page.startScreencast', ONE_PIXEL);
    this.sleepWhenIdle(SLEEP_AFTER_MS);
  }

  async whenPainted(): Promise<void> {
    const overdue = setTimeout(this.firstPaint.resolve, PAINT_PATIENCE_MS);
    await this.firstPaint.promise;
    clearTimeout(overdue);
    this.painted = true;
  }

  /** Returns whether the frame is a client's. */
  sawFrame(): boolean {
    this.painted = true;
    this.firstPaint.resolve();
    return this.cast === 'client';
  }

  yieldToClient(): void {
    this.tell('Page.stopScreencast');
    this.cast = 'client';
  }

  clientStopped(): void {
    this.cast = 'none';
  }

  dispose(): void {
    clearTimeout(this.sleepTimer);
    this.firstPaint.resolve();
  }

  private sleepWhenIdle(delay: number): void {
    clearTimeout(this.sleepTimer);
    this.sleepTimer = setTimeout(() => {
      if (this.cast !== 'ours') return;
      const left = this.isBusy() ? SLEEP_AFTER_MS : this.lastUse + SLEEP_AFTER_MS - performance.now();
      if (left > 0) return this.sleepWhenIdle(left);
      this.cast = 'none';
      this.tell('Page.stopScreencast');
    }, delay);
  }
}

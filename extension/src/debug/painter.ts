// Makes a background tab behave like a visible one.
//
// Focus emulation makes the page visible and focused, and its timers exact. It stays on, or menus would close
// between an agent's steps. Frames still come once a second until something consumes them, so a screencast of one
// pixel runs while commands come. That costs CPU on an animated page, and so it stops when they cease.
import type { Params } from '../link/protocol.ts';

interface Navigated {
  frame: { parentId?: string; loaderId: string; url: string };
  type: string;
}

const SLEEP_AFTER_MS = 5000;
/** A page that is loading or hung may not paint at all. */
const PAINT_PATIENCE_MS = 2000;
/** Chrome shows the old picture, and drops input, for up to 500 ms while it waits for a new page to have content. */
const PAINT_HOLDING_MS = 600;
/** Never acknowledged, so Chrome encodes only the first few frames. */
const ONE_PIXEL = { format: 'jpeg', quality: 0, maxWidth: 1, maxHeight: 1 };
/** A JPEG's frame header, for a height and width of 1. */
const ONE_PIXEL_HEADER = '\xff\xc0\x00\x11\x08\x00\x01\x00\x01';
const isOnePixel = (base64: string) => base64.length < 2000 && atob(base64).includes(ONE_PIXEL_HEADER);

export class Painter {
  /** Chrome drops input for a document that has not been painted yet. */
  painted = false;
  /** A tab has one screencast. A client's does the same job, and takes the place of ours. */
  private cast: 'none' | 'ours' | 'client' = 'none';
  private prepared = false;
  private lastUse = 0;
  private sleepTimer?: ReturnType<typeof setTimeout>;
  private holdTimer?: ReturnType<typeof setTimeout>;
  private firstPaint = Promise.withResolvers<void>();
  /** The loader of the document whose first paint is awaited. Until then, screencast frames show the one before. */
  private loading?: string;

  constructor(
    private readonly tell: (method: string, params?: Params) => void,
    private readonly isBusy: () => boolean,
  ) {}

  wake(): void {
    this.lastUse = performance.now();
    if (!this.prepared) this.prepare();
    if (this.cast !== 'none') return;
    this.cast = 'ours';
    this.tell('Page.startScreencast', ONE_PIXEL);
    this.sleepWhenIdle(SLEEP_AFTER_MS);
  }

  async whenPainted(): Promise<void> {
    const overdue = setTimeout(() => this.markPainted(), PAINT_PATIENCE_MS);
    await this.firstPaint.promise;
    clearTimeout(overdue);
  }

  /** Takes in an event of the tab's page. Returns whether it is for clients too. */
  observe(method: string, params: Params): boolean {
    switch (method) {
      case 'Page.screencastFrame':
        if (!this.loading) this.markPainted();
        // One of ours that was being encoded still comes after a client's screencast has begun.
        return this.cast === 'client' && !isOnePixel(params.data as string);
      case 'Page.frameNavigated':
        this.navigated(params as unknown as Navigated);
        break;
      case 'Page.lifecycleEvent':
        if (params.loaderId !== this.loading) break;
        if (params.name === 'firstPaint') this.markPainted();
        // A page with nothing on it reports no paint.
        if (params.name === 'DOMContentLoaded' && this.cast !== 'none') {
          this.holdTimer = setTimeout(() => this.markPainted(), PAINT_HOLDING_MS);
        }
        break;
      case 'Inspector.targetReloadedAfterCrash':
        this.prepare();
    }
    return true;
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
    this.markPainted();
  }

  private prepare(): void {
    this.prepared = true;
    this.tell('Emulation.setFocusEmulationEnabled', { enabled: true });
    this.tell('Page.setLifecycleEventsEnabled', { enabled: true });
  }

  private navigated({ frame, type }: Navigated): void {
    if (frame.parentId) return;
    if (type !== 'Navigation' || !frame.url.startsWith('http')) {
      this.markPainted();
      return;
    }
    clearTimeout(this.holdTimer);
    if (this.painted) this.firstPaint = Promise.withResolvers();
    this.painted = false;
    this.loading = frame.loaderId;
  }

  private markPainted(): void {
    clearTimeout(this.holdTimer);
    this.painted = true;
    this.loading = undefined;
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

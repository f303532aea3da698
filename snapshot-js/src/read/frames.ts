// The places in a reading where the server puts the readings of inner frames.

import { type ChildFrame, childFrame, UNSEEN, withoutSecrets } from '../core.ts';
import type { Part } from './parts.ts';

/** One more piece than frames: each frame goes between two. */
export interface Pieces {
  pieces: string[];
  frames: ChildFrame[];
}

export class Frames {
  private readonly frames: ChildFrame[] = [];
  /** No page can guess it. */
  private readonly mark = `<frame-${Math.random().toString(36).slice(2)}>`;

  /** The text that keeps the frame's place. Empty for a frame too small to show anything. */
  place({ element }: Pick<Part, 'element'>): string {
    if (element.clientWidth <= 1 || element.clientHeight <= 1) return '';
    this.frames.push(childFrame({ element, text: '' }));
    return this.mark;
  }

  split(text: string, isVerbatim: boolean): Pieces {
    const shown = isVerbatim ? text : withoutSecrets(text).replace(UNSEEN, '');
    return { pieces: shown.split(this.mark).map(withoutSecrets), frames: this.frames };
  }
}

// Prints a frame's outline for the server, which puts the frames together and applies the cap.

import { withoutSecrets } from '../dom/secrets.ts';
import { isOnScreen } from '../dom/visibility.ts';
import { type Host, held } from '../host.ts';
import { giveNumbers } from '../refs/registry.ts';
import { type Line, refsUnder, textOf, visitLines } from './lines.ts';

/** Indenting further would make the text of a deep page grow with the square of its depth. */
const DEEPEST = 16;

export interface ChildFrame {
  /** Where the server finds the frame's element. It stays the same for as long as the frame does. */
  held: number;
  /** The frame's line, without its indent. */
  label: string;
  origin: string;
}

export interface Outline {
  title: string;
  text: string;
  /** By the index of their line. */
  frames: (ChildFrame & { line: number })[];
  /** The indices of the lines on screen. Left out of a short outline with no frames, which no cap will cut. */
  onScreen?: number[];
}

export const indent = (depth: number): string => '  '.repeat(Math.min(depth, DEEPEST));

export const printed = (line: Line): string => textOf(line, ({ number }) => `[ref=e${number}]`);

/** Says what is on screen if the text is longer than `cap`, unless that is 0. */
export async function print(top: Line, cap: number, host: Host): Promise<Outline> {
  await giveNumbers(refsUnder(top), host);
  const lines: Line[] = [];
  const texts: string[] = [];
  const frames: Outline['frames'] = [];
  visitLines(top, (line, depth) => {
    if (line.kind === 'frame') frames.push({ line: lines.length, ...childFrame(line) });
    lines.push(line);
    texts.push(`${indent(depth)}- ${printed(line)}`);
  });
  const text = texts.join('\n');
  const outline = { title: withoutSecrets(document.title), text, frames };
  if (cap === 0 || (text.length <= cap && frames.length === 0)) return outline;
  return { ...outline, onScreen: lines.flatMap(({ element }, index) => (isOnScreen(element) ? [index] : [])) };
}

/** By window, since an element that is inserted again shows a new frame. */
const placesOfFrames = new WeakMap<object, number>();

export function childFrame({ element, text }: Pick<Line, 'element' | 'text'>): ChildFrame {
  const { src, contentWindow } = element as HTMLIFrameElement;
  const place = placesOfFrames.get(contentWindow ?? element) ?? held.push(new WeakRef(element)) - 1;
  placesOfFrames.set(contentWindow ?? element, place);
  const origin = URL.canParse(src) ? new URL(src).origin : location.origin;
  return { held: place, label: text, origin };
}

export function framesUnder(top: Line): ChildFrame[] {
  const frames: ChildFrame[] = [];
  if (!top.hasFrames) return frames;
  visitLines(top, (line) => {
    if (line.kind === 'frame') frames.push(childFrame(line));
    return line.hasFrames;
  });
  return frames;
}

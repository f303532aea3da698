// Refs: the numbers by which an agent names elements.

import { inOnePass } from '../dom/pass.ts';
import { withoutSecrets } from '../dom/secrets.ts';
import { isOnScreen, isSeen, standInLabel } from '../dom/visibility.ts';
import { type Host, PageError } from '../host.ts';
import { refsUnder } from '../snapshot/lines.ts';
import { readPage, readScreen } from '../snapshot/model.ts';
import { clip, quoted } from '../snapshot/text.ts';
import { elementOf, giveNumbers, isLeased, type Ref, refOf, refWithNumber } from './registry.ts';

const LONGEST_NAME = 80;

const numberIn = (ref: string) => Number(/^e(\d+)$/.exec(ref)?.[1]);

export const ownsRef = (ref: string): boolean => isLeased(numberIn(ref));

/** The element that `ref` named, or the one that has certainly replaced it. */
export async function resolveRef(ref: string, host: Host): Promise<Element> {
  const number = numberIn(ref);
  const named = refWithNumber(number);
  if (!named) {
    const cause = ownsRef(ref) ? 'names something that has left the page' : 'is not from the page as it is loaded now';
    throw new PageError('STALE_REF', `${ref} ${cause}. Take a new snapshot.`);
  }
  const unchanged = inOnePass(() => elementOf(named));
  if (unchanged) return unchanged;

  const present = refsUnder(readPage());
  const replacement = inOnePass(() => elementOf(refWithNumber(number) ?? named));
  if (replacement) return replacement;
  throw new PageError('STALE_REF', await explainStale(ref, named, present, host));
}

async function explainStale(ref: string, named: Ref, present: Ref[], host: Host): Promise<string> {
  const element = named.element.deref();
  const namesakes = present.filter(({ role, name }) => role === named.role && name === named.name);
  const sameRow = namesakes.filter(({ row }) => row[0] === named.row[0]);
  const inItsPlace = present.filter((other) => other.element.deref() === element);
  const successor = [sameRow, inItsPlace, namesakes].find((candidates) => candidates.length === 1)?.[0];
  const fate = `${ref} was ${withRow(named)}, which ${element?.isConnected ? 'has changed' : 'is gone'}.`;
  if (!successor) return `${fate} Take a new snapshot.`;
  await giveNumbers([successor], host);
  return `${fate} Its likely successor is ${withRow(successor)} [ref=e${successor.number}]. Use that if it is what you mean, or take a new snapshot.`;
}

function label({ role, name, element }: Ref): string {
  const kind = role || element.deref()?.localName || 'element';
  return name ? `${kind} ${quoted(clip(withoutSecrets(name), LONGEST_NAME))}` : kind;
}

function withRow(ref: Ref): string {
  const row = clip(withoutSecrets(ref.row.join(' ')), LONGEST_NAME);
  return row && row !== ref.name ? `${label(ref)} (of ${quoted(row)})` : label(ref);
}

async function numbered(element: Element, host: Host): Promise<Ref> {
  const ref = inOnePass(() => refOf(element));
  await giveNumbers([ref], host);
  return ref;
}

export async function refFor(element: Element, host: Host): Promise<string> {
  return `e${(await numbered(element, host)).number}`;
}

/** Such as `button "Save" [ref=e3]`. */
export async function describe(element: Element, host: Host): Promise<string> {
  const ref = await numbered(element, host);
  return `${label(ref)} [ref=e${ref.number}]`;
}

/** The refs on screen, each with the element that a person sees for it. */
export async function refsInView(host: Host): Promise<{ ref: string; element: Element }[]> {
  const inView = refsUnder((await readScreen(host)).top).flatMap((ref) => {
    const control = ref.element.deref() as Element;
    const label = standInLabel(control);
    const element = label && !isSeen(control) ? label : control;
    return isOnScreen(element) ? [{ ref, element }] : [];
  });
  await giveNumbers(
    inView.map(({ ref }) => ref),
    host,
  );
  return inView.map(({ ref, element }) => ({ ref: `e${ref.number}`, element }));
}

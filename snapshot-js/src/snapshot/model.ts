// The page's outline, kept up to date by reading again only what has changed.

import { discoverHidden, whenDiscovered } from '../dom/discovery.ts';
import { inOnePass } from '../dom/pass.ts';
import { isSecret, secretsVersion } from '../dom/secrets.ts';
import { flatParent } from '../dom/tree.ts';
import type { Host } from '../host.ts';
import { passOnRefs } from '../refs/inheritance.ts';
import { collectingNewRefs } from '../refs/registry.ts';
import { type Line, makeLine, NONE, toLines } from './lines.ts';
import { read, type Scope } from './reader.ts';
import { type Reading, Readings } from './readings.ts';

/** A page with more elements than this is not read in full for the sake of what is on screen. */
const LARGE_PAGE = 2000;
const SMALL_PAGE = 500;
/** More new parts than this are searched as one, the whole document. */
const MOST_PARTS = 8;

const readings = new Readings();
let latest: { top: Line; reading: Reading | undefined; url: string; secrets: number } | undefined;

let lastStyles = '';

// The pointer and the focus change styles with no mutation.
for (const type of ['pointerover', 'focusin', 'input', 'toggle'])
  addEventListener(type, () => readings.noteRestyle(), true);

whenDiscovered((element) => readings.markChanged(element));

export const isQuickToRead = (): boolean => (latest?.reading?.size ?? Number.POSITIVE_INFINITY) <= LARGE_PAGE;

/** The whole page. Text, values and what is shown are up to date, while the layout of untouched blocks may lag. */
export function readPage(): Line {
  return readInto({ readings }, false);
}

/** The whole page, with nothing taken from earlier readings if its styles may have changed since. */
export function readPageThoroughly(): Line {
  const styles = [
    innerWidth,
    innerHeight,
    ...[...document.styleSheets, ...document.adoptedStyleSheets].map(countRules),
  ].join();
  const afresh = readings.mayBeRestyled() || styles !== lastStyles;
  lastStyles = styles;
  return readInto({ readings }, afresh);
}

/** The rules of a linked sheet may be out of reach, and pages seldom edit them. */
const countRules = (sheet: CSSStyleSheet) => (sheet.href ? sheet.disabled : sheet.cssRules.length);

function readInto(scope: Scope, afresh: boolean): Line {
  const [top, fresh] = collectingNewRefs(() =>
    inOnePass(() => {
      // A password is masked in text that comes before its field too.
      for (const field of document.querySelectorAll('input[type=password]')) isSecret(field);
      for (let trusted = !afresh && latest?.secrets === secretsVersion(); ; trusted = false) {
        const secrets = secretsVersion();
        readings.dropStale(trusted ? latest?.reading : undefined);
        readings.observe(document);
        const reading = read(document.documentElement ?? document.createElement('html'), scope);
        readings.caughtUp();
        if (secrets === secretsVersion()) return { reading, secrets };
      }
    }),
  );
  const line = outlineOf(top.reading);
  if (latest?.url === location.href && fresh.length > 0)
    inOnePass(() => passOnRefs((latest as { top: Line }).top, line, fresh));
  latest = { top: line, reading: scope.skips ? undefined : top.reading, url: location.href, secrets: top.secrets };
  return line;
}

function outlineOf({ items, element }: Reading): Line {
  return makeLine('group', '', element, NONE, toLines(items, element));
}

/** One element and what it holds. */
export function readPart(element: Element): Line {
  // Refs are passed on between readings of the whole page, which a part read first would get ahead of.
  if (latest) readPage();
  for (const field of document.querySelectorAll('input[type=password]')) isSecret(field);
  return inOnePass(() => outlineOf(read(element, { readings: new Readings(false) })));
}

/** At least what is on screen. `whole` tells whether that is all of the page. */
export async function readScreen(host: Host): Promise<{ top: Line; whole: boolean }> {
  const whole = latest?.reading !== undefined || document.getElementsByTagName('*').length <= LARGE_PAGE;
  if (whole) {
    await discoverAll(host);
    return { top: readPage(), whole };
  }
  // Listeners can be listed only for all of the page, and so they wait for the first snapshot or action.
  await discoverHidden(host, [document], 0);
  const overlays = ancestorsOfOverlays();
  const skips = (element: Element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    const isAway = top >= innerHeight || (bottom <= 0 && element.scrollHeight <= height + 1);
    return height > 0 && isAway && !overlays.has(element);
  };
  return { top: readInto({ readings, skips }, true), whole };
}

/** A dialog or a banner is on screen wherever in the document it stands. */
function ancestorsOfOverlays(): Set<Element> {
  const found = new Set(document.querySelectorAll('dialog[open], [role=dialog], [role=alertdialog]'));
  for (const x of [0.05, 0.5, 0.95]) {
    for (const y of [0.05, 0.5, 0.95])
      found.add(document.elementFromPoint(x * innerWidth, y * innerHeight) ?? document.body);
  }
  for (const element of found) found.add((element && flatParent(element)) ?? element);
  return found;
}

export async function discoverAll(host: Host): Promise<void> {
  readings.takeAdded();
  await discoverHidden(host);
}

/** Looks for listeners and closed roots in what the page has added since the last look. */
export async function discoverAdded(host: Host): Promise<void> {
  const added = readings.takeAdded();
  if (added.length === 0) return;
  // The server keeps hold of the document, so on a small page searching it all takes fewer round trips.
  if (document.getElementsByTagName('*').length <= SMALL_PAGE) return discoverHidden(host);
  const parents = [...new Set(added.map((node) => node.parentNode ?? node))];
  await discoverHidden(host, [added, parents].find(({ length }) => length <= MOST_PARTS) ?? [document]);
}

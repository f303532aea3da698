// Files that a page shows or holds, and would not save when clicked.

import { type ElementId, elementOf, flatClosest, type Host } from '../core.ts';

export async function sourceOf({ target }: { target: ElementId }, host: Host) {
  const element = await elementOf(target, host);
  const link = flatClosest(element, 'a[href]');
  if (link instanceof HTMLAnchorElement) {
    // A browser honours `download` only within an origin.
    const isSaved = link.hasAttribute('download') && link.origin === location.origin;
    const isElsewhere = link.protocol.startsWith('http') && link.href.split('#')[0] !== location.href.split('#')[0];
    return isElsewhere && !isSaved ? { url: link.href, isLink: true } : undefined;
  }
  const isMedia = element instanceof HTMLImageElement || element instanceof HTMLMediaElement;
  const isButton = flatClosest(element, 'button, [role=button], [onclick]');
  return isMedia && element.currentSrc && !isButton ? { url: element.currentSrc, isLink: false } : undefined;
}

/** For a `blob:` or `data:` URL. */
export function saveFromPage({ url }: { url: string }): void {
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}

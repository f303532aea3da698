// Whether an app has finished drawing itself.

import { allRoots, discoverHidden, flatChildren, type Host, isOnScreen, isSeen, nextFrame } from '../core.ts';

const MOUNTS = 'body, main, [role=main], #root, #app, #__next, #__nuxt, app-root';
const SPINNERS = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), [class*=spinner i],
  [class*=skeleton i], .loading, .loader, #loading, #loader`;
const PLACEHOLDER =
  /^(loading|please wait|one moment|just a moment|redirecting|signing (you )?in|logging (you )?in)\b(.{0,40}(\.\.\.|…)|[.!]?)$/i;
const SHOWS_ITSELF = /^(img|canvas|video|iframe|frame|embed|object|input|textarea|select)$/;
const MOST_NODES = 1500;
const LONGEST_REFRESH_S = 3;

/** `empty`: nothing is drawn where the content belongs. `loading`: the page says that more is coming. */
export type Stage = 'done' | 'changing' | 'empty' | 'loading';

/** Whether `top` draws anything, and whether some of that is a placeholder. Placeholders come early or not at all. */
function survey(top: Element): Stage {
  const pending: Node[] = [top];
  let stage: Stage = 'empty';
  for (let count = 0; pending.length > 0; count++) {
    const node = pending.pop() as Node;
    if (count > MOST_NODES) return 'done';
    if (node instanceof Text && node.data.trim()) {
      const parent = node.parentElement;
      if (PLACEHOLDER.test(node.data.trim()) && parent && !parent.closest('a, pre, code, td, li') && isSeen(parent))
        return 'loading';
      stage = 'done';
    }
    if (!(node instanceof Element) || (!node.checkVisibility() && getComputedStyle(node).display !== 'contents'))
      continue;
    if (SHOWS_ITSELF.test(node.localName)) stage = 'done';
    for (const child of flatChildren(node).slice(0, MOST_NODES).reverse()) pending.push(child);
  }
  return stage;
}

function stageNow(): Stage {
  if ([...document.querySelectorAll(SPINNERS)].some((sign) => isOnScreen(sign) && isSeen(sign))) return 'loading';
  const stages = [...document.querySelectorAll(MOUNTS)]
    .slice(0, 8)
    .filter((mount) => mount.checkVisibility())
    .map(survey);
  return stages.includes('loading') ? 'loading' : stages.includes('empty') ? 'empty' : 'done';
}

/** A clock or a counter changes only its digits. */
function changesContent({ type, target, oldValue, addedNodes, removedNodes }: MutationRecord): boolean {
  const words = (text: string | null) => text?.replace(/[\d.,]/g, '');
  if (type === 'characterData') return words(oldValue) !== words(target.textContent);
  const [added, removed] = [addedNodes[0], removedNodes[0]];
  if (added instanceof Text && removed instanceof Text) return words(added.data) !== words(removed.data);
  return target !== document.head;
}

/** Returns at the first change of content, or when there has been none for `quietMs`. */
export async function rendering({ quietMs }: { quietMs: number }, host: Host): Promise<Stage> {
  const refresh = document.querySelector('meta[http-equiv=refresh i]:not(noscript *)')?.getAttribute('content') ?? '';
  const willLeave = Number.parseFloat(refresh) <= LONGEST_REFRESH_S && /[;,]\s*\S/.test(refresh);
  if (!willLeave && !document.querySelector('script, body[onload]')) return 'done';

  const { promise, resolve } = Promise.withResolvers<boolean>();
  const observer = new MutationObserver((records) => records.some(changesContent) && resolve(true));
  for (const root of allRoots())
    observer.observe(root, { subtree: true, childList: true, characterDataOldValue: true });
  setTimeout(resolve, quietMs, false);
  const hasChanged = await promise;
  observer.disconnect();
  if (hasChanged) await nextFrame();
  let stage = willLeave ? 'loading' : stageNow();
  if (stage === 'empty') {
    // The content may be in a closed shadow root.
    await discoverHidden(host, [document], 0);
    stage = stageNow();
  }
  return stage === 'done' && hasChanged ? 'changing' : stage;
}

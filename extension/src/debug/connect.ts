// Attaching `chrome.debugger` to a tab, with what has to be cleared out of its way.
import { Fault, messageOf } from '../link/faults.ts';
import { navigated } from '../tabs/opening.ts';

const DEBUGGABLE = /^(https?:|data:|blob:(https?:|null)|about:blank)/;
export const FOREIGN_FRAME = 'chrome-extension:// URL of different extension';
/** To this extension: Chrome refuses a detach, too, while the tab shows a security warning. */
const STILL_ATTACHED = 'Another debugger is already attached';

export async function connect(tabId: number, { url, pendingUrl, discarded }: chrome.tabs.Tab): Promise<void> {
  if (!DEBUGGABLE.test(url || pendingUrl || 'about:blank')) {
    throw new Fault(
      'NOT_PERMITTED',
      "This tab shows a file or one of the browser's own pages. Navigate to a web page.",
    );
  }
  if (discarded) await navigated(tabId, () => chrome.tabs.reload(tabId));
  const attach = () => chrome.debugger.attach({ tabId }, '1.3');
  const retryAfter = (cause: string, remedy: () => Promise<unknown>) => async (error: unknown) => {
    if (!messageOf(error).includes(cause)) throw error;
    await remedy();
    await attach();
  };
  await attach()
    .catch(retryAfter(FOREIGN_FRAME, () => removeForeignFrames(tabId)))
    .catch(retryAfter(STILL_ATTACHED, () => chrome.debugger.detach({ tabId })));
}

/** Password managers add such frames, and Chrome lets no other extension debug a page that has one. */
export async function removeForeignFrames(tabId: number): Promise<void> {
  const target = { tabId, allFrames: true };
  await chrome.scripting
    .executeScript({ target, func: removeExtensionFrames, injectImmediately: true })
    .catch(() => {});
}

/** Runs in the page. */
function removeExtensionFrames(): void {
  const search = (root: Document | ShadowRoot) => {
    for (const element of root.querySelectorAll('*')) {
      if (element instanceof HTMLIFrameElement && element.src.startsWith('chrome-extension:')) element.remove();
      const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (shadow) search(shadow);
    }
  };
  search(document);
}

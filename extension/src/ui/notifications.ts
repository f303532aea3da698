// Tells the user what waits for them. A notification takes neither the focus nor a keystroke, as a window would.
import { answer, openQuestions } from '../ask/questions.ts';
import { decideRequest, pendingRequests, requestKey } from '../consent/policy.ts';
import { bringForward } from '../tabs/focus.ts';
import { shortHost, wordsFor } from './wording.ts';

interface Waiting {
  title: string;
  message: string;
  /** Chrome shows two at most. */
  buttons: Record<string, () => unknown>;
  open(): unknown;
}

/** A burst of requests must not bury the screen. The badge counts them all. */
const MAX_SHOWN = 3;

let shown = new Set<string>();

function allWaiting(): Map<string, Waiting> {
  const waiting = new Map<string, Waiting>();
  for (const { id, tab, app, message, point } of openQuestions()) {
    const buttons = { ...(point ? {} : { Done: () => answer(id, 'done') }), Decline: () => answer(id, 'declined') };
    waiting.set(id, { title: `${app} asks you`, message, buttons, open: () => bringForward(tab) });
  }
  for (const request of pendingRequests()) {
    const { lead, subject, meaning } = wordsFor(request);
    const buttons = {
      [request.kind === 'site' ? 'Allow until Chrome closes' : 'Approve']: () => decideRequest(request, 'allow'),
      Deny: () => decideRequest(request, 'deny'),
    };
    waiting.set(requestKey(request), {
      title: lead,
      message: `${shortHost(subject)}\n${meaning}`,
      buttons,
      open: openPopup,
    });
  }
  return waiting;
}

/** Returns how many things are waiting. */
export function showNotifications(): number {
  const waiting = allWaiting();
  const before = shown;
  shown = new Set([...before].filter((id) => waiting.has(id)));
  for (const id of before) if (!shown.has(id)) chrome.notifications.clear(id);
  for (const [id, { title, message, buttons }] of waiting) {
    if (shown.has(id) || shown.size >= MAX_SHOWN) continue;
    shown.add(id);
    const labels = Object.keys(buttons).map((title) => ({ title }));
    const look = { type: 'basic', iconUrl: 'icon-128.png', requireInteraction: true } as const;
    // The image loads first, and by then the matter may be settled.
    chrome.notifications.create(id, { ...look, title, message, buttons: labels }).then(
      () => shown.has(id) || chrome.notifications.clear(id),
      () => {},
    );
  }
  return waiting.size;
}

export async function watchNotifications(): Promise<void> {
  const { onClicked, onButtonClicked } = chrome.notifications;
  onClicked.addListener((id) => allWaiting().get(id)?.open());
  onButtonClicked.addListener((id, index) => Object.values(allWaiting().get(id)?.buttons ?? {})[index]?.());
  // An earlier worker may have left some.
  for (const id of Object.keys(await chrome.notifications.getAll())) if (!shown.has(id)) chrome.notifications.clear(id);
}

/** Only after the user has asked for it. Where Chrome has no toolbar to hang it from, it gets a window. */
export async function openPopup(): Promise<void> {
  const { POPUP, TAB } = chrome.runtime.ContextType;
  const documentUrls = [chrome.runtime.getURL('popup.html')];
  const [open] = await chrome.runtime.getContexts({ contextTypes: [POPUP, TAB], documentUrls });
  if (open) return open.contextType === TAB ? bringForward(open.tabId) : undefined;
  try {
    const { id } = await chrome.windows.getLastFocused({ windowTypes: ['normal'] });
    await chrome.windows.update(id as number, { focused: true });
    await chrome.action.openPopup({ windowId: id });
  } catch {
    await chrome.windows.create({ url: 'popup.html', type: 'popup', width: 380, height: 620 });
  }
}

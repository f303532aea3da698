// All attachments, and the debugger's events for them.
import { isAgentsDoing } from '../consent/activity.ts';
import { pageClosed } from '../link/faults.ts';
import type { Params } from '../link/protocol.ts';
import { downloadCanceled, downloadWillBegin, type WillBegin } from '../tabs/downloads.ts';
import { undoFor } from '../tabs/focus.ts';
import { agentTab, allTabs } from '../tabs/registry.ts';
import { Attachment } from './attachment.ts';

const attachments = new Map<number, Attachment>();
/** By tab: what gives the user their tab back once "Leave site?" is answered. */
const afterDialog = new Map<number, () => Promise<void>>();

export function attachmentOf(tabId: number): Attachment {
  const attachment = attachments.get(tabId) ?? new Attachment(tabId, false);
  attachments.set(tabId, attachment);
  return attachment;
}

export function forgetAttachment(tabId: number): void {
  attachments.get(tabId)?.stop(pageClosed());
  attachments.delete(tabId);
  afterDialog.delete(tabId);
}

/** Takes over from an earlier worker. */
export async function restoreAttachments(): Promise<void> {
  const saved = await chrome.storage.session.get<Record<string, Params>>(null);
  for (const { id } of allTabs()) {
    const attachment = new Attachment(id, true);
    attachment.dialog = saved[`dialog ${id}`];
    attachments.set(id, attachment);
    attachment.linger();
  }
}

export function debuggerEvent(
  { tabId, sessionId }: chrome.debugger.DebuggerSession,
  method: string,
  event?: object,
): void {
  const [attachment, tab] = [attachments.get(tabId ?? -1), agentTab(tabId ?? -1)];
  if (!attachment || !tab) return;
  const params = (event ?? {}) as Params;
  attachment.session?.event(sessionId, method, params);
  switch (method) {
    case 'Page.javascriptDialogOpening':
      attachment.setDialog(params);
      // The switch of tabs may be reported after the dialog.
      chrome.tabs.get(tab.id).then(
        ({ windowId }) => afterDialog.set(tab.id, undoFor(tab.id, windowId)),
        () => {},
      );
      break;
    case 'Page.javascriptDialogClosed':
      if (attachment.dialog?.type === 'beforeunload')
        chrome.tabs.get(tab.id).then(
          () => afterDialog.get(tab.id)?.(),
          () => {},
        );
      attachment.setDialog(undefined);
      break;
    case 'Page.downloadWillBegin':
      if (isAgentsDoing(tab)) downloadWillBegin(tab, event as WillBegin);
      break;
    case 'Page.downloadProgress':
      if (params.state === 'canceled') downloadCanceled(params.guid as string);
  }
}

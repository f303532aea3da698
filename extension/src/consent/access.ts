// "Stop access": the user's decision, by the popup or by Cancel on Chrome's debugging bar. It lasts until Resume.
import { endQuestion } from '../ask/questions.ts';
import { attachmentOf } from '../debug/attachments.ts';
import { accessStopped } from '../link/faults.ts';
import { links } from '../link/link.ts';
import { saveStore, store } from '../store.ts';
import { allTabs } from '../tabs/registry.ts';
import { showStatus } from '../ui/status.ts';

export async function setStopped(stopped: boolean): Promise<void> {
  if (store.stopped === stopped) return;
  store.stopped = stopped;
  for (const link of links.values()) link.notify({ kind: 'stopped', stopped });
  for (const { id } of stopped ? allTabs() : []) {
    attachmentOf(id).stop(accessStopped());
    endQuestion(id, accessStopped());
  }
  showStatus();
  await saveStore();
}

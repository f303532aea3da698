// "Share this tab": one of the user's own tabs becomes a page of the agents, and its site is allowed meanwhile.
import { endQuestion } from '../ask/questions.ts';
import { forgetAttachment } from '../debug/attachments.ts';
import { links } from '../link/link.ts';
import { readPairings } from '../link/pairing.ts';
import { adopt, agentTab, announce, tabRemoved, tabsOf } from '../tabs/registry.ts';
import { forgetUse } from './activity.ts';
import { isDenied, publishPolicy } from './policy.ts';
import { hostOf } from './sites.ts';

export async function shareTab(id: number, shownSite: string): Promise<void> {
  const [{ url }, port] = await Promise.all([chrome.tabs.get(id), likeliestPort()]);
  if (agentTab(id)) return;
  if (hostOf(url) !== shownSite) throw new Error('The tab has gone to another site. Look at it, and share it again.');
  if (isDenied(shownSite)) throw new Error(`You denied ${shownSite}. Remove it from the sites, and share again.`);
  if (port === undefined) throw new Error('There is no agent to share with. Pair this browser first.');
  const tab = await adopt(id, { port, kind: 'shared', name: freeName(port), refCeiling: 0, sharedSite: shownSite });
  const saved = publishPolicy();
  announce(tab);
  await saved;
}

/** The tab has closed, or the user has taken it back. */
export function dropTab(id: number): void {
  const wasShared = agentTab(id)?.stored.sharedSite;
  endQuestion(id);
  forgetUse(id);
  forgetAttachment(id);
  tabRemoved(id);
  if (wasShared) publishPolicy();
}

/** A tab can belong to one relay only: the busiest, or else the one that was set up last. */
async function likeliestPort(): Promise<number | undefined> {
  const [busiest] = [...links.values()].sort((a, b) => b.overview.apps.length - a.overview.apps.length);
  return busiest?.port ?? [...(await readPairings()).keys()][0];
}

function freeName(port: number): string {
  const taken = new Set(tabsOf(port).map((tab) => tab.stored.name));
  let name = 'shared';
  for (let number = 2; taken.has(name); number++) name = `shared-${number}`;
  return name;
}

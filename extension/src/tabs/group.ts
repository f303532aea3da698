// The one tab group that holds the agents' tabs. It is known by its title, so that it is found again after a restart.
import { type AgentTab, agentTab } from './registry.ts';

const LOOK = { title: 'dev-browser', color: 'blue' } as const;

/** One change at a time, or tabs that open together would each make a group. */
let turn: Promise<unknown> = Promise.resolve();

function inTurn(change: () => Promise<unknown>): void {
  turn = turn.then(change).catch(() => {});
}

export async function findGroup(): Promise<chrome.tabGroups.TabGroup | undefined> {
  return (await chrome.tabGroups.query({ title: LOOK.title }))[0];
}

/** Leaves alone a tab that is pinned, in a group of the user's, or in another window. */
export function gather({ id }: AgentTab): void {
  inTurn(async () => {
    const [group, { windowId, groupId, pinned }] = await Promise.all([findGroup(), chrome.tabs.get(id)]);
    if (!agentTab(id) || pinned || groupId !== chrome.tabGroups.TAB_GROUP_ID_NONE) return;
    if (!group)
      await chrome.tabGroups.update(await chrome.tabs.group({ tabIds: id, createProperties: { windowId } }), LOOK);
    else if (group.windowId === windowId) await chrome.tabs.group({ tabIds: id, groupId: group.id });
  });
}

/** Chrome saves any group that is open when it exits, and no extension can delete a saved one. */
export function disband(): void {
  inTurn(async () => {
    const group = await findGroup();
    for (const { id } of group ? await chrome.tabs.query({ groupId: group.id }) : [])
      if (id) await chrome.tabs.ungroup(id);
  });
}

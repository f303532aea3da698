// Carries out what the user does in the popup and on the options page.
import { answer } from '../ask/questions.ts';
import { setStopped } from '../consent/access.ts';
import { clearActivity } from '../consent/activity.ts';
import { decideApp, decideRequest, decideSite, setApproveApps } from '../consent/policy.ts';
import { dropTab, shareTab } from '../consent/sharing.ts';
import { parseSite } from '../consent/sites.ts';
import { messageOf } from '../link/faults.ts';
import { links } from '../link/link.ts';
import { pairByCode, unpair } from '../link/pairing.ts';
import { setProxy } from '../proxy/control.ts';
import { loginNeedsRestart } from '../proxy/login.ts';
import { exitAddress, setLookupUrl } from '../proxy/report.ts';
import { parseProxy } from '../proxy/settings.ts';
import { store } from '../store.ts';
import { bringForward } from '../tabs/focus.ts';
import type { Command, Commands, ToPage } from './messages.ts';
import { pages, showStatus } from './status.ts';

const COMMANDS: Commands = {
  stop: setStopped,
  decideRequest,
  decideSite: (typed, verdict) => decideSite(parseSite(typed), verdict),
  decideApp,
  approveApps: setApproveApps,
  answer,
  share: shareTab,
  unshare: dropTab,
  show: bringForward,
  clearActivity,
  pair: pairByCode,
  unpair,
  async rename(name) {
    if (links.size === 0) throw new Error('The relay keeps the name. Start an agent, and rename the profile then.');
    await Promise.all([...links.values()].map((link) => link.rename(name)));
    return 'Renamed.';
  },
  async setProxy(typed) {
    await setProxy(typed && parseProxy(typed, store.proxy));
    if (loginNeedsRestart()) return 'Saved. Restart Chrome once: until then it asks you for the password itself.';
    return typed ? 'Saved.' : 'The proxy is off.';
  },
  async lookUp(url) {
    await setLookupUrl(url);
    return store.lookupUrl ? `Sites see ${await exitAddress()}.` : 'Nothing will be looked up.';
  },
};

export function pageConnected(port: chrome.runtime.Port): void {
  // This extension's scripts inside web pages can connect too, and are within a debugger's reach.
  if (port.sender?.origin !== location.origin) {
    port.disconnect();
    return;
  }
  pages.add(port);
  port.onDisconnect.addListener(() => pages.delete(port));
  port.onMessage.addListener(async ({ id, name, args }: Command) => {
    const reply: ToPage = { id };
    try {
      const text = await Reflect.apply(COMMANDS[name], undefined, args);
      if (typeof text === 'string') reply.text = text;
    } catch (error) {
      reply.error = messageOf(error);
    }
    showStatus();
    if (pages.has(port)) port.postMessage(reply);
  });
  showStatus();
}

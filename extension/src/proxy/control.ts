// Holds this profile to the user's proxy. With one fixed server Chrome has no direct route to fall back on.
import { Fault } from '../link/faults.ts';
import { saveStore, store } from '../store.ts';
import { showStatus } from '../ui/status.ts';
import type { ProxySettings } from './settings.ts';

export const OVERRULED = 'The proxy is not in force: another extension or a policy controls Chrome’s proxy.';

let isInForce = false;

export const isProxyOverruled = () => store.proxy !== null && !isInForce;

export function guardProxy(): void {
  if (isProxyOverruled())
    throw new Fault('NOT_PERMITTED', `${OVERRULED} Ask the user to open the extension's options.`);
}

export async function setProxy(proxy: ProxySettings | null): Promise<void> {
  const webRtc = chrome.privacy.network.webRTCIPHandlingPolicy;
  if (proxy) {
    const { scheme, host, port } = proxy;
    const singleProxy = { scheme: scheme as `${chrome.proxy.Scheme}`, host, port };
    await chrome.proxy.settings.set({ value: { mode: 'fixed_servers', rules: { singleProxy } } });
    // WebRTC would give the real address away.
    await webRtc.set({ value: 'disable_non_proxied_udp' });
  } else {
    await Promise.all([chrome.proxy.settings.clear({}), webRtc.clear({})]);
  }
  store.proxy = proxy;
  await Promise.all([checkProxy(), saveStore()]);
}

/** Chrome forgets an extension's settings when it is loaded anew from its folder. */
export async function restoreProxy(): Promise<void> {
  if (store.proxy) await setProxy(store.proxy).catch(() => {});
}

export async function checkProxy(): Promise<void> {
  isInForce = (await chrome.proxy.settings.get({})).levelOfControl === 'controlled_by_this_extension';
  showStatus();
}

// The proxy as agents may see it: no credentials, and the address that sites see.
import { hostOf, isLoopback } from '../consent/sites.ts';
import { messageOf } from '../link/faults.ts';
import { saveStore, store } from '../store.ts';
import { isProxyOverruled, OVERRULED } from './control.ts';
import { addressOf } from './settings.ts';

const LOOKUP_PATIENCE_MS = 10_000;
const SEARCHED_CHARS = 10_000;

export function setLookupUrl(typed: string): Promise<void> {
  const text = typed.trim();
  const url = text && !text.includes('://') ? `https://${text}` : text;
  const host = hostOf(url);
  if (url && !host) throw new Error('That is not a web address. Give a URL that answers with your IP address.');
  if (host && isLoopback(host)) throw new Error('Chrome reaches this computer without the proxy. Give another host.');
  store.lookupUrl = url;
  return saveStore();
}

export async function reportProxy() {
  const { proxy } = store;
  const exit = await exitAddress().then(
    (exitAddress) => ({ exitAddress }),
    (error) => ({ exitAddress: null, why: messageOf(error) }),
  );
  return { proxy: proxy && addressOf(proxy), hasCredentials: Boolean(proxy?.username), ...exit };
}

export async function exitAddress(): Promise<string> {
  if (isProxyOverruled()) throw new Error(OVERRULED);
  if (!store.lookupUrl) throw new Error('No lookup URL is set in the extension’s options.');
  const signal = AbortSignal.timeout(LOOKUP_PATIENCE_MS);
  const response = await fetch(store.lookupUrl, { cache: 'no-store', credentials: 'omit', signal }).catch(() => {});
  if (!response || response.status === 407) {
    const cause = store.proxy ? ' The proxy may be down, or may refuse the user name and password.' : '';
    throw new Error(`The lookup URL cannot be reached.${cause}`);
  }
  if (!response.ok) throw new Error(`The lookup URL answered with status ${response.status}.`);
  // Only an address is passed on, whatever else the answer holds.
  const words = (await response.text()).slice(0, SEARCHED_CHARS).match(/[\w.:]+/g);
  const address = words?.find(isAddress);
  if (!address) throw new Error('The lookup URL’s answer holds no IP address.');
  return address;
}

const isAddress = (word: string) => /^\d{1,3}(\.\d{1,3}){3}$/.test(word) || URL.canParse(`http://[${word}]`);

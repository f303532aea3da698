// Signs in to the proxy. That takes `webRequest`, which slows every request, so the options page asks for the
// permission only along with credentials.
import { readPairingFile } from '../link/pairing.ts';
import { saveStore, store, untilClose } from '../store.ts';

/** The requests that were given the credentials. One that asks again was refused. */
const signedIn = new Set<string>();
const REMEMBERED_REQUESTS = 1000;

/** The first credentials work only once the extension is loaded anew. Returns what the user must do for that. */
export async function enableProxyLogins(): Promise<string | undefined> {
  if (!store.proxy?.username || untilClose.loadedWithWebRequest) return undefined;
  // Chrome would not bring the managed browser's copy back.
  if ((await readPairingFile())?.managed) return 'Saved. Close this browser: the password applies from its next start.';
  store.reopensOptions = true;
  await saveStore();
  chrome.runtime.reload();
}

export function answerProxyLogins(ready: Promise<unknown>): void {
  chrome.webRequest?.onAuthRequired.addListener(
    (challenge, reply) => void ready.then(() => reply?.(credentialsFor(challenge))),
    { urls: ['<all_urls>'] },
    ['asyncBlocking'],
  );
  ready.then(async () => {
    if (!store.reopensOptions) return;
    store.reopensOptions = false;
    await Promise.all([saveStore(), chrome.tabs.create({ url: 'options.html#proxy-form' })]);
  });
}

function credentialsFor({ isProxy, challenger, requestId }: chrome.webRequest.OnAuthRequiredDetails) {
  const { proxy } = store;
  const bare = (host: string) => host.replace(/^\[|\]$/g, '');
  if (!isProxy || !proxy?.username || bare(challenger.host) !== bare(proxy.host) || challenger.port !== proxy.port)
    return {};
  if (signedIn.delete(requestId)) return { cancel: true };
  if (signedIn.size >= REMEMBERED_REQUESTS) signedIn.clear();
  signedIn.add(requestId);
  return { authCredentials: { username: proxy.username, password: proxy.password } };
}

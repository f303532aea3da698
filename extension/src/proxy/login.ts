// Signs in to the proxy. That takes `webRequest`, which slows every request, so the options page asks for the
// permission only along with credentials.
import { store, untilClose } from '../store.ts';

/** The requests that were given the credentials. One that asks again was refused. */
const signedIn = new Set<string>();
const REMEMBERED_REQUESTS = 1000;

export const loginNeedsRestart = () => Boolean(store.proxy?.username) && !untilClose.startedWithWebRequest;

export function answerProxyLogins(ready: Promise<unknown>): void {
  chrome.webRequest?.onAuthRequired.addListener(
    (challenge, reply) => void ready.then(() => reply?.(credentialsFor(challenge))),
    { urls: ['<all_urls>'] },
    ['asyncBlocking'],
  );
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

// A proxy as the user types or pastes it.

export interface ProxySettings {
  scheme: string;
  host: string;
  port: number;
  username: string;
  password: string;
}

export interface TypedProxy {
  address: string;
  username: string;
  password: string;
}

const DEFAULT_PORTS = new Map(Object.entries({ http: 80, https: 443, socks4: 1080, socks5: 1080 }));

export const addressOf = ({ scheme, host, port }: ProxySettings) => `${scheme}://${host}:${port}`;

/** An empty password means the saved one, as long as the proxy and the user are the same. */
export function parseProxy(typed: TypedProxy, saved: ProxySettings | null): ProxySettings {
  const [, written = 'http', rest = ''] = /^(?:(\w+):\/\/)?(.*)$/s.exec(typed.address.trim()) ?? [];
  // Chrome always has a SOCKS5 proxy look names up, which is what socks5h asks for.
  const scheme = written.toLowerCase().replace(/^socks(5h)?$/, 'socks5');
  const defaultPort = DEFAULT_PORTS.get(scheme);
  if (!defaultPort) throw new Error('The address must start with http://, https://, socks4:// or socks5://.');
  const url = URL.parse(`http://${rest}`);
  if (url?.pathname !== '/' || url.search || url.port === '0' || /[%,;]/.test(url.hostname))
    throw new Error('That is not a proxy address. Give one such as http://proxy.example.com:8080.');
  const proxy = {
    scheme,
    host: url.hostname,
    port: Number(url.port || (/:0*80\/?$/.test(rest) ? 80 : defaultPort)),
    username: decoded(url.username) || typed.username.trim(),
    password: decoded(url.password) || typed.password,
  };
  if (saved && addressOf(saved) === addressOf(proxy) && saved.username === proxy.username)
    proxy.password ||= saved.password;
  if (proxy.password && !proxy.username) throw new Error('Give the user name that goes with the password.');
  if (proxy.username && scheme.startsWith('socks'))
    throw new Error('Chrome cannot sign in to a SOCKS proxy. Use its HTTP address, or leave the user name out.');
  return proxy;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new Error('The address holds a stray %. Put the user name and password into their own fields.');
  }
}

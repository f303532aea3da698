// Sites as people type them, spelled as the relay spells them: `host`, `*.host` or `*`.

const HOST = /^([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/;
const ADDRESS = /^([\d.]+|\[.*)$/;

export function parseSite(typed: string): string {
  const text = typed
    .trim()
    .replace(/^["']+|["']+$/g, '')
    .replace(/^[^/.]+:\/\//, '');
  if (text === '*' || text === '*/*') return '*';
  const wildcard = text.startsWith('*.') ? '*.' : '';
  const address = text.slice(wildcard.length);
  const host = address.startsWith('/') ? '' : (hostOf(`http://${address}`) ?? hostOf(`http://[${address}]`) ?? '');
  if (HOST.test(host) && !(wildcard && ADDRESS.test(host))) return wildcard + host;
  throw new Error('That is not a site. Give one such as example.com, or *.example.com to include its subdomains.');
}

/** The host of a web page's URL, and nothing for any other URL. */
export function hostOf(url: string | undefined): string | undefined {
  const parsed = url && /^https?:/i.test(url) ? URL.parse(url) : null;
  return parsed?.hostname.replace(/\.+$/, '') || undefined;
}

export function covers(site: string, host: string): boolean {
  return site === '*' || site === host || (site.startsWith('*.') && `.${host}`.endsWith(site.slice(1)));
}

export const isLoopback = (host: string) => /^(.+\.)?localhost$|^127(\.\d+){3}$|^\[::1\]$/.test(host);

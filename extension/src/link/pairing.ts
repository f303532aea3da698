// `pairing.json`, which `dev-browser-mcp setup` writes into this extension's folder, and the proofs made with its key.

export interface Pairing {
  version: number;
  key: string;
  ports: number[];
  managed: boolean;
  build: string;
}

const FORMAT = 1;

export async function readPairing(): Promise<Pairing | undefined> {
  try {
    const pairing: Pairing = await (await fetch('pairing.json', { cache: 'no-store' })).json();
    return pairing.version === FORMAT ? pairing : undefined;
  } catch {
    return undefined;
  }
}

/** The build whose code is running. Chrome keeps that code across worker restarts, whatever the folder holds by then. */
export async function runningBuild(pairing: Pairing): Promise<string> {
  const { build } = await chrome.storage.session.get<{ build?: string }>('build');
  if (build === undefined) await chrome.storage.session.set({ build: pairing.build });
  return build ?? pairing.build;
}

export function nonce(): string {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}

/** The claim is its parts, one on each line: role, port, the extension's nonce, the relay's nonce. */
export async function prove(pairing: Pairing, ...claim: (string | number)[]): Promise<string> {
  const secret = Uint8Array.from(pairing.key.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  const key = await crypto.subtle.importKey('raw', secret, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  return toHex(new Uint8Array(await crypto.subtle.sign('HMAC', key, new TextEncoder().encode(claim.join('\n')))));
}

function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

// The keys and ports of the relays, and the proofs made with them. They come from `pairing.json`, which
// `dev-browser-mcp setup` writes into this extension's folder, or from a code that the user pasted.
import { saveStore, store } from '../store.ts';
import { links } from './link.ts';

export interface Pairing {
  key: string;
  managed: boolean;
  /** What the folder holds. A relay that was paired by code has not written it. */
  build?: string;
}

type PairingFile = Pairing & { version: number; ports: number[] };

/** Of the files that this code was built with; see `scripts/bundle.mjs`. */
declare const DIGEST: string;

const FORMAT = 1;

/** By port, the latest first. */
export async function readPairings(): Promise<Map<number, Pairing>> {
  const file = await readPairingFile();
  const pairings = new Map<number, Pairing>(store.pairedByCode.map(({ port, key }) => [port, { key, managed: false }]));
  for (const port of file?.ports ?? []) if (file && !pairings.has(port)) pairings.set(port, file);
  return pairings;
}

/** Takes the code out of whatever was copied with it, also if a terminal broke the line. */
export async function pairByCode(pasted: string): Promise<void> {
  const [, digits, key] = /dbm1-(\d{1,5})-([\da-f]{64})/.exec(pasted.toLowerCase().replace(/[\s\u200b]/g, '')) ?? [];
  const port = Number(digits);
  if (!key || port < 1 || port > 65_535)
    throw new Error(
      'That is not a whole pairing code. Run “dev-browser-mcp setup --code” and paste what starts with dbm1.',
    );
  await unpair(port, { port, key });
}

export function unpair(port: number, ...successor: typeof store.pairedByCode): Promise<void> {
  store.pairedByCode = [...successor, ...store.pairedByCode.filter((paired) => paired.port !== port)];
  links.get(port)?.close();
  return saveStore();
}

async function readPairingFile(): Promise<PairingFile | undefined> {
  try {
    const pairing: PairingFile = await (await fetch('pairing.json', { cache: 'no-store' })).json();
    return pairing.version === FORMAT ? pairing : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Whether the folder holds this build while another one runs. Chrome keeps a worker's code until the extension reloads.
 * The pairing file cannot tell: a relay that is starting may have replaced it since it was read.
 */
export async function wouldReloadAs(build: string): Promise<boolean> {
  const [, digest] = build.split('+');
  if (!digest || digest === DIGEST) return false;
  return (await (await fetch('worker.js', { cache: 'no-store' })).text()).includes(digest);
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

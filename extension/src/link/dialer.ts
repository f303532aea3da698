// Finds the relays on the paired ports, and connects to each once both sides have proved the key.
import { Link, links } from './link.ts';
import { nonce, type Pairing, prove, readPairings, wouldReloadAs } from './pairing.ts';
import { type Introduction, PROTOCOL_VERSION, type Request } from './protocol.ts';

export interface LinkHandler {
  /** Everything that this relay must know, in a form that can be read at the very moment of connecting. */
  prepare(port: number, pairing: Pairing): Promise<() => Introduction>;
  receive(link: Link, request: Request): void;
  lost(port: number): void;
  changed(): void;
}

interface Challenge {
  protocol: number;
  nonce: string;
  proof: string;
  build: string;
}

const DIAL_EVERY_MS = 500;
const RETRY_REFUSED_MS = 1500;
const KEEP_ALIVE_MS = 20_000;
const PATIENCE_MS = 3000;
export const UNPAIRED = 'Run “dev-browser-mcp setup --code” where the agent runs, and paste the code.';

/** Why there is no link, by port, where the cause is not just that no relay is running. */
export const problems = new Map<number, string>();
const busyPorts = new Set<number>();

export function startDialing(handler: LinkHandler): void {
  const round = async () => {
    const pairings = await readPairings();
    for (const port of problems.keys()) if (port && !pairings.has(port)) note(port, undefined, handler);
    note(0, pairings.size > 0 ? undefined : UNPAIRED, handler);
    for (const [port, pairing] of pairings) {
      if (busyPorts.has(port)) continue;
      busyPorts.add(port);
      visit(port, pairing, handler).finally(() => busyPorts.delete(port));
    }
  };
  round();
  setInterval(round, DIAL_EVERY_MS);
  setInterval(() => {
    chrome.runtime.getPlatformInfo();
    for (const link of links.values()) link.keepAlive();
  }, KEEP_ALIVE_MS);
}

function note(port: number, problem: string | undefined, handler: LinkHandler): void {
  if (problems.get(port) === problem) return;
  if (problem) problems.set(port, problem);
  else problems.delete(port);
  handler.changed();
}

/** Lasts as long as the link. */
async function visit(port: number, pairing: Pairing, handler: LinkHandler): Promise<void> {
  // Chrome delays a WebSocket by up to 5 s after many have failed. A failed fetch costs nothing.
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(`http://127.0.0.1:${port}/`, { cache: 'no-store', credentials: 'omit', signal }).catch(
    () => {},
  );
  if (!response) return note(port, undefined, handler);
  const status = await response.json().catch(() => ({}));
  const problem =
    status?.name === 'dev-browser-mcp'
      ? (status.error ?? (await converse(port, pairing, handler)))
      : `Another program holds port ${port}. Close it, or run “dev-browser-mcp setup” with another PORT.`;
  note(port, problem, handler);
  if (problem) await new Promise((retry) => setTimeout(retry, RETRY_REFUSED_MS));
}

/** Resolves when the socket closes, with the reason if either side refused the other. */
function converse(port: number, pairing: Pairing, handler: LinkHandler): Promise<string | undefined> {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/extension`);
  const ourNonce = nonce();
  const overdue = setTimeout(() => socket.close(), PATIENCE_MS);
  let link: Link | undefined;
  let problem: string | undefined;

  const answer = async (challenge: Challenge) => {
    const sign = (role: string) => prove(pairing, role, port, ourNonce, challenge.nonce);
    if (challenge.proof !== (await sign('relay for extension'))) {
      const remedy = pairing.build
        ? 'setup” and load the folder that it names'
        : 'setup --code” and paste the new code';
      problem = `The relay on port ${port} has another key. Run “dev-browser-mcp ${remedy}.`;
      return socket.send('{"proof":""}');
    }
    // Only when reloading gives the relay the build that it wants, and so never twice.
    if (!pairing.managed && (await wouldReloadAs(challenge.build))) return chrome.runtime.reload();
    const [proof, introduce] = await Promise.all([sign('extension'), handler.prepare(port, pairing)]);
    if (socket.readyState !== WebSocket.OPEN) return;
    clearTimeout(overdue);
    socket.send(JSON.stringify({ proof, introduction: introduce() }));
    const proved = new Link(port, pairing.managed, socket);
    link = proved;
    links.set(port, link);
    socket.onmessage = ({ data }) => {
      for (const request of JSON.parse(data)) handler.receive(proved, request);
    };
  };

  socket.onopen = () => socket.send(JSON.stringify({ protocol: PROTOCOL_VERSION, nonce: ourNonce }));
  socket.onmessage = async ({ data }) => {
    socket.onmessage = null;
    await answer(JSON.parse(data));
  };
  return new Promise((closed) => {
    socket.onclose = ({ reason }) => {
      clearTimeout(overdue);
      if (link) {
        link.dispose();
        links.delete(port);
        handler.lost(port);
      }
      closed(problem ?? (reason || undefined));
    };
  });
}

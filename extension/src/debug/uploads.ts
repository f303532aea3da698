// Fills a file input from bytes, for when Chrome will not let this extension name a file on disk.
import { Fault } from '../link/faults.ts';
import type { Calls, Params } from '../link/protocol.ts';

interface Called {
  result: { objectId: string; value?: string };
  exceptionDetails?: { exception?: { description?: string } };
}

type Described = Omit<Calls['setFiles']['files'][number], 'pieces'> & { count: number };

export async function setFiles({ tab, sessionId, node, files }: Calls['setFiles']): Promise<void> {
  const send = (method: string, params: Params) =>
    chrome.debugger.sendCommand({ tabId: tab, sessionId: sessionId ?? undefined }, method, params);
  const objectGroup = crypto.randomUUID();
  const callOn = async (objectId: unknown, code: (...args: never[]) => unknown, ...args: Params[]) => {
    const params = { objectId, objectGroup, functionDeclaration: String(code), arguments: args };
    const { result, exceptionDetails } = (await send('Runtime.callFunctionOn', params)) as unknown as Called;
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
    return result;
  };
  try {
    const resolve = async () =>
      (await send('DOM.resolveNode', { ...node, objectGroup })) as { object: Called['result'] };
    const input = node.objectId ?? (await resolve()).object.objectId;
    const { objectId: pieces } = await callOn(input, () => []);
    for (const piece of files.flatMap((file) => file.pieces)) await callOn(pieces, addPiece, { value: piece });
    const described = files.map(({ pieces, ...file }) => ({ ...file, count: pieces.length }));
    const { value: problem } = await callOn(input, fill, { objectId: pieces }, { value: described });
    if (problem) throw new Fault('BAD_ARGUMENT', problem);
  } finally {
    send('Runtime.releaseObjectGroup', { objectGroup }).catch(() => {});
  }
}

// These two run in the page.

function addPiece(this: BlobPart[], base64: string): void {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  this.push(bytes);
}

function fill(this: HTMLInputElement, pieces: BlobPart[], files: Described[]): string | undefined {
  if (this.localName !== 'input' || this.type !== 'file') return 'Node is not a file input element.';
  const transfer = new DataTransfer();
  for (const { name, count, ...options } of this.multiple ? files : files.slice(0, 1)) {
    transfer.items.add(new File(pieces.splice(0, count), name, options));
  }
  this.files = transfer.files;
  this.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  this.dispatchEvent(new Event('change', { bubbles: true }));
}

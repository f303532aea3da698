// Errors as the relay's clients get them.
import type { CdpError } from './protocol.ts';

type Code = 'BAD_ARGUMENT' | 'NAVIGATION_FAILED' | 'NOT_PERMITTED' | 'OUTCOME_UNKNOWN' | 'PAGE_CLOSED' | 'TOO_LARGE';

export class Fault extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export const pageClosed = () => new Fault('PAGE_CLOSED', 'The page was closed. Open it again.');

export const accessStopped = () =>
  new Fault(
    'NOT_PERMITTED',
    "The user stopped agents' access to this browser. Ask them to press Resume in the extension's popup.",
  );

/** Chrome's words for a tab that shows a certificate or Safe Browsing warning. */
export const SECURITY_WARNING = 'Cannot attach to this target';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toCdpError(error: unknown): CdpError {
  if (error instanceof Fault) return { code: -32000, message: error.message, data: error.code };
  const message = messageOf(error);
  // What DevTools answered arrives as JSON; what the extension API refused arrives as a sentence.
  if (message.startsWith('{')) return JSON.parse(message);
  if (/^No tab with (given )?id/.test(message)) return toCdpError(pageClosed());
  if (message.startsWith(SECURITY_WARNING)) {
    const warning = 'Chrome shows a security warning in this tab, which only the user can pass. Navigate elsewhere.';
    return toCdpError(new Fault('NAVIGATION_FAILED', warning));
  }
  return message.startsWith('Cannot ')
    ? toCdpError(new Fault('NOT_PERMITTED', `Chrome refused: ${message} Navigate to another page.`))
    : { code: -32000, message };
}

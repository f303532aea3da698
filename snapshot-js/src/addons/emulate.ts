// What `emulate` needs from the page.

import { PageError, quote } from '../core.ts';

/** Chrome's own spelling. While one zone is emulated, it accepts an unknown one without a word. */
function timeZoneNamed({ name }: { name: string }): string {
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    if (/^[a-z]/i.test(known)) return known;
  } catch {}
  throw new PageError(
    'BAD_ARGUMENT',
    `${quote(name, 60)} is no time zone. Give an IANA name, such as America/New_York.`,
  );
}

export default { timeZoneNamed };

// How a request is put to the user, in the popup and in a notification alike.
import type { ConsentRequest } from '../link/protocol.ts';
import { RAW_CLIENTS } from './messages.ts';

const LONGEST_HOST = 32;

/** Where a host may be cut short, its start goes: the end says whose it is. */
export const shortHost = (host: string) => (host.length > LONGEST_HOST ? `…${host.slice(1 - LONGEST_HOST)}` : host);

export function wordsFor({ kind, site, app }: ConsentRequest): { lead: string; subject: string; meaning: string } {
  switch (kind) {
    case 'site':
      return { lead: `${app} wants to use`, subject: site ?? '', meaning: 'Agents could read and act there as you.' };
    case 'app':
      return { lead: 'A new app wants to connect', subject: app, meaning: 'It could use the sites that you allow.' };
    case 'raw':
      return {
        lead: 'A script wants to go beyond localhost',
        subject: RAW_CLIENTS,
        meaning: 'Playwright, Puppeteer and any other program of yours could use the sites that you allow.',
      };
  }
}

// Page text on its way into a snapshot, where it must never pass for a line or a ref of ours.

import { isRole } from '../dom/roles.ts';
import { withoutSecrets } from '../dom/secrets.ts';

/** Stands for a ref in a line until the line is printed. Page text cannot hold it. */
export const REF = '\0';

const OTHER_WORDS = new Set(['text', 'options', 'clickable', 'iframe', 'canvas', 'video', 'audio', 'item', 'box']);
/** Controls, icon-font glyphs and characters that draw nothing, apart from the joiners that scripts and emoji need. */
export const UNSEEN = /[^\P{Cc}\s]|[^\P{Cf}\u200c\u200d]|\p{Co}|(?<![^\0-\x7f])[\u200c\u200d]+/gu;
const NEEDS_CARE = /[^ -<>-~]| {2}/;

/** One line of page text, with no secret and nothing that reads as a ref. Spaces at its ends are kept. */
export function plain(text: string): string {
  const masked = withoutSecrets(text);
  if (!NEEDS_CARE.test(masked)) return masked;
  const oneLine = masked.replace(UNSEEN, '').replace(/\s{2,}|[^\S ]/g, ' ');
  return withoutSecrets(oneLine).replace(/(ref ?)=/gi, '$1\\=');
}

export function quoted(text: string): string {
  return `"${plain(withoutSecrets(text).replace(/["\\]/g, '\\$&')).trim()}"`;
}

/** Marks page text that starts the way a line of ours does. */
export function asProse(text: string): string {
  const word = /^[a-z]+(?=$|:| ["[])/.exec(text)?.[0];
  return word && (isRole(word) || OTHER_WORDS.has(word)) ? `text: ${text}` : text;
}

export function clip(text: string, longest: number): string {
  return text.length <= longest
    ? text
    : `${text
        .slice(0, longest)
        .toWellFormed()
        .replace(/\ufffd$/, '')}…`;
}

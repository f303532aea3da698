// The links of a page, and its tables.

import type { Frames } from './frames.ts';
import { inline, inlineChildren, oneLine, spokenName, urlOf } from './inline.ts';
import { newPart, type Part, visitParts } from './parts.ts';
import { dataTable, tableLines } from './tables.ts';

const LONGEST_LINK_TEXT = 200;

const takesRoom = ({ element }: Part) => element.getBoundingClientRect().width > 1;

/** Each URL once, under its first text. */
export function links(top: Part, frames: Frames): string {
  const found = new Map<string, Part>();
  const places: string[] = [];
  visitParts(top, (part) => {
    if (part.tag === 'iframe') places.push(frames.place(part));
    const url = part.tag === 'a' && urlOf(part, 'href');
    if (url && !found.get(url)?.chars && (part.chars > 0 || takesRoom(part))) found.set(url, part);
  });
  const lines = [...found].map(([url, link]) => {
    const short = newPart('a', link.element, false);
    const text = oneLine(inlineChildren(link, false)) || spokenName(link) || url;
    short.children.push(text.length > LONGEST_LINK_TEXT ? `${text.slice(0, LONGEST_LINK_TEXT)}…` : text);
    return `- ${inline(short, true)}`;
  });
  return [...lines, ...places].join('\n');
}

/** Each under its caption, its label or the heading before it. */
export function tables(top: Part, frames: Frames): string {
  const found: string[] = [];
  let heading = '';
  visitParts(top, (part) => {
    if (part.tag === 'iframe') found.push(frames.place(part));
    if (/^h\d$/.test(part.tag)) heading = inlineChildren(part, false);
    const table = part.tag === 'table' && dataTable(part);
    const lines = table ? tableLines(table, true, false) : [];
    if (!table || lines.length === 0) return part.needsLines || part.hasStructure;
    const name = oneLine(table.loose.join(' ') || part.element.getAttribute('aria-label') || heading);
    found.push([`Table${name && `: ${name}`}`, '', ...lines].join('\n'));
    return false;
  });
  return found.join('\n\n');
}

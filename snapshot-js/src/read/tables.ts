// Tables of data, native or ARIA, as rows of cells.

import { inlineChildren, oneLine } from './inline.ts';
import { type Part, visitParts } from './parts.ts';

/** Spans are cut to this width, so that the text stays in proportion to the page. */
const WIDEST_SPAN = 30;
const LONGEST_REPEATED = 200;
const LONGEST_HEADED_CELL = 500;

export interface Table {
  /** Its caption, and whatever else lies in it outside the cells. */
  readonly loose: string[];
  readonly rows: Part[][];
}

/** None for a table that only lays the page out. */
export function dataTable(table: Part): Table | undefined {
  const [loose, rows]: [string[], Part[][]] = [[], []];
  const collect = (parent: Part, row?: Part[]) => {
    for (const child of parent.children) {
      if (typeof child === 'string') {
        if (child.trim()) loose.push(child);
      } else if (child.tag === 'td' || child.tag === 'th') {
        if (row) row.push(child);
        else rows.push([child]);
      } else if (child.tag === 'tr') {
        const cells: Part[] = [];
        rows.push(cells);
        collect(child, cells);
      } else if (child.tag === 'caption') loose.push(inlineChildren(child, false));
      else collect(child, row);
    }
  };
  collect(table);
  const cells = rows.flat();
  const isLayout = (cell: Part) => cell.needsLines || (cell.chars > LONGEST_HEADED_CELL && hasHeading(cell));
  const isGrid = rows.length > 1 && rows.some((row) => row.length > 1);
  if (cells.some(isLayout) || !(isGrid || cells.some(({ tag }) => tag === 'th'))) return undefined;
  return { loose, rows: rows.filter((row) => row.length > 0) };
}

function hasHeading(cell: Part): boolean {
  let found = false;
  visitParts(cell, ({ tag, hasStructure }) => {
    found ||= /^h\d$/.test(tag);
    return hasStructure;
  });
  return found;
}

function span({ element }: Part, direction: 'col' | 'row'): number {
  const given = element.getAttribute(`${direction}span`) ?? element.getAttribute(`aria-${direction}span`);
  return Math.max(1, Number.parseInt(given ?? '', 10) || 1);
}

/** Each value under its own column. One that spans rows is repeated in each. */
function grid(rows: Part[][], textOf: (cell: Part) => string): string[][] {
  const above: { text: string; lastRow: number }[] = [];
  return rows.map((cells, row) => {
    const texts: string[] = [];
    const addSpanned = () => {
      for (let cell = above[texts.length]; cell && cell.lastRow >= row; cell = above[texts.length])
        texts.push(cell.text);
    };
    for (const cell of cells) {
      addSpanned();
      const lastRow = row + span(cell, 'row') - 1;
      for (let column = 0; column < Math.min(span(cell, 'col'), WIDEST_SPAN); column++) {
        const text = column === 0 ? textOf(cell) : '';
        if (lastRow > row) above[texts.length] = { text: text.length > LONGEST_REPEATED ? '〃' : text, lastRow };
        texts.push(text);
      }
    }
    addSpanned();
    return texts;
  });
}

export function tableLines({ rows }: Table, isMarkdown: boolean, withLinks = isMarkdown): string[] {
  const texts = grid(rows, (cell) => {
    const lines = inlineChildren(cell, withLinks).split('\n').map(oneLine).filter(Boolean);
    return isMarkdown ? lines.join('<br>').replaceAll('|', '\\|') : lines.join(' ');
  }).filter((row) => row.some(Boolean));
  if (!isMarkdown) return texts.map((row) => row.join('\t').trimEnd());
  if (texts.length === 0) return [];
  const width = texts.reduce((widest, row) => Math.max(widest, row.length), 0);
  const hasHeader =
    rows[0]?.every(({ tag, chars }) => tag === 'th' || chars === 0) || rows[0]?.[0]?.element.closest('thead');
  const header = (hasHeader && texts.shift()) || [];
  const line = (row: string[]) => `| ${row.join(' | ')} |`;
  return [
    line(Array.from({ length: width }, (_, column) => header[column] ?? '')),
    `|${'---|'.repeat(width)}`,
    ...texts.map(line),
  ];
}

// Tables, and the cells in them. All three count from 1.

import { quote } from './compare.ts';
import type { Content, Span } from './content.ts';
import type { Editor } from './editor.ts';
import { putText } from './edits.ts';
import { plural } from './html.ts';
import { atOffsets } from './search.ts';

/** Each table as its rows of cells. */
export function tablesIn(content: Content): Span[][][] {
  const spans = content.spansOf('td, th');
  const tables = [...content.root.querySelectorAll('table')].map((table) =>
    [...table.rows].map((row) => [...row.cells].flatMap((cell) => spans.get(cell) ?? [])),
  );
  return tables.filter((rows) => rows.some((cells) => cells.length > 0));
}

function chosen(editor: Editor, table: number | undefined): Span[][] {
  const all = tablesIn(editor.content);
  const count = `The document has ${plural(all.length, 'table')}`;
  if (table === undefined && all.length > 1) editor.fail('AMBIGUOUS', `${count}. Give table, counted from 1.`);
  return all[(table ?? 1) - 1] ?? editor.fail('NOT_FOUND', `${count}, counted from 1.`);
}

export function tables({ content }: Editor) {
  const lines = tablesIn(content).map((rows, index) => {
    const size = `${plural(rows.length, 'row')}, ${plural(rows[0]?.length ?? 0, 'column')}`;
    return `${index + 1}. ${size}: ${rows[0]?.map((cell) => quote(content.slice(cell), 30)).join(', ')}`;
  });
  return lines.join('\n') || 'There are no tables.';
}

export function readTable(editor: Editor, { table, fromRow = 1 }: { table?: number; fromRow?: number }) {
  const rows = chosen(editor, table).map(
    (cells, row) => `${row + 1}. ${JSON.stringify(cells.map(editor.content.slice))}`,
  );
  return rows.slice(Math.max(0, fromRow - 1)).join('\n') || `The table has ${plural(rows.length, 'row')}.`;
}

type Updating = { table?: number; row: number; column: number; text: string; expectedText?: string };

export async function setCell(editor: Editor, { table, row, column, text, expectedText }: Updating) {
  const rows = chosen(editor, table);
  const cells = rows[row - 1] ?? editor.fail('NOT_FOUND', `row must be from 1 to ${rows.length}.`);
  const cell = cells[column - 1] ?? editor.fail('NOT_FOUND', `column must be from 1 to ${cells.length}.`);
  const old = editor.content.slice(cell);
  await putText(editor, atOffsets(editor, { ...cell, expectedText: expectedText ?? old }), text);
  const now = chosen(editor, table)[row - 1]?.[column - 1];
  if (now?.start !== cell.start || editor.content.lineAt(now.end).end < cell.start + text.replaceAll('\r', '').length) {
    editor.fail('NOT_ACTIONABLE', 'The text did not stay inside the cell.');
  }
  return `Row ${row}, column ${column} now holds ${quote(editor.content.slice(now))}; it held ${quote(old)}.`;
}

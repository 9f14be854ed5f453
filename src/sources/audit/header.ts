// Most columns of a log are recognised by their shape. A session's id and a command can have any shape, so only a
// header row shows their columns.
import { type Field, fieldNamed, isPlaceholder } from './entry.ts';
import { CELL_TEXT } from './records.ts';

export interface Header {
  separator: string;
  /** The field of each column, or null for a column with an unknown name. */
  fields: (Field | null)[];
}

const HEADER = /^(?:#\s*)?"?[A-Za-z][\w -]{0,30}"? *([,;|\t])[\w ",;|\t-]{1,500}$/;
const QUOTED_CELL = new RegExp(`^"(${CELL_TEXT})"$`);
/** A log with one column for what each tool works on may call that column `file`. */
const COMMAND_COLUMNS: Field[] = ['text', 'detail', 'path'];
const FREE_TEXT: (Field | null)[] = ['text', 'detail', 'input', 'response', 'path', null];

/**
 * Reads a header row. Returns null unless the row names a column for the session or the time, and one more known
 * column.
 */
export function parseHeader(row: string): Header | null {
  const separator = HEADER.exec(row)?.[1];
  if (!separator) return null;
  const fields = splitCells(row.replace(/^#/, ''), separator).map((cell) => fieldNamed(unquoteCell(cell)) ?? null);
  const isHeader = fields.includes('session') || fields.includes('time');
  return isHeader && fields.filter(Boolean).length > 1 ? { separator, fields } : null;
}

/**
 * Returns the session and the command that a row has in the columns for them, and the row without the session's column.
 */
export function readRow(
  row: string,
  { separator, fields }: Header,
): { session?: string; command?: string; rest: string } {
  const cells = splitCells(row, separator);
  const cellNamed = (field: Field): string => unquoteCell(cells[fields.indexOf(field)] ?? '');
  // A script that quotes nothing lets a command run over several columns.
  const isAligned = cells.length === fields.length;
  const command = isAligned ? COMMAND_COLUMNS.map(cellNamed).find((text) => !isPlaceholder(text)) : undefined;
  const [session, index] = [cellNamed('session'), fields.indexOf('session')];
  const isInPlace = isAligned || !fields.slice(0, index).some((one) => FREE_TEXT.includes(one));
  if (!isInPlace || !/^[\w.:-]{1,100}$/.test(session) || isPlaceholder(session)) return { command, rest: row };
  return { session, command, rest: cells.toSpliced(index, 1).join(separator) };
}

/** Splits a row into cells, which keep their quotes and blanks. */
function splitCells(row: string, separator: string): string[] {
  const cell = new RegExp(`[${separator}]( *"${CELL_TEXT}"(?=[${separator}]|$)|[^${separator}]*)`, 'g');
  return [...(separator + row).matchAll(cell)].map(([, text = '']) => text);
}

function unquoteCell(cell: string): string {
  return cell.trim().replace(QUOTED_CELL, (_, text: string) => text.replaceAll('""', '"'));
}

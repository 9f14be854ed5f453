// Most columns of a log are known by their shape. A session's id can have any, so only a header row tells.
import { type Field, fieldNamed, isPlaceholder } from './entry.ts';

export interface Header {
  separator: string;
  /** Null for a column with a name that we do not know. */
  fields: (Field | null)[];
}

const HEADER = /^(?:#\s*)?"?[A-Za-z][\w -]{0,30}"? *([,;|\t])[\w ",;|\t-]{1,500}$/;
const FREE_TEXT: (Field | null)[] = ['text', 'detail', 'input', 'response', 'path', null];

/** Null unless the row names a column for the session, and one more that we know. */
export function headerIn(row: string): Header | null {
  const separator = HEADER.exec(row)?.[1];
  if (!separator) return null;
  const fields = cellsOf(row.replace(/^#/, ''), separator).map((cell) => fieldNamed(bare(cell)) ?? null);
  return fields.includes('session') && fields.filter(Boolean).length > 1 ? { separator, fields } : null;
}

/** The session that a row names, and the row without that column. */
export function takeSession(row: string, { separator, fields }: Header): { session?: string; rest: string } {
  const [cells, index] = [cellsOf(row, separator), fields.indexOf('session')];
  // A script that quotes nothing lets a command run over several columns.
  const isInPlace = cells.length === fields.length || !fields.slice(0, index).some((one) => FREE_TEXT.includes(one));
  const session = bare(cells[index] ?? '');
  if (!isInPlace || !/^[\w.:-]{1,100}$/.test(session) || isPlaceholder(session)) return { rest: row };
  return { session, rest: cells.toSpliced(index, 1).join(separator) };
}

/** Each with its quotes and blanks. */
function cellsOf(row: string, separator: string): string[] {
  const cell = new RegExp(`[${separator}]( *"(?:[^"]|""){0,4096}"(?=[${separator}]|$)|[^${separator}]*)`, 'g');
  return [...(separator + row).matchAll(cell)].map(([, text = '']) => text);
}

function bare(cell: string): string {
  return cell.trim().replace(/^"(.*)"$/s, '$1');
}

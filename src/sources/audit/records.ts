export interface Split {
  records: string[];
  /** How many bytes the records took. What follows is the start of a record that has not ended yet. */
  used: number;
}

const [NEWLINE, RETURN, QUOTE, COMMA, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] =
  Buffer.from('\n\r",\\{}[]');
const SPACE = 0x20;
const ESCAPE = 0x1b;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const UNFINISHED = -1;
/** Rows are cut at this length, because each column takes far more memory than its characters do. */
export const MAX_ROW_CHARS = 2 ** 18;
/** The inside of a quoted cell, in which a quote is doubled. */
export const CELL_TEXT = '[^"]*(?:""[^"]*)*';
/** This pattern matches a row in which quotes stand only around whole cells, up to its line break or the text's end. */
const QUOTED_ROW = new RegExp(
  String.raw`^(?:[^"\r\n]*(?<=^|[,;|\t] ?)"${CELL_TEXT}(?:"(?=[,;|\t\r\n])|"?$))*[^"\r\n]*(?:[\r\n]|$)`,
);

/**
 * Cuts UTF-8 bytes into records: JSON objects, however they are indented or wrapped in an array, and rows of text.
 * An array that is saved again with one more element keeps its bytes up to `used`, so it too is read from there on.
 * With `isLast`, the end of the bytes also ends a record.
 */
export function splitRecords(bytes: Buffer, isLast = false): Split {
  const records: string[] = [];
  let used = 0;
  for (let start = findRecordStart(bytes, 0); start < bytes.length; start = findRecordStart(bytes, used)) {
    const end = findRecordEnd(bytes, start, isLast);
    if (end === UNFINISHED && !isLast) break;
    used = end === UNFINISHED ? bytes.length : end;
    records.push(bytes.toString('utf8', start, used).trimEnd());
  }
  return { records, used };
}

/** Returns the offset of the first line break from `from` on, or -1. */
export function findLineBreak(bytes: Buffer, from: number): number {
  for (let at = from; at < bytes.length; at++) if (breaksLine(bytes[at])) return at;
  return -1;
}

/** CRLF counts as two line breaks, with a blank line between them. */
function breaksLine(byte: number | undefined): boolean {
  return byte === NEWLINE || byte === RETURN;
}

function findRecordStart(bytes: Buffer, from: number): number {
  let at = skipBlanks(bytes, from);
  while (at < bytes.length) {
    const byte = bytes[at];
    if (byte === COMMA || byte === CLOSE_BRACKET) at++;
    else if (byte === OPEN_BRACKET && opensArray(bytes, at)) at++;
    else if (byte === BYTE_ORDER_MARK[0] && BYTE_ORDER_MARK.equals(bytes.subarray(at, at + 3))) at += 3;
    else break;
    at = skipBlanks(bytes, at);
  }
  return at;
}

/** Whether a bracket opens a JSON array, and is not the bracket before a time. */
function opensArray(bytes: Buffer, at: number): boolean {
  const next = bytes[skipBlanks(bytes, at + 1)];
  return next === undefined || next === OPEN_BRACE || next === CLOSE_BRACKET;
}

/** NULs count as blanks: a log that was truncated under its writer starts with them. */
function skipBlanks(bytes: Buffer, from: number): number {
  let at = from;
  while ((bytes[at] ?? Number.POSITIVE_INFINITY) <= SPACE && bytes[at] !== ESCAPE) at++;
  return at;
}

function findRecordEnd(bytes: Buffer, start: number, isLast: boolean): number {
  if (bytes[start] === OPEN_BRACE) return findObjectEnd(bytes, start);
  const newline = findLineBreak(bytes, start);
  if (newline === -1) return UNFINISHED;
  let last = newline;
  while (last > start && (bytes[last] as number) <= SPACE) last--;
  // A line that ends in an opening brace is a time followed by the output of `jq .`.
  const opensObject = bytes[last] === OPEN_BRACE && bytes[last - 1] === SPACE;
  if (!endsInsideCell(bytes.toString('latin1', start, newline)))
    return opensObject ? findObjectEnd(bytes, last) : newline + 1;
  // A cell that was cut short is never closed. It ends with its line, so that it does not swallow the next records.
  const text = bytes.toString('latin1', start, start + MAX_ROW_CHARS);
  const [row] = QUOTED_ROW.exec(text) ?? [];
  if (row === undefined) return newline + 1;
  if (countQuotes(row) % 2 === 0 && breaksLine(bytes[start + row.length - 1])) return start + row.length;
  if (text.length === MAX_ROW_CHARS) return newline + 1;
  return isLast && countQuotes(row) % 2 === 1 ? newline + 1 : UNFINISHED;
}

/** Whether a line opens a quoted cell, as in CSV, and does not close it. */
export function endsInsideCell(line: string): boolean {
  return line.length < MAX_ROW_CHARS && countQuotes(line) % 2 === 1 && QUOTED_ROW.test(line);
}

const countQuotes = (text: string): number => text.split('"').length - 1;

/** An object that was cut short ends with its line, so that it does not swallow the next record. */
function findObjectEnd(bytes: Buffer, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (breaksLine(byte)) {
      if (inString) return at + 1;
      const next = bytes[at + 1];
      if (next === undefined) return UNFINISHED;
      if (next > SPACE && ![QUOTE, CLOSE_BRACE, CLOSE_BRACKET].includes(next)) return at + 1;
    } else if (inString) {
      if (byte === QUOTE) inString = false;
      else if (byte === BACKSLASH && !breaksLine(bytes[at + 1])) at++;
    } else if (byte === QUOTE) inString = true;
    else if (byte === OPEN_BRACE) depth++;
    else if (byte === CLOSE_BRACE && --depth === 0) return at + 1;
  }
  return UNFINISHED;
}

import { isUtf8 } from 'node:buffer';
import { listEditRows } from '../../../diff/edit-hunks.ts';
import type { Line, LineTable } from '../../../diff/line-table.ts';
import { type Edit, type EditContent, REDACTED } from '../../../model/edit.ts';
import { decodeText, splitLines } from '../../../util/text.ts';

/** In this folder, a string of bytes has one character for each byte, so that any encoding survives. */
export interface VersionLine {
  /** The text without its line ending, as edits hold it. */
  line: Line;
  /** The line with its ending. The last line of a file is given one, so that it compares equal wherever it stands. */
  bytes: string;
}

/** A file's lines, and what belongs to the file rather than to its first or last line. */
export interface Version {
  lines: VersionLine[];
  byteOrderMark: string;
  lacksFinalNewline: boolean;
}

export function readVersion(table: LineTable, content: Buffer): Version {
  const whole = content.toString('latin1');
  const byteOrderMark = /^\xEF\xBB\xBF/.exec(whole)?.[0] ?? '';
  const texts = splitLines(decodeText(content.subarray(byteOrderMark.length)) ?? '');
  const ending = /\r?\n/.exec(whole)?.[0] ?? '\n';
  const lines = splitBytes(whole.slice(byteOrderMark.length)).map((bytes, index) => ({
    line: table.line((texts[index] ?? '').replace(/\r$/, '')),
    bytes: bytes.endsWith('\n') ? bytes : bytes + ending,
  }));
  return { lines, byteOrderMark, lacksFinalNewline: lines.length > 0 && !whole.endsWith('\n') };
}

/** Gives a text of whole lines the byte order mark and the last line ending that a version has. */
export function finishBytes(bytes: string, { byteOrderMark, lacksFinalNewline }: Omit<Version, 'lines'>): string {
  // Git does not recognize a conflict marker behind a byte order mark.
  const start = bytes.startsWith('<<<<<<< ') ? '' : byteOrderMark;
  return start + (lacksFinalNewline ? bytes.replace(/\r?\n$/, '') : bytes);
}

export function joinBytes(lines: readonly VersionLine[]): string {
  return lines.map(({ bytes }) => bytes).join('');
}

export function lineEnding(line: VersionLine | undefined): string {
  return line?.bytes.endsWith('\r\n') ? '\r\n' : '\n';
}

export function hasMixedEndings(lines: readonly VersionLine[]): boolean {
  return lines.some((line) => lineEnding(line) !== lineEnding(lines[0]));
}

/** Splits bytes into lines that keep their endings. */
export function splitBytes(bytes: string): string[] {
  return bytes.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Lists the lines that an edit adds or removes, as far as its text is known. */
export function listSignedLines(table: LineTable, content: EditContent, sign: '+' | '-'): Line[] {
  return listEditRows(content).flatMap((rows) =>
    rows.flatMap((row) => (row[0] === sign ? table.line(row.slice(1)) : [])),
  );
}

/** Claude Code's patches show each leading tab as two spaces. */
export function withTabsAsSpaces(text: string): string {
  return text.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
}

/**
 * Makes a function that works out the bytes of a line which no commit holds from its stored text, and says whether
 * they are in doubt. `lines` are the file's own around that time, and `edits` are everyone's in the same change.
 */
export function makeStoredBytesFinder(
  lines: readonly VersionLine[],
  edits: readonly Edit[],
): (stored: string, mayHideTabs: boolean) => { bytes: string; isInexact: boolean } {
  const [ending, isMixed] = [lineEnding(lines[0]), hasMixedEndings(lines)];
  const isUnicode = isUtf8(Buffer.from(joinBytes(lines), 'latin1'));
  const indents = new Set(lines.flatMap(({ line }) => /^(?:\t| {2})(?=\s*\S)/.exec(line.text) ?? []));
  const [indent] = indents.size === 1 ? indents : [];
  const withTabs = (text: string): string => text.replace(/^(?: {2})+/, (spaces) => '\t'.repeat(spaces.length / 2));
  // A line that an agent added is taken to follow the file's indentation. A person's draft may have had any.
  const asWritten = new Map<string, string | null>();
  for (const { content } of edits) {
    for (const row of listEditRows(content).flat()) {
      if (row[0] !== '+' || (content.form === 'patch' && indent !== '\t')) continue;
      const text = content.form === 'patch' ? withTabs(row.slice(1)) : row.slice(1);
      const shown = withTabsAsSpaces(text);
      asWritten.set(shown, asWritten.has(shown) && asWritten.get(shown) !== text ? null : text);
    }
  }
  return (stored, mayHideTabs) => {
    const isAsStored = !mayHideTabs || !stored.startsWith('  ');
    const known = isAsStored ? stored : (asWritten.get(stored) ?? (indent === '  ' ? stored : null));
    const text = known ?? (indent === '\t' ? withTabs(stored) : stored);
    const bytes = Buffer.from(text).toString('latin1');
    const isDamaged = text.includes(REDACTED) || text.includes('\uFFFD') || !(isUnicode || bytes === text);
    return { bytes: bytes + ending, isInexact: known === null || isDamaged || isMixed };
  };
}

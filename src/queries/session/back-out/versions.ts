import { isUtf8 } from 'node:buffer';
import type { Line, LineTable } from '../../../diff/line-table.ts';
import { type Edit, REDACTED } from '../../../model/edit.ts';
import { decodeText, splitLines } from '../../../util/text.ts';

export interface VersionLine {
  /** Without its line ending or a byte-order mark, as edits hold it. */
  line: Line;
  /** With both. Each character is a byte. */
  bytes: string;
}

export function readVersion(table: LineTable, content: Buffer): VersionLine[] {
  const texts = splitLines((decodeText(content) ?? '').replace(/^\uFEFF/, ''));
  return splitBytes(content.toString('latin1')).map((bytes, index) => ({
    line: table.line((texts[index] ?? '').replace(/\r$/, '')),
    bytes,
  }));
}

/** Lines with their endings. */
export function splitBytes(bytes: string): string[] {
  return bytes.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** As Claude Code's patches show a line. */
export function withTabsAsSpaces(text: string): string {
  return text.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
}

/**
 * Makes a function that gives the bytes of a line which no commit holds, from its stored text, or null where those are
 * in doubt. `lines` are the file's own around that time, and `edits` may have the line as it was written.
 */
export function storedBytesFinder(
  lines: readonly VersionLine[],
  edits: readonly Edit[],
): (text: string, isFromPatch: boolean) => string | null {
  const endings = new Set(lines.flatMap(({ bytes }) => /\r?\n$/.exec(bytes) ?? []));
  const [ending = '\n'] = endings;
  const isUnicode = lines.every(({ bytes }) => isUtf8(Buffer.from(bytes, 'latin1')));
  const indents = new Set(lines.flatMap(({ line }) => /^[ \t](?=\s*\S)/.exec(line.text) ?? []));
  const usesSpaces = indents.has(' ') && !indents.has('\t');
  const written = edits.flatMap(({ content }) => {
    if (content.form === 'replace') return content.replacements.flatMap(({ newText }) => splitLines(newText));
    return content.form === 'write' ? splitLines(content.text) : [];
  });
  const asWritten = new Map<string, string | null>();
  for (const text of written) {
    const shown = withTabsAsSpaces(text);
    asWritten.set(shown, asWritten.has(shown) && asWritten.get(shown) !== text ? null : text);
  }
  return (stored, isFromPatch) => {
    const mayHideTabs = isFromPatch && stored.startsWith('  ');
    const text = mayHideTabs ? (asWritten.get(stored) ?? (usesSpaces ? stored : null)) : stored;
    if (text === null || text.includes(REDACTED) || text.includes('\uFFFD') || endings.size > 1) return null;
    const bytes = Buffer.from(text).toString('latin1');
    return isUnicode || bytes === text ? bytes + ending : null;
  };
}

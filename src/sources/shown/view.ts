import { splitLines } from '../../util/text.ts';
import { plainText } from '../patch.ts';

/** What one call showed an agent of one file. */
export type View =
  /**
   * Consecutive lines of the file, from line `start` on. `isTrimmed` means that the client may have dropped blank
   * lines at either end.
   */
  | { extent: 'range'; lines: string[]; start: number; reachesEnd: boolean; isTrimmed?: boolean }
  /**
   * `all`: the whole file is among these lines. `some`: a part of it is. `cut`: a part is, and the agent may have seen
   * more than the log kept. `perhaps`: the lines may not be from this file at all.
   */
  | { extent: 'all' | 'some' | 'cut' | 'perhaps'; lines: string[] };

/** With these notices, the clients say that they left out a part of an output, a file or a line. */
const CUT_NOTICE =
  /^(?:<persisted-output>|(?:Output|File) too large\b|Warning: truncated output)|(?:\.\.\.|…) ?[[(]?(?:\d[\d,]* \w+ (?:truncated|omitted)|(?:command output |output |line )?truncated|omitted \d)/m;
/** `cat -n` and Claude Code put a tab after the number, and opencode a colon or a bar. */
const NUMBERED_LINE = /^ *(\d+)(?:\t|→|[:|] ?|$)/;

export function isCut(output: string): boolean {
  return CUT_NOTICE.test(output);
}

export function linesIn(text: string): string[] {
  return splitLines(plainText(text));
}

export function viewOfWhole(text: string): View {
  return { extent: 'range', lines: linesIn(text), start: 1, reachesEnd: true };
}

/** Reads a listing with line numbers. `reachesEnd` is called with the number of lines in the listing. */
export function parseListing(listing: string, reachesEnd: (count: number) => boolean): View {
  const rows = linesIn(listing).flatMap((row) => {
    const [prefix, number] = NUMBERED_LINE.exec(row) ?? [];
    return prefix === undefined ? [] : { number: Number(number), line: row.slice(prefix.length) };
  });
  const lines = rows.map(({ line }) => line);
  const start = rows[0]?.number;
  if (start === undefined) return { extent: 'some', lines };
  if (!rows.every(({ number }, index) => number === start + index)) return { extent: 'some', lines };
  return { extent: 'range', lines, start, reachesEnd: reachesEnd(lines.length) };
}

import { at, idsOf, type LineTable } from '../../../diff/line-table.ts';
import { matchIds, UNMATCHED } from '../../../diff/patience.ts';
import { unifiedDiff } from '../../../diff/unified.ts';
import type { Hunk, Replacement } from '../../../model/edit.ts';
import { groupBy, sum } from '../../../util/collections.ts';
import { splitLines } from '../../../util/text.ts';
import type { DraftLine } from './draft.ts';
import type { Alignment } from './place.ts';

/**
 * Aligns a hunk's new text with a draft, which may hold all of that text or only part. Returns null if the draft holds
 * none.
 */
export function locateHunk(
  table: LineTable,
  lines: readonly DraftLine[],
  hunk: Hunk,
): (Alignment & { isWhole: boolean }) | null {
  const earlier = hunk.lines.flatMap((row) => (row[0] === '-' ? [] : table.line(row.slice(1))));
  const isSame = (offset: number, index: number): boolean => earlier[offset]?.id === lines[index]?.line.id;
  const standsAt = (start: number): boolean =>
    earlier.length ? earlier.every((_, offset) => isSame(offset, start + offset)) : start === 0 && lines.length === 0;
  const expected = Math.min(Math.max(0, hunk.start - 1), lines.length);
  for (let distance = 0; distance <= lines.length; distance++) {
    const start = [expected + distance, expected - distance].find(standsAt);
    if (start === undefined) continue;
    const matches = Int32Array.from(earlier, (_, offset) => start + offset);
    return { earlier, lines, matches, isSame, bounds: [start, start + earlier.length], isWhole: true };
  }
  // The hunk is not there whole. Each of its lines that occurs exactly once in the draft suggests where the hunk would
  // begin.
  const places = groupBy(lines.keys(), (index) => at(lines, index).line.id);
  const starts = earlier
    .flatMap(({ id, hasWords }, offset) => {
      const [place, other] = places.get(id) ?? [];
      return hasWords && place !== undefined && other === undefined ? place - offset : [];
    })
    .sort((a, b) => a - b);
  if (starts.length === 0) return null;
  const from = Math.max(0, at(starts, 0));
  const window = lines.slice(from, at(starts, starts.length - 1) + earlier.length).map(({ line }) => line.id);
  const matches = matchIds(window, idsOf(earlier)).map((match) => (match === UNMATCHED ? match : from + match));
  return { earlier, lines, matches, isSame, bounds: [from, from + window.length], isWhole: false };
}

/**
 * Widens a replacement, which may start and end inside a line, to hunks of whole lines. Where its new text is in the
 * draft more than once, `isOwn` picks among the ranges of lines. The result is null when the text is not found.
 */
export function widenReplacement(
  lines: readonly DraftLine[],
  { oldText, newText, all }: Replacement,
  isOwn: (start: number, end: number) => boolean,
): Hunk[] | null {
  const texts = lines.map(({ line }) => line.text);
  const pieces = newText === '' ? [] : `${texts.join('\n')}\n`.split(newText).slice(0, -1);
  const countNewlines = (text: string): number => text.split('\n').length - 1;
  const spans: { start: number; end: number; places: number }[] = [];
  let line = 0;
  for (const piece of pieces) {
    const start = line + countNewlines(piece);
    line = start + countNewlines(newText);
    const previous = spans.at(-1);
    if (previous && start < previous.end) Object.assign(previous, { end: line + 1, places: previous.places + 1 });
    else spans.push({ start, end: line + 1, places: 1 });
  }
  if (spans.length === 0) return null;
  const own = spans.filter(({ start, end }) => spans.length === 1 || isOwn(start, end));
  if (!all && sum(own, ({ places }) => places) > 1) return [];

  return own.map(({ start, end }) => {
    const now = texts.slice(start, end);
    return diffAsHunk(splitLines(`${now.join('\n')}\n`.replaceAll(newText, () => oldText)), now, start + 1);
  });
}

/** Returns the difference between two texts as one hunk, with all the lines that they share as its context. */
export function diffAsHunk(old: readonly string[], now: readonly string[], start: number): Hunk {
  const rows = unifiedDiff(old, now, Infinity).flatMap((hunk) => hunk.rows);
  return { start, lines: rows.map(({ sign, index }) => sign + at(sign === '-' ? old : now, index)) };
}

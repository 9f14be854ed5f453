import { at, idsOf, type LineTable } from '../../../diff/line-table.ts';
import { diffRangesOf, matchIds, matchSequences, UNMATCHED } from '../../../diff/patience.ts';
import type { Hunk, Replacement } from '../../../model/edit.ts';
import { groupBy } from '../../../util/collections.ts';
import { splitLines } from '../../../util/text.ts';
import type { DraftLine } from './draft.ts';
import type { Alignment } from './place.ts';

/** Aligns the text that a hunk left with a draft, in which it may stand whole or in part. Null if none of it does. */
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
  // Each line that the file has only once says where the hunk would begin.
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
  const spans: { first: number; last: number; offsets: number[] }[] = [];
  let [offset, first] = [0, 0];
  for (const piece of pieces) {
    [offset, first] = [offset + piece.length, first + countNewlines(piece)];
    const last = first + countNewlines(newText);
    const previous = spans.at(-1);
    if (previous && previous.last >= first) Object.assign(previous, { last, offsets: [...previous.offsets, offset] });
    else spans.push({ first, last, offsets: [offset] });
    [offset, first] = [offset + newText.length, last];
  }
  if (spans.length === 0) return null;
  const own = spans.filter((span) => spans.length === 1 || isOwn(span.first, span.last + 1));
  if (!all && (own.length > 1 || (own[0]?.offsets.length ?? 0) > 1)) return [];

  return own.map(({ first, last, offsets }) => {
    const now = texts.slice(first, last + 1);
    const shift = texts.slice(0, first).reduce((length, text) => length + text.length + 1, 0);
    const putBack = (text: string, start: number): string =>
      text.slice(0, start - shift) + oldText + text.slice(start - shift + newText.length);
    return diffAsHunk(splitLines(offsets.reduceRight(putBack, `${now.join('\n')}\n`)), now, first + 1);
  });
}

/** The difference between two texts as one hunk, with all the lines that they share as its context. */
export function diffAsHunk(old: readonly string[], now: readonly string[], start: number): Hunk {
  const rows = now.map((text) => [` ${text}`]).concat([[]]);
  for (const [oldStart, oldEnd, from, to] of diffRangesOf(matchSequences(old, now), old.length)) {
    for (let index = from; index < to; index++) rows[index] = [`+${now[index]}`];
    rows[from] = old
      .slice(oldStart, oldEnd)
      .map((text) => `-${text}`)
      .concat(at(rows, from));
  }
  return { start, lines: rows.flat() };
}

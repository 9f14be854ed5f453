import type { LineTable } from '../../../diff/line-table.ts';
import { diffRangesOf, matchSequences, UNMATCHED } from '../../../diff/patience.ts';
import type { Hunk, Replacement as TextReplacement } from '../../../model/edit.ts';
import { groupBy, maxBy } from '../../../util/collections.ts';
import { alignLines, type WovenLine } from './weave.ts';

/** A row of an edit, with the line that it stands for in the text after the edit, if that can be found. */
export interface LocatedRow {
  sign: string;
  text: string;
  woven: WovenLine | null;
}

/** Where a hunk stands, whole or around lines that someone has changed since. Null when nothing of it does. */
export function locateHunk(table: LineTable, view: readonly WovenLine[], { start, lines }: Hunk): LocatedRow[] | null {
  const rows = lines.map((row): LocatedRow => ({ sign: row.charAt(0), text: row.slice(1), woven: null }));
  const left = rows.filter(({ sign }) => sign !== '-').map((row) => ({ row, line: table.line(row.text) }));
  if (left.length === 0) return view.length === 0 ? rows : null;
  const places = groupBy(view.keys(), (index) => view[index]?.line.id);
  const whole = (places.get(left[0]?.line.id) ?? []).filter((place) =>
    left.every(({ line }, offset) => view[place + offset]?.line.id === line.id),
  );
  const nearest = maxBy(whole, (place) => -Math.abs(place + 1 - start));
  // Otherwise each line that the file has only once says where the hunk would begin.
  const starts =
    nearest === undefined
      ? left.flatMap(({ line }, offset) => {
          const [place, other] = places.get(line.id) ?? [];
          return line.hasWords && place !== undefined && other === undefined ? place - offset : [];
        })
      : [nearest];
  if (starts.length === 0) return null;
  starts.sort((a, b) => a - b);
  const window = view.slice(Math.max(0, starts[0] ?? 0), (starts.at(-1) ?? 0) + left.length);
  const matches = alignLines(window, left);
  for (const [index, { row }] of left.entries())
    row.woven = matches[index] === UNMATCHED ? null : (window[matches[index] ?? 0] ?? null);
  return rows;
}

/**
 * The whole lines around the new text of a replacement, which may start and end inside a line. Where the text is there
 * more than once, `isOwn` picks. Empty when it is not found.
 */
export function locateReplacement(
  view: readonly WovenLine[],
  { oldText, newText, all }: TextReplacement,
  isOwn: (line: WovenLine) => boolean,
): LocatedRow[][] {
  const texts = view.map(({ line }) => line.text);
  const whole = `${texts.join('\n')}\n`;
  const pieces = newText === '' ? [] : whole.split(newText).slice(0, -1);
  const newlinesIn = (text: string): number => text.split('\n').length - 1;
  const spans: { first: number; last: number; offsets: number[] }[] = [];
  let [offset, first] = [0, 0];
  for (const piece of pieces) {
    [offset, first] = [offset + piece.length, first + newlinesIn(piece)];
    const last = first + newlinesIn(newText);
    const previous = spans.at(-1);
    if (previous && previous.last >= first) Object.assign(previous, { last, offsets: [...previous.offsets, offset] });
    else spans.push({ first, last, offsets: [offset] });
    [offset, first] = [offset + newText.length, last];
  }
  const own = spans.filter((span) => spans.length === 1 || view.slice(span.first, span.last + 1).some(isOwn));
  if (!all && (own.length > 1 || (own[0]?.offsets.length ?? 0) > 1)) return [];

  return own.reverse().map(({ first, last, offsets }) => {
    const [from, to] = [Math.max(0, first - 1), Math.min(view.length, last + 2)];
    const now = texts.slice(from, to);
    const shift = texts.slice(0, from).reduce((length, text) => length + text.length + 1, 0);
    const old = offsets
      .reduceRight(
        (text, at) => text.slice(0, at - shift) + oldText + text.slice(at - shift + newText.length),
        `${now.join('\n')}\n`,
      )
      .split('\n');
    if (old.at(-1) === '') old.pop();
    const rows: LocatedRow[] = [];
    let next = 0;
    const putNew = (sign: string, end: number): void => {
      for (; next < end; next++) rows.push({ sign, text: now[next] ?? '', woven: view[from + next] ?? null });
    };
    for (const [oldStart, oldEnd, start, end] of diffRangesOf(matchSequences(old, now), old.length)) {
      putNew(' ', start);
      for (const text of old.slice(oldStart, oldEnd)) rows.push({ sign: '-', text, woven: null });
      putNew('+', end);
    }
    putNew(' ', now.length);
    return rows;
  });
}

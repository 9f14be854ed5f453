import type { Hunk } from '../model/edit.ts';
import { concat, groupBy } from '../util/collections.ts';
import { align } from './align.ts';
import { at, type Line, type LineTable } from './line-table.ts';
import { TextDiff } from './text-diff.ts';
import { groupIntoHunks, slideRangesDown } from './unified.ts';

export interface Row {
  sign: ' ' | '-' | '+';
  line: Line;
  /** If the edit only moved an added line or changed its layout, this is the removed row that the line came from. */
  movedFrom?: Row;
}

export interface PatchHunk {
  /** The index of the hunk's first line in the text after the edit. It is null when the position is not known. */
  start: number | null;
  rows: Row[];
  /** The context rows and the added rows, which together are the text that the hunk left behind. */
  result: Row[];
  added: Row[];
  removed: Row[];
}

export function makeHunk(start: number | null, rows: Row[]): PatchHunk {
  const signed = (sign: Row['sign']): Row[] => rows.filter((row) => row.sign === sign);
  return { start, rows, result: rows.filter((row) => row.sign !== '-'), added: signed('+'), removed: signed('-') };
}

export function readHunks(hunks: Hunk[], table: LineTable): PatchHunk[] {
  const toRow = (text: string): Row => ({
    sign: text[0] === '+' || text[0] === '-' ? text[0] : ' ',
    line: table.line(text.slice(1)),
  });
  return markMoved(hunks.map(({ start, lines }) => makeHunk(Math.max(0, start - 1), lines.map(toRow))));
}

/**
 * Returns the hunks that turn `before` into `after`. `offset` is the index in the file at which both texts start, or
 * null when that is not known.
 */
export function diffHunks(before: readonly Line[], after: readonly Line[], offset: number | null = 0): PatchHunk[] {
  const ranges = slideRangesDown(new TextDiff(before, after).ranges, before, after);
  const hunks = groupIntoHunks(ranges, after.length).map(({ newStart, rows }) =>
    makeHunk(
      offset === null ? null : offset + newStart,
      rows.map(({ sign, index }) => ({ sign, line: at(sign === '-' ? before : after, index) })),
    ),
  );
  return markMoved(hunks);
}

/**
 * Sets `movedFrom` on the added rows that the edit only moved or reformatted, so that those lines stay with whoever
 * wrote them.
 */
function markMoved(hunks: PatchHunk[]): PatchHunk[] {
  const taken = new Set<Row>();
  for (const { added, removed } of hunks) {
    if (added.length === 0 || removed.length === 0) continue;
    const links = align(linesOf(removed), linesOf(added)).filter((link) => !link.altered);
    const isAllPunctuation = !added.some((row) => row.line.hasWords);
    if (!isAllPunctuation && !links.some((link) => at(added, link.newStart).line.hasWords)) continue;
    for (const link of links) {
      const sources = removed.slice(link.oldStart, link.oldEnd);
      for (const row of sources) taken.add(row);
      for (const row of added.slice(link.newStart, link.newEnd))
        row.movedFrom = sources.find(({ line }) => line.hasWords) ?? sources[0];
    }
  }
  const left = concat(hunks.map((hunk) => hunk.removed.filter((row) => !taken.has(row))));
  if (left.length === 0) return hunks;
  const moved = groupBy(left.filter((row) => row.line.hasWords).reverse(), (row) => row.line.id);
  const following = new Map(left.map((row, index) => [row, left[index + 1]]));
  for (const { added } of hunks) {
    let next: Row | undefined;
    for (const row of added) {
      // Punctuation moves along with the line above it.
      const source = row.line.hasWords ? undefined : next?.line.id === row.line.id ? next : undefined;
      row.movedFrom ??= source ?? moved.get(row.line.id)?.pop();
      next = row.movedFrom && following.get(row.movedFrom);
    }
  }
  return hunks;
}

export function addedRows(hunks: readonly PatchHunk[]): Row[] {
  return concat(hunks.map((hunk) => hunk.added));
}

export function linesOf(items: readonly { line: Line }[]): Line[] {
  return items.map((item) => item.line);
}

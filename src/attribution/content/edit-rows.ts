import { listEditRows } from '../../diff/edit-hunks.ts';
import type { Row } from '../../diff/hunks.ts';
import { at } from '../../diff/line-table.ts';
import { matchSequences } from '../../diff/patience.ts';
import type { TextDiff } from '../../diff/text-diff.ts';
import type { EditContent, EditRow } from '../../model/edit.ts';
import { groupBy, maxBy } from '../../util/collections.ts';
import type { ChangeInfo, EditMatches } from '../change.ts';
import { weightOf } from '../distinctiveness.ts';
import { DISTINCTIVE, MAX_SLIDE_LINES } from '../thresholds.ts';
import type { EditPatch } from './edit-patches.ts';

/** A row of an edit as it is shown. */
interface ShownRow extends EditRow {
  text: string;
}

/** Finds where a patch's row is shown in `listEditRows` of its edit, which may divide the edit into other hunks. */
export function findEditRow(patch: EditPatch, row: Row): EditRow | undefined {
  patch.editRows ??= locateRows(patch);
  return patch.editRows.get(row);
}

/**
 * Shares matches and rows between equal lines, because git may call a different one of them added than the edit did. A
 * matched line with no row takes the row of the nearest equal line. If edits explain the whole change, an unmatched
 * line takes that line's match too. Git may also call old lines added when they lie among new ones, and such a line
 * goes to the edits only if it is boilerplate.
 */
export function shareWithEqualLines(
  { added, editRows: rows, wholeChangeMatch }: EditMatches,
  { after, ranges }: TextDiff,
  { renamesFile }: ChangeInfo,
): void {
  const located = groupBy(rows.keys(), (index) => at(after, index).id);
  const nearChange = new Set<number>();
  for (const [, , start, end] of wholeChangeMatch ? ranges : []) {
    const limit = Math.min(after.length, end + MAX_SLIDE_LINES);
    for (let index = Math.max(0, start - MAX_SLIDE_LINES); index < limit; index++) nearChange.add(index);
  }
  // Where git misses a rename, it calls every old line added.
  const ownsBoilerplate = renamesFile ? undefined : wholeChangeMatch;
  for (const index of new Set([...added.keys(), ...nearChange])) {
    if (rows.has(index)) continue;
    const edit = added.get(index)?.edit;
    const equal = located.get(at(after, index).id)?.filter((other) => !edit || added.get(other)?.edit === edit);
    const nearest = maxBy(equal ?? [], (other) => -Math.abs(other - index)) ?? -1;
    const match = added.get(nearest) ?? (weightOf(at(after, index)) < DISTINCTIVE ? ownsBoilerplate : undefined);
    const row = rows.get(nearest);
    if (match && !edit) added.set(index, match);
    if (row) rows.set(index, row);
  }
}

function locateRows({ edit: { content }, hunks, part }: EditPatch): Map<Row, EditRow | undefined> {
  if (content.form === 'write') {
    return new Map(
      hunks.flatMap(({ start, result }) => result.map((row, step) => [row, { hunk: 0, row: (start ?? 0) + step }])),
    );
  }
  if (content.form === 'patch' && hunks.every(({ rows }, hunk) => rows.length === content.hunks[hunk]?.lines.length))
    return new Map(hunks.flatMap(({ rows }, hunk) => rows.map((one, row) => [one, { hunk, row }])));

  const shown = listAddedRows(content, part);
  const rows = hunks.flatMap(({ added }) => added);
  const keys = shown.map(({ text }) => keyOf(text));
  const matches = matchSequences(
    keys,
    rows.map(({ line }) => keyOf(line.text)),
  );
  let previous = 0;
  const locate = (row: Row, index: number): [Row, EditRow | undefined] => {
    // A replacement can start or end inside a line, and apply many times.
    const key = keyOf(row.line.text);
    const overlaps = (other: string): boolean => other !== '' && (key.includes(other) || other.includes(key));
    const tries = [at(matches, index), keys.indexOf(key, previous), keys.indexOf(key)];
    previous = tries.find((found) => found >= 0) ?? maxBy(keys.keys(), (one) => scoreOf(one, overlaps)) ?? 0;
    const found = shown[previous];
    return [row, found && { hunk: found.hunk, row: found.row }];
  };
  const scoreOf = (index: number, overlaps: (key: string) => boolean): number =>
    overlaps(at(keys, index)) ? at(keys, index).length : -Math.abs(index - previous);
  return new Map(rows.map(locate));
}

/** Returns an edit's added rows. For a list of replacements, it returns only those of the one at index `part`. */
function listAddedRows(content: EditContent, part: number): ShownRow[] {
  const partsUpTo = (start: number, end: number): EditContent =>
    content.form === 'replace' ? { ...content, replacements: content.replacements.slice(start, end) } : content;
  const earlier = part ? listEditRows(partsUpTo(0, part)).length : 0;
  return listEditRows(partsUpTo(part, part + 1)).flatMap((rows, hunk) =>
    rows.flatMap((text, row) => (text[0] === '+' ? { hunk: earlier + hunk, row, text: text.slice(1) } : [])),
  );
}

function keyOf(text: string): string {
  return text.replace(/[\s,'"‘’“”]+/g, '');
}

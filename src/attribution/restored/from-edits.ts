import { linesOf, type Row } from '../../diff/hunks.ts';
import { at } from '../../diff/line-table.ts';
import type { TextDiff } from '../../diff/text-diff.ts';
import type { Edit } from '../../model/edit.ts';
import type { Confidence } from '../../model/verdict.ts';
import { type Candidate, type Change, type EditMatches, hasText, type LineMatch, precedes } from '../change.ts';
import type { EditPatches } from '../content/edit-patches.ts';
import { findEditRow } from '../content/edit-rows.ts';
import { RestoredRunFinder, rateRestoring } from './runs.ts';

/**
 * Matches what is still unexplained with text that one of the file's edits added and the file has lost since. The edit
 * may have been used up long ago, or cancelled by another before any commit, as when a backup is copied back.
 */
export function matchRestoredEdits(
  change: Change,
  diff: TextDiff,
  edits: readonly Candidate[],
  patches: EditPatches,
  { added, editRows, wholeChangeMatch, usage }: EditMatches,
): void {
  if (wholeChangeMatch || !change.byUser || change.kind === 'merge' || edits.length === 0) return;
  const finder = new RestoredRunFinder(diff.before, diff.after);
  const open = [...finder.newLines.values()].flat().filter((index) => !added.has(index));
  if (!rateRestoring(open.map((index) => at(diff.after, index)))) return;
  const wanted = new Set(open.map((index) => at(diff.after, index).id));
  const isSource = (edit: Candidate): boolean =>
    showsOwnText(edit) &&
    !usage.has(edit) &&
    precedes(edit, change.modified ?? change.authored) &&
    patches.readOutlines(edit).some((hunk) => hunk.added.some(({ id }) => wanted.has(id)));

  for (const patch of edits
    .filter(isSource)
    .flatMap((edit) => patches.spellingsOf(edit))
    .reverse()) {
    for (const { result } of patch.hunks) {
      const rate = (anchors: number[]): Confidence | undefined =>
        rateRestoring(linesOf(anchors.map((index) => at(result, index)).filter(isOwn)));
      for (const { start, sourceStart, length, confidence } of finder.findRuns(linesOf(result), rate)) {
        const match = makeRestoredMatch(patch.edit, confidence);
        for (const [step, row] of result.slice(sourceStart, sourceStart + length).entries()) {
          if (!isOwn(row) || added.has(start + step)) continue;
          added.set(start + step, match);
          const editRow = findEditRow(patch, row);
          if (editRow) editRows.set(start + step, editRow);
        }
      }
    }
  }
}

/** Whether an edit's added lines are known to be its own. A Write with no original may hold anyone's lines. */
function showsOwnText(edit: Candidate): boolean {
  const { content, outcome, movedInto } = edit;
  return outcome === 'ok' && !movedInto && hasText(edit) && (content.form !== 'write' || content.created === true);
}

function isOwn(row: Row): boolean {
  return row.sign === '+' && !row.movedFrom;
}

function makeRestoredMatch(edit: Edit, confidence: Confidence): LineMatch {
  const actor = edit.strength === 'unknown' ? 'unknown' : 'claude';
  return { actor, confidence: edit.strength === 'certain' ? confidence : 'likely', basis: 'restored', edit };
}

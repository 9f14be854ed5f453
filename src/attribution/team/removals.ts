import { at } from '../../diff/line-table.ts';
import { matchSequences, UNMATCHED } from '../../diff/patience.ts';
import { type TeamChange, type TeamEdit, WITHHELD } from '../../model/team.ts';
import { groupBy, maxBy } from '../../util/collections.ts';
import type { Owner, TeamLine } from './locate.ts';

/** Finds who removed lines in the very commit that was published, by index in the text before it. */
export function findRemoversInOwnCommit(
  change: TeamChange,
  fingerprintAt: (index: number) => string | undefined,
): Map<number, TeamEdit | null> {
  const removers = new Map<number, TeamEdit | null>();
  let growth = 0;
  for (const hunk of change.hunks) {
    for (const [offset, fingerprint] of hunk.removed.entries()) {
      const index = hunk.start - growth + offset;
      const there = fingerprintAt(index);
      if (there && (fingerprint === there || fingerprint === WITHHELD)) removers.set(index, at(hunk.removers, offset));
    }
    growth += hunk.added.length - hunk.removed.length;
  }
  return removers;
}

/**
 * Finds who removed lines in a rewrite. `reversed` is the rewrite's text with the published changes taken out and their
 * removed lines put back, so it is much like `before`. `inherited` are lines that `before` has and `reversed` lacks.
 */
export function findRemoversInRewrite(
  reversed: readonly TeamLine[],
  inherited: readonly TeamLine[],
  before: readonly string[],
  removed: readonly number[],
): Map<number, Owner> {
  const removers = new Map<number, Owner>();
  const unused = new Set([...reversed, ...inherited].filter(({ remover }) => remover));
  if (removed.length === 0 || unused.size === 0) return removers;
  const positions = matchSequences(
    reversed.map(({ fingerprint }) => fingerprint),
    before,
  );
  const take = (index: number, line: TeamLine | undefined): void => {
    if (line?.remover && unused.delete(line)) removers.set(index, line.remover);
  };
  for (const index of removed) {
    // A withheld line has no fingerprint, so it is matched by following the line above it. Position 0 is the mark for
    // the file's start.
    const above = index === 0 ? 0 : at(positions, index - 1);
    if (positions[index] === UNMATCHED && above !== UNMATCHED && reversed[above + 1]?.fingerprint === WITHHELD)
      positions[index] = above + 1;
    take(index, reversed[at(positions, index)]);
  }
  // Among equal lines, git may have called another one removed than the publisher did.
  const byFingerprint = groupBy([...unused].reverse(), ({ fingerprint }) => fingerprint);
  for (const index of removed) if (!removers.has(index)) take(index, byFingerprint.get(at(before, index))?.pop());
  return removers;
}

/**
 * Returns the edit to name for each line that some diff may call removed. Diffs differ in which of several equal lines
 * they pick, so a line that git kept takes the edit of the nearest equal line that git removed.
 */
export function spreadRemovers(
  removers: ReadonlyMap<number, TeamEdit | null>,
  before: readonly string[],
): Map<number, TeamEdit> {
  const byText = groupBy(removers.keys(), (index) => before[index]);
  const edits = new Map<number, TeamEdit>();
  for (const [index, text] of before.entries()) {
    const nearest = removers.has(index) ? index : maxBy(byText.get(text) ?? [], (other) => -Math.abs(other - index));
    const edit = removers.get(nearest ?? UNMATCHED);
    if (edit) edits.set(index, edit);
  }
  return edits;
}

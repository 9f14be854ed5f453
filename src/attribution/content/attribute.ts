import { align } from '../../diff/align.ts';
import { linesOf } from '../../diff/hunks.ts';
import { at, type Line } from '../../diff/line-table.ts';
import { findDiffRanges, matchIds, UNMATCHED } from '../../diff/patience.ts';
import type { TextDiff } from '../../diff/text-diff.ts';
import type { EditBasis } from '../../model/basis.ts';
import type { Edit, EditRow } from '../../model/edit.ts';
import { getOrInsert, maxBy, sum } from '../../util/collections.ts';
import { type Change, type EditMatches, type LineMatch, precedes } from '../change.ts';
import { totalWeight } from '../distinctiveness.ts';
import { ALTERED_LINE_COST, DISTINCTIVE, MIN_ANCHOR_WEIGHT } from '../thresholds.ts';
import { findDeletedAgain, follows } from './deleted-again.ts';
import type { EditPatch } from './edit-patches.ts';
import { findEditRow, shareWithEqualLines } from './edit-rows.ts';
import { isRecent } from './match-exact.ts';
import { type Background, type RawMatch, ReverseApply } from './reverse-apply.ts';
import { allowForSliding } from './sliding.ts';
import { WorkingText } from './working-text.ts';

/** One run of `ReverseApply`, and how the text that it ends with compares to the text before the change. */
interface Attempt {
  reversed: ReverseApply;
  /** For each working line, its index in the text before, or UNMATCHED. */
  oldIndexes: Int32Array;
  /** How many added and removed lines no edit accounts for. */
  unexplained: number;
}

/** Explains a change by the edits whose text is known. */
export function matchByContent(
  change: Change,
  diff: TextDiff,
  patches: EditPatch[],
  background: Background,
): EditMatches {
  const start = WorkingText.of(diff);
  return listMatches(change, diff, start, findBestAttempt(change, start, patches, background), background);
}

/** Works like `matchByContent` if the patches explain the whole change line for line, and otherwise returns null. */
export function matchWholeChange(
  change: Change,
  diff: TextDiff,
  patches: EditPatch[],
  background: Background,
): EditMatches | null {
  const start = WorkingText.of(diff);
  const reversed = new ReverseApply(start.copy(), patches, background, 'exact');
  const attempt = reversed.working.equalsBefore() ? compareWithBefore(reversed) : null;
  return attempt?.unexplained === 0 ? listMatches(change, diff, start, attempt, background) : null;
}

function listMatches(
  change: Change,
  diff: TextDiff,
  start: WorkingText,
  { reversed, oldIndexes, unexplained }: Attempt,
  background: Background,
): EditMatches {
  const isExact = unexplained === 0 && reversed.working.equalsBefore();
  const rate = makeRater(change, diff.after, reversed, isExact, background);
  const added = new Map<number, LineMatch>();
  const removed = new Map<number, LineMatch>();
  const editRows = new Map<number, EditRow>();
  const noteAdded = (index: number, raw: RawMatch, basis?: EditBasis): void => {
    const match = rate(raw, index, basis);
    const row = match && findEditRow(raw.patch, raw.row);
    if (match) added.set(index, match);
    if (row) editRows.set(index, row);
  };

  for (const [index, raw] of reversed.writers) noteAdded(index, raw);
  // These arrays hold 1 at the index of each line that is the same on both sides.
  const keptAfter = new Uint8Array(diff.after.length);
  const keptBefore = new Uint8Array(diff.before.length);
  let [hasUnseen, accountedFor] = [false, 0];
  for (let position = 0; position < oldIndexes.length; position++) {
    const workingLine = at(reversed.working.lines, position);
    const oldIndex = at(oldIndexes, position);
    if (oldIndex === UNMATCHED) {
      hasUnseen ||= workingLine.resultLines.some((resultLine) => !reversed.seen.has(resultLine));
      continue;
    }
    const remover = workingLine.isNew ? reversed.removers.get(workingLine) : undefined;
    const isKept = !remover && workingLine.line === at(diff.before, oldIndex);
    const removal = remover && rate(remover);
    if (removal) removed.set(oldIndex, removal);
    if (isKept) keptBefore[oldIndex] = 1;
    if (remover || isKept) accountedFor++;
    for (const resultLine of workingLine.resultLines) {
      const mover = remover && reversed.movers.get(resultLine);
      if (mover) noteAdded(resultLine, mover, 'carried');
      else if (at(diff.after, resultLine) === at(diff.before, oldIndex)) keptAfter[resultLine] = 1;
    }
  }
  // An edit that the parent commit already holds can be reverse-applied too, but it is no part of this change.
  const changed = new Set<LineMatch>();
  added.forEach((match, index) => {
    if (isExact || at(start.lines, index).isNew) changed.add(match);
  });
  const latest = maxBy(new Set([...changed, ...removed.values()]), ({ edit }) => edit.time);
  const isAllMatched = (matches: Map<number, LineMatch>, kept: Uint8Array): boolean =>
    kept.every((isKept, index) => isKept || matches.has(index));
  const wholeChangeMatch =
    isExact && isAllMatched(added, keptAfter) && isAllMatched(removed, keptBefore) ? latest : undefined;
  allowForSliding(added, diff.after, keptAfter);
  allowForSliding(removed, diff.before, keptBefore);

  // Edits that cancel each other out leave no trace and would fit any change. They count as used only by a commit of
  // the user's that was made after them.
  const visible = new Set([...added.values(), ...removed.values()].map((match) => match.edit));
  const usage = new Map(
    [...reversed.usage].filter(
      ([edit]) => visible.has(edit) || (edit.timed && change.byUser && precedes(edit, change.authored)),
    ),
  );
  const wasAltered = [...added.values()].some((match) => match.actor === 'mixed');
  const personMayBeLast = wasAltered || hasUnseen || accountedFor < diff.before.length;
  const matchedWeight = weighMatchedLines(reversed, added, diff.after);
  const matches = { added, editRows, removed, wholeChangeMatch, latest, personMayBeLast, usage, matchedWeight };
  shareWithEqualLines(matches, diff, change);
  return matches;
}

/**
 * Finds the attempt that leaves the fewest lines unexplained, and tries the simplest ones first. Edits after the author
 * time are needed only if the commit was amended, and fuzzy matching only if something changed the text after an edit.
 */
function findBestAttempt(change: Change, start: WorkingText, patches: EditPatch[], background: Background): Attempt {
  const upTo = (time: number): EditPatch[] => patches.filter((patch) => precedes(patch.edit, time));
  const selections = [upTo(change.authored), upTo(background.supersededAt), patches].filter(
    ({ length }, index, all) => length > (all[index - 1]?.length ?? 0),
  );
  const attempts: Attempt[] = [];
  for (const strategy of ['exact', 'boilerplate-last', 'fuzzy'] as const) {
    if (strategy === 'fuzzy' && !attempts.some(({ reversed }) => reversed.hasBoilerplateOnly)) break;
    for (const selection of selections) {
      const reversed = new ReverseApply(start.copy(), selection, background, strategy);
      if (strategy === 'exact' && !reversed.working.equalsBefore()) continue;
      const attempt = compareWithBefore(reversed);
      if (attempt.unexplained === 0) return attempt;
      attempts.push(attempt);
    }
  }
  return maxBy(attempts, (attempt) => -attempt.unexplained) as Attempt;
}

function compareWithBefore(reversed: ReverseApply): Attempt {
  const { lines, ids, before, idsBefore } = reversed.working;
  const oldIndexes = matchIds(idsBefore, ids);
  let unexplained = sum(reversed.writers.values(), (raw) => (raw.how === 'altered' ? ALTERED_LINE_COST : 0));
  for (const [oldStart, oldEnd, newStart, newEnd] of findDiffRanges(oldIndexes, before.length)) {
    const unmatched = lines.slice(newStart, newEnd);
    unexplained += oldEnd - oldStart + sum(unmatched, (workingLine) => workingLine.resultLines.length);
    // An edit may have moved lines that a formatter had wrapped differently in the parent.
    if (!unmatched.some((workingLine) => reversed.removers.has(workingLine))) continue;
    for (const link of align(before.slice(oldStart, oldEnd), linesOf(unmatched))) {
      for (let offset = 0; link.newStart + offset < link.newEnd; offset++) {
        oldIndexes[newStart + link.newStart + offset] = oldStart + Math.min(link.oldStart + offset, link.oldEnd - 1);
      }
    }
  }
  return { reversed, oldIndexes, unexplained };
}

/** Weighs the new lines that were matched. A line found with its context intact counts twice. */
function weighMatchedLines(
  { writers, working }: ReverseApply,
  added: Map<number, LineMatch>,
  after: readonly Line[],
): number {
  const newLines: Record<RawMatch['how'], Line[]> = { undone: [], matched: [], altered: [] };
  writers.forEach(({ how, row }, index) => {
    if (added.has(index) && !working.idSetBefore.has(row.line.id)) newLines[how].push(at(after, index));
  });
  return totalWeight(newLines.undone.concat(newLines.matched)) + totalWeight(newLines.undone);
}

/** `index` is that of an added line in the changed text. */
type Rater = (raw: RawMatch, index?: number, basis?: EditBasis) => LineMatch | undefined;

/** Makes the function that gives each raw match its actor and confidence. Equal results share one object. */
function makeRater(
  change: Change,
  after: readonly Line[],
  reversed: ReverseApply,
  isExact: boolean,
  background: Background,
): Rater {
  const provenSessions = new Set(
    [...reversed.writers.values()].filter((raw) => raw.weight >= DISTINCTIVE).map(({ edit }) => edit.session),
  );
  const isInTime = (edit: Edit): boolean => change.kind !== 'index' && edit.timed && precedes(edit, change.authored);
  const isThrownAway = (edit: Edit): boolean =>
    background.restores.some((restore) => isInTime(restore) && follows(restore, edit));
  const deletions = reversed.missing.filter(
    ({ edit, hunk }) => isInTime(edit) && hunk.added.length === 0 && !reversed.usage.has(edit) && !isThrownAway(edit),
  );
  const deletedAgain = findDeletedAgain(reversed, after, deletions);
  const matches = new Map<string, LineMatch>();

  return (raw, index, basis = raw.how) => {
    const { edit } = raw;
    const match = (actor: LineMatch['actor'], confidence: LineMatch['confidence'], why: EditBasis): LineMatch =>
      getOrInsert(matches, `${edit.id} ${actor} ${confidence} ${why}`, () => ({ actor, confidence, basis: why, edit }));
    const reappearance = index === undefined ? undefined : deletedAgain.get(index);
    if (reappearance === 'retyped') return undefined;
    // A restore does not throw away what was staged or committed on a branch, so only text that is not distinctive is
    // ruled out.
    if (raw.weight < DISTINCTIVE && isThrownAway(edit)) return undefined;
    if (edit.strength === 'unknown') return match('unknown', 'likely', 'observed');
    if (raw.how === 'altered' && basis === 'altered') return match('mixed', 'likely', 'altered');
    if (edit.strength === 'likely') return match('claude', 'likely', 'observed');
    if (reappearance) return match('claude', reappearance, 'restored');
    const plausibility = background.plausibilityOf(edit);
    // The user's commit was most likely only rebased after the edit, so only distinctive text can prove the match.
    const isTooLate = change.byUser && plausibility === 'foreign-or-late';
    const isPlausible = !isTooLate && (isExact || provenSessions.has(edit.session) || isRecent(plausibility));
    const isSupported = !raw.isLeftover && (raw.weight >= MIN_ANCHOR_WEIGHT || isPlausible);
    return isSupported ? match('claude', 'certain', basis) : match('claude', 'likely', 'commonplace');
  };
}

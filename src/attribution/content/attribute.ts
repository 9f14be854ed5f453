import { align } from '../../diff/align.ts';
import { linesOf } from '../../diff/hunks.ts';
import { at, type Line } from '../../diff/line-table.ts';
import { diffRangesOf, matchIds, UNMATCHED } from '../../diff/patience.ts';
import type { TextDiff } from '../../diff/text-diff.ts';
import type { Edit } from '../../model/edit.ts';
import type { EditBasis } from '../../model/verdict.ts';
import { entry, maxBy, sum } from '../../util/collections.ts';
import { type Change, type EditMatches, type LineMatch, precedes } from '../change.ts';
import { totalWeight } from '../distinctiveness.ts';
import { DISTINCTIVE } from '../thresholds.ts';
import { findWithdrawn, follows } from './deleted-again.ts';
import type { EditPatch } from './edit-patches.ts';
import { isRecent } from './match-exact.ts';
import { type Background, type RawMatch, ReverseApply } from './reverse-apply.ts';
import { allowForSliding } from './sliding.ts';
import { WorkingText } from './working-text.ts';

/** An undoing, with how its final draft compares to the text before the change. */
interface Attempt {
  undoing: ReverseApply;
  /** For each slot, its index in the text before, or UNMATCHED. */
  matches: Int32Array;
  /** How many added and removed lines no edit accounts for. */
  unexplained: number;
}

/** Explains a change by the edits whose text is known. `restores` are the times at which git threw work away. */
export function explainByContent(
  change: Change,
  sides: TextDiff,
  steps: EditPatch[],
  background: Background,
  restores: Edit[],
): EditMatches {
  const start = WorkingText.of(sides);
  const { undoing, matches, unexplained } = bestAttempt(change, start, steps, background);
  const isExact = unexplained === 0 && undoing.draft.isBack();
  const judge = judgeOf(change, sides.after, undoing, isExact, background, restores);
  const added = new Map<number, LineMatch>();
  const removed = new Map<number, LineMatch>();
  const note = (claims: Map<number, LineMatch>, index: number, claim: LineMatch | undefined): void => {
    if (claim) claims.set(index, claim);
  };

  for (const [index, find] of undoing.authors) note(added, index, judge(find, index));
  // By index: 1 for a line that is the same on both sides.
  const keptAfter = new Uint8Array(sides.after.length);
  const keptBefore = new Uint8Array(sides.before.length);
  let [hasUnseen, accountedFor] = [false, 0];
  for (let place = 0; place < matches.length; place++) {
    const slot = at(undoing.draft.slots, place);
    const match = at(matches, place);
    if (match === UNMATCHED) {
      hasUnseen ||= slot.resultLines.some((final) => !undoing.seen.has(final));
      continue;
    }
    const remover = slot.isNew ? undoing.removers.get(slot) : undefined;
    const isKept = !remover && slot.line === at(sides.before, match);
    if (remover) note(removed, match, judge(remover));
    if (isKept) keptBefore[match] = 1;
    if (remover || isKept) accountedFor++;
    for (const final of slot.resultLines) {
      const carrier = remover && undoing.carriers.get(final);
      if (carrier) note(added, final, judge(carrier, final, 'carried'));
      else if (at(sides.after, final) === at(sides.before, match)) keptAfter[final] = 1;
    }
  }
  // An edit that is in the parent already undoes as well, but changes nothing here.
  const changed = new Set<LineMatch>();
  added.forEach((claim, index) => {
    if (isExact || at(start.slots, index).isNew) changed.add(claim);
  });
  const latest = maxBy(new Set([...changed, ...removed.values()]), ({ edit }) => edit.time);
  const isAllClaimed = (claims: Map<number, LineMatch>, kept: Uint8Array): boolean =>
    kept.every((isKept, index) => isKept || claims.has(index));
  const rest = isExact && isAllClaimed(added, keptAfter) && isAllClaimed(removed, keptBefore) ? latest : undefined;
  allowForSliding(added, sides.after, keptAfter);
  allowForSliding(removed, sides.before, keptBefore);

  // Edits that cancel each other out leave no trace, so only the commit they were made for can use them up.
  const visible = new Set([...added.values(), ...removed.values()].map((claim) => claim.edit));
  const usage = new Map(
    [...undoing.usage].filter(
      ([edit]) => visible.has(edit) || (edit.timed && change.byUser && precedes(edit, change.authored)),
    ),
  );
  const wasAltered = [...added.values()].some((claim) => claim.actor === 'mixed');
  const personMayBeLast = wasAltered || hasUnseen || accountedFor < sides.before.length;
  return { added, removed, rest, latest, personMayBeLast, usage, matchedWeight: proofOf(undoing, added, sides.after) };
}

/**
 * Tries the simplest account first. Edits after the author time are in a commit only if it was amended, and loose
 * matches are needed only if something came between.
 */
function bestAttempt(change: Change, start: WorkingText, steps: EditPatch[], background: Background): Attempt {
  const early = steps.filter((step) => precedes(step.edit, change.authored));
  const selections = early.length === steps.length || early.length === 0 ? [steps] : [early, steps];
  const attempts: Attempt[] = [];
  for (const manner of ['clean', 'scraps last', 'scraps in turn'] as const) {
    if (manner === 'scraps in turn' && !attempts.some(({ undoing }) => undoing.hasScraps)) break;
    for (const selection of selections) {
      const undoing = new ReverseApply(start.copy(), selection, background, manner);
      if (manner === 'clean' && !undoing.draft.isBack()) continue;
      const attempt = compare(undoing);
      if (attempt.unexplained === 0) return attempt;
      attempts.push(attempt);
    }
  }
  return maxBy(attempts, (attempt) => -attempt.unexplained) as Attempt;
}

function compare(undoing: ReverseApply): Attempt {
  const { slots, ids, before, idsBefore } = undoing.draft;
  const matches = matchIds(idsBefore, ids);
  let unexplained = sum(undoing.authors.values(), (find) => (find.how === 'altered' ? 0.5 : 0));
  for (const [oldStart, oldEnd, newStart, newEnd] of diffRangesOf(matches, before.length)) {
    const gap = slots.slice(newStart, newEnd);
    unexplained += oldEnd - oldStart + sum(gap, (slot) => slot.resultLines.length);
    // An edit may have carried lines that a formatter had wrapped differently in the parent.
    if (!gap.some((slot) => undoing.removers.has(slot))) continue;
    for (const link of align(before.slice(oldStart, oldEnd), linesOf(gap), { altered: false })) {
      for (let step = 0; link.newStart + step < link.newEnd; step++) {
        matches[newStart + link.newStart + step] = oldStart + Math.min(link.oldStart + step, link.oldEnd - 1);
      }
    }
  }
  return { undoing, matches, unexplained };
}

/** A line found with its context intact counts twice. */
function proofOf({ authors, draft }: ReverseApply, added: Map<number, LineMatch>, after: readonly Line[]): number {
  const invented: Record<RawMatch['how'], Line[]> = { undone: [], matched: [], altered: [] };
  authors.forEach(({ how, id }, index) => {
    if (added.has(index) && !draft.known.has(id)) invented[how].push(at(after, index));
  });
  return totalWeight(invented.undone.concat(invented.matched)) + totalWeight(invented.undone);
}

/** `index` is that of an added line in the changed text. */
type Judge = (find: RawMatch, index?: number, basis?: EditBasis) => LineMatch | undefined;

/** Decides how much each find is worth. Equal claims are one object. */
function judgeOf(
  change: Change,
  after: readonly Line[],
  undoing: ReverseApply,
  isExact: boolean,
  background: Background,
  restores: Edit[],
): Judge {
  const provenSessions = new Set(
    [...undoing.authors.values()].filter((find) => find.weight >= DISTINCTIVE).map(({ edit }) => edit.session),
  );
  const isInTime = (edit: Edit): boolean => change.kind !== 'index' && edit.timed && precedes(edit, change.authored);
  const isThrownAway = (edit: Edit): boolean => restores.some((restore) => isInTime(restore) && follows(restore, edit));
  const deletions = undoing.missing.filter(
    ({ edit, hunk }) => isInTime(edit) && hunk.added.length === 0 && !undoing.usage.has(edit) && !isThrownAway(edit),
  );
  const withdrawn = findWithdrawn(undoing, after, deletions);
  const claims = new Map<string, LineMatch>();

  return (find, index, basis = find.how) => {
    const { edit } = find;
    const claim = (actor: LineMatch['actor'], confidence: LineMatch['confidence'], why: EditBasis): LineMatch =>
      entry(claims, `${edit.id} ${actor} ${confidence} ${why}`, () => ({ actor, confidence, basis: why, edit }));
    const withdrawal = index === undefined ? undefined : withdrawn.get(index);
    if (withdrawal) return withdrawal === 'restored' ? claim('unknown', 'likely', 'commonplace') : undefined;
    // Git spares what was staged or committed on a branch, so distinctive text may have outlived a restore.
    if (find.weight < DISTINCTIVE && isThrownAway(edit)) return undefined;
    if (edit.strength === 'unknown') return claim('unknown', 'likely', 'observed');
    if (find.how === 'altered' && basis === 'altered') return claim('mixed', 'likely', 'altered');
    if (edit.strength === 'likely') return claim('claude', 'likely', 'observed');
    const plausibility = background.plausibilityOf(edit);
    // The user's commit was most likely only rebased after the edit, so only the text itself can speak for it.
    const isTooLate = change.byUser && plausibility === 'foreign-or-late';
    const isPlausible = !isTooLate && (isExact || provenSessions.has(edit.session) || isRecent(plausibility));
    const isSupported = !find.isRemnant && (find.weight >= DISTINCTIVE / 2 || isPlausible);
    return isSupported ? claim('claude', 'certain', basis) : claim('claude', 'likely', 'commonplace');
  };
}

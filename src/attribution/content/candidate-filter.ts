import { hashOfLine, idsOf, type Line } from '../../diff/line-table.ts';
import type { TextDiff } from '../../diff/text-diff.ts';
import type { Edit } from '../../model/edit.ts';
import { getOrInsert, maxBy } from '../../util/collections.ts';
import type { EditUsage } from '../change.ts';
import { totalWeight, weightOf } from '../distinctiveness.ts';
import { DISTINCTIVE, MAX_CONTEXT_DISTANCE_LINES, UNMISTAKABLE } from '../thresholds.ts';
import type { EditPatches, Outline } from './edit-patches.ts';

/** What to look for in a change to tell whether a hunk could be in it. */
interface Signature extends Omit<Outline, 'added'> {
  /** The hunk's added lines that have any weight, or all of its added lines if none has. */
  significant: Line[];
  heaviest: Line | undefined;
}

export interface Overlap {
  /** Whether the change has enough of an edit's text to hold the edit, given what earlier changes used of the edit. */
  hasEnough: (edit: Edit, usage: EditUsage | undefined) => boolean;
  /** Returns false only when `hasEnough` would be false no matter what earlier changes used. */
  hasAny: (edit: Edit) => boolean;
}

/**
 * Rules edits out by their text. A busy file has hundreds of edits, and reverse-applying each to every change would
 * take most of the time.
 */
export class CandidateFilter {
  readonly #patches: EditPatches;
  readonly #signatures = new Map<Edit, Signature[]>();

  constructor(patches: EditPatches) {
    this.#patches = patches;
  }

  /** `edits` are all those that were made in time for the change, oldest first. */
  findOverlap(diff: TextDiff, edits: readonly Edit[]): Overlap {
    const lines = diff.added();
    const [added, removed] = [new Set(idsOf(lines)), new Set(idsOf(diff.removed()))];
    const text = lines.map((line) => line.normalized).join('');
    const near = new Set(idsOf(diff.around(MAX_CONTEXT_DISTANCE_LINES)));
    // A hunk with little text counts only near its context. Otherwise one old `}` would force a file's whole history to
    // be attributed.
    const counts = (hunk: Signature, weight: number): boolean => {
      const context = weight < DISTINCTIVE ? hunk.context().filter(weightOf) : [];
      return context.length === 0 || context.some((line) => near.has(line.id));
    };
    const overlaps = (edit: Edit, hunk: Signature, used: EditUsage | undefined, enough: number): boolean => {
      const { significant, heaviest } = hunk;
      if (significant.length === 0) {
        const lines = hunk.removed();
        return lines.every((line) => removed.has(line.id)) && counts(hunk, totalWeight(lines));
      }
      if (!heaviest) return significant.every((line) => added.has(line.id)) && counts(hunk, 0);
      let [found, unused] = [0, 0];
      for (const line of significant) {
        if (!added.has(line.id) && used?.lines.has(hashOfLine(line))) continue;
        unused += weightOf(line);
        if (added.has(line.id)) found += weightOf(line);
      }
      if (found > 0 && counts(hunk, found)) {
        if (found >= Math.min(unused, enough)) return true;
        // Lines that the edit's session removed later cannot be in the change, so it is enough to find all of the
        // hunk's other lines.
        const removedLater = this.#findRemovedLater(edit, edits);
        const rest = significant.filter(({ id }) => !removedLater.has(id));
        if (rest.length > 0 && rest.every(({ id }) => added.has(id))) return true;
      }
      // The heaviest line may have been wrapped differently, or be only a part of a line.
      return !used && !added.has(heaviest.id) && text.includes(heaviest.normalized) && counts(hunk, unused);
    };
    return {
      hasEnough: (edit, used) =>
        this.#signaturesOf(edit).some((hunk) => overlaps(edit, hunk, used, used ? DISTINCTIVE : UNMISTAKABLE)),
      hasAny: (edit) => this.#signaturesOf(edit).some((hunk) => overlaps(edit, hunk, undefined, 0)),
    };
  }

  /** Finds the ids of the lines that an edit's session removed after that edit. */
  #findRemovedLater(edit: Edit, edits: readonly Edit[]): Set<number> {
    const later = edits.slice(edits.indexOf(edit) + 1).filter(({ session }) => session === edit.session);
    return new Set(later.flatMap((one) => this.#signaturesOf(one).flatMap((hunk) => idsOf(hunk.removed()))));
  }

  #signaturesOf(edit: Edit): Signature[] {
    return getOrInsert(this.#signatures, edit, () =>
      this.#patches.readOutlines(edit).map(({ added, removed, context }) => {
        const weighty = added.filter((line) => weightOf(line) > 0);
        return { significant: weighty.length ? weighty : added, heaviest: maxBy(weighty, weightOf), removed, context };
      }),
    );
  }
}

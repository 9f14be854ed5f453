import { listEditRows } from '../diff/edit-hunks.ts';
import { findDiffRanges, matchSequences } from '../diff/patience.ts';
import type { Edit, EditRow } from '../model/edit.ts';
import type { Confidence, Verdict } from '../model/verdict.ts';
import { getOrInsert, unique } from '../util/collections.ts';
import { splitLines } from '../util/text.ts';
import type { AttributedChange, ChangeInfo, ChangeTexts, EditMatches, LineMatch } from './change.ts';
import { isProven } from './commit-check.ts';
import { asRestored, keepsEarlierOwner } from './restored/from-history.ts';
import { SAME_SAVE_MS } from './thresholds.ts';
import { type ChangeContext, decideVerdict, type LineEvidence, pickBetterMatch } from './verdict.ts';

export interface ChangeFacts extends ChangeContext {
  /** Another file shows that this commit by someone else carries the user's work. */
  passedCommitCheck: boolean;
  /** Returns the time at which the call that made an edit ended. */
  endOf: (edit: Edit) => number;
}

/** A line that a change brings back. It was first added as the line at `index` of the change `origin`. */
export interface RestoredLine {
  origin: ChangeVerdicts;
  index: number;
  confidence: Confidence;
}

/** The verdicts on one change. Lines with the same verdict share one object. */
export class ChangeVerdicts {
  readonly change: ChangeInfo;
  /** For each line whose layout is all that changed, its index in the text before. */
  readonly reformatted: ReadonlyMap<number, number>;
  /** The restored lines, by index in the text after the change. */
  readonly restored = new Map<number, RestoredLine>();
  readonly #context: ChangeFacts;
  readonly #matches: EditMatches | undefined;
  readonly #verdicts = new Map<LineEvidence['match'], Verdict>();
  readonly #asReformatted = new Map<Verdict, Verdict>();
  readonly #asRestored = { certain: new Map<Verdict, Verdict>(), likely: new Map<Verdict, Verdict>() };
  #shown: Set<number | undefined> | undefined;

  constructor(attributed: AttributedChange, context: ChangeFacts) {
    this.change = attributed.change;
    this.reformatted = attributed.reformatted;
    this.#context = context;
    this.#matches = isProven(attributed) || context.passedCommitCheck ? attributed.matches : undefined;
  }

  /** The edits that this change used. */
  get edits(): Edit[] {
    return [...(this.#matches?.usage.keys() ?? [])];
  }

  /** Whether the edit is matched to a line that the change added or removed, or to the change as a whole. */
  shows(edit: Edit): boolean {
    const { added, removed, latest } = this.#matches ?? {};
    this.#shown ??= new Set(
      [...(added?.values() ?? []), ...(removed?.values() ?? []), latest].map((match) => match?.edit.id),
    );
    return this.#shown.has(edit.id);
  }

  /**
   * Returns the lines among `added` that git calls new although they were there before. That is known only when edits
   * explain the whole change and none of them added the line.
   */
  oldAmong(added: readonly number[]): number[] {
    return this.#matches?.wholeChangeMatch ? added.filter((index) => !this.#matches?.added.has(index)) : [];
  }

  /** Returns the verdict on an added line, given its index in the text after the change. */
  added(index: number): Verdict {
    return this.#lineAt(index).verdict;
  }

  /** Returns an added line's place in the edit that its verdict names, or null when no edit shows the line. */
  editRowOf(index: number): EditRow | null {
    return this.#lineAt(index).editRow;
  }

  /** Returns who removed a line, given its index in the text before the change. */
  removed(index: number): Verdict {
    const own = this.#matches?.removed.get(index) ?? this.#matches?.wholeChangeMatch;
    const { team, checkpoint } = this.#context;
    const inCheckpoint = checkpoint?.removed.get(index) ?? checkpoint?.wholeChangeMatch;
    return this.#verdictOf(pickBetterMatch(own, team?.matches.removed.get(index), inCheckpoint));
  }

  /** Returns who removed a line that only a merge's other parent had, and which so has no index in the text before. */
  removedFromOtherSide(text: string): Verdict {
    const removes = ({ edit }: LineMatch): boolean =>
      listEditRows(edit.content)
        .flat()
        .some((row) => row[0] === '-' && row.slice(1).trim() === text.trim());
    return this.#verdictOf(unique(this.#matches?.added.values() ?? []).find(removes));
  }

  /** Returns the verdict on whoever changed the file last within this change. */
  last(): Verdict {
    const { latest, personMayBeLast } = this.#matches ?? {};
    const { team, checkpoint } = this.#context;
    if (!latest) return this.#verdictOf(pickBetterMatch(undefined, team?.matches.last, checkpoint?.last));
    const { modified } = this.change;
    const isLast = !personMayBeLast || (modified && modified <= this.#context.endOf(latest.edit) + SAME_SAVE_MS);
    return this.#verdictOf(isLast ? latest : undefined);
  }

  #lineAt(index: number): { verdict: Verdict; editRow: EditRow | null } {
    const own = this.#ownVerdict(index);
    const restored = this.restored.get(index);
    const matches = own.shared ? this.#context.checkpoint : this.#matches;
    const line = { verdict: own, editRow: (own.edit && matches?.editRows.get(index)) ?? null };
    if (!restored) return line;
    const earlier = restored.origin.#lineAt(restored.index);
    if (!keepsEarlierOwner(own, earlier.verdict, restored.confidence)) return line;
    const make = (): Verdict => asRestored(own, earlier.verdict, restored.confidence);
    return { ...earlier, verdict: getOrInsert(this.#asRestored[restored.confidence], earlier.verdict, make) };
  }

  #ownVerdict(index: number): Verdict {
    const own = this.#matches?.added.get(index);
    const { team, checkpoint } = this.#context;
    const verdict = this.#verdictOf(pickBetterMatch(own, team?.matches.added.get(index), checkpoint?.added.get(index)));
    return this.reformatted.has(index)
      ? getOrInsert(this.#asReformatted, verdict, () => ({ ...verdict, reformatted: true }))
      : verdict;
  }

  #verdictOf(match: LineEvidence['match']): Verdict {
    return getOrInsert(this.#verdicts, match, () =>
      decideVerdict({ ...this.#context, change: this.change, match, latest: this.#matches?.latest }),
    );
  }
}

/**
 * Finds who removed each of the `texts` in `changes`, which come newest first. A merge only repeats what its parents
 * did, so it is used only if no other change removed the text.
 */
export function findRemoversByText(
  texts: readonly string[],
  changes: readonly ChangeVerdicts[],
  textsOf: (change: ChangeInfo) => ChangeTexts,
): (Verdict | undefined)[] {
  const removers = new Map<string, Verdict[]>();
  const rank = ({ change }: ChangeVerdicts): number => Number(change.kind !== 'merge');
  const steps = (texts.length ? changes : [])
    .toSorted((a, b) => rank(a) - rank(b))
    .map((verdicts) => ({ verdicts, ...textsOf(verdicts.change) }));
  for (const { verdicts, before, after } of steps) {
    const old = splitLines(before);
    for (const [start, end] of findDiffRanges(matchSequences(old, splitLines(after)), old.length))
      for (let index = start; index < end; index++)
        getOrInsert(removers, old[index] ?? '', () => []).push(verdicts.removed(index));
  }
  // Git's diff may also remove a line only to add it again nearby.
  const newest = steps.find(({ verdicts }) => rank(verdicts));
  const old = splitLines(newest?.before ?? '');
  return texts.map(
    (text) =>
      removers.get(text)?.pop() ?? (old.includes(text) ? newest?.verdicts.removed(old.indexOf(text)) : undefined),
  );
}

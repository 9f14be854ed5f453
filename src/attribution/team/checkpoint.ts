// A checkpoint holds an agent's own log, so its edits are matched like the user's. But a checkpoint is incomplete and
// anyone can write one, so only its matches by content count, and only for a commit that names it.
import type { EditBasis } from '../../model/basis.ts';
import { unmarkId } from '../../model/checkpoint.ts';
import type { Edit } from '../../model/edit.ts';
import type { Verdict } from '../../model/verdict.ts';
import { getOrInsert } from '../../util/collections.ts';
import { sortEdits } from '../candidates.ts';
import { type ChangeInfo, descends, type EditMatches, hasText, type LineMatch } from '../change.ts';

export interface CheckpointMatch extends LineMatch {
  shared: NonNullable<Verdict['shared']>;
}

/** What checkpoints say about one change. It has the fields of `EditMatches` that name lines. */
export interface CheckpointMatches extends Pick<EditMatches, 'editRows'> {
  added: ReadonlyMap<number, CheckpointMatch>;
  removed: ReadonlyMap<number, CheckpointMatch>;
  wholeChangeMatch: CheckpointMatch | undefined;
  /** The match of the edit that changed the file last, unless a person may have come after it. */
  last: CheckpointMatch | undefined;
}

const BY_TIME: readonly EditBasis[] = ['command', 'time', 'saved-later', 'hidden-layout'];

/**
 * Returns the edits that can be looked for, oldest first. The checkpoints of a squash repeat each other's edits, and
 * each edit counts once.
 */
export function usableEdits(edits: readonly Edit[]): Edit[] {
  const copies = new Map<string, Edit[]>();
  for (const edit of edits.filter((one) => hasText(one) || one.content.form === 'restore')) {
    const key = `${unmarkId(edit.event)} ${edit.path}`;
    const [first] = getOrInsert(copies, key, () => []);
    // All edits of one copy of a call are kept, since a call can edit a file several times. A copy that knows the
    // outcome replaces one that does not.
    if (!first || first.event === edit.event) copies.get(key)?.push(edit);
    else if (first.outcome === 'unknown' && edit.outcome !== 'unknown') copies.set(key, [edit]);
  }
  return sortEdits([...copies.values()].flat());
}

/**
 * Returns the changes, ancestors first, as the agent's owner would see them: as their own, and as the file's only ones.
 */
export function asOwnersChanges(changes: readonly ChangeInfo[]): ChangeInfo[] {
  return changes.map((change, index) => ({
    ...change,
    byUser: true,
    committedByUser: true,
    index,
    ancestors: changes.reduce((bits, other, at) => (descends(change, other) ? bits | (1n << BigInt(at)) : bits), 0n),
  }));
}

/** Keeps the matches that rest on text. A match from a checkpoint whose owner is not known is only a guess. */
export function trustMatches(
  { added, editRows, removed, wholeChangeMatch, latest, personMayBeLast }: EditMatches,
  describe: (edit: Edit) => Verdict['shared'],
): CheckpointMatches {
  const trusted = new Map<LineMatch, CheckpointMatch | null>();
  const trust = (match: LineMatch | undefined): CheckpointMatch | undefined => {
    if (!match || match.actor === 'unknown' || BY_TIME.includes(match.basis)) return undefined;
    const make = (): CheckpointMatch | null => {
      const shared = describe(match.edit);
      return shared && { ...match, shared, confidence: shared.isAnonymous ? 'likely' : match.confidence };
    };
    return getOrInsert(trusted, match, make) ?? undefined;
  };
  const trustAll = (matches: ReadonlyMap<number, LineMatch>): Map<number, CheckpointMatch> => {
    const kept = new Map<number, CheckpointMatch>();
    for (const [index, match] of matches) {
      const one = trust(match);
      if (one) kept.set(index, one);
    }
    return kept;
  };
  return {
    added: trustAll(added),
    editRows,
    removed: trustAll(removed),
    wholeChangeMatch: trust(wholeChangeMatch),
    last: personMayBeLast ? undefined : trust(latest),
  };
}

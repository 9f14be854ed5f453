import type { ChangeInfo, ChangeTexts } from '../../attribution/change.ts';
import { findPresentBlobs, readTexts } from '../../git/blobs.ts';
import { isPartialClone, type Repository } from '../../git/repository.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import type { Commit } from '../../model/verdict.ts';
import { unique } from '../../util/collections.ts';
import type { RepoSnapshot, Snapshot } from '../snapshot.ts';

/** The texts of a change that is judged as a whole. */
export const NO_TEXTS: ChangeTexts = { before: '', after: '' };

/** Describes a change as attribution takes it. `index` and `ancestors` are zero until `FileLog` sets them. */
export function describeChange({ user, isUser }: Snapshot, ref: ChangeRef, commit: Commit | null): ChangeInfo {
  const { uncommitted } = ref;
  const authored = commit?.authored ?? Date.now();
  const author = (commit?.author ?? user).email;
  return {
    ref,
    commit,
    kind: uncommitted?.kind ?? (ref.isMerge ? 'merge' : 'commit'),
    deletesFile: uncommitted ? uncommitted.text === null : ref.after === null,
    renamesFile: ref.oldPath !== ref.path,
    authored,
    committed: commit?.committed ?? authored,
    modified: uncommitted?.modified ?? null,
    author,
    byUser: !commit || isUser(commit.author),
    committedByUser: !commit || isUser(commit.committer),
    identity: commit ? `${authored} ${author} ${commit.subject}` : 'uncommitted',
    index: 0,
    ancestors: 0n,
  };
}

/** Reads the texts of all the changes with one git process. */
export async function readChangeTexts(
  repository: Repository,
  changes: readonly { ref: ChangeRef }[],
): Promise<(change: { ref: ChangeRef }) => ChangeTexts> {
  const names = changes.flatMap(({ ref }) => [ref.before, ref.after]).filter((name) => name !== null);
  const texts = await readTexts(repository, names);
  return ({ ref: { before, after, uncommitted } }) => ({
    before: texts.get(before ?? '') ?? '',
    after: uncommitted?.text ?? texts.get(after ?? '') ?? '',
  });
}

/** Finds the ids of the changes' blobs that a partial clone has not fetched. */
export async function findMissingVersions(
  { repository, config }: RepoSnapshot,
  changes: readonly ChangeInfo[],
): Promise<Set<string | null>> {
  if (changes.length === 0 || !isPartialClone(config)) return new Set();
  const ids = unique(changes.flatMap(({ ref }) => [ref.before ?? '', ref.after ?? ''])).filter((id) =>
    /^\w+$/.test(id),
  );
  const present = await findPresentBlobs(repository, ids);
  return new Set(ids.filter((id) => !present.has(id)));
}

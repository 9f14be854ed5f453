import type { Candidate, ChangeInfo } from '../attribution/change.ts';
import { editsBeforeRename, type FormerName, findFittingNames } from '../attribution/renames.ts';
import { readBlobs } from '../git/blobs.ts';
import { readCommits } from '../git/log.ts';
import { listDeleted } from '../git/working-tree/files.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { vanishedNames } from '../snapshot/evidence/vanished-names.ts';
import { readChangeTexts } from '../snapshot/history/change-loader.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { groupBy, unique } from '../util/collections.ts';

/**
 * Finds, for each change that adds a file, the edits made to the file under another name. Git misses a rename once the
 * file has changed much, and never sees one that came before the first commit.
 */
export async function findEditsUnderFormerNames(
  snapshot: RepoSnapshot,
  additions: readonly ChangeInfo[],
): Promise<Map<ChangeInfo, Candidate[]>> {
  const edits = new Map<ChangeInfo, Candidate[]>();
  if (additions.length === 0) return edits;
  for (const [addition, former] of await findFormerNames(snapshot, additions))
    edits.set(
      addition,
      (await Promise.all(former.map((name) => findEditsBeforeRename(snapshot, name, addition)))).flat(),
    );
  return edits;
}

async function findFormerNames(
  snapshot: RepoSnapshot,
  additions: readonly ChangeInfo[],
): Promise<[ChangeInfo, FormerName[]][]> {
  const { repository } = snapshot;
  const [commits, uncommitted] = await Promise.all([
    readCommits(repository, unique(additions.flatMap(({ commit }) => commit?.id ?? [])), { withFiles: true }),
    additions.some(({ commit }) => !commit) ? listDeleted(repository) : [],
  ]);
  const deletions = new Map(
    commits.map(({ id, files }) => [id, files.filter((file) => file.status === 'deleted').map((file) => file.path)]),
  );
  const suspects = new Map<ChangeInfo, Map<FormerName, Candidate[]>>();
  for (const [commit, group] of groupBy(additions, ({ ref }) => ref.commit)) {
    const deleted = new Set(commit ? deletions.get(commit) : uncommitted);
    const edited = new Map<FormerName, Candidate[]>();
    for (const name of unique([...deleted, ...vanishedNames(snapshot)])) {
      const former = { name, wasDeleted: deleted.has(name) };
      const edits = await findEditsBeforeRename(snapshot, former, group[0] as ChangeInfo);
      if (edits.length) edited.set(former, edits);
    }
    if (edited.size) for (const addition of group) suspects.set(addition, edited);
  }
  const textsOf = await readChangeTexts(repository, [...suspects.keys()]);
  const fitting = additions.map((one): [ChangeInfo, FormerName[]] => [
    one,
    findFittingNames(one.ref.path, textsOf(one).after, suspects.get(one) ?? new Map()),
  ]);
  // A file that the commit still has was copied, not renamed, whatever became of it later.
  const inCommit = ({ ref }: ChangeInfo, { name }: FormerName): string => `${ref.commit}:${name}`;
  const remaining = await readBlobs(
    repository,
    fitting.flatMap(([one, names]) => (one.commit ? names.map((name) => inCommit(one, name)) : [])),
  );
  return fitting.map(([one, names]) => [one, names.filter((name) => !remaining.has(inCommit(one, name)))]);
}

async function findEditsBeforeRename(
  snapshot: RepoSnapshot,
  former: FormerName,
  addition: ChangeInfo,
): Promise<Candidate[]> {
  return editsBeforeRename(await findCandidates(snapshot, [former.name]), former, addition);
}

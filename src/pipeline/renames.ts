import type { Candidate } from '../attribution/change.ts';
import { linesLeftBy, shareFinder } from '../attribution/similarity.ts';
import { MAX_COMMIT_DELAY_MS } from '../attribution/thresholds.ts';
import { readBlobs, readTexts } from '../git/blobs.ts';
import { listDeleted } from '../git/files.ts';
import { readCommits } from '../git/log.ts';
import type { Commit } from '../model/verdict.ts';
import { editedNamesUnder } from '../store/edits.ts';
import { groupBy, unique } from '../util/collections.ts';
import { statIfThere } from '../util/fs.ts';
import { hashOf } from '../util/hash.ts';
import { baseName } from '../util/paths.ts';
import type { ChangeRef } from './change-ref.ts';
import { findCandidates } from './evidence/candidates.ts';
import { keepAnswer, recallAnswer } from './kept-answers.ts';
import { perSnapshot, type RepoSnapshot } from './snapshot.ts';

/** This much of one edit has to be in the new file. */
const LEAST_SHARE = 0.5;

interface FormerName {
  name: string;
  /** By the same change that added the new one. */
  wasDeleted: boolean;
}

interface Suspect {
  former: FormerName;
  /** The lines that each of its edits left. */
  samples: string[][];
}

/** A change that added a file. */
interface Addition {
  ref: ChangeRef;
  commit: Commit | null;
}

/** Names that Claude wrote to in a checkout and that are not there any more. */
const vanishedNames = perSnapshot(({ store, worktrees }) =>
  unique(worktrees.flatMap((root) => editedNamesUnder(store, root).filter((name) => !statIfThere(`${root}/${name}`)))),
);

const vanishedPrint = perSnapshot((snapshot) => hashOf(vanishedNames(snapshot).join('\0')));

/**
 * The edits made to each new file under another name. Git misses a rename once the file has changed much, and never
 * sees one that came before the first commit.
 */
export async function editsUnderFormerNames(
  snapshot: RepoSnapshot,
  additions: readonly Addition[],
): Promise<Map<Addition, Candidate[]>> {
  const questionOf = ({ ref }: Addition): string => `former names of ${ref.path}`;
  const names = new Map(
    additions.map((one) => [
      one,
      one.commit
        ? recallAnswer<FormerName[]>(snapshot, one.commit, questionOf(one), vanishedPrint(snapshot))
        : undefined,
    ]),
  );
  const found = await findFormerNames(
    snapshot,
    additions.filter((addition) => !names.get(addition)),
  );
  snapshot.store.batch(() => {
    for (const [one, answer] of found)
      if (one.commit) keepAnswer(snapshot, one.commit, questionOf(one), answer, vanishedPrint(snapshot));
  });
  const edits = new Map<Addition, Candidate[]>();
  for (const addition of additions) {
    const former = names.get(addition) ?? found.get(addition) ?? [];
    edits.set(addition, (await Promise.all(former.map((name) => editsBefore(snapshot, name, addition)))).flat());
  }
  return edits;
}

async function findFormerNames(snapshot: RepoSnapshot, additions: Addition[]): Promise<Map<Addition, FormerName[]>> {
  if (additions.length === 0) return new Map();
  const { repository } = snapshot;
  const [commits, uncommitted] = await Promise.all([
    readCommits(repository, unique(additions.flatMap(({ commit }) => commit?.id ?? [])), { withFiles: true }),
    additions.some(({ commit }) => !commit) ? listDeleted(repository) : [],
  ]);
  const deletions = new Map(
    commits.map(({ id, files }) => [id, files.filter((file) => file.status === 'deleted').map((file) => file.path)]),
  );
  const suspects = new Map<Addition, Suspect[]>();
  for (const group of groupBy(additions, ({ commit }) => commit?.id).values()) {
    const [addition] = group as [Addition];
    const deleted = new Set(addition.commit ? deletions.get(addition.commit.id) : uncommitted);
    const edited: Suspect[] = [];
    for (const name of unique([...deleted, ...vanishedNames(snapshot)])) {
      const former = { name, wasDeleted: deleted.has(name) };
      const edits = await editsBefore(snapshot, former, addition);
      if (edits.length) edited.push({ former, samples: edits.map((edit) => linesLeftBy(edit.content)) });
    }
    if (edited.length) for (const one of group) suspects.set(one, edited);
  }
  const texts = await readTexts(
    repository,
    [...suspects.keys()].flatMap(({ ref }) => ref.after ?? []),
  );
  const fitting = additions.map((addition): [Addition, FormerName[]] => {
    const { path, after, uncommitted } = addition.ref;
    const text = uncommitted?.text ?? texts.get(after ?? '') ?? '';
    const others = (suspects.get(addition) ?? []).filter(({ former }) => former.name !== path);
    const shareOf = shareFinder(path, [text]);
    const fits = ({ former, samples }: Suspect): boolean => {
      const share = shareOf(samples, LEAST_SHARE);
      return share === null ? former.wasDeleted && baseName(former.name) === baseName(path) : share >= LEAST_SHARE;
    };
    return [addition, others.filter(fits).map(({ former }) => former)];
  });
  // A file that the commit still has was copied, not renamed, whatever became of it later.
  const inCommit = ({ commit }: Addition, { name }: FormerName): string => `${commit?.id}:${name}`;
  const remaining = await readBlobs(
    repository,
    fitting.flatMap(([one, names]) => (one.commit ? names.map((name) => inCommit(one, name)) : [])),
  );
  return new Map(fitting.map(([one, names]) => [one, names.filter((name) => !remaining.has(inCommit(one, name)))]));
}

async function editsBefore(
  snapshot: RepoSnapshot,
  { name, wasDeleted }: FormerName,
  { commit }: Addition,
): Promise<Candidate[]> {
  const until = commit ? commit.committed + 1000 : Date.now();
  const since = wasDeleted ? 0 : (commit?.authored ?? until) - MAX_COMMIT_DELAY_MS;
  return (await findCandidates(snapshot, [name])).filter(
    (edit) => since <= edit.time && edit.time < until && edit.content.form !== 'delete',
  );
}

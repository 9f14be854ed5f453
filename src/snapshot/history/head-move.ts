import { logLatest } from '../../git/log.ts';
import { groupBy } from '../../util/collections.ts';
import { perSnapshot } from '../snapshot.ts';
import { wholeCommits } from './commits.ts';

export interface MovedCommit {
  /** False for a commit that only the old tip had, as after an amend, a rebase or a switch. */
  isNew: boolean;
  /** The earlier of the commit's author time and commit time. */
  time: number;
  /** The files that differ from any one of its parents. */
  paths: Set<string>;
}

/** How the history behind one commit differs from that behind another. */
export interface HeadMove {
  commits: MovedCommit[];
  /** The ids of the commits that only the new tip has. */
  newCommits: ReadonlySet<string>;
  /** The newest commit on both first-parent lines. Null when they part further back than `commits` show. */
  base: string | null;
  /** The newest commit on the old first-parent line that the new history has too. */
  oldBase: string;
}

/** Compares the histories behind `from` and `to`. Returns null when the old commit is gone, or too far away. */
export const readHeadMove = perSnapshot(async (snapshot, from: string, to: string): Promise<HeadMove | null> => {
  // `log.diffMerges` can make `-m` compare a merge with its first parent alone. A git that knows the setting has the
  // longer flag too.
  const merges = snapshot.config.has('log.diffmerges') ? '--diff-merges=separate' : '-m';
  const logged = from === to ? [] : await logLatest(snapshot.repository, [`${from}...${to}`], [merges]);
  if (!logged) return null;
  // A merge is listed once for each parent, which is not how the index of history takes it.
  for (const commit of logged) if (commit.parents.length < 2) wholeCommits(snapshot).set(commit.id, commit);
  const byId = groupBy(logged, ({ id }) => id);
  const parentsOf = (id: string): string[] => byId.get(id)?.[0]?.parents ?? [];
  const newCommits = new Set(byId.has(to) ? [to] : []);
  for (const id of newCommits) for (const parent of parentsOf(id)) if (byId.has(parent)) newCommits.add(parent);
  const [oldBase, newBase] = [from, to].map((tip) => {
    let id: string | undefined = tip;
    while (id && byId.has(id)) id = parentsOf(id)[0];
    return id;
  });
  const commits = logged.map(({ id, authored, committed, files }) => ({
    isNew: newCommits.has(id),
    time: Math.min(authored, committed),
    paths: new Set(files.map(({ path }) => path)),
  }));
  return oldBase === undefined ? null : { commits, newCommits, base: oldBase === newBase ? oldBase : null, oldBase };
});

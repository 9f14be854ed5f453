import { isFiltered } from '../attribution/filtered.ts';
import { refsOfCommits } from '../git/changes/change-refs.ts';
import { logPathsSince } from '../git/log.ts';
import { listStashCommits } from '../git/refs.ts';
import { findRepository } from '../git/repository.ts';
import type { Edit } from '../model/edit.ts';
import { type BlamedChange, type ChangeSource, type JudgedChange, loadChanges } from '../pipeline/load-changes.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { unique } from '../util/collections.ts';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import { earliestCommitAfter } from '../util/git-time.ts';

/**
 * Where work can survive outside both the history in question and its files on disk. `elsewhere` is a commit on another
 * branch, local or remote-tracking. `uncommitted` is this worktree's index, or its files when a revision is asked
 * about.
 */
export type Whereabouts = 'uncommitted' | 'elsewhere' | 'other-worktree' | 'stashed';

export interface ChangeElsewhere extends JudgedChange {
  place: Whereabouts;
}

export function holdsEdit(verdicts: BlamedChange['verdicts'], edit: Edit): boolean {
  return verdicts.shows(edit) || verdicts.edits.some((used) => used.id === edit.id && isFiltered(used));
}

/**
 * Finds the changes to `paths` that hold any of the edits and lie outside the history of `commit`. A null `commit`
 * stands for HEAD together with the files on disk. Commits on branches come first in the result, and stashes last.
 */
export async function findElsewhere(
  snapshot: RepoSnapshot,
  commit: string | null,
  paths: string[],
  edits: readonly Edit[],
  lines?: ChangeSource['lines'],
): Promise<ChangeElsewhere[]> {
  if (edits.length === 0) return [];
  const { repository, worktrees } = snapshot;
  const roots = unique(edits.map(({ path }) => path)).map((path) => findEnclosingRepository(path));
  const [stashed, found] = await Promise.all([
    listStashCommits(repository),
    Promise.all(
      worktrees
        .filter((root) => root !== repository.root && roots.includes(root))
        .map((root) => findRepository(root, true)),
    ),
  ]);
  const others = found.filter((other) => other !== null);
  const tips = [...stashed, ...[repository, ...others].flatMap(({ head }) => head ?? [])];
  const known = commit ?? repository.head;
  const revisions = ['--ignore-missing', '--branches', '--remotes', ...tips, ...(known ? [`^${known}`] : [])];
  const since = edits.reduce(
    (first, { time, timed }) => Math.min(first, timed ? earliestCommitAfter(time) : 0),
    Infinity,
  );
  const loadCommitted = async (): Promise<ChangeElsewhere[]> => {
    const refs = refsOfCommits((await logPathsSince(repository, revisions, paths, since)).reverse());
    const changes = await loadChanges(snapshot, { changes: refs.filter(({ path }) => paths.includes(path)), lines });
    return changes.map((one) => ({ ...one, place: stashed.includes(one.ref.commit ?? '') ? 'stashed' : 'elsewhere' }));
  };
  const loadUncommitted = async (from: RepoSnapshot, kind: 'index' | 'worktree'): Promise<ChangeElsewhere[]> => {
    const changes = from.repository.bare ? [] : await loadChanges(from, { uncommitted: { kind, paths } });
    return changes.map((one) => ({ ...one, place: from === snapshot ? 'uncommitted' : 'other-worktree' }));
  };
  const changes = await Promise.all([
    loadCommitted(),
    loadUncommitted(snapshot, commit ? 'worktree' : 'index'),
    ...others.map((other) => {
      const roots = unique([other.root, ...worktrees]);
      return loadUncommitted({ ...snapshot, repository: other, worktrees: roots, memos: new Map() }, 'worktree');
    }),
  ]);
  const holding = changes.flat().filter(({ verdicts }) => edits.some((edit) => holdsEdit(verdicts, edit)));
  return holding.sort((a, b) => Number(a.place === 'stashed') - Number(b.place === 'stashed'));
}

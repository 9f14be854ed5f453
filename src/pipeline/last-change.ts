import { blobIdOf } from '../git/blobs.ts';
import { refOfDelta } from '../git/changes/change-refs.ts';
import { diffUncommitted } from '../git/changes/diff.ts';
import { type LoggedCommit, logPaths, MAX_WALKED_PATHS } from '../git/log.ts';
import type { Repository } from '../git/repository.ts';
import { listTree } from '../git/working-tree/files.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { cachedLog } from '../snapshot/history/cached-log.ts';
import { wholeCommits } from '../snapshot/history/commits.ts';
import type { Trace } from '../snapshot/history/line-origins.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import type { Target } from '../snapshot/targets.ts';
import { groupBy } from '../util/collections.ts';

export interface Traced extends Trace {
  target: Target;
}

/** For many files, one log of this many commits settles most of them. */
const RECENT_COMMITS = 3000;

/** Finds the latest change to each file, committed or not. `lastCommits` come from `findLastCommits`. */
export async function findLastChanges(
  repository: Repository,
  files: readonly Traced[],
  lastCommits: ReadonlyMap<string, ChangeRef>,
): Promise<Map<Target, ChangeRef | undefined>> {
  const differing = files.filter(
    ({ uncommitted, target: { path, bytes } }) =>
      uncommitted && (bytes && blobIdOf(repository, bytes)) !== (lastCommits.get(path)?.after ?? null),
  );
  const isPlainlyDirty = ({ target: { path, bytes, isUnsaved }, lines }: Traced): boolean =>
    isUnsaved || !bytes || !lastCommits.get(path)?.after || lines.some(({ ref }) => !ref.commit);
  // The other files may differ only in ways that git's filters, or its conversion of line endings, undo.
  const unsure = differing.filter((file) => !isPlainlyDirty(file)).map(({ target }) => target.path);
  const diffs = unsure.length ? await diffUncommitted(repository, 'worktree', unsure) : [];
  const modified = new Set(
    diffs.filter(({ patch, isOnlyTouched }) => !isOnlyTouched && patch?.ranges?.length !== 0).map(({ path }) => path),
  );
  const dirty = new Set(differing.filter((file) => isPlainlyDirty(file) || modified.has(file.target.path)));
  return new Map(
    files.map((file) => {
      const committed = dirty.has(file) ? undefined : lastCommits.get(file.target.path);
      return [file.target, committed ?? file.uncommitted ?? file.lines[0]?.ref];
    }),
  );
}

/** Finds the latest commit behind `tip` that changed each of the files. */
export async function findLastCommits(
  snapshot: RepoSnapshot,
  tip: string | null,
  targets: readonly Target[],
): Promise<Map<string, ChangeRef>> {
  const last = new Map<string, ChangeRef>();
  if (!tip) return last;
  const take = ({ id, files }: Pick<LoggedCommit, 'id' | 'files'>): void => {
    for (const file of files) if (!last.has(file.path)) last.set(file.path, refOfDelta(id, file));
  };
  // The commits since a record was made have been read already, and up to the first merge the newest change is the last.
  const whole = wholeCommits(snapshot);
  for (let commit = whole.get(tip); commit?.parents.length === 1; commit = whole.get(commit.parents[0] as string))
    take(commit);
  const rest = targets.filter(({ path }) => !last.has(path));
  const open = rest.length > MAX_WALKED_PATHS ? await takeFromRecent(snapshot, tip, rest, last) : rest;
  const logs = await Promise.all(
    open.map(({ path }) => cachedLog(snapshot, logPaths, tip, [path], ['--no-renames', '-1'])),
  );
  for (const commit of logs.flat()) take(commit);
  return last;
}

/**
 * Adds to `last` each file whose text at `tip` came from exactly one recent commit. Returns the targets that still need
 * a log of their own.
 */
async function takeFromRecent(
  snapshot: RepoSnapshot,
  tip: string,
  targets: readonly Target[],
  last: Map<string, ChangeRef>,
): Promise<Target[]> {
  const [commits, tree] = await Promise.all([
    cachedLog(snapshot, logPaths, tip, [''], ['--no-renames', `-${RECENT_COMMITS}`]),
    listTree(snapshot.repository, tip),
  ]);
  const final = groupBy(
    commits.flatMap(({ id, files }) =>
      files.flatMap((file) => (file.newBlob === (tree.get(file.path) ?? null) ? refOfDelta(id, file) : [])),
    ),
    ({ path }) => path,
  );
  return targets.filter(({ path, bytes }) => {
    const [ref, other] = final.get(path) ?? [];
    if (ref && !other) last.set(path, ref);
    // A file that is new since `tip` has no last commit.
    return ref ? other !== undefined : commits.length === RECENT_COMMITS && (tree.has(path) || !bytes);
  });
}

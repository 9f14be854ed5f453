import { blobIdOf, readBlobs } from '../git/blobs.ts';
import { refOfDelta } from '../git/changes/change-refs.ts';
import { findModified } from '../git/changes/diff.ts';
import { logPaths, MAX_WALKED_PATHS } from '../git/log.ts';
import type { Repository } from '../git/repository.ts';
import { listTree } from '../git/working-tree/files.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { cachedLog } from '../snapshot/history/cached-log.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import type { Target } from '../snapshot/targets.ts';
import { groupBy } from '../util/collections.ts';
import { decodeText, TOO_LARGE } from '../util/text.ts';
import type { Trace } from './line-origins.ts';

export interface Traced extends Trace {
  target: Target;
}

/** For many files, one log of this many commits settles most of them. */
const RECENT_COMMITS = 3000;

/** The latest change to each file, committed or not. `lastCommits` come from `findLastCommits`. */
export async function findLastChanges(
  repository: Repository,
  files: readonly Traced[],
  lastCommits: ReadonlyMap<string, ChangeRef>,
): Promise<Map<Target, ChangeRef | undefined>> {
  const isAsCommitted = ({ target: { path, bytes } }: Traced): boolean =>
    bytes !== null && blobIdOf(repository, bytes) === lastCommits.get(path)?.after;
  const dirty = await findDirty(
    repository,
    files.filter((file) => file.uncommitted && !isAsCommitted(file)),
  );
  return new Map(
    files.map((file) => {
      const committed = dirty.has(file) ? undefined : lastCommits.get(file.target.path);
      return [file.target, committed ?? file.uncommitted ?? file.lines[0]?.ref];
    }),
  );
}

/** The latest commit behind `tip` that changed each of the files. */
export async function findLastCommits(
  snapshot: RepoSnapshot,
  tip: string | null,
  targets: readonly Target[],
): Promise<Map<string, ChangeRef>> {
  const last = new Map<string, ChangeRef>();
  if (!tip) return last;
  const open = targets.length > MAX_WALKED_PATHS ? await takeFromRecent(snapshot, tip, targets, last) : targets;
  const logs = await Promise.all(
    open.map(({ path }) => cachedLog(snapshot, logPaths, tip, [path], ['--no-renames', '-1'])),
  );
  for (const commit of logs.flat()) {
    for (const file of commit.files) if (!last.has(file.path)) last.set(file.path, refOfDelta(commit.id, file));
  }
  return last;
}

/** Fills in the files that just one recent commit left as they are at `tip`, and returns those that need their own log. */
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

async function findDirty(repository: Repository, files: Traced[]): Promise<Set<Traced>> {
  const nameOf = ({ target }: Traced): string => `${repository.head}:${target.path}`;
  const unsure = new Set(files.filter(({ lines }) => lines.every(({ ref }) => ref.commit)));
  const atHead = await readBlobs(repository, repository.head ? [...unsure].map(nameOf) : []);
  const onlyGitCanTell = (file: Traced): boolean => file.target.bytes === TOO_LARGE && atHead.has(nameOf(file));
  const modified = await findModified(
    repository,
    files.filter(onlyGitCanTell).map(({ target }) => target.path),
  );
  const isDirty = (file: Traced): boolean =>
    onlyGitCanTell(file)
      ? modified.has(file.target.path)
      : !unsure.has(file) || differs(file, atHead.get(nameOf(file)));
  return new Set(files.filter(isDirty));
}

function differs({ target, uncommitted }: Traced, atHead: Buffer | undefined): boolean {
  if (!target.bytes || !atHead) return Boolean(target.bytes) !== Boolean(atHead);
  if (target.bytes.equals(atHead)) return false;
  const [old, now] = [decodeText(atHead), uncommitted?.uncommitted?.text];
  // What git's line conversion undoes is no change. Blame's output always ends in a newline.
  return !old || (now !== old && now !== `${old}\n`) || target.bytes.at(-1) !== atHead.at(-1);
}

import { blobIdOf, readBlobs } from '../git/blobs.ts';
import { refOfDelta } from '../git/change-refs.ts';
import { findModified } from '../git/diff.ts';
import { logPaths } from '../git/log.ts';
import type { Repository } from '../git/repository.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { decodeText, TOO_LARGE } from '../util/text.ts';
import { cachedLog } from './history/cached-log.ts';
import type { Trace } from './history/line-origins.ts';
import type { RepoSnapshot } from './snapshot.ts';
import type { Target } from './targets.ts';

export interface Traced extends Trace {
  target: Target;
}

/** Up to this many files, a short log for each is quicker than a whole one for all. */
const FEW = 8;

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
  const names = targets.map((target) => target.path);
  const last = new Map<string, ChangeRef>();
  if (!tip || names.length === 0) return last;
  const logs = await Promise.all(
    names.length <= FEW
      ? names.map((name) => cachedLog(snapshot, logPaths, tip, [name], ['--no-renames', '-1']))
      : [cachedLog(snapshot, logPaths, tip, names, ['--no-renames', '--date-order'])],
  );
  for (const commit of logs.flat()) {
    for (const file of commit.files) if (!last.has(file.path)) last.set(file.path, refOfDelta(commit.id, file));
  }
  return last;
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

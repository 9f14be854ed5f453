import { blobIdOf, readBlobs } from '../git/blobs.ts';
import { differsFromHead } from '../git/files.ts';
import { logPaths } from '../git/log.ts';
import type { Repository } from '../git/repository.ts';
import { whileGitWorks } from '../git/run.ts';
import { decodeText, TOO_LARGE } from '../util/text.ts';
import { type ChangeRef, refOfDelta } from './change-ref.ts';
import type { Trace } from './history/line-origins.ts';
import type { Target } from './targets.ts';

export interface Traced extends Trace {
  target: Target;
}

/** Up to this many files, a short log for each is quicker than a whole one for all. */
const FEW = 8;

/** The latest change to each target, committed or not. Most of the work is done while they are still being traced. */
export async function findLastChanges(
  repository: Repository,
  tip: string | null,
  targets: readonly Target[],
  tracing: Promise<Traced[]>,
): Promise<Map<Target, ChangeRef | undefined>> {
  const [files, lastCommits, blobIds] = await Promise.all([
    tracing,
    findLastCommits(
      repository,
      tip,
      targets.map((target) => target.path),
    ),
    whileGitWorks(
      () =>
        new Map(targets.map((one) => [one, one.bytes && !one.commit ? blobIdOf(repository, one.bytes) : undefined])),
    ),
  ]);
  const isAsCommitted = ({ target }: Traced): boolean =>
    target.bytes !== null && blobIds.get(target) === lastCommits.get(target.path)?.after;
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
async function findLastCommits(
  repository: Repository,
  tip: string | null,
  names: readonly string[],
): Promise<Map<string, ChangeRef>> {
  const last = new Map<string, ChangeRef>();
  if (!tip || names.length === 0) return last;
  const logs = await Promise.all(
    names.length <= FEW
      ? names.map((name) => logPaths(repository, tip, [name], ['--no-renames', '-1']))
      : [logPaths(repository, tip, [...names], ['--no-renames', '--date-order'])],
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
  const answers = await Promise.all(
    files.map((file) => {
      const committed = atHead.get(nameOf(file));
      if (committed === TOO_LARGE && file.target.bytes === TOO_LARGE)
        return differsFromHead(repository, file.target.path);
      return !unsure.has(file) || differs(file, committed);
    }),
  );
  return new Set(files.filter((_, index) => answers[index]));
}

function differs({ target, uncommitted }: Traced, atHead: Buffer | undefined): boolean {
  if (!target.bytes || !atHead) return Boolean(target.bytes) !== Boolean(atHead);
  if (target.bytes.equals(atHead)) return false;
  const [old, now] = [decodeText(atHead), uncommitted?.uncommitted?.text];
  // What git's line conversion undoes is no change. Blame's output always ends in a newline.
  return !old || (now !== old && now !== `${old}\n`) || target.bytes.at(-1) !== atHead.at(-1);
}

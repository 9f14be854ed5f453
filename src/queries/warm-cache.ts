import type { CacheKey } from '../cache/cache.ts';
import type { BlameOptions } from '../git/blame/blame.ts';
import { listChangedOnDisk, listChangedSince } from '../git/changes/diff.ts';
import { isOff, isPartialClone } from '../git/repository.ts';
import { cancellable } from '../git/run.ts';
import { listWorkingFiles } from '../git/working-tree/files.ts';
import { listAgentVerdicts, MAX_CONTRIBUTORS, verdictsOf } from '../model/contributors.ts';
import type { Verdict } from '../model/verdict.ts';
import { blameFiles } from '../pipeline/blame-files.ts';
import { loadChanges } from '../pipeline/load-changes.ts';
import { filesAtHead } from '../snapshot/evidence/file-samples.ts';
import { findCheckouts } from '../snapshot/evidence/recorded-paths.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { readTextTarget, type TextTarget } from '../snapshot/targets.ts';
import { editedNamesUnder } from '../store/edits.ts';
import { unlessLocked } from '../store/lock.ts';
import { concat, unique } from '../util/collections.ts';
import { attempt } from '../util/errors.ts';
import { rankContributors } from './contributors.ts';
import { resolveBlameOptions } from './selection.ts';

const FILES_AT_ONCE = { first: 4, most: 128 };
const TIME_LIMIT_MS = 20_000;
const LOCK_FILE = 'prepare.lock';

/** The committed files that are still to be prepared, of those that changed up to `head`. */
interface Backlog {
  head: string;
  names: string[];
  /** The files that a run has started on. */
  tried: string[];
}

/**
 * Asks the questions about a repository that are likely to come next, so that their results are cached. The work is
 * optional, so it is skipped while another run is under way, and files left at the time limit wait for the next run.
 */
export async function prepare(snapshot: RepoSnapshot): Promise<void> {
  if (!mayPrepare(snapshot)) return;
  await unlessLocked(`${snapshot.store.folder}/${LOCK_FILE}`, async () => {
    const signal = AbortSignal.timeout(TIME_LIMIT_MS);
    await cancellable(signal, () => askAhead(snapshot)).catch((error: unknown) => {
      if (error !== signal.reason) throw error;
    });
    snapshot.cache.flush();
  });
}

async function askAhead(snapshot: RepoSnapshot): Promise<void> {
  const edited = await listEditedNames(snapshot);
  if (edited.size === 0) return;
  // A cached answer serves only a question with the same options, and even a plain blame has the revisions to ignore
  // among its options.
  const options = await resolveBlameOptions(snapshot, { folder: snapshot.repository.root });
  const uncommitted = (await findUncommitted(snapshot)).filter((name) => edited.has(name));
  await judgeAsStaged(snapshot, uncommitted);
  await blameBacklog(snapshot, edited, uncommitted, options);
}

/** Works out what the commit hook will say of the files once they are staged, the purposes of its sessions included. */
async function judgeAsStaged(snapshot: RepoSnapshot, uncommitted: readonly string[]): Promise<void> {
  const verdicts: Verdict[][] = [];
  for (const names of takeGrowingBatches([...uncommitted])) {
    const paths = readTargets(snapshot, names).map(({ path }) => path);
    if (paths.length === 0) continue;
    const scope = { kind: 'worktree', paths, asIfStaged: true } as const;
    for (const change of await loadChanges(snapshot, { uncommitted: scope, record: 'index' })) {
      const removed = change.removedLines.map(({ verdict }) => verdict);
      verdicts.push(listAgentVerdicts({ lines: change.lines, removed, lastTouched: change.verdicts.last() }));
    }
  }
  rankContributors(snapshot, concat(verdicts), { bySession: true });
}

/**
 * Blames the `uncommitted` files, and the files that commits have changed since the last run, and has the store remember
 * their purposes. The first run takes every edited file.
 */
async function blameBacklog(
  snapshot: RepoSnapshot,
  edited: ReadonlySet<string>,
  uncommitted: readonly string[],
  options: BlameOptions,
): Promise<void> {
  const { repository, cache } = snapshot;
  const { head } = repository;
  if (!head) return;
  const key: CacheKey = ['query', 'prepare backlog', repository.root];
  const left = cache.get<Backlog>(key);
  const changed = left && (left.head === head ? [] : await listChangedSince(repository, left.head));
  const all = unique([...uncommitted, ...(changed ?? (await filesAtHead(snapshot)).keys()), ...(left?.names ?? [])]);
  const waiting = all.filter((name) => edited.has(name));
  const tried = new Set(left?.tried);
  for (const names of takeGrowingBatches(waiting)) {
    // A file that the time limit interrupts gets only one more try, after the other files, because some files always
    // take too long.
    const again = names.filter((name) => !tried.has(name));
    for (const name of names) tried.add(name);
    cache.put(key, { head, names: [...waiting, ...again], tried: [...tried] } satisfies Backlog);
    cache.flush();
    for (const file of await blameFiles(snapshot, readTargets(snapshot, names), options))
      rankContributors(snapshot, verdictsOf([file]), { purposes: MAX_CONTRIBUTORS });
  }
  cache.put(key, { head, names: [], tried: [] } satisfies Backlog);
}

/**
 * Removes batches from `waiting` and yields them. The first batches are small, because in a large repository git can
 * take seconds over one file.
 */
function* takeGrowingBatches(waiting: string[]): Generator<string[]> {
  for (let count = FILES_AT_ONCE.first; waiting.length; count = Math.min(2 * count, FILES_AT_ONCE.most))
    yield waiting.splice(0, count);
}

/** A partial clone lacks the old versions that most answers need. */
function mayPrepare({ repository, config }: RepoSnapshot): boolean {
  return !repository.bare && !isPartialClone(config) && !isOff(config, 'cc-blame.prepare');
}

/** Reads the files that are text, and skips any that cannot be read. */
function readTargets(snapshot: RepoSnapshot, paths: string[]): TextTarget[] {
  return paths.flatMap((path) => attempt(() => readTextTarget(snapshot, path)) ?? []);
}

async function listEditedNames(snapshot: RepoSnapshot): Promise<Set<string>> {
  return new Set((await findCheckouts(snapshot)).flatMap((root) => editedNamesUnder(snapshot.store, root)));
}

/** Lists the files that may differ from HEAD. */
async function findUncommitted({ repository }: RepoSnapshot): Promise<string[]> {
  const [changed, untracked] = await Promise.all([
    listChangedOnDisk(repository),
    listWorkingFiles(repository, [''], { untrackedOnly: true }),
  ]);
  return unique([...changed.map(({ path }) => path), ...untracked.keys()]);
}

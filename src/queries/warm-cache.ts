import type { CacheKey } from '../cache/cache.ts';
import { blobIdOf } from '../git/blobs.ts';
import { listChangedOnDisk, listChangedSince } from '../git/changes/diff.ts';
import { isOff, isPartialClone } from '../git/repository.ts';
import { cancellable } from '../git/run.ts';
import { listWorkingFiles } from '../git/working-tree/files.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { uncommittedRef } from '../model/change-ref.ts';
import { blameFiles } from '../pipeline/blame-files.ts';
import { loadChanges } from '../pipeline/load-changes.ts';
import { filesAtHead } from '../snapshot/evidence/file-samples.ts';
import { findCheckouts } from '../snapshot/evidence/recorded-paths.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { readTextTarget, type TextTarget } from '../snapshot/targets.ts';
import { editedNamesUnder } from '../store/edits.ts';
import { unlessLocked } from '../store/lock.ts';
import { unique } from '../util/collections.ts';
import { decodeText } from '../util/text.ts';

const FILES_AT_ONCE = { first: 4, most: 128 };
const TIME_LIMIT_MS = 20_000;
const LOCK_FILE = 'prepare.lock';

/** The committed files that are still to be prepared, of those that changed up to `head`. */
interface Backlog {
  head: string;
  names: string[];
  /** Those that a run has started on. */
  tried: string[];
}

/**
 * Asks the questions about a repository that are likely to come next, so that their results are cached. Nobody asked
 * for this work, so it gives way to a run that is under way, and what is left at the time limit waits for the next.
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
  const edited = await editedNames(snapshot);
  if (edited.size === 0) return;
  const uncommitted = await findUncommitted(snapshot);
  for (const names of growingBatches([...uncommitted.keys()].filter((name) => edited.has(name)))) {
    const changes = readTargets(snapshot, names).flatMap((file) => asIfStaged(snapshot, file, uncommitted));
    await loadChanges(snapshot, { changes, lines: 'none' });
  }
  await blameBacklog(snapshot, edited);
}

/** The files that commits have changed since they were last prepared; the first time, all of them. */
async function blameBacklog(snapshot: RepoSnapshot, edited: ReadonlySet<string>): Promise<void> {
  const { repository, cache } = snapshot;
  const { head } = repository;
  if (!head) return;
  const key: CacheKey = ['query', 'prepare backlog', repository.root];
  const left = cache.get<Backlog>(key);
  const changed = left && (left.head === head ? [] : await listChangedSince(repository, left.head));
  const all = unique([...(changed ?? (await filesAtHead(snapshot)).keys()), ...(left?.names ?? [])]);
  const waiting = all.filter((name) => edited.has(name));
  const tried = new Set(left?.tried);
  for (const names of growingBatches(waiting)) {
    // Files that are cut short get one more try, after the others: some may always take too long.
    const again = names.filter((name) => !tried.has(name));
    for (const name of names) tried.add(name);
    cache.put(key, { head, names: [...waiting, ...again], tried: [...tried] } satisfies Backlog);
    cache.flush();
    await blameFiles(snapshot, readTargets(snapshot, names));
  }
  cache.put(key, { head, names: [], tried: [] } satisfies Backlog);
}

/** Takes each batch out of `waiting`. The first are small: in a large repository, git takes seconds over one file. */
function* growingBatches(waiting: string[]): Generator<string[]> {
  for (let count = FILES_AT_ONCE.first; waiting.length; count = Math.min(2 * count, FILES_AT_ONCE.most))
    yield waiting.splice(0, count);
}

/** A partial clone lacks the old versions that most answers need. */
function mayPrepare({ repository, config }: RepoSnapshot): boolean {
  return !repository.bare && !isPartialClone(config) && !isOff(config, 'cc-blame.prepare');
}

/** Those of the files that are text, and can be read. */
function readTargets(snapshot: RepoSnapshot, paths: string[]): TextTarget[] {
  return paths.flatMap((path) => {
    try {
      return readTextTarget(snapshot, path) ?? [];
    } catch {
      return [];
    }
  });
}

async function editedNames(snapshot: RepoSnapshot): Promise<Set<string>> {
  return new Set((await findCheckouts(snapshot)).flatMap((root) => editedNamesUnder(snapshot.store, root)));
}

/** For each file that may differ from HEAD, its blob there. */
async function findUncommitted({ repository }: RepoSnapshot): Promise<Map<string, string | null>> {
  const [changed, untracked] = await Promise.all([
    listChangedOnDisk(repository),
    listWorkingFiles(repository, [''], { untrackedOnly: true }),
  ]);
  const before = new Map<string, string | null>([...untracked.keys()].map((name) => [name, null]));
  for (const { path, oldBlob } of changed) before.set(path, oldBlob);
  return before;
}

/** The change that a report will ask about if the file is staged as it is now. */
function asIfStaged({ repository }: RepoSnapshot, file: TextTarget, blobs: Map<string, string | null>): ChangeRef[] {
  const { path, bytes, modified } = file;
  const [before, blob] = [blobs.get(path) ?? null, blobIdOf(repository, bytes)];
  return blob === before
    ? []
    : [uncommittedRef(path, before, { kind: 'index', text: decodeText(bytes), blob, modified })];
}

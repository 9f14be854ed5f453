import type { CacheKey } from '../cache/cache.ts';
import { blobIdOf } from '../git/blobs.ts';
import { listChangedOnDisk, listChangedSince } from '../git/diff.ts';
import { listWorkingFiles } from '../git/files.ts';
import { isOff } from '../git/repository.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { attributeChanges } from '../pipeline/attribute-changes.ts';
import { filesAtHead } from '../pipeline/evidence/file-samples.ts';
import { findCheckouts } from '../pipeline/evidence/recorded-paths.ts';
import { tipsOf } from '../pipeline/history/file-log.ts';
import type { RepoSnapshot } from '../pipeline/snapshot.ts';
import { readTextTarget, type TextTarget } from '../pipeline/targets.ts';
import { editedNamesUnder } from '../store/edits.ts';
import { decodeText } from '../util/text.ts';
import { countUnseenSurprises } from './activity/surprises.ts';
import { blameTargets } from './blame.ts';

const MAX_FILES_AT_ONCE = 128;
/** Nobody asked for this work, so what is left after this long waits until somebody does. */
const TIME_LIMIT_MS = 20_000;

/** Asks the questions about a repository that are likely to come next, so that their results are cached. */
export async function prepare(snapshot: RepoSnapshot): Promise<void> {
  if (!mayPrepare(snapshot)) return;
  const deadline = Date.now() + TIME_LIMIT_MS;
  const edited = await editedNames(snapshot);
  const inTime = async (names: Iterable<string>, ask: (names: string[]) => Promise<unknown>): Promise<void> => {
    const waiting = [...names].filter((name) => edited.has(name));
    // In a large repository, git takes seconds over one file.
    for (let count = 4; waiting.length && Date.now() < deadline; count = Math.min(2 * count, MAX_FILES_AT_ONCE)) {
      await ask(waiting.splice(0, count));
      snapshot.cache.flush();
    }
  };
  await countUnseenSurprises(snapshot);
  if (edited.size === 0) return;
  const uncommitted = await findUncommitted(snapshot);
  await inTime(uncommitted.keys(), (names) => {
    const changes = readTargets(snapshot, names).flatMap((file) => asIfStaged(snapshot, file, uncommitted));
    return attributeChanges(
      snapshot,
      tipsOf(snapshot, null),
      changes.map((change) => [change]),
    );
  });
  await inTime(await newlyCommitted(snapshot), (names) => blameTargets(snapshot, readTargets(snapshot, names)));
}

/** Git would fetch each old version that a partial clone lacks. */
function mayPrepare({ repository, config }: RepoSnapshot): boolean {
  const isPartial = [...config.keys()].some((key) => /^(?:remote\..*\.promisor|extensions\.partialclone)$/.test(key));
  return !repository.bare && !isPartial && !isOff(config, 'cc-blame.prepare');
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
  return new Set((await findCheckouts(snapshot)).roots.flatMap((root) => editedNamesUnder(snapshot.store, root)));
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
  const uncommitted = { kind: 'index', text: decodeText(bytes), blob, modified } as const;
  return blob === before ? [] : [{ commit: null, path, oldPath: path, before, after: null, uncommitted }];
}

/** The files that commits have changed since this was last asked; the first time, all of them. */
async function newlyCommitted(snapshot: RepoSnapshot): Promise<string[]> {
  const { repository, cache } = snapshot;
  const key: CacheKey = ['query', 'last prepared', repository.root];
  const since = cache.get<string>(key);
  if (!repository.head || repository.head === since) return [];
  cache.put(key, repository.head);
  return (since && (await listChangedSince(repository, since))) || [...(await filesAtHead(snapshot)).keys()];
}

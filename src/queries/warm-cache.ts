import { blobIdOf } from '../git/blobs.ts';
import { listChangedOnDisk, listChangedSince } from '../git/diff.ts';
import { listWorkingFiles } from '../git/files.ts';
import { isOff } from '../git/repository.ts';
import { Explainer } from '../pipeline/attribute-changes.ts';
import type { ChangeRef } from '../pipeline/change-ref.ts';
import { filesAtHead } from '../pipeline/evidence/checkouts.ts';
import { checkoutRoots } from '../pipeline/evidence/recorded-paths.ts';
import type { RepoSnapshot } from '../pipeline/snapshot.ts';
import { readTextTarget, type TextTarget } from '../pipeline/targets.ts';
import { editedNamesUnder } from '../store/edits.ts';
import { readValue, WORKINGS, writeValue } from '../store/kv.ts';
import { BUILD } from '../util/build.ts';
import { hashOf } from '../util/hash.ts';
import { decodeText } from '../util/text.ts';
import { countUnseenSurprises } from './activity/surprises.ts';
import { blameTargets, tipsOf } from './blame.ts';

const MOST_FILES_AT_ONCE = 128;
/** Nobody asked for this work, so what is left after this long waits until somebody does. In milliseconds. */
const LONGEST = 20_000;

/** Asks the questions about a repository that are likely to come next, so that their results are kept. */
export async function prepare(snapshot: RepoSnapshot): Promise<void> {
  if (!mayPrepare(snapshot)) return;
  const deadline = Date.now() + LONGEST;
  const edited = await editedNames(snapshot);
  const inTime = async (names: Iterable<string>, ask: (names: string[]) => Promise<unknown>): Promise<void> => {
    const waiting = [...names].filter((name) => edited.has(name));
    // In a large repository, git takes seconds over one file.
    for (let count = 4; waiting.length && Date.now() < deadline; count = Math.min(2 * count, MOST_FILES_AT_ONCE))
      await ask(waiting.splice(0, count));
  };
  await countUnseenSurprises(snapshot);
  if (edited.size === 0) return;
  const explainer = new Explainer(snapshot, tipsOf(snapshot, null));
  const uncommitted = await findUncommitted(snapshot);
  await inTime(uncommitted.keys(), (names) => {
    const changes = readTargets(snapshot, names).flatMap((file) => asIfStaged(snapshot, file, uncommitted));
    return explainer.explain(changes.map((change) => [change]));
  });
  const committed = await newlyCommitted(snapshot);
  await inTime(committed, async (names) => explainer.workAhead(await explainer.changesSince(names, 0)));
  await inTime(committed, (names) => blameTargets(snapshot, readTargets(snapshot, names)));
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
  return new Set((await checkoutRoots(snapshot)).flatMap((root) => editedNamesUnder(snapshot.store, root)));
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
  const { repository, store } = snapshot;
  const key = `prepared ${hashOf(repository.root)}`;
  const last = readValue<{ build: string; head: string }>(store, WORKINGS, key);
  const since = last?.build === BUILD ? last.head : null;
  if (!repository.head || repository.head === since) return [];
  writeValue(store, WORKINGS, key, { build: BUILD, head: repository.head });
  return (since && (await listChangedSince(repository, since))) || [...(await filesAtHead(snapshot)).keys()];
}

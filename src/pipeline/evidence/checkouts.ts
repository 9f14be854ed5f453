import path from 'node:path';
import {
  matchesAsItIs,
  matchesVersions,
  type NameSample,
  sampleNames,
  sessionMatches,
} from '../../attribution/checkout-match.ts';
import type { CacheKey } from '../../cache/cache.ts';
import { historyStart, isClone } from '../../git/clones.ts';
import type { Edit } from '../../model/edit.ts';
import { countEditsUnder, editedNamesUnder, sessionsUnder } from '../../store/edits.ts';
import { readValue, readValues, writeValue } from '../../store/kv.ts';
import { entry, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { pathWithin } from '../../util/paths.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { addCommittedVersions, filesAtHead, sampleFiles } from './file-samples.ts';

/** `all` of a folder's sessions worked on this repository, or only those listed. */
export type CheckoutSessions = 'all' | string[];

const TOPIC = 'checkouts';

const answers = perSnapshot(() => new Map<string, Promise<CheckoutSessions>>());

/** Another repository may later be made at the same path. */
export const repositoryKey = perSnapshot(
  ({ repository: { commonFolder } }) => `${statIfThere(commonFolder)?.birthtimeMs} ${commonFolder}\n`,
);

/** The folders that were found to be checkouts. That is evidence, which may not be had again, so the store keeps it. */
export function knownCheckouts(snapshot: RepoSnapshot): string[] {
  const prefix = repositoryKey(snapshot);
  return [...readValues(snapshot.store, TOPIC)].flatMap(([key, value]) =>
    value === true && key.startsWith(prefix) ? key.slice(prefix.length) : [],
  );
}

/**
 * For which sessions `root`, under which a file called `name` was edited, was a checkout of this repository: a moved
 * folder, a deleted worktree, another clone, another machine's, or a path that held several projects in turn.
 */
export async function sessionsInCheckout(
  snapshot: RepoSnapshot,
  root: string,
  name: string,
): Promise<CheckoutSessions> {
  if (snapshot.worktrees.includes(root)) return 'all';
  return entry(answers(snapshot), root, async () => {
    const { store } = snapshot;
    const key = repositoryKey(snapshot) + root;
    const stored = readValue<unknown>(store, TOPIC, key);
    if (stored === true) return 'all';
    const found = await check(snapshot, root, name);
    const earlier: string[] = Array.isArray(stored) ? stored : [];
    const sessions = found === 'all' ? found : unique([...earlier, ...found]);
    if (sessions === 'all' || sessions.length > earlier.length)
      writeValue(store, TOPIC, key, sessions === 'all' || sessions);
    return sessions;
  });
}

/** When the repository that is at `root` today was made there. Infinite when there is none. */
export function madeAt(root: string): number {
  return statIfThere(`${root}/.git`)?.birthtimeMs ?? Infinity;
}

async function check(snapshot: RepoSnapshot, root: string, asked: string): Promise<CheckoutSessions> {
  const { repository, store, cache } = snapshot;
  const edited = editedNamesUnder(store, root);
  // A file that is asked about is compared even when it is gone.
  const saved = new Map(edited.map((name) => [name, statIfThere(`${repository.root}/${name}`)?.mtimeMs]));
  const common = edited.filter((name) => saved.get(name) !== undefined || name === asked);
  const key: CacheKey = ['query', 'checkout', repositoryKey(snapshot), root, common, countEditsUnder(store, root)];
  const refusedKey: CacheKey = [...key, [...saved.values()]];
  if (cache.get(refusedKey)) return [];

  // Once history has been searched in vain, only the text on disk is new.
  const searched = cache.get<{ isOther: boolean }>(key);
  const onDisk = searched ? !searched.isOther && null : await checkOnDisk(snapshot, root, asked);
  if (onDisk) return 'all';
  const tree = searched || onDisk === false ? null : await filesAtHead(snapshot);
  const isHere = (name: string): boolean => common.includes(name) || Boolean(tree?.has(name));
  if (onDisk === null && (await matchesWhole(snapshot, root, sampleNames(edited, isHere), !searched))) return 'all';

  let matching = sessionsUnder(store, root).filter(({ session, last, names }) => {
    const sample = sampleNames(names, isHere);
    const isEarlier = onDisk === null || (last < madeAt(root) && madeAt(root) < Infinity);
    return isEarlier && sessionMatches(sampleFiles(snapshot, root, sample.names, session), sample);
  });
  // Another project is there now. It may share text with this one, so only sessions from before it began count.
  const otherBegan = onDisk === false && matching.length ? await historyStart(root) : Infinity;
  matching = matching.filter(({ last }) => last < otherBegan);
  cache.put(key, { isOther: onDisk === false });
  if (matching.length === 0) cache.put(refusedKey, true);
  return matching.map(({ session }) => session);
}

/** Null when what is at `root` today does not settle it. */
async function checkOnDisk({ repository }: RepoSnapshot, root: string, name: string): Promise<boolean | null> {
  if (statIfThere(`${root}/.git`)) return isClone(repository, root);
  if (!statIfThere(`${root}/${name}`)) return null;
  for (let folder = root; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (statIfThere(`${folder}/.git`)) return false;
  }
  return null;
}

async function matchesWhole(
  snapshot: RepoSnapshot,
  root: string,
  sample: NameSample,
  searchesHistory: boolean,
): Promise<boolean> {
  const files = sampleFiles(snapshot, root, sample.names);
  // A log that is kept in the repository is about the repository, whatever its owner calls the folder.
  const isOwnLog = ({ log }: Edit): boolean => Boolean(log && pathWithin(snapshot.repository.root, log));
  if (sample.hasCommonNames && files.some(({ edits }) => edits.some(isOwnLog))) return true;
  if (matchesAsItIs(files)) return true;
  if (searchesHistory) await addCommittedVersions(snapshot, files);
  return matchesVersions(files, sample);
}

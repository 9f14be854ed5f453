import {
  matchesAsItIs,
  matchesVersions,
  type NameSample,
  pickSample,
  type SampledFile,
  sampleNames,
  sessionMatches,
} from '../../attribution/checkout-match.ts';
import type { CacheKey } from '../../cache/cache.ts';
import { findHistoryStart, findRelation, type Relation } from '../../git/working-tree/clones.ts';
import type { Edit } from '../../model/edit.ts';
import { countEditsUnder, editedNamesUnder, sessionsUnder } from '../../store/edits.ts';
import { getOrInsert, unique } from '../../util/collections.ts';
import { findEnclosingRepository } from '../../util/enclosing-repository.ts';
import { statIfThere } from '../../util/fs.ts';
import { pathWithin } from '../../util/paths.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { addCommittedVersions, filesAtHead, sampleFiles, savedAt } from './file-samples.ts';
import { notesOn, repositoryKey, writeNotes } from './repository-notes.ts';
import { isStillUnrelated, markUnrelated } from './unrelated-folders.ts';

/** `all` of a folder's sessions worked on this repository, or only those listed. */
export type CheckoutSessions = 'all' | string[];

const answers = perSnapshot(() => new Map<string, Promise<CheckoutSessions>>());

export const relationAt = perSnapshot(({ repository }, root: string) => findRelation(repository, root));

/** Lists the folders that were found to be checkouts. */
export function knownCheckouts(snapshot: RepoSnapshot): string[] {
  return [...notesOn(snapshot, 'checkouts')].flatMap(([root, value]) => (value === true ? root : [])).sort();
}

/**
 * Finds the sessions for which `root` was a checkout of this repository: a moved folder, a deleted worktree, another
 * clone, another machine's, or a path that held several projects in turn. `names` are files that were edited below
 * `root`.
 */
export async function findSessionsInCheckout(
  snapshot: RepoSnapshot,
  root: string,
  names: readonly string[],
): Promise<CheckoutSessions> {
  const stored = notesOn(snapshot, 'checkouts').get(root);
  if (stored === true || snapshot.worktrees.includes(root)) return 'all';
  const earlier: string[] = Array.isArray(stored) ? stored : [];
  if (!answers(snapshot).has(root) && isStillUnrelated(snapshot, root, names)) return earlier;
  return getOrInsert(answers(snapshot), root, async () => {
    const found = await compareCheckout(snapshot, root, names);
    const sessions = found === 'all' ? found : unique([...earlier, ...found]);
    if (sessions === 'all' || sessions.length > earlier.length)
      writeNotes(snapshot, 'checkouts', [[root, sessions === 'all' || sessions]]);
    return sessions;
  });
}

/** Returns when the repository that is at `root` today was made there, or Infinity when there is none. */
export function madeAt(root: string): number {
  return statIfThere(`${root}/.git`)?.birthtimeMs ?? Infinity;
}

async function compareCheckout(
  snapshot: RepoSnapshot,
  root: string,
  asked: readonly string[],
): Promise<CheckoutSessions> {
  const { store, cache } = snapshot;
  const edited = editedNamesUnder(store, root);
  // A file that is asked about is compared even when it is gone.
  const common = edited.filter((name) => savedAt(snapshot, name) !== null || asked.includes(name));
  const key: CacheKey = ['checkout', 'checkout', repositoryKey(snapshot), root, common, countEditsUnder(store, root)];

  // Once history has been searched in vain, only the text on disk is new.
  const searched = cache.get<{ relation: Relation }>(key);
  const relation = searched?.relation ?? (await findRelationOnDisk(snapshot, root, asked.at(-1)));
  if (relation === 'clone') return 'all';
  const isOther = relation === 'other';
  const tree = searched || isOther ? null : await filesAtHead(snapshot);
  const isHere = (name: string): boolean => common.includes(name) || Boolean(tree?.has(name));
  const whole = sampleNames(edited, isHere);
  const sampled = isOther ? [] : sampleFiles(snapshot, root, whole.names);
  if (!isOther && (await matchesWhole(snapshot, sampled, whole, !searched))) return 'all';

  let matching = sessionsUnder(store, root).filter(({ session, last, names }) => {
    if (isOther && (last >= madeAt(root) || madeAt(root) === Infinity)) return false;
    const sample = sampleNames(names, isHere);
    const files = sampleFiles(snapshot, root, sample.names, { session, edits: Number.MAX_SAFE_INTEGER });
    sampled.push(...files);
    return sessionMatches(files, sample);
  });
  // Another project is there now. It may share text with this one, so only sessions from before it began count.
  const otherBegan = isOther && matching.length ? await findHistoryStart(root) : Infinity;
  matching = matching.filter(({ last }) => last < otherBegan);
  cache.put(key, { relation });
  if (matching.length) return matching.map(({ session }) => session);
  // Too few files to show anything today may be enough once others have come.
  if (!isOther && whole.names.length === 0) sampled.push(...sampleFiles(snapshot, root, pickSample(common)));
  await markUnrelated(snapshot, root, { edited, common: [...common, ...asked], sampled });
  return [];
}

/**
 * Tells how the folder at `root` today relates to this repository. If it holds the file and lies inside some other
 * repository, it is a part of that one.
 */
async function findRelationOnDisk(snapshot: RepoSnapshot, root: string, name = ''): Promise<Relation> {
  if (statIfThere(`${root}/.git`)) return relationAt(snapshot, root);
  return statIfThere(`${root}/${name}`) && findEnclosingRepository(root, ['/']) ? 'other' : 'unknown';
}

async function matchesWhole(
  snapshot: RepoSnapshot,
  files: SampledFile[],
  sample: NameSample,
  searchesHistory: boolean,
): Promise<boolean> {
  if (matchesAsItIs(files)) return true;
  // A log that is kept in the repository is about the repository, whatever its owner calls the folder.
  const isOwnLog = ({ log }: Edit): boolean => Boolean(log && pathWithin(snapshot.repository.root, log));
  if (sample.hasCommonNames && files.some(({ edits }) => edits.some(isOwnLog))) return true;
  if (searchesHistory) await addCommittedVersions(snapshot, files);
  return matchesVersions(files, sample);
}

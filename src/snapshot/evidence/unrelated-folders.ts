// Hundreds of other projects have a README.md too. Each is compared once, and again only when it may have come to match.
import type { SampledFile } from '../../attribution/checkout-match.ts';
import type { CacheKey } from '../../cache/cache.ts';
import { lastEditId, pathsEditedAfter } from '../../store/edits.ts';
import { makeBatcher } from '../../util/batcher.ts';
import { parentOf } from '../../util/paths.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { savedAt } from './file-samples.ts';
import { type ComparedFile, mayMatchNow, noteMissingLines } from './missing-lines.ts';
import { repositoryKey } from './repository-notes.ts';

interface Unrelated {
  lastEdit: number;
  folders: [root: string, files: ComparedFile[]][];
}

const keyOf = (snapshot: RepoSnapshot): CacheKey => [
  'checkout',
  'unrelated folders',
  repositoryKey(snapshot),
  snapshot.repository.root,
];

/** Loads the folders that were found unrelated, and drops those that have had an edit since. */
const unrelated = perSnapshot((snapshot) => {
  const cached = snapshot.cache.get<Unrelated>(keyOf(snapshot));
  const lastEdit = lastEditId(snapshot.store);
  const folders = new Map(cached?.folders);
  for (const path of cached ? pathsEditedAfter(snapshot.store, cached.lastEdit) : [])
    for (let folder = parentOf(path); folder; folder = parentOf(folder)) folders.delete(folder.replace(/\/$/, ''));
  return { lastEdit, folders };
});

const saver = perSnapshot((snapshot) =>
  makeBatcher<void>(() => {
    const { lastEdit, folders } = unrelated(snapshot);
    snapshot.cache.put(keyOf(snapshot), { lastEdit, folders: [...folders] } satisfies Unrelated);
  }),
);

/** Whether `root` was found unrelated with these names in view, and no file here has since gained a line of its edits. */
export function isStillUnrelated(snapshot: RepoSnapshot, root: string, names: readonly string[]): boolean {
  const files = unrelated(snapshot).folders.get(root);
  if (!files || !names.every((name) => files.some(([one]) => one === name))) return false;
  return !mayMatchNow(snapshot, files);
}

/**
 * Remembers that `root` is unrelated. `edited` are all names edited below it, `common` the names that exist here too,
 * and `sampled` the files that were compared.
 */
export function markUnrelated(
  snapshot: RepoSnapshot,
  root: string,
  { edited, common, sampled }: { edited: string[]; common: string[]; sampled: SampledFile[] },
): Promise<void> {
  const files = noteMissingLines(snapshot, common, sampled);
  const noted = new Set(files.map(([name]) => name));
  // If one file may already match, check again when another edited file appears.
  const others = files.some(([, , missing]) => missing === null) ? edited.filter((name) => !noted.has(name)) : [];
  unrelated(snapshot).folders.set(root, [
    ...files,
    ...others.map((name): ComparedFile => [name, savedAt(snapshot, name), null]),
  ]);
  return saver(snapshot)();
}

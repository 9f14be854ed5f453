// Hundreds of other projects have a README.md too. Each is compared once, and again only when it may have come to match.
import { hashesOfLines, missingLines, type SampledFile } from '../../attribution/checkout-match.ts';
import type { CacheKey } from '../../cache/cache.ts';
import { lastEditId, pathsEditedAfter } from '../../store/edits.ts';
import { batcher } from '../../util/batcher.ts';
import { groupBy } from '../../util/collections.ts';
import { parentOf } from '../../util/paths.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { savedAt, versionOnDisk } from './file-samples.ts';
import { repositoryKey } from './repository-notes.ts';

/** A file here, when it was saved, and the lines of the folder's edits that it lacked. Null if any change may matter. */
type Compared = [name: string, saved: number | null, missing: number[] | null];

interface Unrelated {
  lastEdit: number;
  folders: [root: string, files: Compared[]][];
}

const keyOf = (snapshot: RepoSnapshot): CacheKey => [
  'query',
  'unrelated folders',
  repositoryKey(snapshot),
  snapshot.repository.root,
];

/** Without the folders that have had an edit since. */
const unrelated = perSnapshot((snapshot) => {
  const cached = snapshot.cache.get<Unrelated>(keyOf(snapshot));
  const lastEdit = lastEditId(snapshot.store);
  const folders = new Map(cached?.folders);
  for (const path of cached ? pathsEditedAfter(snapshot.store, cached.lastEdit) : [])
    for (let folder = parentOf(path); folder; folder = parentOf(folder)) folders.delete(folder.replace(/\/$/, ''));
  return { lastEdit, folders };
});

const linesOnDisk = perSnapshot((snapshot, name: string) => hashesOfLines(name, versionOnDisk(snapshot, name).text));

const saver = perSnapshot((snapshot) =>
  batcher<void>(() => {
    const { lastEdit, folders } = unrelated(snapshot);
    snapshot.cache.put(keyOf(snapshot), { lastEdit, folders: [...folders] } satisfies Unrelated);
  }),
);

/** Whether `root` was found unrelated with these names in view, and no file here has since gained a line of its edits. */
export function isStillUnrelated(snapshot: RepoSnapshot, root: string, names: readonly string[]): boolean {
  const files = unrelated(snapshot).folders.get(root);
  const gainedNothing = ([name, saved, missing]: Compared): boolean =>
    savedAt(snapshot, name) === saved || missing?.every((hash) => !linesOnDisk(snapshot, name).has(hash)) === true;
  return (
    files !== undefined && names.every((name) => files.some(([one]) => one === name)) && files.every(gainedNothing)
  );
}

/** `edited` are all names edited below `root`, `common` those that are here too, and `sampled` those compared. */
export function markUnrelated(
  snapshot: RepoSnapshot,
  root: string,
  { edited, common, sampled }: { edited: string[]; common: string[]; sampled: SampledFile[] },
): Promise<void> {
  const missing = new Map<string, number[] | null>(common.map((name) => [name, []]));
  for (const [name, files] of groupBy(sampled, (file) => file.name))
    missing.set(name, missingLines(files, linesOnDisk(snapshot, name)));
  // Where one file may match as it is, any other that turns up can tip the balance.
  if ([...missing.values()].includes(null)) for (const name of edited) if (!missing.has(name)) missing.set(name, null);
  const files = [...missing].map(([name, lines]): Compared => [name, savedAt(snapshot, name), lines]);
  unrelated(snapshot).folders.set(root, files);
  return saver(snapshot)();
}

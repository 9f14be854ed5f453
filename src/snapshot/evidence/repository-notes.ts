// Findings about a repository's checkouts cannot always be worked out again, so they are kept in the store and not in
// the cache.
import { deleteKeysFrom, readValue, readValues, writeValue } from '../../store/kv.ts';
import { statIfThere } from '../../util/fs.ts';
import { parentOf } from '../../util/paths.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

/** The device that each repository with notes lies on. */
const DEVICES = 'repositories';
const TOPICS = ['checkouts', 'checkout-sessions', 'foreign-sessions'] as const;

type Topic = (typeof TOPICS)[number];

/** The key includes the git folder's creation time, because another repository may later be made at the same path. */
export const repositoryKey = perSnapshot(({ repository }) => keyAt(repository.commonFolder));

export const notesOn = perSnapshot((snapshot, topic: Topic): Map<string, unknown> => {
  const prefix = repositoryKey(snapshot);
  const notes = readValues(snapshot.store, topic, prefix);
  return new Map([...notes].map(([key, value]) => [key.slice(prefix.length), value]));
});

/** A repository's first note clears away those of deleted ones, so that clones can come and go. */
export function writeNotes(snapshot: RepoSnapshot, topic: Topic, notes: [key: string, value: unknown][]): void {
  if (notes.length === 0) return;
  const { store, repository } = snapshot;
  const prefix = repositoryKey(snapshot);
  for (const [key, value] of notes) notesOn(snapshot, topic).set(key, value);
  store.tryTransaction(() => {
    if (readValue(store, DEVICES, prefix) === undefined) {
      for (const [key, device] of readValues<number>(store, DEVICES))
        if (wasDeleted(key, device)) for (const one of [...TOPICS, DEVICES]) deleteKeysFrom(store, one, key);
      writeValue(store, DEVICES, prefix, deviceOf(repository.commonFolder));
    }
    for (const [key, value] of notes) writeValue(store, topic, prefix + key, value);
  });
}

function keyAt(commonFolder: string): string {
  return `${statIfThere(commonFolder)?.birthtimeMs} ${commonFolder}\n`;
}

/** A repository on a drive that is not mounted may come back. */
function wasDeleted(key: string, device: number): boolean {
  const folder = key.slice(key.indexOf(' ') + 1, -1);
  return keyAt(folder) !== key && deviceOf(folder) === device;
}

/** Returns the device of the folder, or of the nearest folder above it that exists. */
function deviceOf(folder: string | null): number | null {
  return folder === null ? null : (statIfThere(folder)?.dev ?? deviceOf(parentOf(folder)));
}

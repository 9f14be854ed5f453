// The tombstones are also kept in a file beside the store, so that they outlive a store that is damaged or deleted.
import path from 'node:path';
import { statIfThere } from '../util/fs.ts';
import { replaceFile } from '../util/replace-file.ts';
import { readTextOrNull } from '../util/small-files.ts';
import { readValue, writeValue } from './kv.ts';
import type { Store } from './store.ts';
import { insertTombstone } from './tombstones.ts';

/** The note under this topic records which version of the file the table agrees with. */
export const TOMBSTONE_TOPIC = 'tombstones';
const LINE = /^([\da-f]{64}) (\w+) (-?\d+)$/gm;

const fileOf = (store: Store): string => path.join(store.folder, 'forgotten');

/** Gives the table and the file what each lacks of the other. When they agree, it takes no lock. */
export function syncTombstones(store: Store): void {
  const stamp = stampOf(store);
  const agree = stamp
    ? stamp === readValue(store, TOMBSTONE_TOPIC, 'file')
    : !store.get('SELECT 1 FROM tombstones LIMIT 1');
  if (agree) return;
  store.transaction(() => {
    for (const [, digest = '', kind = '', until] of (readTextOrNull(fileOf(store)) ?? '').matchAll(LINE))
      insertTombstone(store, digest, kind, Number(until));
    try {
      if (store.persistent) saveTombstones(store);
    } catch (error) {
      // A full disk must not cost the answer. The next command tries again.
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
    }
  });
}

/**
 * Writes the table to the file. Call it inside a transaction, whose lock also keeps other processes from writing the
 * file.
 */
export function saveTombstones(store: Store): void {
  const lines = store.column<string>("SELECT digest || ' ' || kind || ' ' || until || char(10) FROM tombstones");
  replaceFile(fileOf(store), lines.join(''), { mode: 0o600 });
  writeValue(store, TOMBSTONE_TOPIC, 'file', stampOf(store));
}

function stampOf(store: Store): string | null {
  const stats = statIfThere(fileOf(store));
  return stats ? `${stats.size} ${stats.mtimeMs}` : null;
}

import { getOrInsert } from '../util/collections.ts';
import { baseName } from '../util/paths.ts';
import type { Store } from './store.ts';

/** SQL for the id of the name in the next parameter. */
export const NAME_ID = '(SELECT id FROM names WHERE name = ?)';

/** Returns the id of a string that many rows repeat, adding the string on first use. Call it inside a transaction. */
export function internName(store: Store, name: string | null): number | null {
  if (name === null) return null;
  return getOrInsert(
    store.memoize('names', () => new Map<string, number>()),
    name,
    () =>
      store.get<{ id: number }>('SELECT id FROM names WHERE name = ?', name)?.id ??
      store.run('INSERT INTO names (name) VALUES (?)', name),
  );
}

export function internPath(store: Store, path: string | null): number | null {
  if (path === null) return null;
  return getOrInsert(
    store.memoize('paths', () => new Map<string, number>()),
    path,
    () =>
      store.get<{ id: number }>('SELECT id FROM paths WHERE path = ?', path)?.id ??
      store.run('INSERT INTO paths (path, base) VALUES (?, ?)', path, baseName(path)),
  );
}

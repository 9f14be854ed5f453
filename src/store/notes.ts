import type { Store } from './store.ts';

/** The topic of results that are kept only to save time. They may be deleted at any moment. */
export const WORKINGS = 'workings';

export function readNote<Value>(store: Store, topic: string, key: string): Value | undefined {
  const [value] = store.column<string>('SELECT value FROM notes WHERE topic = ? AND key = ?', topic, key);
  try {
    return value === undefined ? undefined : JSON.parse(value);
  } catch {
    // SQLite does not notice bytes that have gone bad inside a value.
    return undefined;
  }
}

export function readNotes<Value>(store: Store, topic: string): Map<string, Value> {
  const rows = store.all<{ key: string; value: string }>('SELECT key, value FROM notes WHERE topic = ?', topic);
  return new Map(rows.map(({ key, value }) => [key, JSON.parse(value)]));
}

/** Keeps any JSON value. False when the store is busy or cannot be written, which is no error. */
export function writeNote(store: Store, topic: string, key: string, value: unknown): boolean {
  return store.tryTransaction(() =>
    store.run('INSERT OR REPLACE INTO notes VALUES (?, ?, ?)', topic, key, JSON.stringify(value ?? null)),
  );
}

/** Deletes one note, or the whole topic. False as for `writeNote`. */
export function deleteNotes(store: Store, topic: string, key?: string): boolean {
  const keys = key === undefined ? [] : [key];
  return store.tryTransaction(() =>
    store.run(`DELETE FROM notes WHERE topic = ?${keys.length ? ' AND key = ?' : ''}`, topic, ...keys),
  );
}

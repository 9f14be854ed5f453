import type { Store } from './store.ts';

/** The topic of results that are kept only to save time. They may be deleted at any moment. */
export const WORKINGS = 'workings';

export function readValue<Value>(store: Store, topic: string, key: string): Value | undefined {
  const [value] = store.column<string>('SELECT value FROM notes WHERE topic = ? AND key = ?', topic, key);
  return value === undefined ? undefined : parse(value);
}

/** Those of the `keys` that have a value. */
export function readSomeValues<Value>(store: Store, topic: string, keys: readonly string[]): Map<string, Value> {
  const [json] = store.column<string>(
    `SELECT '[' || group_concat('[' || json_quote(notes.key) || ',' || notes.value || ']') || ']'
     FROM json_each(?) wanted CROSS JOIN notes ON topic = ? AND notes.key = wanted.value`,
    JSON.stringify(keys),
    topic,
  );
  return new Map(json ? parse<[string, Value][]>(json) : []);
}

export function readValues<Value>(store: Store, topic: string): Map<string, Value> {
  const rows = store.all<{ key: string; value: string }>('SELECT key, value FROM notes WHERE topic = ?', topic);
  return new Map(rows.map(({ key, value }) => [key, JSON.parse(value)]));
}

/** Stores any JSON value. False when the store is busy or cannot be written, which is no error. */
export function writeValue(store: Store, topic: string, key: string, value: unknown): boolean {
  return writeValues(store, topic, new Map([[key, value]]));
}

/** All or none. False as for `writeValue`. */
export function writeValues(store: Store, topic: string, values: ReadonlyMap<string, unknown>): boolean {
  return store.tryTransaction(() => {
    for (const [key, value] of values)
      store.run('INSERT OR REPLACE INTO notes VALUES (?, ?, ?)', topic, key, JSON.stringify(value ?? null));
  });
}

/** Deletes one value, or the whole topic. False as for `writeValue`. */
export function deleteValues(store: Store, topic: string, key?: string): boolean {
  const keys = key === undefined ? [] : [key];
  return store.tryTransaction(() =>
    store.run(`DELETE FROM notes WHERE topic = ?${keys.length ? ' AND key = ?' : ''}`, topic, ...keys),
  );
}

function parse<Value>(json: string): Value | undefined {
  try {
    return JSON.parse(json);
  } catch {
    // SQLite does not notice bytes that have gone bad inside a value.
    return undefined;
  }
}

/** Earlier versions cached results under these topics. */
const OLD_CACHE = "notes WHERE topic IN ('workings', 'surprises-unseen')";

/** Takes no lock when there is nothing to delete. */
export function deleteOldCache(store: Store): void {
  if (store.get(`SELECT 1 FROM ${OLD_CACHE} LIMIT 1`))
    store.tryTransaction(() => store.run(`DELETE FROM ${OLD_CACHE}`));
}

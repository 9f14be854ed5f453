import { parseJson } from '../util/json.ts';
import type { Store } from './store.ts';

const WITH_PREFIX = 'notes WHERE topic = ?1 AND key >= ?2 AND key < ?2 || char(0x10ffff)';

export function readValue<Value>(store: Store, topic: string, key: string): Value | undefined {
  const [value] = store.column<string>('SELECT value FROM notes WHERE topic = ? AND key = ?', topic, key);
  return parseValue(value);
}

export function readValues<Value>(store: Store, topic: string, prefix = ''): Map<string, Value> {
  const rows = store.all<{ key: string; value: string }>(`SELECT key, value FROM ${WITH_PREFIX}`, topic, prefix);
  const entries = rows.map(({ key, value }) => [key, parseValue<Value>(value)] as const);
  return new Map(entries.filter((entry): entry is [string, Value] => entry[1] !== undefined));
}

/** SQLite does not notice bytes that have gone bad inside a value. Such a value counts as missing, as a null does. */
export function parseValue<Value>(json: string | null | undefined): Value | undefined {
  return json ? ((parseJson(json) as Value | null) ?? undefined) : undefined;
}

/** Stores any JSON value. Returns false, and does not throw, when the store is busy or cannot be written. */
export function writeValue(store: Store, topic: string, key: string, value: unknown): boolean {
  const sql = 'INSERT OR REPLACE INTO notes VALUES (?, ?, ?)';
  return store.tryTransaction(() => store.run(sql, topic, key, JSON.stringify(value ?? null)));
}

/** Deletes a value. Like `writeValue`, it returns false when the store is busy or cannot be written. */
export function deleteValue(store: Store, topic: string, key: string): boolean {
  return store.tryTransaction(() => store.run('DELETE FROM notes WHERE topic = ? AND key = ?', topic, key));
}

/** Deletes the values whose keys start with `prefix`. */
export function deleteKeysFrom(store: Store, topic: string, prefix: string): boolean {
  return store.tryTransaction(() => store.run(`DELETE FROM ${WITH_PREFIX}`, topic, prefix));
}

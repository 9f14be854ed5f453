import { newEvent } from '../model/event.ts';
import type { TeamEdit } from '../model/team.ts';
import { baseName } from '../util/paths.ts';
import { editedPathsNamed, editsAt } from './edits.ts';
import { eventById } from './events.ts';
import { readValue } from './kv.ts';
import { NAME_ID } from './names.ts';
import type { Store } from './store.ts';
import { isForgotten } from './tombstones.ts';

export const SHARING_TOPIC = 'sharing';

/** A second source may correct an event's time by this much after it was published. */
const TIME_DRIFT_MS = 10 * 60_000;

/** How far ingestion and forgetting had got at some moment. */
export interface StoreMark {
  lastEdit: number;
  lastEvent: number;
  forgotten: string;
}

/**
 * Returns the id that tells this store's refs from those of the user's other machines. It is undefined until the first
 * push.
 */
export function machineId(store: Store): string | undefined {
  return readValue<string>(store, SHARING_TOPIC, 'machine');
}

export function ensureMachineId(store: Store): string {
  const sql = `INSERT OR IGNORE INTO notes VALUES (?, 'machine', json_quote(lower(hex(randomblob(4)))))`;
  if (!machineId(store)) store.transaction(() => store.run(sql, SHARING_TOPIC), Number.POSITIVE_INFINITY);
  return machineId(store) as string;
}

export function readStoreMark(store: Store): StoreMark {
  const sql = `SELECT (SELECT coalesce(max(id), 0) FROM edits) AS lastEdit,
    (SELECT coalesce(max(row), 0) FROM events) AS lastEvent,
    (SELECT coalesce(count(*) || ' ' || sum(until % 1000000007), '') FROM tombstones) AS forgotten`;
  return store.get(sql) as StoreMark;
}

/** The time of the earliest event that was stored after the one in this row. Infinity if there is none. */
export function earliestEventAfter(store: Store, row: number): number {
  return store.column<number | null>('SELECT min(time) FROM events WHERE row > ?', row)[0] ?? Number.POSITIVE_INFINITY;
}

/** Returns the prompt behind a published edit as the store has it, which is redacted. */
export function findPublishedPrompt(store: Store, { session, time }: TeamEdit): string | null {
  if (session === null || time === null) return null;
  const sql = `SELECT names.name FROM events JOIN names ON names.id = events.prompt
    WHERE session = ${NAME_ID} AND time = ? AND row IN (SELECT event FROM edits)`;
  const [prompt] = store.column<string>(sql, session, time);
  return (prompt && eventById(store, prompt)?.text) || null;
}

/** Whether `forget` has removed a published edit of `path`. Ask only when something was forgotten. */
export function wasForgotten(store: Store, { session, time }: TeamEdit, path: string, roots: string[]): boolean {
  const isForgottenIn = (root: string): boolean =>
    time !== null &&
    isForgotten(store, newEvent({ id: '', kind: 'edit', source: 'hook', time, session, path: `${root}/${path}` }));
  if (roots.some(isForgottenIn)) return true;
  // The edit may have been made in another checkout, which a ref does not name. Such an edit counts as forgotten
  // when the store no longer has it.
  if (session !== null && time !== null) {
    const sql = `SELECT 1 FROM events WHERE session = ${NAME_ID} AND time BETWEEN ? AND ? LIMIT 1`;
    return store.column(sql, session, time - TIME_DRIFT_MS, time + TIME_DRIFT_MS).length === 0;
  }
  return !editsAt(store, editedPathsNamed(store, baseName(path))).some(
    (edit) => time === null || Math.abs(edit.time - time) <= TIME_DRIFT_MS,
  );
}

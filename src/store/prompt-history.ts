// An audit line that gets its session from the history of prompts keeps its inferred session too. Having both marks
// the session as a guess.
import { internName, NAME_ID } from './names.ts';
import { SOURCE_BITS } from './schema.ts';
import type { Store } from './store.ts';

/** This prefix starts the id of a prompt that only the history has. */
export const HISTORY_ID_PREFIX = 'history:';

export interface LoggedLine {
  row: number;
  time: number;
  /** The session that the log itself names, if any. */
  session: string | null;
  inferredSession: string | null;
  prompt: string | null;
  place: string | null;
  isEdit: boolean;
  isUnexplained: boolean;
}

const LOG = SOURCE_BITS['audit-log'];
/** A subagent's lines are left out, since a subagent may be serving an earlier prompt than the latest. */
const IS_UNEXPLAINED = `e.sources = ${LOG} AND e.timed AND e.kind <> 'prompt' AND e.subagent IS NULL
  AND NOT EXISTS (SELECT 1 FROM events WHERE id = (SELECT name FROM names WHERE id = e.prompt))`;
export const IS_FROM_HISTORY = `id GLOB '${HISTORY_ID_PREFIX}*'`;
const nameOf = (column: string): string => `(SELECT name FROM names WHERE id = ${column})`;

/** Returns the time of the first line after a row that only an audit log has, and whose prompt is not known. */
export function findFirstUnexplainedLine(store: Store, after: number): number | null {
  const sql = `SELECT min(+e.time) FROM events e WHERE e.row > ? AND ${IS_UNEXPLAINED}`;
  return store.column<number | null>(sql, after)[0] ?? null;
}

/** Every call that an audit log has a timed line for, oldest first. */
export function findLinesSince(store: Store, since: number): LoggedLine[] {
  const rows = store.all<LoggedLine>(
    `SELECT e.row, e.time, iif(e.inferred_session IS NULL, ${nameOf('e.session')}, NULL) AS session,
       ${nameOf('e.inferred_session')} AS inferredSession, ${nameOf('e.prompt')} AS prompt,
       coalesce((SELECT path FROM paths WHERE id = e.path), ${nameOf('e.cwd')}) AS place,
       e.kind = 'edit' AS isEdit, ${IS_UNEXPLAINED} AS isUnexplained
     FROM events e WHERE e.sources & ${LOG} AND e.time >= ? AND e.timed AND e.kind <> 'prompt' ORDER BY e.time, e.row`,
    since,
  );
  return rows.map((row) => ({ ...row, isEdit: Boolean(row.isEdit), isUnexplained: Boolean(row.isUnexplained) }));
}

/** Whether a transcript, the recorder or a log's own lines have given prompts of the session. */
export function hasOwnPrompts(store: Store, session: string): boolean {
  const sql = `SELECT 1 FROM events WHERE session = ${NAME_ID} AND kind = 'prompt'
    AND (input IS NOT NULL OR sources <> ${LOG}) LIMIT 1`;
  return store.get(sql, session) !== undefined;
}

export function setOwner(store: Store, row: number, session: string | null, prompt: string | null): void {
  const [owner, turn] = [internName(store, session), internName(store, prompt)];
  if (owner !== null) store.run('INSERT OR IGNORE INTO sessions (id) VALUES (?)', owner);
  store.run('UPDATE events SET session = ?, prompt = ? WHERE row = ?', owner, turn, row);
}

/** Deletes the prompts from the history for sessions whose transcripts have turned up after the row `after`. */
export function dropReplacedPrompts(store: Store, after: number): void {
  const replaced = `${IS_FROM_HISTORY} AND session IN (
    SELECT session FROM events WHERE row > ? AND kind = 'prompt' AND +sources & ${SOURCE_BITS.transcript})`;
  store.run(`UPDATE events SET prompt = NULL WHERE prompt IN (SELECT prompt FROM events WHERE ${replaced})`, after);
  store.run(`DELETE FROM events WHERE ${replaced}`, after);
}

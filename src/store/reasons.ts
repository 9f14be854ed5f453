import type { AgentEvent } from '../model/event.ts';
import { AGENT_KINDS, type Reason, type ReasonKind } from '../model/reason.ts';
import { NAME_ID } from './names.ts';
import type { Store } from './store.ts';

export interface StoredReason extends Reason {
  /** The id of the event that the reason is kept with. */
  event: string;
}

export interface ReasonInTurn extends StoredReason {
  /** The subagent whose conversation the reason is part of, or null for the main agent. */
  subagent: string | null;
}

/** Whether the event `e` changed a file. A command that fails may have written before it failed. */
export const HAS_EDITED = `(e.outcome = 'ok' OR (e.kind = 'shell' AND e.outcome <> 'denied'))
  AND EXISTS (SELECT 1 FROM edits WHERE event = e.row AND form <> 'restore')`;

/** Saves the reasons of a new event. They must already be redacted. */
export function addReasons(store: Store, row: number, reasons: readonly Reason[]): void {
  const sql = 'INSERT INTO reasons (event, kind, time, text) VALUES (?, ?, ?, ?)';
  for (const { kind, time, text } of reasons)
    if (isKept(store, kind)) store.run(sql, row, kind, Math.round(time), text);
}

/**
 * Saves the reasons of an event that is already known. The agent's own log replaces the known reasons of the same kind,
 * and any other source only fills in. Prompts that were typed during a turn are all kept.
 */
export function mergeReasons(store: Store, row: number, { id, reasons, source, copied }: AgentEvent): void {
  if (source === 'transcript' && !copied) {
    for (const { kind } of reasons)
      if (isKept(store, kind)) store.run('DELETE FROM reasons WHERE event = ? AND kind = ?', row, kind);
  }
  const known = reasons.length ? reasonsOfEvent(store, id) : [];
  const isNew = ({ kind, text }: Reason): boolean =>
    !known.some((old) => old.kind === kind && (kind !== 'prompt' || old.text === text));
  addReasons(store, row, reasons.filter(isNew));
}

export function isKept(store: Store, kind: ReasonKind): boolean {
  return store.keepsReplies || !AGENT_KINDS.includes(kind);
}

export function reasonsOfEvent(store: Store, event: string): Reason[] {
  const sql =
    'SELECT kind, text, time FROM reasons WHERE event = (SELECT row FROM events WHERE id = ?) ORDER BY time, id';
  return store.all(sql, event);
}

/** Removes and returns the reply that a session's last stop holds. */
export function takeLastReply(store: Store, session: string): Reason | undefined {
  const sql = `DELETE FROM reasons WHERE event IN (SELECT row FROM events WHERE session = ${NAME_ID} AND kind = 'stop')
    RETURNING kind, text, time`;
  return store.all<Reason>(sql, session).at(-1);
}

/** The prompts and reasons of one turn, oldest first. With no `prompt`, those of a session that belong to no turn. */
export function reasonsOfTurn(store: Store, session: string | null, prompt: string | null): ReasonInTurn[] {
  const chosen = prompt === null ? `e.session = ${NAME_ID} AND +e.prompt IS NULL` : `e.prompt = ${NAME_ID}`;
  const subagent = '(SELECT name FROM names WHERE id = e.subagent) AS subagent';
  // A proposal comes before its prompt, also where a hook's clock and a log's disagree. A prompt that was typed
  // during the turn is a reason from the recorder, and an event from a transcript, which knows its time better.
  return store.all(
    `SELECT kind, text, time, event, subagent FROM (
       SELECT 'prompt' AS kind, text, time, id AS event, NULL AS subagent, 1 AS rank, row, 0 AS own FROM events e
         WHERE ${chosen} AND kind = 'prompt' AND text <> ''
       UNION ALL SELECT r.kind, r.text, r.time, e.id, ${subagent}, r.kind <> 'proposal', row, r.id
         FROM events e JOIN reasons r ON r.event = e.row WHERE ${chosen} AND e.kind <> 'stop'
           AND NOT (r.kind = 'prompt' AND r.text IN (SELECT text FROM events WHERE prompt = e.prompt AND kind = 'prompt'))
     ) ORDER BY rank, time, row, own`,
    prompt ?? session,
    prompt ?? session,
  );
}

/** The ids of the prompts that began a session's last turns before a time, oldest first. */
export function turnsBefore(store: Store, session: string, time: number, count: number): string[] {
  const sql = `SELECT id FROM events e WHERE session = ${NAME_ID} AND time < ? AND kind = 'prompt'
    AND prompt = (SELECT id FROM names WHERE name = e.id) ORDER BY time DESC LIMIT ?`;
  return store.column<string>(sql, session, time, count).reverse();
}

/** Whether any call in the turn of this prompt changed a file. */
export function hasEdited(store: Store, prompt: string): boolean {
  return store.column(`SELECT 1 FROM events e WHERE prompt = ${NAME_ID} AND ${HAS_EDITED} LIMIT 1`, prompt).length > 0;
}

/** A session's last prompts before a time, newest first. */
export function promptsBefore(store: Store, session: string, time: number, count: number): StoredReason[] {
  const sql = `SELECT kind, text, time, id AS event FROM events WHERE session = ${NAME_ID} AND time < ? AND kind = 'prompt'
    AND text <> '' ORDER BY time DESC LIMIT ?`;
  return store.all(sql, session, time, count);
}

/** Returns a session's last reason of one kind before a time. */
export function lastReason(store: Store, session: string, kind: ReasonKind, time: number): StoredReason | undefined {
  const sql = `SELECT r.kind, r.text, r.time, e.id AS event FROM events e CROSS JOIN reasons r ON r.event = e.row
    WHERE e.session = ${NAME_ID} AND e.time < ? AND r.kind = ? ORDER BY e.time DESC LIMIT 1`;
  return store.get(sql, session, time, kind);
}

export function openingPrompt(store: Store, session: string): StoredReason | undefined {
  const sql = `SELECT kind, text, time, id AS event FROM events WHERE session = ${NAME_ID} AND kind = 'prompt' AND text <> ''
    ORDER BY time LIMIT 1`;
  return store.get(sql, session);
}

import type { FileEdit } from '../model/edit.ts';
import { type AgentEvent, newEvent, type SessionFacts, type SubagentRecord, subagentStartId } from '../model/event.ts';
import { redactProse } from '../sources/secrets/redact.ts';
import { redactEvent } from '../sources/secrets/redact-event.ts';
import { packContent } from './edit-content.ts';
import { editsOfEvent } from './edits.ts';
import { eventById, type StoredEvent } from './events.ts';
import {
  type EventReport,
  isCompared,
  isUncompared,
  mergeReports,
  type Provenance,
  preferComparedWrites,
  rankExactness,
  supersedes,
} from './merge-events.ts';
import { internName, internPath, NAME_ID } from './names.ts';
import { addReasons, mergeReasons, reasonsOfEvent } from './reasons.ts';
import { SOURCE_BITS } from './schema.ts';
import { subagentById } from './sessions.ts';
import type { SqlValue, Store } from './store.ts';
import { saveSummary } from './summaries.ts';
import { hasTombstone, isForgotten, withoutForgottenReasons } from './tombstones.ts';

const COLUMNS = `kind, sources, input, copied, time, timed, ended, outcome, exactness, session, inferred_session,
  subagent, prompt, model, permission_mode, cwd, branch, tool, path, path_is_cut, text, agent`;
const PLACEHOLDERS = COLUMNS.replace(/\w+/g, '?');
const INSERT = `INSERT INTO events (${COLUMNS}, id) VALUES (${PLACEHOLDERS}, ?) ON CONFLICT DO NOTHING`;
const UPDATE = `UPDATE events SET (${COLUMNS}) = (${PLACEHOLDERS}) WHERE row = ?`;

/** A name given by the user beats a generated one, which beats an old client's summary. */
const TITLE_RANKS = { summary: 1, generated: 2, custom: 3 } as const;

/**
 * Saves events, and is their only way into the store. It drops what was forgotten, redacts secrets, and merges each
 * event with what is already known under its id, so saving twice does no harm. `input` is the id of the events' source
 * file.
 */
export function saveEvents(store: Store, events: readonly AgentEvent[], input: number | null): { forgotten: number } {
  return store.transaction(() => {
    const kept = events.filter((event) => !isForgotten(store, event));
    // Redacting all events before saving any is quicker, since each step then stays in the processor's caches.
    for (const event of kept.map((one) => redactEvent(withoutForgottenReasons(store, one))))
      saveEvent(store, resolveSubagentStart(store, event), input);
    return { forgotten: events.length - kept.length };
  });
}

export function deleteEvent(store: Store, id: string): void {
  store.transaction(() => {
    for (const table of ['edits', 'reasons'])
      store.run(`DELETE FROM ${table} WHERE event = (SELECT row FROM events WHERE id = ?)`, id);
    store.run('DELETE FROM events WHERE id = ?', id);
  });
}

/** Saves what a source says of a session. Save its events first: without any, nothing is kept. */
export function saveSession(store: Store, id: string, facts: SessionFacts): void {
  const { title, titleKind = 'custom', transcript, closing } = facts;
  if (closing) saveSummary(store, closing);
  if (transcript) store.run(`UPDATE sessions SET transcript = ? WHERE id = ${NAME_ID}`, transcript, id);
  if (!title || hasTombstone(store, 'title', id, 0)) return;
  const rank = TITLE_RANKS[titleKind];
  const sql = `UPDATE sessions SET title = ?, title_rank = ? WHERE id = ${NAME_ID} AND title_rank <= ?`;
  store.run(sql, redactProse(title).slice(0, 500), rank, id, rank);
}

/**
 * Adds to what is known of a subagent. Once its `call` is known, the event of that call and the event of its start
 * become one, under the id of the start.
 */
export function saveSubagent(store: Store, facts: Partial<SubagentRecord> & { id: string }): void {
  store.transaction(() => {
    const known = subagentById(store, facts.id);
    const session = known?.session ?? facts.session ?? null;
    if (hasTombstone(store, 'session', session, 0)) return;
    const call = known?.call ?? facts.call ?? null;
    const callEvent = call === null ? undefined : eventById(store, call);
    const parent = known?.parent ?? facts.parent ?? null;
    // The caller's prompt is preferred, because a subagent's own records name only the session's latest prompt.
    const callersPrompt = callEvent?.prompt ?? (facts.call ? facts.prompt : null);
    const parentsPrompt = parent === null ? null : subagentById(store, parent)?.prompt;
    const prompt = callersPrompt ?? known?.prompt ?? parentsPrompt ?? facts.prompt ?? null;
    const task = known?.task ?? callEvent?.text ?? (facts.task ? redactProse(facts.task) : null);
    const id = internName(store, facts.id);
    store.run(
      'INSERT OR REPLACE INTO subagents (id, type, task, session, prompt, call, parent) VALUES (?, ?, ?, ?, ?, ?, ?)',
      ...[id, facts.type ?? known?.type ?? null, task, internName(store, session), internName(store, prompt), call],
      internName(store, parent),
    );
    store.memo.set(`prompt of ${facts.id}`, prompt);
    if (prompt !== (known?.prompt ?? null)) {
      const sql = `UPDATE events SET prompt = ? WHERE subagent = ? AND (prompt IS NULL OR prompt = ${NAME_ID})`;
      store.run(sql, internName(store, prompt), id, known?.prompt ?? null);
    }
    if (callEvent?.kind !== 'subagent') return;
    // The call's row is renamed and not replaced, so that `log --follow` does not show the start twice.
    const start = subagentStartId(facts.id);
    if (!eventById(store, start)) store.run('UPDATE events SET id = ?, subagent = ? WHERE id = ?', start, id, call);
    else {
      const reasons = reasonsOfEvent(store, callEvent.id);
      deleteEvent(store, callEvent.id);
      saveEvent(store, resolveSubagentStart(store, newEvent({ ...callEvent, reasons })), callEvent.input);
    }
  });
}

function resolveSubagentStart(store: Store, event: AgentEvent): AgentEvent {
  if (event.kind !== 'subagent') return event;
  const [id] = store.column<string>('SELECT name FROM subagents JOIN names USING (id) WHERE call = ?', event.id);
  if (id === undefined) return event;
  saveSubagent(store, { id, call: event.id, prompt: event.prompt });
  return { ...event, id: subagentStartId(id), subagent: { id, type: null } };
}

function saveEvent(store: Store, event: AgentEvent, input: number | null): void {
  saveOwners(store, event);
  const prompt = event.prompt ?? (event.subagent && findLaunchPrompt(store, event.subagent.id));
  const exactness = rankExactness(event);
  const source = SOURCE_BITS[event.source];
  const row = store.run(
    INSERT,
    ...toColumnValues(store, event, { prompt, input, sources: source, exactness }),
    event.id,
  );
  if (row) {
    saveEdits(store, row, event);
    addReasons(store, row, event.reasons);
    return;
  }
  const stored = eventById(store, event.id) as StoredEvent;
  const old = store.get<Provenance>(
    'SELECT sources, exactness, input FROM events WHERE row = ?',
    stored.row,
  ) as Provenance;
  const seen = { ...event, prompt, input };
  const replaces = supersedes(seen, exactness, old);
  const merged = mergeReports(stored, seen);
  const provenance = { ...merged, sources: old.sources | source, exactness: replaces ? exactness : old.exactness };
  store.run(UPDATE, ...toColumnValues(store, merged, provenance), stored.row);
  mergeReasons(store, stored.row, event);
  const edits = mergeEdits(store, event, replaces);
  if (!edits) return;
  store.run('DELETE FROM edits WHERE event = ?', stored.row);
  saveEdits(store, stored.row, { ...event, edits });
}

/** Returns the edits to store for an event that is reported again, or null when the stored ones stand. */
function mergeEdits(store: Store, { id, source, edits }: AgentEvent, replaces: boolean): FileEdit[] | null {
  if (!replaces) {
    const mayImprove = source === 'transcript' && edits.some(isCompared);
    return mayImprove ? preferComparedWrites(editsOfEvent(store, id), edits) : null;
  }
  const mayWorsen = source === 'hook' && edits.some(isUncompared);
  return (mayWorsen ? preferComparedWrites(edits, editsOfEvent(store, id)) : null) ?? edits;
}

/** Makes sure that the event's session and subagent are listed. */
function saveOwners(store: Store, { session, subagent, prompt, kind, text }: AgentEvent): void {
  if (session !== null && !store.memo.has(`session ${session}`)) {
    store.run('INSERT OR IGNORE INTO sessions (id) VALUES (?)', internName(store, session));
    store.memo.set(`session ${session}`, true);
  }
  if (subagent === null) return;
  const key = `subagent ${subagent.id} ${subagent.type}`;
  if (store.memo.has(key) && kind !== 'subagent') return;
  store.memo.set(key, true);
  saveSubagent(store, { ...subagent, session, prompt, task: kind === 'subagent' ? text : null });
}

function saveEdits(store: Store, row: number, { edits, source }: AgentEvent): void {
  for (const { path, strength, content } of edits) {
    store.run(
      'INSERT INTO edits (event, path, source, strength, form, content) VALUES (?, ?, ?, ?, ?, ?)',
      ...[row, internPath(store, path), source, strength, content.form, packContent(content)],
    );
  }
}

function findLaunchPrompt(store: Store, agent: string): string | null {
  return store.memoize(`prompt of ${agent}`, () => subagentById(store, agent)?.prompt ?? null);
}

function toColumnValues(
  store: Store,
  event: Omit<EventReport, 'input'>,
  { prompt, input, sources, exactness }: Provenance & Pick<StoredEvent, 'prompt'>,
): SqlValue[] {
  return [
    event.kind,
    sources,
    input,
    Number(event.copied),
    Math.round(event.time),
    Number(event.timed),
    event.ended === null ? null : Math.round(event.ended),
    event.outcome,
    exactness,
    internName(store, event.session),
    internName(store, event.inferredSession),
    internName(store, event.subagent?.id ?? null),
    internName(store, prompt),
    internName(store, event.model),
    internName(store, event.permissionMode),
    internName(store, event.cwd),
    internName(store, event.branch),
    internName(store, event.tool),
    internPath(store, event.path),
    Number(event.pathIsCut),
    event.text,
    event.agent,
  ];
}

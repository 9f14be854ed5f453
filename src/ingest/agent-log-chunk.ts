import { type AgentEvent, newEvent, type SessionFacts } from '../model/event.ts';
import type { AgentAdapter, AgentLog, EventSink, LogReader, ReadResult } from '../sources/agents/adapter.ts';
import { NAME_ID } from '../store/names.ts';
import { deleteEvent, saveEvents, saveSession, saveSubagent } from '../store/save.ts';
import {
  claimSourceFile,
  findSourceFile,
  hideSourceFile,
  type SourceFile,
  saveSourceFile,
} from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { isForgotten } from '../store/tombstones.ts';
import { getOrInsert } from '../util/collections.ts';

/** Saving this many events in a row is much quicker than saving each between the reading of two records. */
const EVENTS_AT_A_TIME = 100;

/** Ingests about `maxBytes` more of a log. Its events and the new cursor are saved together. */
export function ingestChunk(
  store: Store,
  log: AgentLog,
  reader: LogReader,
  { id: agent, parserVersion: parser }: Pick<AgentAdapter, 'id' | 'parserVersion'>,
  maxBytes: number,
): ReadResult {
  return store.transaction(() => {
    let known = findSourceFile(store, 'transcript', log.path);
    // A log that cannot be opened gets no row.
    const row = (): SourceFile => (known ??= claimSourceFile(store, 'transcript', log.path));
    let forgotten = 0;
    const toStoredId = makeSessionIdMapper(store, agent);
    const events: AgentEvent[] = [];
    const sessions: [string, SessionFacts][] = [];
    const flush = (): void => {
      if (events.length) forgotten += saveEvents(store, events.splice(0), row().id).forgotten;
      for (const [id, facts] of sessions.splice(0)) saveSession(store, id, facts);
    };
    const sink: EventSink = {
      event: (event) => {
        if (events.push(Object.assign(event, { agent, session: toStoredId(event.session) })) === EVENTS_AT_A_TIME)
          flush();
      },
      subagent: (facts, { session, cwd, time }) => {
        flush();
        const start = newEvent({
          id: facts.id,
          kind: 'subagent',
          source: 'transcript',
          session: toStoredId(session),
          cwd,
          time,
        });
        if (!isForgotten(store, start)) saveSubagent(store, { ...facts, session: toStoredId(facts.session ?? null) });
      },
      session: (id, facts) => toStoredId(id) === id && sessions.push([id, facts]),
      retract: (id) => {
        flush();
        deleteEvent(store, id);
      },
    };
    // A log with no state is read from its start. `forget` clears any state that mentions what was forgotten.
    const saved = known?.parser === parser && known.state !== null ? known : null;
    const result = reader.read(log.path, saved, sink, maxBytes);
    flush();
    const { cursor, isAtEnd } = result;
    const stamp = isAtEnd ? { size: log.size, mtime: log.mtime } : { size: cursor.offset, mtime: 0 };
    saveSourceFile(store, { ...row(), note: null, ...cursor, ...stamp, parser });
    // The path of a wholly forgotten log is hidden, since reading the log again would otherwise leave that path in the
    // store.
    if (forgotten && isAtEnd && !store.get('SELECT 1 FROM events WHERE input = ? LIMIT 1', row().id)) {
      hideSourceFile(store, row());
    }
    return result;
  });
}

/**
 * Makes a function that gives a session's stored id. The stored id is the agent's own, by which the session is resumed.
 * It gets the agent's name in front only if another agent has the same id, as can happen when a script chooses ids.
 */
function makeSessionIdMapper(store: Store, agent: string): (id: string | null) => string | null {
  const ids = new Map<string, string>();
  const sql = `SELECT agent FROM events WHERE session = ${NAME_ID} LIMIT 1`;
  const findFreeId = (id: string): string =>
    (store.column<string>(sql, id)[0] ?? agent) === agent ? id : `${agent}:${id}`;
  return (id) => id && getOrInsert(ids, id, () => findFreeId(id));
}

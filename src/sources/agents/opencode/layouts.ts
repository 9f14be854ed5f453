import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../../json.ts';
import { BOUNDED_DATA, type Database, type Row } from './database.ts';

/** The tables in which one major version of opencode keeps its sessions. An upgraded database has those of both. */
export interface Layout {
  sessionTable: string;
  /** Returns the ids of the messages that have changed since a time. */
  changedMessages: (session: string, since: number) => Set<unknown>;
  /** Returns a session's messages, oldest first. */
  messages: (session: string) => MessageEntry[];
}

export interface MessageEntry {
  id: string;
  isUsers: boolean;
  /** Returns the message and its parts, in the form of version 1, and the rows that they were read from. */
  load: () => { message: Fields | null; parts: Fields[]; rows: Row[] };
}

/**
 * A prompt's summary is left out. It holds the diff of all that changed meanwhile, a person's saves too, and can be
 * huge.
 */
const MESSAGE_DATA = "CASE WHEN json_valid(data) THEN json_remove(data, '$.summary') END";

/** Returns the layouts that the database has. `unknown` names a table that holds sessions in some other form. */
export function findLayouts(database: Database): { layouts: Layout[]; unknown: string | undefined } {
  const tables = database.tableNames();
  const [hasFirst, hasSecond] = [tables.includes('session'), tables.includes('session_v2')];
  // If the database has neither table, the first query fails with an error that says what is missing.
  const layouts = hasFirst || !hasSecond ? [makeVersion1Layout(database)] : [];
  if (hasSecond) layouts.push(makeVersion2Layout(database, tables.includes('message')));
  const isUnknown = (table: string): boolean =>
    (/^session_v\d+$/.test(table) ? table !== 'session_v2' : /^session_(?:part|message_v\d+)$/.test(table)) &&
    database.all(`SELECT 1 FROM ${table} LIMIT 1`).length > 0;
  return { layouts, unknown: tables.find(isUnknown) };
}

function makeVersion1Layout(database: Database): Layout {
  const load = (id: string): ReturnType<MessageEntry['load']> => {
    const own = database.rows(MESSAGE_DATA, 'message WHERE id = ?', id);
    const parts = database.rows(BOUNDED_DATA, 'part WHERE message_id = ? ORDER BY id', id);
    const sound = parts.map(({ data }) => data).filter((data) => data !== null);
    return { message: own[0]?.data ?? null, parts: sound, rows: [...own, ...parts] };
  };
  return {
    sessionTable: 'session',
    changedMessages(session, since) {
      const sql = 'SELECT message_id FROM part WHERE session_id = ? AND time_updated >= ?';
      return new Set(database.all(sql, session, since).map((row) => row.message_id));
    },
    messages(session) {
      const sql = `SELECT id, CASE WHEN json_valid(data) THEN data ->> '$.role' END AS role FROM message
        WHERE session_id = ? ORDER BY time_created, id`;
      return database.all(sql, session).map((row) => {
        const id = nameOf(row.id) ?? '';
        return { id, isUsers: row.role === 'user', load: () => load(id) };
      });
    },
  };
}

/** An upgrade copies the old messages across under their ids. Those are read from the originals, which say more. */
function makeVersion2Layout(database: Database, hasOriginals: boolean): Layout {
  const isOwn = hasOriginals ? 'AND NOT EXISTS (SELECT 1 FROM message WHERE message.id = session_message.id)' : '';
  const rowsOf = (id: string): Row[] => database.rows(BOUNDED_DATA, 'session_message WHERE id = ?', id);
  return {
    sessionTable: 'session_v2',
    changedMessages(session, since) {
      const sql = `SELECT id FROM session_message WHERE session_id = ? AND time_updated >= ?
        AND type IN ('user', 'assistant') ${isOwn}`;
      return new Set(database.all(sql, session, since).map((row) => row.id));
    },
    messages(session) {
      const sql = `SELECT id, type FROM session_message WHERE session_id = ?
        AND type IN ('user', 'assistant', 'location-switched') ORDER BY seq DESC`;
      const entries: MessageEntry[] = [];
      // A session's row has its latest folder, and each move names the one before.
      let earlierFolder: unknown;
      for (const { id: key, type: role } of database.all(sql, session)) {
        const [id, cwd] = [nameOf(key) ?? '', earlierFolder];
        if (role === 'location-switched') {
          earlierFolder = fieldsOf(fieldsOf(rowsOf(id)[0]?.data?.previous).location).directory;
          continue;
        }
        const load: MessageEntry['load'] = () => {
          const rows = rowsOf(id);
          const data = rows[0]?.data;
          if (!data) return { message: null, parts: [], rows };
          const message = { ...data, role, modelID: fieldsOf(data.model).id, path: { cwd } };
          const parts =
            role === 'user' ? [{ type: 'text', text: data.text }] : listOf(data.content).map(toVersion1Part);
          return { message, parts, rows };
        };
        entries.push({ id, isUsers: role === 'user', load });
      }
      return entries.reverse();
    },
  };
}

function toVersion1Part(item: Fields): Fields {
  if (item.type !== 'tool') return item;
  const [state, { created, completed }] = [fieldsOf(item.state), fieldsOf(item.time)];
  const output = textOf(listOf(state.content)[0]?.text);
  const time = { start: created, end: completed };
  return { type: 'tool', tool: item.name, callID: item.id, state: { ...state, output, time } };
}

import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { entry } from '../../../util/collections.ts';
import { messageOf } from '../../../util/errors.ts';
import { openSqlite } from '../../../util/sqlite.ts';
import { type Fields, nameOf, textOf } from '../../json.ts';
import { MAX_LINE_BYTES } from '../../lines.ts';
import { parseObject } from '../../records.ts';

/** A message or a part. `data` is null when it is damaged or too large. */
export interface Row {
  id: string;
  data: Fields | null;
  bytes: number;
  updated: unknown;
}

/** Kept apart from SQLite's own errors, which would be taken for faults of the store. */
export class DatabaseError extends Error {
  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}

const LOCK_WAIT_MS = 1000;
const MAX_NESTED_SESSIONS = 100;
/** A prompt's summary holds the diff of all that changed meanwhile, a person's saves too, and can be huge. */
const MESSAGE_DATA = "CASE WHEN json_valid(data) THEN json_remove(data, '$.summary') END";
const PART_DATA = `CASE WHEN octet_length(data) <= ${MAX_LINE_BYTES} THEN data END`;

/** Every query on opencode's database. It also holds credentials, so they name only `session`, `message` and `part`. */
export class Database {
  readonly #connection: DatabaseSyncInstance;
  readonly #statements = new Map<string, { all(...values: (string | number)[]): Fields[] }>();

  constructor(path: string) {
    // With no write-ahead log opencode is not running, and `immutable` keeps SQLite from making files beside it.
    const mode = fs.existsSync(`${fs.realpathSync(path)}-wal`) ? 'mode=ro' : 'immutable=1';
    try {
      this.#connection = openSqlite(new URL(`${pathToFileURL(path).href}?${mode}`), {
        readOnly: true,
        timeout: LOCK_WAIT_MS,
      });
    } catch (error) {
      throw new DatabaseError(error);
    }
  }

  /** Those past the row `after` that were touched since a time, or that are past the row `known`. */
  sessions(after: number, since: number, known: number): Fields[] {
    const sql = `SELECT rowid AS row, id, directory, title, time_created AS created FROM session
      WHERE rowid > ? AND (time_updated >= ? OR rowid > ?) ORDER BY rowid`;
    return this.#all(sql, after, since, known);
  }

  /** The session in which the user works, above any subagents. */
  rootOf(session: string): string {
    let root = session;
    for (let depth = 0; depth < MAX_NESTED_SESSIONS; depth++) {
      const parent = nameOf(this.#all('SELECT parent_id FROM session WHERE id = ?', root)[0]?.parent_id);
      if (parent === null) break;
      root = parent;
    }
    return root;
  }

  /** Oldest first. */
  messages(session: string): Row[] {
    return this.#rows(`${MESSAGE_DATA} AS data FROM message WHERE session_id = ? ORDER BY time_created, id`, session);
  }

  /** The ids of the messages with a part that has changed since a time. */
  changedMessages(session: string, since: number): Set<unknown> {
    const sql = 'SELECT message_id FROM part WHERE session_id = ? AND time_updated >= ?';
    return new Set(this.#all(sql, session, since).map((row) => row.message_id));
  }

  parts(message: string): Row[] {
    return this.#rows(`${PART_DATA} AS data FROM part WHERE message_id = ? ORDER BY id`, message);
  }

  close(): void {
    this.#connection.close();
  }

  #rows(rest: string, owner: string): Row[] {
    return this.#all(`SELECT id, time_updated, ${rest}`, owner).map((row) => {
      const bytes = Buffer.from(textOf(row.data) ?? '');
      return { id: nameOf(row.id) ?? '', data: parseObject(bytes), bytes: bytes.length, updated: row.time_updated };
    });
  }

  #all(sql: string, ...values: (string | number)[]): Fields[] {
    try {
      return entry(this.#statements, sql, () => this.#connection.prepare(sql)).all(...values);
    } catch (error) {
      throw new DatabaseError(error);
    }
  }
}

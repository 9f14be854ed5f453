import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { getOrInsert } from '../../../util/collections.ts';
import { messageOf } from '../../../util/errors.ts';
import { openSqlite } from '../../../util/sqlite.ts';
import { type Fields, nameOf, textOf } from '../../json.ts';
import { MAX_LINE_BYTES } from '../../lines.ts';
import { parseObject } from '../../records.ts';

/** A message or a part. `data` is null when it is damaged or too large. */
export interface Row {
  data: Fields | null;
  bytes: number;
  updated: unknown;
}

/** This class is kept apart from SQLite's own errors, which would be taken for faults of the store. */
export class DatabaseError extends Error {
  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}

const LOCK_WAIT_MS = 1000;
const MAX_NESTED_SESSIONS = 100;

export const BOUNDED_DATA = `CASE WHEN octet_length(data) <= ${MAX_LINE_BYTES} THEN data END`;

/**
 * Reads opencode's database. The database also holds credentials, so queries name only the tables of sessions, messages
 * and parts.
 */
export class Database {
  readonly #connection: DatabaseSyncInstance;
  readonly #statements = new Map<string, { all: (...values: (string | number)[]) => Fields[] }>();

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

  tableNames(): string[] {
    return this.all("SELECT name FROM sqlite_schema WHERE type = 'table'").flatMap(({ name }) => textOf(name) ?? []);
  }

  /**
   * Returns the sessions in `table` after the row `after`, if they were touched since the time `since` or come after
   * the row `known`.
   */
  sessions(table: string, after: number, since: number, known: number): Fields[] {
    const sql = `SELECT rowid AS row, id, directory, title, time_created AS created FROM ${table}
      WHERE rowid > ? AND (time_updated >= ? OR rowid > ?) ORDER BY rowid`;
    return this.all(sql, after, since, known);
  }

  /** Returns the session in which the user works, given that session or one of its subagents. */
  rootOf(table: string, session: string): string {
    let root = session;
    for (let depth = 0; depth < MAX_NESTED_SESSIONS; depth++) {
      const parent = nameOf(this.all(`SELECT parent_id FROM ${table} WHERE id = ?`, root)[0]?.parent_id);
      if (parent === null) break;
      root = parent;
    }
    return root;
  }

  /** `data` is the SQL for a row's JSON, and `from` the rest of the query, with one parameter. */
  rows(data: string, from: string, key: string): Row[] {
    return this.all(`SELECT time_updated, ${data} AS data FROM ${from}`, key).map((row) => {
      const bytes = Buffer.from(textOf(row.data) ?? '');
      return { data: parseObject(bytes), bytes: bytes.length, updated: row.time_updated };
    });
  }

  all(sql: string, ...values: (string | number)[]): Fields[] {
    try {
      return getOrInsert(this.#statements, sql, () => this.#connection.prepare(sql)).all(...values);
    } catch (error) {
      throw new DatabaseError(error);
    }
  }

  close(): void {
    this.#connection.close();
  }
}

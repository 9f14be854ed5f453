import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite';
import { getOrInsert } from '../util/collections.ts';
import { faultOf, newerStore, StoreRebuilt } from './faults.ts';
import type { OpenFiles } from './open-files.ts';
import { MIGRATIONS } from './schema.ts';

export type Database = DatabaseSyncInstance;
export type SqlValue = string | number | Uint8Array | null;

export interface Connection {
  database: Database;
  /** The open files, which are absent for a copy in memory. */
  files?: OpenFiles;
}

/** Closes a connection that met this fault, and gives one to go on with. */
export type Rescue = (failed: Connection, error: unknown) => Connection;

/** Readers are blocked only for moments, as while the last process to leave tidies up. */
export const READER_WAIT_MS = 5000;
/**
 * How long to wait for a writer that commits nothing. A writer that keeps committing is waited for without this limit,
 * because it is ingesting what this process needs too.
 */
const STALLED_WRITER_WAIT_MS = 5000;
const LOCK_POLL_MS = 50;
const RETRY_DELAY_MS = 1000;

/** An open store. Look-ups are plain SQL in the files around this one; the view `plain_events` resolves all names. */
export class Store {
  /** The folder that holds the database and the spool. */
  readonly folder: string;
  /** Look-ups that hold only until the current transaction ends. */
  readonly memo = new Map<string, unknown>();
  /** The time after which no transaction waits for the lock any more. */
  waitUntil = Number.POSITIVE_INFINITY;
  /** False while the agent's own words are not to be saved. */
  keepsReplies = true;
  private connection: Connection;
  private readonly rescuer: Rescue | undefined;
  private readonly statements = new Map<string, StatementSyncInstance>();
  private reads: Map<string, Map<string, unknown[]>> | undefined;
  private writing = false;
  private refusedAt = 0;

  constructor(connection: Connection, folder: string, rescuer?: Rescue) {
    this.connection = connection;
    this.folder = folder;
    this.rescuer = rescuer;
  }

  /**
   * False when the store on disk cannot be written and this is a copy in memory. What is saved then is gone at exit.
   */
  get persistent(): boolean {
    return this.files !== undefined;
  }

  /** The open files, which are absent for a copy in memory. */
  get files(): OpenFiles | undefined {
    return this.connection.files;
  }

  /** Whether what has been committed is in the store that the next command will open. */
  isOnDisk(): boolean {
    return this.files?.areReplaced() === false;
  }

  /** Returns the value that `memo` has under `key`, making it on first use in this transaction. */
  memoize<Value>(key: string, make: () => Value): Value {
    return getOrInsert(this.memo, key, make) as Value;
  }

  /** Runs `work`, which must not write. Meanwhile a repeated query gets the rows of the first. */
  rememberReads<Result>(work: () => Result): Result {
    this.reads = new Map();
    try {
      return work();
    } finally {
      this.reads = undefined;
    }
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    try {
      const read = (): Row[] => this.statement(sql).all(...values) as Row[];
      if (!this.reads) return read();
      const known = getOrInsert(this.reads, sql, () => new Map());
      return [...getOrInsert(known, JSON.stringify(values), read)];
    } catch (error) {
      if (!this.writing && faultOf(error) === 'damaged' && this.rescue(error)) throw new StoreRebuilt();
      throw error;
    }
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...values: SqlValue[]): Value[] {
    return this.all<Record<string, Value>>(sql, ...values).map((row) => Object.values(row)[0] as Value);
  }

  /** Runs a statement. After an INSERT it returns the id of the new row, and it returns 0 when nothing changed. */
  run(sql: string, ...values: SqlValue[]): number {
    const { changes, lastInsertRowid } = this.statement(sql).run(...values);
    return changes ? Number(lastInsertRowid) : 0;
  }

  exec(sql: string): void {
    this.connection.database.exec(sql);
  }

  /** Runs `work` holding the write lock, all or nothing. Inside another transaction it is part of that one. */
  transaction<Result>(work: () => Result, waitUntil = this.waitUntil): Result {
    if (this.writing) return work();
    this.lock(waitUntil);
    this.writing = true;
    try {
      // A newer version may have migrated the store since it was opened.
      if (this.version() > MIGRATIONS.length) throw newerStore(this.folder);
      const result = work();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      // After some failures, such as a full disk, SQLite has rolled back already.
      if (this.connection.database.isTransaction) this.exec('ROLLBACK');
      throw error;
    } finally {
      this.writing = false;
      this.memo.clear();
    }
  }

  /**
   * Runs a transaction that an answer can do without. Returns false at once when the store is busy or cannot be
   * written.
   */
  tryTransaction(work: () => void): boolean {
    if (this.writing) work();
    else if (Date.now() < this.refusedAt + RETRY_DELAY_MS) return false;
    else {
      try {
        this.transaction(work, 0);
      } catch (error) {
        if (faultOf(error) === null) throw error;
        this.refusedAt = Date.now();
        return false;
      }
    }
    return true;
  }

  /**
   * Rids the disk of deleted text, which lingers in free pages and the write-ahead log. Returns false if a reader still
   * holds the log.
   */
  purge(): boolean {
    this.exec('VACUUM');
    return this.column<number>('PRAGMA wal_checkpoint(TRUNCATE)')[0] === 0;
  }

  /** The schema's version. */
  version(): number {
    return this.column<number>('PRAGMA user_version')[0] ?? 0;
  }

  /** Switches to a rebuilt store or a copy in memory if `error` is a fault of the store, and returns whether it did. */
  rescue(error: unknown): boolean {
    if (!this.rescuer || !this.persistent || faultOf(error) === null) return false;
    this.statements.clear();
    this.connection = this.rescuer(this.connection, error);
    return true;
  }

  /** Closes the store. The binding keeps the file open until the statements are collected, or the process ends. */
  close(): void {
    this.statements.clear();
    if (this.connection.database.isOpen) this.connection.database.close();
  }

  private lock(waitUntil: number): void {
    let lastCommit = { number: -1, time: 0 };
    for (;;) {
      try {
        this.exec(`PRAGMA busy_timeout = ${LOCK_POLL_MS}; BEGIN IMMEDIATE`);
        return;
      } catch (error) {
        if (faultOf(error) !== 'busy' || Date.now() >= waitUntil) throw error;
        this.exec(`PRAGMA busy_timeout = ${READER_WAIT_MS}`);
        const [number = 0] = this.column<number>('PRAGMA data_version');
        if (number !== lastCommit.number) lastCommit = { number, time: Date.now() };
        else if (Date.now() > lastCommit.time + STALLED_WRITER_WAIT_MS) throw error;
      } finally {
        this.exec(`PRAGMA busy_timeout = ${READER_WAIT_MS}`);
      }
    }
  }

  private statement(sql: string): StatementSyncInstance {
    return getOrInsert(this.statements, sql, () => this.connection.database.prepare(sql));
  }
}

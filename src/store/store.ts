import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite';

export type Database = DatabaseSyncInstance;
export type SqlValue = string | number | Uint8Array | null;

/** An open store. Look-ups are plain SQL in the files around this one; the view `plain_events` resolves all names. */
export class Store {
  /** Holds the database and the spool. */
  readonly folder: string;
  /**
   * False when the store on disk cannot be written and this is a copy in memory. What is saved then is gone at exit,
   * so no input may be deleted as taken in.
   */
  persistent: boolean;
  /** Look-ups that hold only until the current transaction ends. */
  readonly memo = new Map<string, unknown>();
  private database: Database;
  private readonly statements = new Map<string, StatementSyncInstance>();
  private writing = false;

  constructor(database: Database, folder: string, persistent: boolean) {
    this.database = database;
    this.folder = folder;
    this.persistent = persistent;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.statement(sql).all(...values) as Row[];
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...values: SqlValue[]): Value[] {
    return this.all<Record<string, Value>>(sql, ...values).map((row) => Object.values(row)[0] as Value);
  }

  /** Returns the id of the row it inserted, if any. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.statement(sql).run(...values).lastInsertRowid);
  }

  exec(sql: string): void {
    this.database.exec(sql);
  }

  /** Runs `work` holding the write lock, all or nothing. Inside another transaction it is part of that one. */
  transaction<Result>(work: () => Result): Result {
    if (this.writing) return work();
    this.exec('BEGIN IMMEDIATE');
    this.writing = true;
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      // After some failures, such as a full disk, SQLite has rolled back already.
      if (this.database.isTransaction) this.exec('ROLLBACK');
      throw error;
    } finally {
      this.writing = false;
      this.memo.clear();
    }
  }

  close(): void {
    this.statements.clear();
    this.database.close();
  }

  private statement(sql: string): StatementSyncInstance {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.database.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }
}

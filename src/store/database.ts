import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { openSqlite } from '../util/sqlite.ts';
import { MIGRATIONS } from './schema.ts';
import { type Database, READER_WAIT_MS } from './store.ts';

export const STORE_FILE = 'store.db';
/**
 * This prefix starts the names of damaged stores that were set aside, and of the files that a killed rebuild leaves.
 */
export const SET_ASIDE_PREFIX = 'damaged-';

/** Makes an empty, private file. An existing one is not opened, as closing it would drop SQLite's locks in this process. */
export function createIfMissing(file: string): void {
  if (!fs.existsSync(file)) fs.closeSync(fs.openSync(file, 'a', 0o600));
}

export function openDatabase(file: string): Database {
  // Foreign keys are off, because only damage can break a reference, and `salvage` then checks them all.
  return openSqlite(file, { timeout: READER_WAIT_MS, enableForeignKeyConstraints: false });
}

export function versionOf(database: Database, schema = 'main'): number {
  return database.prepare(`PRAGMA ${schema}.user_version`).all()[0].user_version;
}

/** Runs the steps that the database lacks, up to `version`. The caller makes it one transaction. */
export function migrate(database: Database, version = MIGRATIONS.length): void {
  for (const step of MIGRATIONS.slice(versionOf(database), version)) database.exec(step);
  database.exec(`PRAGMA user_version = ${version}`);
}

/** Makes `file` readable as the schema `old`. With `immutable`, it needs no lock file and ignores the write-ahead log. */
export function attachOld(database: Database, file: string, mode: 'mode=ro' | 'immutable=1'): void {
  database.prepare('ATTACH ? AS old').run(`${pathToFileURL(file).href}?${mode}`);
}

export function listTables(database: Database): string[] {
  const sql = "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
  return database
    .prepare(sql)
    .all()
    .map((table) => table.name);
}

import fs from 'node:fs';
import path from 'node:path';
import { attachOld, listTables, migrate, openDatabase, versionOf } from '../database.ts';
import { faultOf, newerStore } from '../faults.ts';
import { MIGRATIONS } from '../schema.ts';
import type { Database } from '../store.ts';

/** A store in memory with all that `file` holds, or an empty one, marked incomplete, when it cannot be read. */
export function copyIntoMemory(file: string): { database: Database; isComplete: boolean } {
  const exists = fs.existsSync(file);
  const copy = exists ? (tryCopy(file, 'mode=ro') ?? tryCopy(file, 'immutable=1')) : null;
  const database = copy ?? openDatabase(':memory:');
  database.exec('PRAGMA temp_store = MEMORY');
  migrate(database);
  return { database, isComplete: copy !== null || !exists };
}

function tryCopy(file: string, mode: 'mode=ro' | 'immutable=1'): Database | null {
  const database = openDatabase(':memory:');
  try {
    attachOld(database, file, mode);
    database.exec('BEGIN');
    const version = versionOf(database, 'old');
    if (version > MIGRATIONS.length) throw newerStore(path.dirname(file));
    migrate(database, version);
    for (const table of listTables(database)) database.exec(`INSERT INTO main.${table} SELECT * FROM old.${table}`);
    database.exec('COMMIT; DETACH old');
    return database;
  } catch (error) {
    database.close();
    if (faultOf(error) === null) throw error;
    return null;
  }
}

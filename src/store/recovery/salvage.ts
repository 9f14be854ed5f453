import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../util/errors.ts';
import { readTextOrNull, removeFile } from '../../util/small-files.ts';
import { attachOld, listTables, migrate, openDatabase, SET_ASIDE_PREFIX } from '../database.ts';
import type { Database } from '../store.ts';
import { TOMBSTONE_TOPIC } from '../tombstone-file.ts';

const HEADER_BYTES = 100;
const PAGE_COUNT_OFFSET = 28;
const LOCK_WAIT_MS = 2000;
const MAX_ROW_ID = 2 ** 40;
/** The file with this suffix holds the inode of a store that is still to be rebuilt. */
const POSTPONED_SUFFIX = '.rebuild';

/** The rebuild must wait, because Windows replaces no open file and this process cannot close a queried store. */
export class RebuildPostponed extends Error {}

/** Does the rebuild that an earlier process had to leave, unless the store is still open elsewhere. */
export function rebuildIfPostponed(file: string, warn: (message: string) => void): void {
  const inode = readTextOrNull(file + POSTPONED_SUFFIX);
  if (inode === null || isHeldOpen(file)) return;
  rebuild(file, Number(inode), warn);
  removeFile(file + POSTPONED_SUFFIX);
}

/**
 * Sets the damaged store at `file` aside, and puts in its place one with every row that can still be read. The swap is
 * one rename, so a kill leaves either store whole. `inode` is that of the file in which the damage was met.
 */
export function rebuild(file: string, inode: number | undefined, warn: (message: string) => void): void {
  const isSameFile = (): boolean => fs.statSync(file).ino === inode;
  if (!isSameFile()) return;
  if (isHeldOpen(file)) {
    fs.writeFileSync(file + POSTPONED_SUFFIX, String(inode), { mode: 0o600 });
    throw new RebuildPostponed();
  }
  const stamp = new Date().toISOString().replace(/[-:]|\..*/g, '');
  const aside = path.join(path.dirname(file), `${SET_ASIDE_PREFIX}${stamp}-${process.pid}.db`);
  const [scratch, rebuilt] = [`${aside}.scratch`, `${aside}.new`];
  let isSwapped = false;
  try {
    for (const copy of [aside, scratch]) copyDatabase(file, copy);
    const saved = salvage(scratch, rebuilt);
    isSwapped = withLockFile(path.join(path.dirname(file), `${SET_ASIDE_PREFIX}lock`), () => {
      // Another process may have met the same damage, and been quicker.
      if (!isSameFile()) return false;
      for (const suffix of ['-wal', '-shm']) fs.rmSync(file + suffix, { force: true });
      fs.renameSync(rebuilt, file);
      return true;
    });
    if (!isSwapped) return;
    warn(
      `the store was damaged. It has been set aside as ${aside} and rebuilt with the ${saved} events that could be ` +
        'read from it. Transcripts and logs that are still on disk are read again.',
    );
  } finally {
    for (const leftover of isSwapped ? [scratch] : [scratch, rebuilt, aside]) {
      for (const suffix of ['', '-wal', '-shm', '-journal']) fs.rmSync(leftover + suffix, { force: true });
    }
  }
}

function isHeldOpen(file: string): boolean {
  return process.platform === 'win32' && !succeeds(() => fs.renameSync(file, file));
}

/** Runs a moment's work while no other process does. A lock that outlasts the wait was left by a kill. */
function withLockFile<Result>(lock: string, work: () => Result): Result {
  const end = Date.now() + LOCK_WAIT_MS;
  while (!succeeds(() => fs.writeFileSync(lock, '', { flag: 'wx', mode: 0o600 })) && Date.now() < end) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  }
  try {
    return work();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

function copyDatabase(from: string, to: string): void {
  fs.copyFileSync(from, to);
  if (fs.existsSync(`${from}-wal`)) fs.copyFileSync(`${from}-wal`, `${to}-wal`);
}

/** Writes every readable row of `damaged` to a new store, and returns the number of events saved. */
function salvage(damaged: string, rebuilt: string): number {
  // Both files have to be closed afterwards, and the binding closes only attached databases at once. So the main
  // database is in memory.
  const database = openDatabase(':memory:');
  const save = (): void => {
    fs.writeFileSync(rebuilt, '', { mode: 0o600 });
    database.prepare('VACUUM INTO ?').run(rebuilt);
    // VACUUM INTO does not wait for the disk.
    fs.appendFileSync(rebuilt, '', { flush: true });
  };
  try {
    migrate(database);
    save();
    repairHeader(damaged, rebuilt);
    // This lets SQLite read on in a file that is shorter than it should be.
    database.exec('PRAGMA writable_schema = ON');
    if (succeeds(() => attachOld(database, damaged, 'mode=ro'))) {
      for (const table of listTables(database)) copyReadableRows(database, table);
      database.exec('DETACH old');
    }
    dropDanglingReferences(database);
    markForRereading(database);
    save();
    return database.prepare('SELECT count(*) AS events FROM events').all()[0].events;
  } finally {
    database.close();
  }
}

/**
 * Gives the damaged store the header of a sound one, which fits because all stores have the same settings. The page
 * count is set to zero, so that SQLite goes by the file's size.
 */
function repairHeader(damaged: string, sound: string): void {
  const header = fs.readFileSync(sound).subarray(0, HEADER_BYTES);
  header.writeUInt32BE(0, PAGE_COUNT_OFFSET);
  fs.writeFileSync(damaged, header, { flag: 'r+' });
}

/** Copies a table in runs of rows. The runs grow while copying works, and shrink around each damaged place. */
function copyReadableRows(database: Database, table: string): void {
  // A store of an earlier version lacks some tables and columns.
  const sql = "SELECT group_concat(name) AS names FROM pragma_table_info(?, 'old')";
  const columns = attempt(() => database.prepare(sql).all(table)[0].names);
  if (!columns) return;
  const insert = `INSERT OR IGNORE INTO main.${table} (${columns}) SELECT ${columns} FROM old.${table}`;
  const copy = (condition: string): boolean => succeeds(() => database.exec(`${insert} ${condition}`));
  if (copy('')) return;
  const hasRowIds = succeeds(() => database.exec(`SELECT rowid FROM main.${table} LIMIT 0`));
  if (!hasRowIds) return;
  let run = 1;
  let failures = 0;
  for (let row = 0; row < MAX_ROW_ID; ) {
    if (copy(`NOT INDEXED WHERE rowid >= ${row} AND rowid < ${row + run}`)) {
      row += run;
      run *= 2;
      failures = 0;
    } else if (run > 1) run = Math.ceil(run / 4);
    else row += 1 + Math.floor(failures++ / 50) ** 4;
  }
}

/** Drops references to lost rows, which would otherwise come to mean whichever row is given that id next. */
function dropDanglingReferences(database: Database): void {
  for (const table of listTables(database)) {
    const references = database
      .prepare(
        `SELECT key."from" AS source, key."table" AS target, columns."notnull" OR columns.pk AS isRequired
         FROM pragma_foreign_key_list(?1) key JOIN pragma_table_info(?1) columns ON columns.name = key."from"`,
      )
      .all(table);
    for (const { source, target, isRequired } of references) {
      const action = isRequired ? `DELETE FROM ${table}` : `UPDATE ${table} SET ${source} = NULL`;
      database.exec(`${action} WHERE ${source} NOT IN (SELECT rowid FROM ${target})`);
    }
  }
}

/** Has the next ingest read the logs and the tombstone file again. A lost row comes back if its log still exists. */
function markForRereading(database: Database): void {
  database.exec(`
    DELETE FROM notes WHERE topic = '${TOMBSTONE_TOPIC}';
    UPDATE inputs SET parser = 0 WHERE kind <> 'spool';
    UPDATE events SET exactness = 0 WHERE row NOT IN (SELECT event FROM edits)`);
}

function succeeds(work: () => void): boolean {
  return attempt(work) !== null;
}

import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../util/errors.ts';
import { removeFile } from '../util/small-files.ts';
import { createIfMissing, migrate, openDatabase, STORE_FILE, versionOf } from './database.ts';
import { faultOf, newerStore } from './faults.ts';
import { OpenFiles } from './open-files.ts';
import { copyIntoMemory } from './recovery/memory-copy.ts';
import { RebuildPostponed, rebuild, rebuildIfPostponed } from './recovery/salvage.ts';
import { MIGRATIONS } from './schema.ts';
import { type Connection, type Database, READER_WAIT_MS, Store } from './store.ts';

const SQLITE_MAGIC = 'SQLite format 3\0';
const USER_VERSION_OFFSET = 60;

/**
 * Opens the store in `folder`, making or migrating it first where needed. Only a store from a newer version is refused:
 * a damaged one is rebuilt, and one that cannot be written is copied into memory, each with a warning. An agent's
 * sandbox normally forbids writing to the store, so with `mayBeSandboxed` a read-only store gives no warning.
 */
export function openStore(folder: string, warn: (message: string) => void = () => {}, mayBeSandboxed = false): Store {
  const file = path.join(folder, STORE_FILE);
  let inode: number | undefined;

  const connect = (): Connection => {
    createPrivately(folder, file);
    // Reading the header closes a descriptor, which drops all of this process's locks on the file. So the header is not
    // read while `-shm` shows that some thread may have the store open.
    if (!fs.existsSync(`${file}-shm`)) refuseNewer(file);
    rebuildIfPostponed(file, warn);
    const stats = fs.statSync(file);
    inode = stats.ino;
    checkWritable(file);
    const database = openCurrent(file, folder);
    return { database, files: new OpenFiles(file, stats) };
  };
  const recover = (error: unknown, mayRebuild = true): Connection => {
    const fault = faultOf(error) ?? ((error as NodeJS.ErrnoException).syscall ? 'unwritable' : null);
    if (fault === null) throw error;
    if (fault === 'damaged' && mayRebuild) {
      try {
        if (fs.statSync(file).ino === inode) refuseNewer(file);
        rebuild(file, inode, warn);
        return connect();
      } catch (next) {
        if (!(next instanceof RebuildPostponed)) return recover(next, false);
        warn(
          'the store is damaged, so this answer may lack archived evidence. ' +
            'The next command rebuilds it, once no editor or other cc-blame is using it.',
        );
        return { database: copyIntoMemory(file).database };
      }
    }
    const { database, isComplete } = copyIntoMemory(file);
    const lack = isComplete ? 'nothing new is archived' : 'this answer lacks the archived evidence';
    const isSandboxed = mayBeSandboxed && /^(?:EROFS|EPERM)$/.test((error as NodeJS.ErrnoException).code ?? '');
    if (isSandboxed && isComplete) return { database };
    if (fault !== 'busy') warn(`cannot use the store in ${folder} (${messageOf(error)}), so ${lack}. ${ADVICE}`);
    else if (!isComplete) warn(`the store in ${folder} is locked by another process, so ${lack}.`);
    return { database };
  };
  const rescue = ({ database }: Connection, error: unknown): Connection => {
    database.close();
    return recover(error);
  };

  try {
    return new Store(connect(), folder, rescue);
  } catch (error) {
    return new Store(recover(error), folder, rescue);
  }
}

const ADVICE = 'Check the free space and the permissions there, or set CC_BLAME_HOME.';

function createPrivately(folder: string, file: string): void {
  if (fs.existsSync(file)) return;
  // A server may still hold the write-ahead log of a store that was deleted. The second check for the store spares the
  // log of one that another process has just made.
  const logs = [`${file}-wal`, `${file}-shm`].filter((log) => fs.existsSync(log));
  if (!fs.existsSync(file)) logs.forEach(removeFile);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A folder that holds other things too keeps its permissions. SQLite gives its own files the store's mode.
  if (fs.readdirSync(folder).length === 0) fs.chmodSync(folder, fs.statSync(folder).mode & 0o700);
  createIfMissing(file);
}

function checkWritable(file: string): void {
  fs.accessSync(file, fs.constants.W_OK);
  // Reading a read-only store leaves a read-only lock file, which would outlast the store's being made writable again.
  const lockFile = fs.statSync(`${file}-shm`, { throwIfNoEntry: false });
  if (lockFile && !(lockFile.mode & fs.constants.S_IWUSR)) fs.chmodSync(`${file}-shm`, 0o600);
}

/**
 * Throws if a newer version wrote the store. The header is read without SQLite, which may write to a database merely
 * for having opened it.
 */
function refuseNewer(file: string): void {
  const header = Buffer.alloc(USER_VERSION_OFFSET + 4);
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, header);
  } finally {
    fs.closeSync(descriptor);
  }
  const version = header.toString('latin1').startsWith(SQLITE_MAGIC) ? header.readInt32BE(USER_VERSION_OFFSET) : 0;
  if (version > MIGRATIONS.length) throw newerStore(path.dirname(file));
}

function openCurrent(file: string, folder: string): Database {
  const database = openDatabase(file);
  try {
    // Deleted text is overwritten, because what was forgotten passes through the store again when its transcript is
    // reread.
    database.exec('PRAGMA secure_delete = ON');
    database.exec('PRAGMA temp_store = MEMORY; PRAGMA cache_size = -12000; PRAGMA wal_autocheckpoint = 8000');
    const version = versionOf(database);
    if (version > MIGRATIONS.length) throw newerStore(folder);
    // A store with no tables has nothing to lose, so changing its mode does not wait for the disk.
    if (version === 0) database.exec('PRAGMA synchronous = OFF');
    useWriteAheadLog(database);
    // In WAL mode this can lose the last commits to a power cut, but never consistency, and the sources still hold them.
    database.exec('PRAGMA synchronous = NORMAL');
    if (version < MIGRATIONS.length) new Store({ database }, folder).transaction(() => migrate(database));
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Turns on WAL mode. It retries, because when two processes ask at once, SQLite refuses one without waiting. */
function useWriteAheadLog(database: Database): void {
  for (const end = Date.now() + READER_WAIT_MS; ; ) {
    try {
      database.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (faultOf(error) !== 'busy' || Date.now() > end) throw error;
    }
  }
}

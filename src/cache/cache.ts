import fs from 'node:fs';
import path from 'node:path';
import { createIfMissing, openDatabase } from '../store/database.ts';
import { faultOf } from '../store/faults.ts';
import { type Database, READER_WAIT_MS, type Store } from '../store/store.ts';
import { BUILD, PIPELINE_BUILD } from '../util/build.ts';
import { longHashOf } from '../util/hash.ts';
import { packText, unpackText } from '../util/packed-text.ts';

const CACHE_FILE = 'cache.db';
const MAX_CACHE_BYTES = 64 * 2 ** 20;

/** Marking an entry as used is a write, so a repeated question does it only this often. */
const TOUCH_INTERVAL_MS = 24 * 60 * 60_000;
/** A question that is stopped, as by a hook's time limit, leaves the next one less to do. */
const SAVE_INTERVAL_MS = 2000;
const LOCK_WAIT_MS = 200;
const MIN_COMPRESSED_CHARS = 20_000;
/** Values are compressed only when this many entries are saved at once, so that a quick question does not wait for that. */
const MIN_BULK_ENTRIES = 100;
/** Setting `auto_vacuum` is a write even when it changes nothing, so only a new file gets these statements. */
const SCHEMA = `
  PRAGMA cache.auto_vacuum = FULL; PRAGMA cache.journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS cache.entries (key TEXT PRIMARY KEY, kind TEXT, last_used INTEGER, value TEXT)`;
const SELECT_ALL = `SELECT group_concat(coalesce(entries.value, 'null')) AS list, min(last_used) AS last_used,
  max(typeof(entries.value) = 'blob') AS has_compressed
  FROM json_each(?) wanted LEFT JOIN entries ON entries.key = ? || wanted.value`;
const EVICT = `DELETE FROM entries WHERE rowid IN (
  SELECT id FROM (SELECT rowid AS id, sum(octet_length(value) + 200) OVER (ORDER BY last_used DESC, rowid DESC) AS bytes
  FROM entries) WHERE bytes > ?)`;

/**
 * Code above the pipeline has to use the kind `query`, whose entries last for one build. Entries of the other kinds
 * survive any build that leaves the pipeline unchanged.
 */
export type CacheKind = 'checkout' | 'file' | 'change' | 'moved' | 'restored' | 'git-log' | 'mailmap' | 'query';

/** A key is any JSON value. It holds all that the cached value depends on, so an entry is never stale, only unused. */
export type CacheKey = readonly [kind: CacheKind, ...inputs: unknown[]];

/**
 * Keeps results that take long to work out, in a file apart from the store. After any error the cache acts as empty.
 * Values are JSON, and hold no text of a file or a prompt. They are saved by `flush`, which `put` also calls at
 * intervals.
 */
export class Cache {
  readonly #store: Store;
  readonly #maxBytes: number;
  readonly #unsaved = new Map<string, { kind: CacheKind; json: string }>();
  #database: Database | null | undefined;
  #select: ReturnType<Database['prepare']> | undefined;
  #unsavedSince: number | undefined;
  /** The items of one key are mostly asked for in a row. */
  #lastKey = { text: '', hash: '' };

  constructor(store: Store, maxBytes = MAX_CACHE_BYTES) {
    this.#store = store;
    this.#maxBytes = maxBytes;
  }

  /** A key can have many values, each under its own `item`, such as a commit's id. */
  get<Value>(key: CacheKey, item = ''): Value | undefined {
    return this.#attempt((database) => {
      const hash = this.#hashOf(key) + item;
      const unsaved = this.#unsaved.get(hash);
      if (unsaved) return JSON.parse(unsaved.json);
      this.#select ??= database.prepare('SELECT value, last_used FROM entries WHERE key = ?');
      const [row] = this.#select.all(hash);
      if (!row) return undefined;
      const json = unpackText(row.value);
      if (row.last_used < Date.now() - TOUCH_INTERVAL_MS) this.#unsaved.set(hash, { kind: key[0], json });
      return JSON.parse(json);
    });
  }

  /** Returns the saved values of those items that have one, in any order. It is far quicker than `get` for each. */
  getAll<Value>(key: CacheKey, items: readonly string[]): Value[] {
    const values = this.#attempt((database): (Value | null | undefined)[] => {
      const [row] = database.prepare(SELECT_ALL).all(JSON.stringify(items), this.#hashOf(key));
      const needsTouch = (row.last_used ?? Infinity) < Date.now() - TOUCH_INTERVAL_MS;
      return needsTouch || row.has_compressed
        ? items.map((item) => this.get<Value>(key, item))
        : JSON.parse(`[${row.list ?? ''}]`);
    });
    return values?.filter((value) => value !== null && value !== undefined) ?? [];
  }

  put(key: CacheKey, value: NonNullable<unknown>, item = ''): void {
    this.#attempt(() => this.#unsaved.set(this.#hashOf(key) + item, { kind: key[0], json: JSON.stringify(value) }));
    this.#unsavedSince ??= Date.now();
    if (Date.now() > this.#unsavedSince + SAVE_INTERVAL_MS) this.flush();
  }

  /** Returns the cached value, or else runs `work` and caches its result. */
  async through<Value extends NonNullable<unknown>>(key: CacheKey, work: () => Promise<Value>): Promise<Value> {
    const cached = this.get<Value>(key);
    if (cached !== undefined) return cached;
    const value = await work();
    this.put(key, value);
    return value;
  }

  /** Works like `through` for many items. `work` gets those that have no value, and returns a value for each. */
  async throughAll<Value>(
    key: CacheKey,
    items: readonly string[],
    work: (missing: string[]) => Promise<Value[]>,
  ): Promise<Map<string, Value>> {
    const values = new Map(this.getAll<[item: string, value: Value]>(key, items));
    const missing = items.filter((item) => !values.has(item));
    for (const [index, value] of (missing.length ? await work(missing) : []).entries()) {
      const item = missing[index] as string;
      values.set(item, value);
      this.put(key, [item, value], item);
    }
    return values;
  }

  /** Saves what was put, and evicts the least recently used entries once the file is too large. */
  flush(): void {
    this.#unsavedSince = undefined;
    if (this.#unsaved.size === 0) return;
    this.#attempt((database) => {
      database.exec('BEGIN IMMEDIATE');
      const insert = database.prepare('INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)');
      // Nearly every question reads the findings about checkouts, so those are never compressed.
      const isCompressed = (kind: CacheKind): boolean => this.#unsaved.size >= MIN_BULK_ENTRIES && kind !== 'checkout';
      for (const [hash, { kind, json }] of this.#unsaved)
        insert.run(hash, kind, Date.now(), isCompressed(kind) ? packText(json, MIN_COMPRESSED_CHARS) : json);
      const pragma = (name: string): number => database.prepare(`PRAGMA cache.${name}`).all()[0][name];
      if (pragma('page_count') * pragma('page_size') > this.#maxBytes) database.prepare(EVICT).run(this.#maxBytes / 2);
      database.exec('COMMIT');
    });
    this.#unsaved.clear();
  }

  /** Saves what was put and closes the file, which the next use opens again. */
  close(): void {
    this.flush();
    this.#release();
  }

  /** Deletes the file. On Windows, one that another process has open can only be emptied. */
  clear(): void {
    this.#unsaved.clear();
    this.close();
    try {
      this.#delete();
    } catch (error) {
      const empty = `PRAGMA busy_timeout = ${READER_WAIT_MS};
        DELETE FROM entries; VACUUM cache; PRAGMA cache.wal_checkpoint(TRUNCATE)`;
      this.#attempt((database) => database.exec(empty));
      if (!this.#database) throw error;
    }
  }

  #delete(): void {
    for (const suffix of ['', '-wal', '-shm']) fs.rmSync(this.#file + suffix, { force: true });
  }

  /**
   * The SQLite binding's `close` keeps a main database file open until its statements are garbage-collected. The cache
   * file is therefore attached, so that it can be detached at once.
   */
  #release(): void {
    const database = this.#database;
    this.#database = this.#select = undefined;
    try {
      database?.exec(`${database.isTransaction ? 'ROLLBACK;' : ''} DETACH cache`);
    } catch {
      // The cache file was never attached.
    }
    database?.close();
  }

  get #file(): string {
    return path.join(this.#store.folder, CACHE_FILE);
  }

  /** The hash includes the store's identity, because values name edits by ids that differ in a rebuilt or new store. */
  #hashOf(key: CacheKey): string {
    const text = `${key[0] === 'query' ? BUILD : PIPELINE_BUILD} ${this.#store.files?.identity}${JSON.stringify(key)}`;
    if (text !== this.#lastKey.text) this.#lastKey = { text, hash: `${longHashOf(text)} ` };
    return this.#lastKey.hash;
  }

  #attempt<Result>(work: (database: Database) => Result): Result | undefined {
    // A copy of the store in memory gives its new edits ids that the real one may give to others.
    if (this.#database === null || !this.#store.persistent) return undefined;
    try {
      if (!this.#database) {
        createIfMissing(this.#file);
        this.#database = openDatabase(':memory:');
        this.#database.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`);
        this.#database.prepare('ATTACH ? AS cache').run(this.#file);
        this.#database.exec('PRAGMA cache.synchronous = NORMAL');
        if (this.#database.prepare('SELECT 1 FROM cache.sqlite_schema').all().length === 0) this.#database.exec(SCHEMA);
      }
      return work(this.#database);
    } catch (error) {
      this.#giveUp(error);
      return undefined;
    }
  }

  #giveUp(error: unknown): void {
    this.#release();
    try {
      if (faultOf(error) === 'damaged' || error instanceof SyntaxError) this.#delete();
    } catch {
      // The damaged file stays unused until it can be deleted.
    }
    this.#database = null;
  }
}

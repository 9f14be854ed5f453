import fs from 'node:fs';
import path from 'node:path';
import type { EventSource } from '../model/event.ts';
import { spoolFolder } from '../sources/spool/format.ts';
import { sum } from '../util/collections.ts';
import { messageOf } from '../util/errors.ts';
import { listNames } from '../util/small-files.ts';
import { SET_ASIDE_PREFIX, STORE_FILE } from './database.ts';
import { faultOf } from './faults.ts';
import { SOURCE_BITS } from './schema.ts';
import type { Store } from './store.ts';

export interface Health {
  bytes: number;
  /** What SQLite's own check found wrong, if anything. */
  damage: string | null;
  /** Whether users other than its owner can read the database. */
  isExposed: boolean;
  /** Damaged stores that were kept after a rebuild. */
  setAside: string[];
  /** The recorder's records that have not been ingested. */
  waiting: number;
}

/** Checks the store's health, which reads the whole database. */
export function checkHealth(store: Store): Health {
  const names = listNames(store.folder);
  const files = names
    .filter((name) => name.startsWith(STORE_FILE))
    .flatMap((name) => fs.statSync(path.join(store.folder, name), { throwIfNoEntry: false }) ?? []);
  return {
    bytes: sum(files, ({ size }) => size),
    damage: findDamage(store),
    isExposed: process.platform !== 'win32' && files.some(({ mode }) => mode & 0o077),
    setAside: findSetAside(store),
    waiting: listNames(spoolFolder(store.folder)).filter((name) => name.endsWith('.json')).length,
  };
}

export function findSetAside({ folder }: Store): string[] {
  return listNames(folder)
    .filter((name) => name.startsWith(SET_ASIDE_PREFIX))
    .map((name) => path.join(folder, name));
}

export function countEvents(store: Store, source: EventSource): number {
  return store.column<number>(`SELECT count(*) FROM events WHERE sources & ${SOURCE_BITS[source]}`)[0] ?? 0;
}

function findDamage(store: Store): string | null {
  try {
    const [result = 'ok'] = store.column<string>('PRAGMA quick_check(1)');
    return result === 'ok' ? null : result;
  } catch (error) {
    if (faultOf(error) === null) throw error;
    return messageOf(error);
  }
}

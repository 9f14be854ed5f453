import { hashOf } from '../util/hash.ts';
import { sha256 } from '../util/sha256.ts';
import { deleteValues, readValue, writeValue } from './kv.ts';
import type { Store } from './store.ts';

/** The writes to one path. Unlike ids, their number and time stay when a second source reports them. */
export interface WriteTally {
  path: string;
  writes: number;
  last: number;
}

export interface UnseenCount {
  /** The highest id of an edit that was considered. */
  upTo: number;
  count: number;
}

const SEEN = 'surprises-seen';
const COUNTS = 'surprises-unseen';
/** Two sources differ by this much on the time of one call. */
const SLACK = 2000;

export function hasSeen(store: Store, { path, writes, last }: WriteTally): boolean {
  const seen = readValue<Omit<WriteTally, 'path'>>(store, SEEN, digest(path));
  return seen !== undefined && writes <= seen.writes && last <= seen.last + SLACK;
}

export function markSeen(store: Store, tallies: WriteTally[]): void {
  if (tallies.length === 0) return;
  try {
    store.transaction(() => {
      for (const { path, ...tally } of tallies) writeValue(store, SEEN, digest(path), tally);
      deleteValues(store, COUNTS);
    });
  } catch {
    // A store that is busy or full is no reason to withhold the answer. They stay new.
  }
}

export function readUnseenCount(store: Store, key: string): UnseenCount | undefined {
  return readValue(store, COUNTS, String(hashOf(key)));
}

export function saveUnseenCount(store: Store, key: string, count: UnseenCount): void {
  writeValue(store, COUNTS, String(hashOf(key)), count);
}

/** No path is kept here, so none outlives `forget`. */
function digest(text: string): string {
  return sha256(text).slice(0, 20);
}

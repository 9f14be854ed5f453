import { sha256 } from '../util/sha256.ts';
import { readValue, writeValue } from './kv.ts';
import type { Store } from './store.ts';

/** The writes to one path, by count and time. Their ids are not used, since a second source can change those. */
export interface WriteTally {
  path: string;
  writes: number;
  last: number;
}

/** Says whether `cc-blame surprises` has shown the writes, or a commit hook has only said that there are some. */
export type Notice = 'surprises-seen' | 'surprises-mentioned';

const SEEN: Notice = 'surprises-seen';
/** Two sources can differ by this much on the time of one call. */
const MAX_CLOCK_SKEW_MS = 2000;

export function hasSeen(store: Store, { path, writes, last }: WriteTally, notice = SEEN): boolean {
  const seen = readValue<Omit<WriteTally, 'path'>>(store, notice, hashPath(path));
  return seen !== undefined && writes <= seen.writes && last <= seen.last + MAX_CLOCK_SKEW_MS;
}

export function markSeen(store: Store, tallies: WriteTally[], notice = SEEN): void {
  if (tallies.length === 0) return;
  try {
    store.transaction(() => {
      for (const { path, ...tally } of tallies) writeValue(store, notice, hashPath(path), tally);
    });
  } catch {
    // A store that is busy or full is no reason to withhold the answer. The writes then stay unseen.
  }
}

/** Paths are stored only as hashes, so that none outlives `forget`. */
function hashPath(text: string): string {
  return sha256(text).slice(0, 20);
}

import type { AgentEvent } from '../model/event.ts';
import { getOrInsert } from '../util/collections.ts';
import { sha256 } from '../util/sha256.ts';
import type { Store } from './store.ts';

/**
 * What a tombstone keeps out. `time` stands for everything up to a time, `session` for one session, `folder` for all
 * that lies below a folder, `call` for a path at about one time, and `event` for the event with that id. The other
 * kinds keep out only words: an event's `reasons`, a session's `title`, and the `reply` that the prompt with that id,
 * or the next prompt of that session, would keep as its proposal.
 */
export type TombstoneKind = 'session' | 'folder' | 'time' | 'call' | 'event' | 'reasons' | 'title' | 'reply';

export const FOREVER = Number.MAX_SAFE_INTEGER;

/** A log's time for a call is at most this far from the transcript's. */
const CALL_SLOT_MS = 2000;

/** Keeps out what `name` stands for, up to and including `until`. Only a hash of the name is stored. */
export function addTombstone(store: Store, kind: TombstoneKind, name: string, until: number): void {
  insertTombstone(store, sha256(`${kind} ${name}`), kind, until);
}

export function insertTombstone(store: Store, digest: string, kind: string, until: number): void {
  store.run(
    'INSERT INTO tombstones VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET until = max(until, excluded.until)',
    digest,
    kind,
    until,
  );
  store.memo.delete('tombstones');
}

/** Keeps out a forgotten call by its path and time, because an audit log's line for the call may name no session. */
export function addCallTombstones(store: Store, call: { path: string; time: number; ended: number | null }): void {
  for (const time of [call.time, call.ended ?? call.time]) {
    for (const offset of [-CALL_SLOT_MS, 0, CALL_SLOT_MS])
      addTombstone(store, 'call', slotOf(call.path, time + offset), FOREVER);
  }
}

/** Whether a tombstone keeps the event out. Like `hasTombstone`, it must be called inside a transaction. */
export function isForgotten(store: Store, event: AgentEvent): boolean {
  if (loadTombstones(store).untils.size === 0) return false;
  const { id, time, session, inferredSession, cwd, path, edits } = event;
  return (
    hasTombstone(store, 'time', '', time) ||
    hasTombstone(store, 'session', session ?? inferredSession, time) ||
    hasTombstone(store, 'event', id, time) ||
    (session === null && path !== null && hasTombstone(store, 'call', slotOf(path, time), time)) ||
    [cwd, path, ...edits.map((edit) => edit.path)].some((place) => isInForgottenFolder(store, place, time))
  );
}

/**
 * Drops an event's forgotten reasons. A reason can be forgotten while its event is not, because it can be older, as a
 * proposal is older than the prompt that accepts it.
 */
export function withoutForgottenReasons(store: Store, event: AgentEvent): AgentEvent {
  const { id, session } = event;
  const isForgottenReply = (time: number): boolean =>
    hasTombstone(store, 'reply', id, time) ||
    (hasTombstone(store, 'reply', session, time) && !hasTombstone(store, 'reply', session, event.time));
  const reasons = event.reasons.filter(
    ({ kind, time }) =>
      !hasTombstone(store, 'time', '', time) &&
      !hasTombstone(store, 'reasons', id, time) &&
      !(kind === 'proposal' && isForgottenReply(time)),
  );
  return reasons.length === event.reasons.length ? event : { ...event, reasons };
}

function slotOf(path: string, time: number): string {
  return `${Math.floor(time / CALL_SLOT_MS)} ${path}`;
}

function isInForgottenFolder(store: Store, path: string | null, time: number): boolean {
  if (path === null) return false;
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    if (hasTombstone(store, 'folder', path.slice(0, end), time)) return true;
  }
  return false;
}

export function hasTombstone(store: Store, kind: TombstoneKind, name: string | null, time: number): boolean {
  const { untils, kinds, hashes } = loadTombstones(store);
  if (name === null || !kinds.has(kind)) return false;
  const until = untils.get(getOrInsert(hashes, `${kind} ${name}`, () => sha256(`${kind} ${name}`)));
  return until !== undefined && time <= until;
}

interface Tombstones {
  untils: Map<string, number>;
  kinds: Set<string>;
  hashes: Map<string, string>;
}

function loadTombstones(store: Store): Tombstones {
  return store.memoize('tombstones', () => {
    const rows = store.all<{ digest: string; kind: string; until: number }>('SELECT * FROM tombstones');
    const kinds = new Set(rows.map(({ kind }) => kind));
    return { untils: new Map(rows.map(({ digest, until }) => [digest, until])), kinds, hashes: new Map() };
  });
}

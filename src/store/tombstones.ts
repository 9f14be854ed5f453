import { createHash } from 'node:crypto';
import { entry } from '../model/collections.ts';
import type { ClaudeEvent } from '../model/event.ts';
import type { Store } from './store.ts';

/** `time` stands for everything; a `folder` for all that lies below it. */
export type TombstoneKind = 'session' | 'folder' | 'time';

export const FOREVER = Number.MAX_SAFE_INTEGER;

type Traces = Pick<ClaudeEvent, 'time' | 'session' | 'inferredSession' | 'cwd' | 'path'>;

/** Keeps out what `name` stands for, up to and including `until`. Only a digest of the name is stored. */
export function addTombstone(store: Store, kind: TombstoneKind, name: string, until: number): void {
  store.run(
    'INSERT INTO tombstones VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET until = max(until, excluded.until)',
    digestOf(kind, name),
    kind,
    until,
  );
  store.memo.delete('tombstones');
}

/** Only inside a transaction, like the other questions here. */
export function isForgotten(store: Store, event: Traces): boolean {
  const { time, session, inferredSession, cwd, path } = event;
  return (
    isBuried(store, 'time', '', time) ||
    isBuried(store, 'session', session ?? inferredSession, time) ||
    isInForgottenFolder(store, cwd, time) ||
    isInForgottenFolder(store, path, time)
  );
}

export function isInForgottenFolder(store: Store, path: string | null, time: number): boolean {
  if (path === null || tombstonesOf(store).untils.size === 0) return false;
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    if (isBuried(store, 'folder', path.slice(0, end), time)) return true;
  }
  return false;
}

export function isBuried(store: Store, kind: TombstoneKind, name: string | null, time: number): boolean {
  const { untils, digests } = tombstonesOf(store);
  if (name === null || untils.size === 0) return false;
  const until = untils.get(entry(digests, `${kind} ${name}`, () => digestOf(kind, name)));
  return until !== undefined && time <= until;
}

interface Tombstones {
  untils: Map<string, number>;
  digests: Map<string, string>;
}

function tombstonesOf(store: Store): Tombstones {
  return entry(store.memo, 'tombstones', (): Tombstones => {
    const rows = store.all<{ digest: string; until: number }>('SELECT digest, until FROM tombstones');
    return { untils: new Map(rows.map(({ digest, until }) => [digest, until])), digests: new Map() };
  }) as Tombstones;
}

function digestOf(kind: TombstoneKind, name: string): string {
  return createHash('sha256').update(`${kind} ${name}`).digest('hex');
}

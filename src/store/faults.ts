import { messageOf, UserError } from '../util/errors.ts';

/** `busy`: another process holds the lock. `unwritable`: the disk is full or failing, or the store is read-only. */
export type Fault = 'busy' | 'unwritable' | 'damaged';

/**
 * Faults are told by SQLite's fixed messages, since the binding leaves the result code out of errors met while reading
 * rows.
 */
const FAULTS: [Fault, RegExp][] = [
  ['busy', /database (?:table )?is locked|locking protocol/],
  ['unwritable', /disk is full|disk I\/O error|readonly database|unable to open database|access permission denied/],
  ['damaged', /disk image is malformed|file is not a database|malformed database schema|unsupported file format/],
];

/** What an error from SQLite says about the store. Null for any other error, such as a mistake in a query. */
export function faultOf(error: unknown): Fault | null {
  if ((error as NodeJS.ErrnoException | null)?.code !== 'ERR_SQLITE_ERROR') return null;
  return FAULTS.find(([, pattern]) => pattern.test(messageOf(error)))?.[0] ?? null;
}

export function newerStore(folder: string): UserError {
  return new UserError(
    `the store in ${folder} was written by a newer version of cc-blame, and has been left as it is`,
    'Upgrade cc-blame, or set CC_BLAME_HOME to another folder.',
  );
}

/** Damage showed in the middle of an answer. The store has been replaced, and has to ingest its sources anew. */
export class StoreRebuilt extends UserError {
  constructor() {
    super('the store had to be rebuilt before this could be answered', 'Run the command again.');
  }
}

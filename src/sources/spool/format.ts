import { join } from 'node:path';
import type { Fields } from '../json.ts';

/** The spool's format is permanent; README.md in this folder describes it. Fields may be added without a new version. */
export const SPOOL_VERSION = 1;

/**
 * The size limit for a hook's payload, and so for a record. A payload that holds a large file twice stays far below it.
 */
export const MAX_RECORD_BYTES = 64 * 2 ** 20;

/** One hook call, as one file in the spool. */
export interface SpoolRecord {
  v: number;
  /** When the hook began, in milliseconds since 1970. */
  time: number;
  /** What Claude Code sent, under its own field names, less what no answer needs. */
  hook: Fields;
  branch?: string;
  /**
   * Before a call that can write, these are the working trees that are watched. After the call, they say what changed
   * in each.
   */
  trees?: TreeRecord[];
  /** No hook reported the end of the call. `hook` is its start again, and `trees` were compared at the next chance. */
  late?: boolean;
}

export interface TreeRecord {
  /** The canonical path of the top of the working tree. */
  root: string;
  /** Why the recorder could not compare this tree. */
  gap?: string;
  changes?: SpooledChange[];
  /** The call did not start right after the tree was seen, as when it waits for permission. */
  waited?: boolean;
  /**
   * The paths from the root that the comparison cannot see: ignored paths that the command mentions, and nested
   * repositories.
   */
  unseen?: string[];
}

export interface SpooledChange {
  /** The file's path from the root. */
  path: string;
  change: 'created' | 'modified' | 'deleted';
  /** Each text is left out for a file that is absent, binary, sensitive or too large. */
  before?: string;
  after?: string;
  movedFrom?: string;
  /** When the file was last written. For a deleted file, it is when its folder last changed. */
  saved?: number;
}

export const spoolFolder = (state: string): string => join(state, 'spool');
export const snapshotFolder = (state: string): string => join(state, 'snapshots');
export const sessionFolder = (state: string): string => join(state, 'sessions');
export const failureLog = (state: string): string => join(state, 'recorder.log');

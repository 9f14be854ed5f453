import type { Person } from './verdict.ts';

/** How much a ref holds. `lines` counts those tied to an edit, once for each commit that added them. */
export interface Tally {
  lines: number;
  /** The same for removed lines. */
  removed: number;
  files: number;
  commits: number;
  sessions: number;
  prompts: number;
}

export interface PushResult {
  remote: string;
  ref: string;
  dryRun: boolean;
  /** With `dryRun`, what would happen. `absent`: there is no ref, and nothing to put in one. */
  outcome: 'published' | 'unchanged' | 'retracted' | 'absent';
  /** What the ref holds afterwards. */
  holds: Tally;
  /** The text of each file of the ref that is sent, by name. */
  sent: Map<string, string>;
  promptsRemoved: number;
  /** Paths whose oldest evidence did not fit the size limits. */
  dropped: string[];
  /** Commits left for the next push. */
  postponed: number;
  /** The user's refs from other machines. */
  otherRefs: string[];
}

export interface PulledRef {
  /** Its name on the remote. */
  ref: string;
  /** `newer`: of a format that this version cannot read. */
  status: 'ok' | 'newer' | 'invalid';
  publisher: Person | null;
  mine: boolean;
  changed: boolean;
  holds: Tally;
  /** How many of its files are too large or ill-formed, and so ignored. */
  unreadable: number;
}

export interface PullResult {
  remote: string;
  refs: PulledRef[];
  /** Refs that were fetched earlier and have been retracted since. */
  removed: string[];
  /** How many of Entire's checkpoints the remote has as refs, and how many of those are new or have changed. */
  checkpoints: { amount: number; changed: number };
}

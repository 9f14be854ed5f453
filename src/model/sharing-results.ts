import type { Person } from './verdict.ts';

/**
 * How much a ref holds. `lines` counts the added lines that are tied to an edit, once for each commit that added them.
 */
export interface Holdings {
  lines: number;
  /** The removed lines that are tied to an edit, counted in the same way. */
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
  /**
   * With `dryRun`, the outcome is what would happen. `absent` means that there is no ref, and nothing to put in one.
   */
  outcome: 'published' | 'unchanged' | 'retracted' | 'absent';
  /** What the ref holds afterwards. */
  holds: Holdings;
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
  /** The ref's name on the remote. */
  ref: string;
  /** `newer` means that the ref has a format that this version cannot read. */
  status: 'ok' | 'newer' | 'invalid';
  publisher: Person | null;
  mine: boolean;
  changed: boolean;
  holds: Holdings;
  /** How many of the ref's files are too large or ill-formed, and so ignored. */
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

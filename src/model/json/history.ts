// The result of `history`.
import type { EventJson } from './activity.ts';
import type {
  CommitIdJson,
  CountJson,
  EventSourceJson,
  FileStatusJson,
  PersonJson,
  SchemaNumberJson,
  TimeJson,
} from './common.ts';
import type { LineCountsJson, VerdictJson } from './verdicts.ts';

/** `cc-blame history FILE --json`, or of a folder with --grep */
export interface HistoryJson {
  schema: SchemaNumberJson;
  /** From the repository's root; absolute for a file outside any repository. */
  path: string;
  /** False when git does not know the file, and the answer comes from events alone. */
  versioned: boolean;
  /** The text given to --grep. */
  grep: string | null;
  /** Oldest first. `type` tells the two kinds apart. */
  entries: (HistoryEditJson | HistoryChangeJson)[];
}

/** One of an agent's edits to the file. */
export interface HistoryEditJson
  extends Pick<EventJson, 'timed' | 'session' | 'inferredSession' | 'subagent' | 'tool'> {
  /** The file that was asked about, or that was found in the folder. */
  path: string;
  type: 'edit';
  time: TimeJson;
  /** Its `id` in `cc-blame log --json`. */
  event: string;
  source: EventSourceJson;
  model: string | null;
  /** The user's prompt behind it, with secrets redacted. */
  prompt: string | null;
  /**
   * elsewhere: committed on another branch, local or remote-tracking. other-worktree: uncommitted in another worktree.
   * stashed: only in a stash. present: still in a file that git does not know. overwritten: nothing in this repository
   * holds any of it.
   */
  fate:
    | 'committed'
    | 'elsewhere'
    | 'uncommitted'
    | 'other-worktree'
    | 'stashed'
    | 'present'
    | 'overwritten'
    | 'denied'
    | 'failed'
    | 'unknown';
  /** True when it is only a guess that the edit landed where `fate` says. */
  guessed: boolean;
  /** Where it landed. */
  commits: CommitIdJson[];
  /** As `linesAdded`, but 0 when the text is not known. */
  added: CountJson;
  /** As `added`. */
  removed: CountJson;
  /** Null when the edit's text is not known. With --grep, only matching lines count. */
  linesAdded: CountJson | null;
  /** As `linesAdded`. */
  linesRemoved: CountJson | null;
  /** Empty without --grep. */
  matches: MatchJson[];
}

/** What one commit, or the working tree, did to the file. */
export interface HistoryChangeJson {
  type: 'change';
  /** The author time, else the file's modification time. */
  time: TimeJson;
  /** Null when not committed. */
  commit: CommitIdJson | null;
  author: PersonJson;
  /** The first line of the commit's message. */
  subject: string | null;
  status: FileStatusJson;
  /** The file's path after this change. */
  path: string;
  /** The former path; null unless the status is renamed. */
  oldPath: string | null;
  /** With --grep, only matching lines count. */
  added: LineCountsJson;
  /** With --grep, only matching lines count. */
  removed: LineCountsJson;
  /** Who had the last hand in this change. */
  lastTouched: VerdictJson;
  /** Each with who added or removed it. Empty without --grep. */
  matches: (MatchJson & VerdictJson)[];
}

/** A line that holds the text given to --grep. */
export interface MatchJson {
  change: 'added' | 'removed';
  /** The whole line. */
  text: string;
}

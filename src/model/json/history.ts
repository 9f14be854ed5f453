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

/** The result of `cc-blame history FILE --json`. With --grep, the path may be a folder. */
export interface HistoryJson {
  schema: SchemaNumberJson;
  /** The path starts at the repository's root, or is absolute for a file outside any repository. */
  path: string;
  /** Whether git knows the file. If it does not, the answer comes from recorded events alone. */
  versioned: boolean;
  /** The text given to --grep. */
  grep: string | null;
  /** The entries are in order from the oldest, and `type` tells the two kinds apart. */
  entries: (HistoryEditJson | HistoryChangeJson)[];
}

/** One of an agent's edits to the file. */
export interface HistoryEditJson
  extends Pick<EventJson, 'timed' | 'session' | 'inferredSession' | 'subagent' | 'tool'> {
  /** The file that was asked about, or that was found in the folder. */
  path: string;
  type: 'edit';
  time: TimeJson;
  /** The `id` of the edit's event in `cc-blame log --json`. */
  event: string;
  source: EventSourceJson;
  model: string | null;
  /** The user's prompt that led to the edit, with secrets redacted. */
  prompt: string | null;
  /**
   * What became of the edit. It is `elsewhere` if committed on another local or remote-tracking branch,
   * `other-worktree` if uncommitted in another worktree, and `stashed` if only in a stash. It is `present` if it is
   * still in a file that git does not know, and `overwritten` if nothing in this repository holds any of it.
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
  /** Whether it is only a guess that the edit landed where `fate` says. */
  guessed: boolean;
  /** The commits that hold the edit. */
  commits: CommitIdJson[];
  /** The count equals `linesAdded`, but is 0 when the edit's text is not known. */
  added: CountJson;
  /** The count equals `linesRemoved`, but is 0 when the edit's text is not known. */
  removed: CountJson;
  /** The count is null when the edit's text is not known. With --grep, only matching lines count. */
  linesAdded: CountJson | null;
  /** The removed lines are counted in the same way as `linesAdded`. */
  linesRemoved: CountJson | null;
  /** The list of matching lines is empty without --grep. */
  matches: MatchJson[];
}

/** What one commit, or the working tree, did to the file. */
export interface HistoryChangeJson {
  type: 'change';
  /** The commit's author time, or the file's modification time if the change is not committed. */
  time: TimeJson;
  /** The commit is null for work that is not committed. */
  commit: CommitIdJson | null;
  author: PersonJson;
  /** The first line of the commit's message. */
  subject: string | null;
  status: FileStatusJson;
  /** The file's path after this change. */
  path: string;
  /** The file's former path, or null unless the status is `renamed`. */
  oldPath: string | null;
  /** With --grep, only matching lines count. */
  added: LineCountsJson;
  /** With --grep, only matching lines count. */
  removed: LineCountsJson;
  /** The verdict on who touched the file last in this change. */
  lastTouched: VerdictJson;
  /** Each matching line comes with who added or removed it. The list is empty without --grep. */
  matches: (MatchJson & VerdictJson)[];
}

/** A line that holds the text given to --grep. */
export interface MatchJson {
  change: 'added' | 'removed';
  /** The text of the whole line. */
  text: string;
}

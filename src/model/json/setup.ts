// The results of `doctor`, `archive`, `push` and `pull`.
import type { CountJson, EventSourceJson, PersonJson, SchemaNumberJson, TimeJson } from './common.ts';

/** The result of `cc-blame doctor --json`. */
export interface DoctorJson {
  schema: SchemaNumberJson;
  /** The value is false when a finding is a problem, and the exit status is then 1. */
  ok: boolean;
  /** Every source is listed, also one that has no events. */
  sources: {
    source: EventSourceJson;
    events: CountJson;
    first: TimeJson | null;
    last: TimeJson | null;
    /** The folders or files that the source is read from. */
    places: string[];
  }[];
  store: {
    folder: string;
    /** The size of the database's files on disk. */
    bytes: CountJson;
  };
  findings: {
    topic: 'sources' | 'recorder' | 'git-hooks' | 'store';
    status: 'ok' | 'warning' | 'problem';
    /** The finding is worded for people, and the wording may change. */
    text: string;
    /** What the user can do about the finding. */
    fix: string | null;
  }[];
}

/** The result of `cc-blame archive --json`. It counts the whole store, and not only this run. */
export interface ArchiveJson {
  schema: SchemaNumberJson;
  /** The store's folder. */
  store: string;
  /** The size of the store's database. */
  bytes: CountJson;
  /** Only the sessions that have an id of the agent's own are counted. */
  sessions: CountJson;
  events: CountJson;
  /** An event counts as one edit for each file that it changed. */
  edits: CountJson;
  /** How many records were skipped because they are ill-formed or too large. */
  damaged: CountJson;
  /** How many edits have a format that this version does not know. */
  unreadable: CountJson;
  /** The folders searched for transcripts. */
  folders: string[];
  /** The audit logs that have been read. */
  auditLogs: string[];
  /** The period of each source that has events. */
  sources: {
    source: EventSourceJson;
    first: TimeJson;
    last: TimeJson;
  }[];
}

/** The result of `cc-blame push --json`. With `dryRun`, it says what a push or a retraction would do. */
export interface PushJson {
  schema: SchemaNumberJson;
  remote: string;
  /** This machine's ref on the remote. */
  ref: string;
  dryRun: boolean;
  /** How many commits are left for the next push. Only a git hook leaves any. */
  postponed: CountJson;
  /** `absent` means that there is no ref, and no evidence to put in one. */
  outcome: 'published' | 'unchanged' | 'retracted' | 'absent';
  /** What the ref holds afterwards. */
  holds: HoldingsJson;
  /** The files of the ref that are sent. */
  sent: {
    /** The file's path in the ref. */
    name: string;
    bytes: CountJson;
    /** The file in the sharing format, which has its own version number. It is null without --dry-run. */
    content: Record<string, unknown> | null;
  }[];
  /** How many prompts published earlier are taken out. */
  promptsRemoved: CountJson;
  /** The paths whose oldest evidence did not fit the size limits. */
  dropped: string[];
  /** The user's refs from other machines. */
  otherRefs: string[];
}

/** The result of `cc-blame pull --json`. */
export interface PullJson {
  schema: SchemaNumberJson;
  remote: string;
  refs: {
    /** The ref's name on the remote. */
    ref: string;
    /** Only a ref that is `ok` is used. A `newer` ref has a format that this version cannot read. */
    status: 'ok' | 'newer' | 'invalid';
    /** The publisher is null unless the status is `ok`. */
    publisher: PersonJson | null;
    /** Whether the publisher is the current user. */
    mine: boolean;
    /** Whether the ref is new or has changed since the last pull. */
    changed: boolean;
    holds: HoldingsJson;
    /** How many of the ref's files are ignored because they are ill-formed or too large. */
    unreadable: CountJson;
  }[];
  /** The refs that were fetched earlier and have been retracted since. */
  removed: string[];
  /** The checkpoints of Entire's that the remote keeps behind refs. */
  checkpoints: {
    amount: CountJson;
    /** How many checkpoints are new or have changed since the last pull. */
    changed: CountJson;
  };
}

/** How much evidence a shared ref holds. */
export interface HoldingsJson {
  /** The added lines that are tied to an edit count once for each commit that added them. */
  lines: CountJson;
  /** The removed lines that are tied to an edit are counted in the same way. */
  removed: CountJson;
  files: CountJson;
  commits: CountJson;
  sessions: CountJson;
  prompts: CountJson;
}

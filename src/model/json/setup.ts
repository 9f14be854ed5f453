// The results of `doctor`, `archive`, `push` and `pull`.
import type { CountJson, EventSourceJson, PersonJson, SchemaNumberJson, TimeJson } from './common.ts';

/** `cc-blame doctor --json` */
export interface DoctorJson {
  schema: SchemaNumberJson;
  /** False when a finding is a problem; the exit status is then 1. */
  ok: boolean;
  /** Every source, also one with no events. */
  sources: {
    source: EventSourceJson;
    events: CountJson;
    first: TimeJson | null;
    last: TimeJson | null;
    /** The folders or files that it is read from. */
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
    /** For people; the wording may change. */
    text: string;
    /** What to do about it. */
    fix: string | null;
  }[];
}

/** `cc-blame archive --json`. The counts are of the whole store, not of this run. */
export interface ArchiveJson {
  schema: SchemaNumberJson;
  /** The store's folder. */
  store: string;
  /** The size of the database. */
  bytes: CountJson;
  /** Those with an id of the agent's own. */
  sessions: CountJson;
  events: CountJson;
  /** One for each file that an event changed. */
  edits: CountJson;
  /** Records skipped as ill-formed or too large. */
  damaged: CountJson;
  /** Edits in a format that this version does not know. */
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

/** `cc-blame push --json`, also with --dry-run or --retract. With `dryRun`, it says what would happen. */
export interface PushJson {
  schema: SchemaNumberJson;
  remote: string;
  /** This machine's ref on the remote. */
  ref: string;
  dryRun: boolean;
  /** Commits left for the next push. Only a hook leaves any. */
  postponed: CountJson;
  /** absent: there is no ref, and nothing to put in one. */
  outcome: 'published' | 'unchanged' | 'retracted' | 'absent';
  /** What the ref holds afterwards. */
  holds: HoldingsJson;
  /** The files of the ref that are sent. */
  sent: {
    /** Its path in the ref. */
    name: string;
    bytes: CountJson;
    /** The file in the sharing format, which has its own version number. Null without --dry-run. */
    content: Record<string, unknown> | null;
  }[];
  /** How many prompts published earlier are taken out. */
  promptsRemoved: CountJson;
  /** Paths whose oldest evidence did not fit the size limits. */
  dropped: string[];
  /** The user's refs from other machines. */
  otherRefs: string[];
}

/** `cc-blame pull --json` */
export interface PullJson {
  schema: SchemaNumberJson;
  remote: string;
  refs: {
    /** Its name on the remote. */
    ref: string;
    /** newer: of a format that this version cannot read. Only a ref that is ok is used. */
    status: 'ok' | 'newer' | 'invalid';
    /** Null unless the status is ok. */
    publisher: PersonJson | null;
    /** True when the publisher is the current user. */
    mine: boolean;
    /** True when it is new or has changed since the last pull. */
    changed: boolean;
    holds: HoldingsJson;
    /** How many of its files are ignored as ill-formed or too large. */
    unreadable: CountJson;
  }[];
  /** Refs that were fetched earlier and have been retracted since. */
  removed: string[];
  /** The checkpoints of Entire's that the remote keeps behind refs. */
  checkpoints: {
    amount: CountJson;
    /** How many are new or have changed since the last pull. */
    changed: CountJson;
  };
}

/** How much evidence a shared ref holds. */
export interface HoldingsJson {
  /** Those tied to an edit, once for each commit that added them. */
  lines: CountJson;
  /** The same for removed lines. */
  removed: CountJson;
  files: CountJson;
  commits: CountJson;
  sessions: CountJson;
  prompts: CountJson;
}

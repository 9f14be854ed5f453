import type { EditTraits } from '../../model/edit.ts';
import type { AgentEvent, SessionFacts, SubagentRecord } from '../../model/event.ts';
import type { Environment } from '../../util/environment.ts';
import type { PastCall } from '../shown/shown-texts.ts';

/** How to find and read one coding agent's logs. Every command loads it, so all parsing stays behind `loadReader`. */
export interface AgentAdapter<State = unknown> {
  id: string;
  /** Raise this number with any change to what a log yields. The logs that are still on disk are then read again. */
  parserVersion: number;
  /** The client sets one of these variables for the commands that it runs, which may be in a sandbox. */
  commandVariables: readonly string[];
  /** The folders that are searched and watched, each with how many levels of subfolders can hold logs. */
  logFolders: (environment: Environment) => { path: string; depth: number }[];
  findLogs: (environment: Environment, onError: (path: string, error: unknown) => void) => AgentLog[];
  /** Returns an id that stays the same when the agent moves a log, so that reading resumes at the new path. */
  logId: (path: string) => string;
  editTraits: (tool: string | null) => EditTraits;
  loadReader: () => Promise<LogReader<State>>;
}

export interface AgentLog {
  path: string;
  /**
   * A log is read only when its size or its modification time has changed. For a database, both must cover its
   * write-ahead log.
   */
  size: number;
  mtime: number;
  /** When the file was made, where the file system knows. An original is read before its copies. */
  created: number;
}

/** How far a log has been read. It is saved in one transaction with the events up to there. */
export interface Cursor<State = unknown> {
  /** The offset is in the reader's own unit: a byte, a row id, or nothing for a log that is read whole. */
  offset: number;
  /** The fingerprint lets the reader tell whether what lies before `offset` has been rewritten. */
  fingerprint: string | null;
  /** How many records so far were skipped because they are not well-formed, or too large. */
  damaged: number;
  /** How many well-formed records of edits so far had a shape that this version does not know. */
  unreadable: number;
  /** Why the log, or a part of it, could not be read. It completes "skipped PATH: …". */
  note?: string | null;
  /**
   * Whatever else the reader needs to resume. It is stored as JSON, so it must hold no secrets. A null state drops the
   * cursor.
   */
  state: State;
}

/** This is the `note` of a log that a reader can make nothing of. */
export const UNKNOWN_FORMAT = 'its format is not known';

export interface LogReader<State = unknown> {
  /**
   * Reads about `maxBytes` more, from `cursor` or, if that is null or no longer fits the log, from the start.
   * An error from the file system skips this log with a warning. With `bytes`, those are the log: `path` then only names
   * it, and no file is opened. The reader of a database does not take them.
   */
  // biome-ignore lint/style/useConsistentMethodSignatures: Readers with different states share a list, and each gets back only its own.
  read(
    path: string,
    cursor: Cursor<State> | null,
    sink: EventSink,
    maxBytes: number,
    bytes?: Buffer,
  ): ReadResult<State>;
}

export interface ReadResult<State = unknown> {
  cursor: Cursor<State | null>;
  bytesRead: number;
  isAtEnd: boolean;
}

/** Receives what a reader finds. The same thing may be reported again, with more known about it. */
export interface EventSink {
  /** The event then belongs to the sink, which may change it and save it later. */
  event: (event: AgentEvent) => void;
  /** `seen` says where and when, so that a subagent of forgotten work stays forgotten. */
  subagent: (
    facts: Partial<SubagentRecord> & { id: string },
    seen: Pick<AgentEvent, 'session' | 'cwd' | 'time'>,
  ) => void;
  session: (id: string, facts: SessionFacts) => void;
  /**
   * Withdraws an event that an earlier version of the reader may have made, under this id, of a record that is no
   * event.
   */
  retract?: (id: string) => void;
  /** Takes each finished call of a log that is read from its start, for a caller that asks what the agent was shown. */
  pastCall?: (call: ReportedCall) => void;
}

export interface ReportedCall {
  time: number;
  call: PastCall;
  /** The session is given where one log can hold several. */
  session?: string | null;
  /** The file that was shown, if no event names it. */
  path?: string;
}

// The small values that many results share.

/** The schema's number rises only when a field is removed or changes its meaning. */
export type SchemaNumberJson = 1;

/**
 * @asType integer
 * @minimum 0
 */
export type CountJson = number;

/**
 * A commit's id is given in full.
 * @pattern ^[0-9a-f]{40}([0-9a-f]{24})?$
 */
export type CommitIdJson = string;

/**
 * A time is given in UTC, to the second.
 * @format date-time
 * @pattern :[0-9]{2}Z$
 */
export type TimeJson = string;

/**
 * An agent's id is claude-code, codex, opencode, copilot, gemini, cursor or pi, and more may come. It is null where no
 * agent is known.
 */
export type AgentJson = string | null;

export interface PersonJson {
  name: string;
  email: string;
}

export interface SubagentJson {
  id: string;
  /** The subagent's type, such as general-purpose. */
  type: string | null;
}

export type FileKindJson = 'text' | 'binary' | 'deleted';

export type FileStatusJson = 'added' | 'modified' | 'deleted' | 'renamed';

/** The source `hook` is cc-blame's recorder, and `audit-log` is a log that someone's own hook writes. */
export type EventSourceJson = 'transcript' | 'hook' | 'audit-log';

/** The outcome is `unknown` when the call is still running, or when its source does not say. */
export type OutcomeJson = 'ok' | 'failed' | 'denied' | 'unknown';

/**
 * A line of a diff, which starts with a space, a plus or a minus.
 * @pattern ^[ +-]
 */
export type DiffRowJson = string;

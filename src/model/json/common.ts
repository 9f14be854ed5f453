// The small values that many results share.

/** Rises only when a field is removed or changes its meaning. */
export type SchemaNumberJson = 1;

/**
 * @asType integer
 * @minimum 0
 */
export type CountJson = number;

/**
 * In full.
 * @pattern ^[0-9a-f]{40}([0-9a-f]{24})?$
 */
export type CommitIdJson = string;

/**
 * UTC, to the second.
 * @format date-time
 * @pattern :[0-9]{2}Z$
 */
export type TimeJson = string;

/**
 * The coding agent: claude-code, codex, opencode, copilot, gemini, cursor or pi; more may come. Null where none is
 * known.
 */
export type AgentJson = string | null;

export interface PersonJson {
  name: string;
  email: string;
}

export interface SubagentJson {
  id: string;
  /** Such as general-purpose. */
  type: string | null;
}

export type FileKindJson = 'text' | 'binary' | 'deleted';

export type FileStatusJson = 'added' | 'modified' | 'deleted' | 'renamed';

/** hook: cc-blame's recorder. audit-log: someone's own hook. */
export type EventSourceJson = 'transcript' | 'hook' | 'audit-log';

/** unknown: the call is still running, or its source does not say. */
export type OutcomeJson = 'ok' | 'failed' | 'denied' | 'unknown';

/**
 * A line of a diff, which starts with a space, a plus or a minus.
 * @pattern ^[ +-]
 */
export type DiffRowJson = string;

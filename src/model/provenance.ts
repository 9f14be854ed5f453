/** The sources are in order from the most trusted to the least. */
export const EVENT_SOURCES = ['transcript', 'hook', 'audit-log'] as const;

export type EventSource = (typeof EVENT_SOURCES)[number];
export type Outcome = 'ok' | 'failed' | 'denied' | 'unknown';

export interface Subagent {
  id: string;
  type: string | null;
}

/** What is known of where a record came from. An event and each of its edits have these fields in common. */
export interface Provenance {
  /** The id of the agent's adapter. Ingestion sets it, so a reader need not. */
  agent: string;
  source: EventSource;
  /** When the call was made. */
  time: number;
  /** Whether the source has times. If not, `time` is only a moment by which the event had happened. */
  timed: boolean;
  /** The agent's own id of the session that made the event, never that of a fork that copied it. */
  session: string | null;
  /** When a log has no session ids, this label names the period of activity between two long pauses. */
  inferredSession: string | null;
  /** The subagent that made the call. For the two subagent kinds, it is the subagent that started or stopped. */
  subagent: Subagent | null;
  /** The id of the user's prompt that caused the event. A subagent's calls have it too. */
  prompt: string | null;
  model: string | null;
  tool: string | null;
  /** Whether a log cut the path short, so that only its start is known. */
  pathIsCut: boolean;
  outcome: Outcome;
}

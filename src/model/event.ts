import type { FileEdit } from './edit.ts';

export type EventSource = 'transcript' | 'hook' | 'audit-log';
export type Outcome = 'ok' | 'failed' | 'denied' | 'unknown';

export const EVENT_KINDS = [
  'prompt',
  'instructions',
  'read',
  'edit',
  'shell',
  'subagent',
  'subagent-stop',
  'tool',
  'stop',
  'gap',
] as const;

/**
 * `instructions`: a CLAUDE.md or rule file entered the context. `subagent`: one was started. `tool`: any other call.
 * `stop`: Claude finished its turn. `gap`: the recorder could not see what a command changed under `path`.
 */
export type EventKind = (typeof EVENT_KINDS)[number];

export interface Subagent {
  id: string;
  type: string | null;
}

/** One thing Claude did. Times are milliseconds since 1970; paths are absolute and canonical (see `canonicalPath`). */
export interface ClaudeEvent {
  /** The tool-use id or prompt id where there is one, so that the same event from two sources is one event. */
  id: string;
  kind: EventKind;
  source: EventSource;
  /** When the call was made. */
  time: number;
  /** False when the source has no times, and `time` is only a moment by which the event had happened. */
  timed: boolean;
  /** When its result came back. */
  ended: number | null;
  /** Claude Code's own id of the session that made the event, never that of a fork that copied it. */
  session: string | null;
  /** Who made the call; for the two subagent kinds, the one that started or stopped. */
  subagent: Subagent | null;
  /** The id of the user's prompt that caused it, also for the calls of a subagent. */
  prompt: string | null;
  model: string | null;
  permissionMode: string | null;
  cwd: string | null;
  branch: string | null;
  tool: string | null;
  path: string | null;
  /** True when a log cut the path short, so that only its start is known. */
  pathIsCut: boolean;
  outcome: Outcome;
  /** The prompt, the shell command, the subagent's task or the reason for a gap. Redacted once stored. */
  text: string | null;
  /** What the call wrote, or would have written had it not failed. */
  edits: FileEdit[];
}

/** An event with nothing known beyond `fields`. */
export function newEvent(
  fields: Pick<ClaudeEvent, 'id' | 'kind' | 'source' | 'time'> & Partial<ClaudeEvent>,
): ClaudeEvent {
  return {
    timed: true,
    ended: null,
    session: null,
    subagent: null,
    prompt: null,
    model: null,
    permissionMode: null,
    cwd: null,
    branch: null,
    tool: null,
    path: null,
    pathIsCut: false,
    outcome: 'unknown',
    text: null,
    edits: [],
    ...fields,
  };
}

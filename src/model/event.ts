import type { FileEdit } from './edit.ts';
import type { Provenance, Subagent } from './provenance.ts';
import type { ClosingMessage, Reason } from './reason.ts';

export * from './provenance.ts';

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
 * `stop`: the agent finished its turn. `gap`: the recorder could not see what a command changed under `path`.
 */
export type EventKind = (typeof EVENT_KINDS)[number];

/**
 * One thing that happened in a session. Times are milliseconds since 1970; paths are absolute and canonical (see
 * `canonicalPath`).
 */
export interface AgentEvent extends Provenance {
  /** The tool-use id or prompt id where there is one, so that the same event from two sources is one event. */
  id: string;
  kind: EventKind;
  /** When the call's result came back. */
  ended: number | null;
  /** True when the event was read from a fork's copy of the history, which may have lost the session and the prompt. */
  copied: boolean;
  permissionMode: string | null;
  cwd: string | null;
  branch: string | null;
  path: string | null;
  /** The prompt, the shell command, the subagent's task or the reason for a gap. It is redacted when it is stored. */
  text: string | null;
  /** What the call wrote, or would have written had it not failed. */
  edits: FileEdit[];
  /** True when `edits` come from seeing the files before and after the call, not from its input alone. */
  observed: boolean;
  /**
   * The words that explain the event. A prompt has the `proposal` that it replies to (see `mayBeReply`). A call has the
   * `narration` that no earlier call has taken, and any `task`, `plan`, `answer` or `feedback` that it holds. They are
   * cut and redacted when they are stored.
   */
  reasons: Reason[];
}

/** An event without what is stored in tables of its own. */
export type BareEvent = Omit<AgentEvent, 'edits' | 'observed' | 'reasons'>;

/** The id of Claude Code's adapter. Events from the recorder and from audit logs always have it. */
export const CLAUDE_CODE = 'claude-code';

/** What is known of one subagent. Each source fills in what it can. */
export interface SubagentRecord extends Subagent {
  task: string | null;
  session: string | null;
  /** The user's prompt under which the subagent was first started. */
  prompt: string | null;
  /** The tool-use id of the call that started the subagent. */
  call: string | null;
  /** The subagent that made that call, if the main agent did not. */
  parent: string | null;
}

export type TitleKind = 'custom' | 'generated' | 'summary';

/** What a source says of a session, apart from its events. */
export interface SessionFacts {
  title?: string;
  titleKind?: TitleKind;
  /** The path of the session's log. */
  transcript?: string;
  /**
   * The message is kept as the turn's `summary` only if the turn edited a file, so a reader must report the turn's
   * events first.
   */
  closing?: ClosingMessage;
}

// The events below have no id of their own. Their ids are built from facts that both a transcript and a hook know, so
// that the two records merge.
export const subagentStartId = (agent: string): string => `subagent:${agent}`;
export const subagentStopId = (agent: string): string => `subagent-stop:${agent}`;
export const stopId = (prompt: string): string => `stop:${prompt}`;
export const instructionsId = (session: string | null, agent: string | null, path: string): string =>
  `instructions:${agent ?? session}:${path}`;

/** Makes an event with nothing known beyond `fields`. */
export function newEvent(
  fields: Pick<AgentEvent, 'id' | 'kind' | 'source' | 'time'> & Partial<AgentEvent>,
): AgentEvent {
  // Every event gets its fields in the same order, which keeps the code that saves events fast.
  const event: AgentEvent = {
    id: fields.id,
    kind: fields.kind,
    source: fields.source,
    time: fields.time,
    agent: CLAUDE_CODE,
    timed: true,
    ended: null,
    session: null,
    inferredSession: null,
    copied: false,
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
    observed: false,
    reasons: [],
  };
  return Object.assign(event, fields);
}

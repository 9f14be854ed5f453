import {
  type AgentEvent,
  instructionsId,
  newEvent,
  type Outcome,
  stopId,
  subagentStartId,
  subagentStopId,
} from '../../model/event.ts';
import { canonicalPath } from '../../util/paths.ts';
import { findCallReasons } from '../agents/claude-code/call-reasons.ts';
import { extractPrompt } from '../agents/claude-code/prompt.ts';
import { describeCall } from '../agents/claude-code/tool-call.ts';
import { stripThinking } from '../agents/common/texts.ts';
import { type Fields, fieldsOf, listOf, nameOf, numberOf, textOf } from '../json.ts';
import type { SpoolRecord } from './format.ts';

export interface HookEvent {
  event: AgentEvent;
  /** True for an edit in a shape that this version does not know. */
  unreadable?: boolean;
}

type CommonFields = Omit<Parameters<typeof newEvent>[0], 'id' | 'kind'>;

const OUTCOMES: Record<string, Outcome> = { PreToolUse: 'unknown', PostToolUse: 'ok', PostToolUseFailure: 'failed' };

/**
 * Returns the events in one hook call, under the ids that a transcript gives them. `prompt` is the user's prompt behind
 * it. A call without an id yields none, since it could not be told from the transcript's account of it.
 */
export function readHookEvents({ hook, time, branch }: SpoolRecord, prompt: string | null): HookEvent[] {
  const cwd = nameOf(hook.cwd);
  const agent = nameOf(hook.agent_id);
  const origin: CommonFields = {
    source: 'hook',
    time,
    session: nameOf(hook.session_id),
    subagent: agent === null ? null : { id: agent, type: nameOf(hook.agent_type) },
    prompt,
    model: nameOf(hook.model),
    permissionMode: nameOf(hook.permission_mode),
    cwd: cwd && canonicalPath(cwd),
    branch: branch ?? null,
  };
  const one = (id: string | null, kind: AgentEvent['kind'], fields: Partial<AgentEvent> = {}): HookEvent[] =>
    id === null ? [] : [{ event: newEvent({ ...origin, id, kind, outcome: 'ok', ...fields }) }];

  const name = nameOf(hook.hook_event_name) ?? '';
  if (Object.hasOwn(OUTCOMES, name)) return readCallEvent(hook, OUTCOMES[name] ?? 'unknown', origin);
  switch (name) {
    case 'PostToolBatch':
      return listOf(hook.tool_calls).flatMap((call) => readCallEvent(call, call.invalid ? 'failed' : 'denied', origin));
    case 'UserPromptSubmit': {
      const text = extractPrompt(hook.prompt);
      return text === null ? [] : one(nameOf(hook.prompt_id), 'prompt', { text });
    }
    case 'InstructionsLoaded': {
      const named = nameOf(hook.file_path);
      const path = named && canonicalPath(named, cwd);
      return one(path && instructionsId(origin.session ?? null, agent, path), 'instructions', { path });
    }
    case 'SubagentStart':
      return one(agent && subagentStartId(agent), 'subagent');
    case 'SubagentStop':
      // Compacting the context stops an agent that has no type and never started.
      return one(agent && hook.agent_type ? subagentStopId(agent) : null, 'subagent-stop', { ended: time });
    case 'Stop': {
      const text = stripThinking(textOf(hook.last_assistant_message) ?? '');
      return one(prompt && stopId(prompt), 'stop', {
        ended: time,
        reasons: text ? [{ kind: 'proposal', text, time }] : [],
      });
    }
    default:
      return [];
  }
}

function readCallEvent(call: Fields, outcome: Outcome, origin: CommonFields): HookEvent[] {
  const [id, name] = [nameOf(call.tool_use_id), nameOf(call.tool_name)];
  if (id === null || name === null) return [];
  const { tool_input: input, tool_response: details } = call;
  const { unreadable, ...description } = describeCall({ name, input, details, outcome, cwd: origin.cwd ?? null });
  const duration = Math.min(Math.max(0, Math.round(numberOf(call.duration_ms) ?? 0)), origin.time);
  const ended = outcome === 'unknown' ? null : origin.time;
  const event = newEvent({ ...origin, ...description, id, outcome, time: origin.time - duration, ended });
  const resultText = textOf(call.refusal) ?? '';
  event.reasons = findCallReasons({ ...event, input: fieldsOf(input), details: fieldsOf(details), resultText });
  if (event.kind === 'subagent') {
    event.subagent = null;
    if (!fieldsOf(details).agentType && outcome === 'ok') event.ended = null;
  }
  if (call.invalid && event.kind === 'shell') event.edits = [];
  if (!call.withheld) return [{ event, unreadable }];
  event.edits = event.edits.map(({ path }) => ({ path, content: { form: 'touch' }, strength: 'certain' }));
  return [{ event }];
}

import type { EditContent } from '../../model/edit.ts';
import { type AgentEvent, newEvent, type Outcome, subagentStartId, subagentStopId } from '../../model/event.ts';
import { describeCall } from '../agents/claude-code/tool-call.ts';
import { type Fields, listOf, nameOf, textOf } from '../json.ts';
import { plainText } from '../patch.ts';
import { uncut } from './cut-json.ts';
import type { Phase } from './entry.ts';
import type { LoggedEntry } from './reader.ts';

/** Only these phases show an outcome. Any other line may have been written before the call was allowed. */
const OUTCOMES: Partial<Record<Phase, Outcome>> = { post: 'ok', failed: 'failed', denied: 'denied', prompt: 'ok' };

/** Makes the event of a log entry. An entry with no time gets `readAt`, a moment by which it had been written. */
export function makeEvent(entry: LoggedEntry, readAt: number): AgentEvent {
  const { phase } = entry;
  const agent = nameOf(entry.agentId);
  const event = newEvent({
    id: nameOf(entry.id) ?? entry.id.slice(0, 200),
    kind: 'prompt',
    source: 'audit-log',
    time: entry.time ?? readAt,
    timed: typeof entry.time === 'number',
    ended: entry.ended ?? null,
    session: nameOf(entry.session),
    inferredSession: entry.inferredSession ?? null,
    subagent: agent === null ? null : { id: agent, type: nameOf(entry.agentType) },
    // A subagent's payload names the latest prompt, which need not be the one that it serves.
    prompt: agent === null ? nameOf(entry.promptId) : null,
    model: nameOf(entry.model),
    permissionMode: nameOf(entry.permissionMode),
    cwd: nameOf(entry.cwd),
    branch: nameOf(entry.branch),
    outcome: (phase && OUTCOMES[phase]) ?? 'unknown',
    text: entry.text === undefined ? null : uncut(entry.text),
  });
  if (entry.tool) return { ...event, ...describeLoggedCall(entry, entry.tool, event) };
  if (phase === 'subagent') return { ...event, kind: phase, id: agent ? subagentStartId(agent) : event.id };
  if (phase === 'subagent-stop') return { ...event, kind: phase, id: agent ? subagentStopId(agent) : event.id };
  return event;
}

function describeLoggedCall(entry: LoggedEntry, name: string, { outcome, cwd, text }: AgentEvent): Partial<AgentEvent> {
  const path = nameOf(entry.path);
  const input = entry.inputIsWhole ? { ...entry.input, file_path: path } : { file_path: path };
  const { unreadable: _, ...call } = describeCall({ name, input, details: entry.response, outcome, cwd });
  // The entry's path is preferred to the result's, because only the entry's has been resolved against the repository.
  const described = { ...call, tool: nameOf(name), path, pathIsCut: entry.pathIsCut, text: call.text ?? text };
  if (call.kind !== 'edit') return described;
  // An MCP tool's input has its own name for the path.
  if (name.startsWith('mcp__')) return { ...described, path: call.path };
  const content = call.edits[0]?.content;
  if (path === null) return { ...described, text: null, edits: [] };
  const isExact = content !== undefined && content.form !== 'touch';
  const edit = { path, content: isExact ? content : describeTouch(entry.input ?? {}), strength: 'certain' } as const;
  return { ...described, text: null, edits: [edit] };
}

function describeTouch(input: Fields): EditContent {
  const edit = listOf(input.edits)[0] ?? input;
  const [oldStart, newStart] = [edit.old_string, edit.new_string ?? edit.content].map((value) => {
    const start = plainText(uncut(textOf(value) ?? '').replace(/\r$/, ''));
    return start === '' ? undefined : start;
  });
  return { form: 'touch', ...(oldStart && { oldStart }), ...(newStart && { newStart }) };
}

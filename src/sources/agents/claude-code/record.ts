import type { Outcome } from '../../../model/event.ts';
import { type Fields, fieldsOf, listOf, nameOf } from '../../json.ts';
import { contentText } from '../common/texts.ts';

/** Where a record stands in its transcript: the offset of its line, and its position among the records on that line. */
export type RecordPosition = [offset: number, position: number];

const DENIAL =
  /^(?:<tool_use_error>|Error: )?(?:The user doesn't want|User rejected|Claude requested permission|Permission (?:to|for) |\w+ operation blocked by hook|PreToolUse:|File is in a directory that is denied)/;

/**
 * Clients 2.1.12 to 2.1.84 nest a subagent's records in the parent's `progress` lines. This function gives such a
 * record the shape that it has in a subagent's own file, and leaves any other record as it is.
 */
export function unwrap(record: Fields): Fields {
  const data = fieldsOf(record.data);
  if (record.type !== 'progress' || data.type !== 'agent_progress') return record;
  const { type, message, toolUseResult, timestamp = record.timestamp } = fieldsOf(data.message);
  const { cwd, sessionId, gitBranch, parentToolUseID } = record;
  const { agentId } = data;
  return {
    type,
    message,
    toolUseResult,
    timestamp,
    cwd,
    sessionId,
    gitBranch,
    parentToolUseID,
    agentId,
    isSidechain: true,
    isNested: true,
  };
}

export function blocksOf(record: Fields, type: string): Fields[] {
  return listOf(fieldsOf(record.message).content).filter((block) => block.type === type);
}

/** Returns the call with this id in an assistant's record or a `call-started` line. */
export function callIn(record: Fields, id: string): Fields | undefined {
  if (record.type === 'call-started') return record;
  return blocksOf(record, 'tool_use').find((block) => nameOf(block.id) === id);
}

export function resultIn(record: Fields, id: string): Fields | undefined {
  return blocksOf(record, 'tool_result').find((block) => nameOf(block.tool_use_id) === id);
}

export function timeOf(record: Fields): number | null {
  const time = typeof record.timestamp === 'string' ? Date.parse(record.timestamp) : Number.NaN;
  return Number.isNaN(time) ? null : time;
}

export function outcomeOf(record: Fields, result: Fields): Outcome {
  if (result.is_error !== true) return 'ok';
  // Pressing Esc during a call is filed as a refusal, though the call has run in part.
  if (record.toolCallEnded === 'stopped_during_run') return 'failed';
  const isDenied =
    fieldsOf(record.permissionDecision).decision === 'reject' ||
    typeof record.toolDenialKind === 'string' ||
    DENIAL.test(contentText(result.content));
  return isDenied ? 'denied' : 'failed';
}

/** Returns the session that made a record which a fork copied, or null for a record that is not marked as a copy. */
export function originOf(record: Fields): string | null {
  const origin = nameOf(record.requestSessionId) ?? nameOf(fieldsOf(record.forkedFrom).sessionId);
  return origin === record.sessionId ? null : origin;
}

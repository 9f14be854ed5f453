import { pathIn } from '../sources/agents/common/tool-names.ts';
import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../sources/json.ts';
import { isSensitivePath } from '../sources/secrets/sensitive.ts';
import { pick } from '../util/collections.ts';
import { canonicalPath } from '../util/paths.ts';

const RECORDED_FIELDS =
  `hook_event_name session_id prompt_id cwd permission_mode model agent_id agent_type prompt file_path source
  session_title tool_name tool_use_id duration_ms is_interrupt`.split(/\s+/);
const RECORDED_RESULT_FIELDS = ['agentId', 'agentType', 'backgroundTaskId', 'taskId', 'interrupted', 'plan', 'answers'];
const FEEDBACK = /^The user doesn't want.*the user said:/;
/**
 * A `PostToolBatch` hook lists the refused calls, which no other hook reports. Only the wording of their results tells
 * them from the other calls.
 */
const REFUSAL =
  /^(?:<tool_use_error>|Permission (?:to|for) |Claude requested permissions|The user doesn't want|PreToolUse:|Hook PreToolUse|This (?:Bash )?command (?:requires|contains)|[^\n]{0,300} was blocked\. For security)/;

/**
 * Returns the part of a hook's payload that is worth keeping, or null if no part is. The output of tools and the text
 * of sensitive files are left out.
 */
export function trimPayload(payload: Fields): Fields | null {
  const kept = pick(payload, ...RECORDED_FIELDS);
  const cwd = nameOf(payload.cwd);
  if (payload.hook_event_name === 'PostToolBatch') {
    const refused = listOf(payload.tool_calls).filter((call) => REFUSAL.test(textOf(call.tool_response) ?? ''));
    const tool_calls = refused.map((call) => ({
      ...pick(call, 'tool_name', 'tool_use_id'),
      ...trimCall(call, cwd),
      refusal: FEEDBACK.test(String(call.tool_response)) ? call.tool_response : undefined,
      invalid: /^<tool_use_error>(?!.*\b(?:denied|permission))/.test(String(call.tool_response)),
    }));
    return refused.length ? { ...kept, tool_calls } : null;
  }
  // Claude's last message is kept because the next prompt may be a reply to it.
  if (payload.hook_event_name === 'Stop') kept.last_assistant_message = payload.last_assistant_message;
  if (Array.isArray(payload.background_tasks)) {
    kept.background_tasks = listOf(payload.background_tasks).map((task) => pick(task, 'id', 'status'));
  }
  return 'tool_input' in payload ? { ...kept, ...trimCall(payload, cwd) } : kept;
}

function trimCall({ tool_input, tool_response }: Fields, cwd: string | null): Fields {
  const input = fieldsOf(tool_input);
  const result = fieldsOf(tool_response);
  const file = pathIn(input);
  if (file && isSensitivePath(canonicalPath(file, cwd))) return { tool_input: { file_path: file }, withheld: true };
  const isEdit = 'structuredPatch' in result || 'updated_file' in result;
  if (!isEdit) return { tool_input, tool_response: pick(result, ...RECORDED_RESULT_FIELDS) };
  // The original file can be megabytes, and a patch makes it needless.
  const hasPatch = listOf(result.structuredPatch).length > 0;
  return { tool_input, tool_response: hasPatch ? { ...result, originalFile: null } : result };
}

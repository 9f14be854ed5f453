// These functions read who sent a hook's payload, and which tasks it shows to be over. The recorder loads this file
// too, so it stays small.
import { type Fields, listOf, textOf } from '../json.ts';

const OTHER_AGENTS_LOG =
  /[\\/](?:\.cursor[\\/]projects|\.copilot[\\/]session-state|(?:github\.)?copilot-chat|chatSessions)[\\/]/i;

/**
 * Cursor and Copilot run Claude Code's hooks too, with payloads in its shape. Their variables prove nothing alone, since
 * Claude Code can be started from their terminals.
 */
export function isFromOtherAgent(payload: Fields, isInCopilot = false): boolean {
  const log = textOf(payload.transcript_path);
  return 'cursor_version' in payload || OTHER_AGENTS_LOG.test(log ?? '') || (isInCopilot && !log);
}

/** Whether this hook call shows that a command in the session's background is over. `task` is its id, if it has one. */
export function endsTask({ hook_event_name: event, background_tasks: tasks, prompt }: Fields, task?: string): boolean {
  if (event === 'SessionEnd' || !task) return event === 'SessionEnd';
  if (event === 'Stop') {
    return Array.isArray(tasks) && !listOf(tasks).some(({ id, status }) => id === task && status === 'running');
  }
  // A monitor sends a notice for each line that it prints, and only its last has a status.
  const notices = event === 'UserPromptSubmit' ? (textOf(prompt) ?? '').split('<task-notification>') : [];
  return notices.some((notice) => notice.includes(`<task-id>${task}</task-id>`) && notice.includes('<status>'));
}

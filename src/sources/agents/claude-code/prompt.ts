import { type Fields, fieldsOf, listOf } from '../../json.ts';
import { contentText } from '../common/texts.ts';

/**
 * These messages are filed as the user's, but they are the client's own notices, or commands that the person ran after
 * `!`.
 */
const NOT_A_PROMPT =
  /^(?:<(?:task-notification|local-command-\w+|bash-(?:input|stdout|stderr))>|\[Request interrupted)/;
const ADDED_BY_THE_CLIENT = /^<(system-reminder|ide_\w+)>[\s\S]*?<\/\1>\s*/;

/** Returns what the person typed, given the content of a user's message, or null when they typed none of it. */
export function extractPrompt(content: unknown): string | null {
  let text = contentText(content).trim();
  while (ADDED_BY_THE_CLIENT.test(text)) text = text.replace(ADDED_BY_THE_CLIENT, '');
  if (NOT_A_PROMPT.test(text)) return null;
  const command = text.startsWith('<command-') ? findTagContent(text, 'command-name') : null;
  if (command) return `${command} ${findTagContent(text, 'command-args') ?? ''}`.trim();
  return text || (listOf(content).some((block) => block.type === 'image') ? '[image]' : null);
}

export function isMachineMade(record: Fields): boolean {
  return (
    record.isMeta === true || record.isCompactSummary === true || fieldsOf(record.origin).kind === 'task-notification'
  );
}

/** Returns the id of the background subagent whose end this content announces. */
export function findFinishedAgent(content: unknown): string | null {
  const text = contentText(content);
  if (!text.startsWith('<task-notification>') || !findTagContent(text, 'summary')?.startsWith('Agent ')) return null;
  return findTagContent(text, 'task-id');
}

function findTagContent(text: string, tag: string): string | null {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? null : text.slice(start + tag.length + 2, end);
}

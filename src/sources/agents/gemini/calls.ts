import type { EditContent } from '../../../model/edit.ts';
import type { Outcome } from '../../../model/event.ts';
import { type Fields, fieldsOf, listOf, nameOf, numberOf, textOf } from '../../json.ts';
import { diffTexts } from '../../patch.ts';
import { linesIn, type View, viewOfWhole } from '../../shown/view.ts';
import { keepProposedLines } from '../claude-code/file-tools.ts';
import {
  type Action,
  describeOtherTool,
  editAction,
  pathIn,
  replaceContent,
  shellAction,
  writeContent,
} from '../common/actions.ts';
import type { Result } from '../common/conversation.ts';
import { parseDiff } from '../common/patches.ts';

const PRINTED =
  /^Output: ([\s\S]*?)(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)*(?:\n<\/untrusted_context>)?$(?![\s\S])/m;
const PART_OF_FILE =
  /^\s*IMPORTANT: [^\n]*\nStatus: Showing lines (\d+)-(\d+) of (\d+)[\s\S]*?--- FILE CONTENT[^\n]*\n/;

/**
 * Returns a call's tool. The client names an MCP tool `mcp_SERVER_TOOL`, which is changed to Claude Code's spelling.
 */
export function toolOf({ name }: Fields): string | null {
  return nameOf(name)?.replace(/^mcp_([^_]+)_/, 'mcp__$1__') ?? null;
}

/** Reads the action of one of a message's `toolCalls`, finished or not. */
export function readAction(call: Fields, cwd: string | null): Action {
  const [args, shown] = [fieldsOf(call.args), fieldsOf(call.resultDisplay)];
  const path = pathIn(shown.filePath ?? args.file_path ?? args.absolute_path, cwd);
  switch (call.name) {
    case 'write_file':
      return readEdit(path, args, shown, writeContent(args.content, null));
    case 'replace': {
      const all = args.allow_multiple === true || (numberOf(args.expected_replacements) ?? 1) > 1;
      return readEdit(path, args, shown, replaceContent(args.old_string, args.new_string, all));
    }
    case 'read_file':
      return { kind: 'read', path };
    case 'run_shell_command':
      return shellAction(args.command, pathIn(args.dir_path ?? args.directory, cwd) ?? cwd);
    case 'invoke_agent':
      return { kind: 'subagent', title: null, task: textOf(args.prompt) };
    case 'ask_user':
      return { kind: 'question' };
    default:
      // A tool that we have never heard of is an edit all the same when its result holds a diff.
      return 'fileDiff' in shown ? readEdit(path, args, shown, null) : describeOtherTool(toolOf(call) ?? '', args, cwd);
  }
}

/** Returns null until the call has finished. */
export function outcomeOf(call: Fields): Outcome | null {
  if (call.status === 'cancelled') return 'denied';
  if (call.status === 'error') return 'failed';
  if (call.status !== 'success') return null;
  // The exit code follows the command's own output, which may hold the same words.
  const hasFailed = call.name === 'run_shell_command' && /^Exit Code: [1-9]/m.test(outputOf(call).slice(-200));
  return hasFailed ? 'failed' : 'ok';
}

export function outputOf({ result }: Fields): string {
  return textOf(fieldsOf(fieldsOf(listOf(result)[0]?.functionResponse).response).output) ?? '';
}

/** Returns what a finished call showed of files. An edit shows the text that it left. */
export function readShownText(call: Fields, action: Action): Pick<Result, 'output' | 'viewOf'> {
  const text = outputOf(call);
  if (action.kind === 'read') return { viewOf: () => viewOfFile(text) };
  if (action.kind === 'shell') {
    const printed = text.startsWith('Output too large') ? text : PRINTED.exec(text)?.[1];
    return { output: printed === '(empty)' ? '' : printed };
  }
  const after = textOf(fieldsOf(call.resultDisplay).newContent);
  if (action.kind !== 'edit' || after === null) return { output: text };
  return { viewOf: (path) => (path === action.files[0]?.path ? viewOfWhole(after) : null) };
}

function viewOfFile(text: string): View {
  const [heading, start, end, total] = PART_OF_FILE.exec(text) ?? [];
  if (heading === undefined) return viewOfWhole(text);
  const reachesEnd = Number(end) >= Number(total);
  const lines = linesIn(text.slice(heading.length) + (reachesEnd ? '' : '\n'));
  return { extent: 'range', lines, start: Number(start), reachesEnd };
}

/** The client corrects what the model asks for, so the texts in its result are preferred to the arguments. */
function readEdit(path: string | null, args: Fields, shown: Fields, asked: EditContent | null): Action {
  const [before, after] = [textOf(shown.originalContent), textOf(shown.newContent)];
  const hunks = (before !== null && after !== null && diffTexts(before, after)) || parseDiff(shown.fileDiff);
  if ((numberOf(fieldsOf(shown.diffStat).user_added_lines) ?? 0) > 0) {
    // The proposal was accepted in an editor, changed or not, and the arguments may then be the whole accepted text.
    const proposal = args.modified_by_user ? args.ai_proposed_content : (args.content ?? args.new_string);
    return editAction(path, keepProposedLines(hunks, textOf(proposal)), true);
  }
  if (shown.isNewFile === true && after !== null) return editAction(path, writeContent(after, true), true);
  return hunks ? editAction(path, { form: 'patch', hunks }, true) : editAction(path, asked);
}

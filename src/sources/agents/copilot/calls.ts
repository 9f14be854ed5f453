import type { Outcome } from '../../../model/event.ts';
import { type Fields, fieldsOf, listOf, numberOf, textOf } from '../../json.ts';
import { isCut, linesIn, type View } from '../../shown/view.ts';
import {
  type Action,
  describeOtherTool,
  editAction,
  type LineRange,
  pathIn,
  replaceContent,
  shellAction,
  writeContent,
} from '../common/actions.ts';
import type { Result } from '../common/conversation.ts';
import { parseOpenAiPatch } from '../common/patches.ts';

const EXIT_NOTICE = /\n?<[^<>\n]*exit code \d+>\s*$/;

/** Reads a call's action from its arguments, because the diff in a result is for display and may be cut. */
export function readAction(tool: string, input: unknown, cwd: string | null): Action {
  const args = fieldsOf(input);
  const path = pathIn(args.path, cwd);
  // Older clients had one tool for all work on files.
  switch (tool === 'str_replace_editor' ? args.command : tool) {
    case 'create':
      return editAction(path, writeContent(args.file_text, true));
    case 'edit':
    case 'str_replace':
      return editAction(path, replaceContent(args.old_str, args.new_str ?? ''));
    case 'apply_patch':
      return { kind: 'edit', files: parseOpenAiPatch(args.input ?? input, cwd) };
    case 'view':
      return { kind: 'read', path, range: rangeOf(args.view_range) };
    case 'bash':
      return shellAction(args.command, cwd, true);
    case 'powershell':
      return shellAction(args.command, cwd, false);
    case 'task':
      return { kind: 'subagent', title: textOf(args.description), task: textOf(args.prompt) };
    case 'ask_user':
      return { kind: 'question' };
    default:
      return describeOtherTool(tool, args, cwd);
  }
}

/** Reads a result from the data of `tool.execution_complete`. */
export function readResult(action: Action, data: Fields, cwd: string | null): Omit<Result, 'ended'> {
  const text = textOf(fieldsOf(data.result).content);
  const outcome = outcomeOf(data, action.kind === 'shell' ? text : null);
  const landed = listOf(data.fileEdits).map((file) => pathIn(file.path, cwd));
  if (landed.length === 0 || action.kind === 'shell') {
    const feedback = /\bfeedback: (.+)/is.exec(textOf(fieldsOf(data.error).message) ?? '')?.[1];
    return { outcome, words: outcome === 'denied' ? feedback : text, ...readShownText(action, text) };
  }
  // An unknown tool has written a file. An edit with no files is counted as unreadable.
  if (action.kind !== 'edit') return { outcome, action: { kind: 'edit', files: [] } };
  if (outcome === 'ok') return { outcome };
  // A patch that failed can still have changed some of its files.
  return { outcome: 'ok', action: { kind: 'edit', files: action.files.filter(({ path }) => landed.includes(path)) } };
}

function rangeOf(value: unknown): LineRange | undefined {
  const [start, end] = Array.isArray(value) ? value.map(numberOf) : [];
  return start ? { start, limit: end && end > 0 ? end - start + 1 : null } : undefined;
}

function readShownText(action: Action, text: string | null): Pick<Result, 'output' | 'viewOf'> {
  if (text === null) return {};
  if (action.kind === 'shell') return { output: EXIT_NOTICE.test(text) ? text.replace(EXIT_NOTICE, '') : null };
  return action.kind === 'read' ? { viewOf: () => viewOfFile(text, action.range) } : { output: text };
}

function viewOfFile(text: string, { start, limit }: LineRange = { start: 1, limit: null }): View | null {
  if (text.startsWith('File too large')) return null;
  const rows = linesIn(text);
  // Older clients number the lines.
  const isNumbered = rows.every((row, step) => row.startsWith(`${start + step}.`));
  const lines = isNumbered ? rows.map((row) => row.replace(/^\d+\. ?/, '')) : rows;
  if (isCut(text)) return { extent: 'some', lines };
  return { extent: 'range', lines, start, reachesEnd: limit === null || text.split('\n').length < limit };
}

function outcomeOf({ success, error, shellExecution }: Fields, commandOutput: string | null): Outcome {
  if (success !== true) return /^(?:denied|rejected)$/.test(textOf(fieldsOf(error).code) ?? '') ? 'denied' : 'failed';
  const code = numberOf(fieldsOf(shellExecution).exitCode) ?? /exit code (\d+)>\s*$/.exec(commandOutput ?? '')?.[1];
  return Number(code ?? 0) === 0 ? 'ok' : 'failed';
}

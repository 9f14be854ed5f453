import { unescape as unescapeUrl } from 'node:querystring';
import type { EditContent } from '../../../model/edit.ts';
import type { Outcome } from '../../../model/event.ts';
import { type Fields, fieldsOf, numberOf, textOf } from '../../json.ts';
import { parseObject } from '../../records.ts';
import {
  type Action,
  describeOtherTool,
  type FileChange,
  fileChange,
  pathIn,
  shellAction,
  writeContent,
} from '../common/actions.ts';
import type { Result } from '../common/conversation.ts';
import { parseDiff, parseOpenAiPatch } from '../common/patches.ts';
import { contentText } from '../common/texts.ts';

const SHELL_TOOLS = new Set(['exec_command', 'shell', 'shell_command', 'local_shell', 'container.exec']);
/** The client applies such a command itself, as a patch. */
const PATCH_COMMAND = /^(?:cd (\S+) && )?apply_?patch\b[^*]*(\*\*\* Begin Patch[\s\S]*)/;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (-?\d+)$/m;
const STILL_RUNNING = /^Process running with session ID (\d+)$/m;

/** Arguments, and some outputs, are JSON inside a string. */
export function decodeObject(value: unknown): Fields {
  return typeof value === 'string' ? (parseObject(Buffer.from(value)) ?? {}) : fieldsOf(value);
}

/** Returns what a call asks for. */
export function readAction(tool: string, input: unknown, cwd: string | null): Action {
  const args = decodeObject(input);
  if (tool === 'apply_patch') return { kind: 'edit', files: parseOpenAiPatch(args.input ?? input, cwd) };
  if (tool === 'spawn_agent') return { kind: 'subagent', title: textOf(args.task_name), task: taskOf(args) };
  if (tool === 'request_user_input') return { kind: 'question' };
  if (!SHELL_TOOLS.has(tool)) return describeOtherTool(tool, args, cwd);
  const folder = pathIn(args.workdir ?? args.working_directory, cwd) ?? cwd;
  const command = toCommandLine(args.cmd ?? args.command);
  const [, below, patch] = PATCH_COMMAND.exec(command ?? '') ?? [];
  if (patch === undefined) return shellAction(command, folder, isPosixShell(args.shell ?? args.cmd ?? args.command));
  return { kind: 'edit', files: parseOpenAiPatch(patch, pathIn(below?.replace(/["']/g, ''), folder) ?? folder) };
}

/** Returns no task for a client that names its tasks, because such a client logs the message encrypted. */
function taskOf({ task_name, message }: Fields): string | null {
  return task_name === undefined ? textOf(message) : null;
}

/**
 * Reads what the model was told of a call, for logs that have no better record. `process` is set while a command is
 * still running.
 */
export function readOutput(output: unknown): { outcome: Outcome; text: string; process: string | undefined } {
  const text = textOf(fieldsOf(output).content) ?? contentText(output);
  const [head = ''] = text.slice(0, 500).split(/^Output:$/m);
  const code = numberOf(fieldsOf(decodeObject(text).metadata).exit_code) ?? EXIT_CODE.exec(head)?.[1];
  const process = STILL_RUNNING.exec(head)?.[1];
  if (code !== undefined) return { outcome: Number(code) === 0 ? 'ok' : 'failed', text, process };
  if (/\brejected\b/i.test(head)) return { outcome: 'denied', text, process };
  return { outcome: head.startsWith('Success.') ? 'ok' : 'unknown', text, process };
}

/** Takes what a command printed out of the text that the model was given. */
export function extractPrinted(text: string): string | null {
  const heading = /^Output:\n/m.exec(text);
  return textOf(decodeObject(text).output) ?? (heading && text.slice(heading.index + heading[0].length));
}

/** Reads the result in a `FileChange` item or a `patch_apply_end` event. */
export function readPatchResult({ changes, status, success }: Fields, cwd: string | null): Omit<Result, 'ended'> {
  const files = Object.entries(fieldsOf(changes)).map(([name, change]) => readChange(name, fieldsOf(change), cwd));
  const known = files.filter((file) => file !== null);
  const edit = (chosen: FileChange[]): Action => ({ kind: 'edit', files: chosen, observed: true });
  if (status === 'declined') return { outcome: 'denied', action: edit(known) };
  // If a change cannot be read, the edit is taken from the call's input instead.
  if (status === 'completed' || success === true)
    return { outcome: 'ok', action: known.length && known.length === files.length ? edit(known) : undefined };
  if (known.length < 2) return { outcome: 'failed', action: edit(known) };
  // Some of the patch's files may have been written before it failed. Only their text can show which.
  const provable = known.map(({ path, edits }) => ({
    path,
    edits: edits.filter(({ content }) => content.form === 'patch' || content.form === 'write'),
  }));
  return { outcome: 'unknown', action: edit(provable) };
}

function readChange(name: string, change: Fields, cwd: string | null): FileChange | null {
  const [path, content] = [pathIn(name, cwd), readContent(change)];
  if (path === null || content === null) return null;
  const before = content.form === 'delete' ? textOf(change.content) : null;
  return { ...fileChange(path, content, pathIn(change.move_path, cwd)), before };
}

function readContent({ type, content, unified_diff }: Fields): EditContent | null {
  if (type === 'delete') return { form: 'delete' };
  // An added file may overwrite one that is there, so it is not known whether the file is new.
  if (type === 'add') return writeContent(content, null);
  const hunks = type === 'update' ? parseDiff(unified_diff) : null;
  return hunks && { form: 'patch', hunks };
}

/** Reads the result in a `CommandExecution` item or an `exec_command_end` event. */
export function readCommandResult(item: Fields, cwd: string | null): Omit<Result, 'ended'> {
  const outcome = item.status === 'declined' ? 'denied' : item.exit_code === 0 ? 'ok' : 'failed';
  const action = shellAction(
    toCommandLine(item.command),
    pathIn(withoutScheme(item.cwd), cwd) ?? cwd,
    isPosixShell(item.command),
  );
  return { outcome, action, output: textOf(item.aggregated_output) };
}

/** Reads the result in an `McpToolCall` item or an `mcp_tool_call_end` event, whose `call` has the arguments. */
export function readMcpResult(tool: string, call: Fields, item: Fields, cwd: string | null): Omit<Result, 'ended'> {
  const wrapped = fieldsOf(item.result);
  const result = fieldsOf(wrapped.Ok ?? wrapped);
  const hasFailed = item.status === 'failed' || item.error || wrapped.Err !== undefined || result.isError === true;
  const action = describeOtherTool(tool, decodeObject(call.arguments), cwd);
  return { outcome: hasFailed ? 'failed' : 'ok', action, output: contentText(result.content) };
}

/**
 * Whether a shell's path, or the arguments of a process, name a POSIX shell. Returns undefined when they name no shell.
 */
function isPosixShell(named: unknown): boolean | undefined {
  const program = textOf(Array.isArray(named) ? named[0] : named) ?? '';
  const [, powerShell, posix] =
    /^(?:\S+[\\/]|[A-Z]:.*\\)?(?:(pwsh|powershell)|((?:ba|z|da)?sh))(?:\.exe)?$/i.exec(program) ?? [];
  return powerShell ? false : posix ? true : undefined;
}

/**
 * Turns a `file://` address into a path. The log may come from another operating system, whose paths `fileURLToPath`
 * would refuse.
 */
function withoutScheme(folder: unknown): unknown {
  if (typeof folder !== 'string' || !folder.startsWith('file://')) return folder;
  return unescapeUrl(folder.slice('file://'.length)).replace(/^\/(?=[A-Za-z]:)/, '');
}

/** Returns a command line, given either the line itself or the arguments of a process. */
function toCommandLine(command: unknown): string | null {
  if (!Array.isArray(command)) return textOf(command);
  if (command.length === 0 || !command.every((word) => typeof word === 'string')) return null;
  if (/sh(?:ell)?(?:\.exe)?$/.test(command[0] ?? '') && /^-(?:l?c|Command)$/.test(command.at(-2) ?? ''))
    return command.at(-1) ?? null;
  if (/^apply_?patch$/.test(command[0] ?? '')) return command.join(' ');
  return command.map((word) => (/^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

import type { EditContent, FileEdit } from '../../../model/edit.ts';
import { canonicalPath } from '../../../util/paths.ts';
import { type Fields, nameOf, textOf } from '../../json.ts';
import { plainText } from '../../patch.ts';
import { findCallEdits } from '../../shell/edits.ts';
import { findCallEffects } from './call-effects.ts';

/** What a tool call does, in terms that are the same for every agent. */
export type Action =
  /**
   * Empty `files` mean that the call has an unknown shape. `observed` means that the client showed what really changed.
   */
  | { kind: 'edit'; files: FileChange[]; observed?: boolean }
  | { kind: 'shell'; command: string | null; cwd: string | null; isPosix: boolean }
  | { kind: 'read'; path: string | null; range?: LineRange }
  | { kind: 'subagent'; title: string | null; task: string | null }
  /** The agent asks the user a question, and the result is the answer. */
  | { kind: 'question' }
  | { kind: 'tool'; input: Fields };

/** The lines that a read asks for: from `start` on, and at most `limit`. */
export interface LineRange {
  start: number;
  limit: number | null;
}

/** All that a call does to one file. A move touches the old path too. */
export interface FileChange {
  path: string;
  edits: FileEdit[];
  /** The file's whole text before the call, where the client recorded that. */
  before?: string | null;
}

export function pathIn(value: unknown, cwd: string | null): string | null {
  const name = nameOf(value);
  return name === null ? null : canonicalPath(name, cwd);
}

/**
 * Describes a change to one file. With `movedTo`, the file was moved there, and `content` is what changed on the way.
 */
export function fileChange(path: string, content: EditContent | null, movedTo: string | null = null): FileChange {
  const edit = (at: string, what: EditContent): FileEdit => ({ path: at, content: what, strength: 'certain' });
  const target = movedTo ?? path;
  const move =
    target === path ? [] : [edit(target, { form: 'copy', from: path, moved: true }), edit(path, { form: 'delete' })];
  return { path: target, edits: content ? [...move, edit(target, content)] : move };
}

export function editAction(path: string | null, content: EditContent | null, observed = false): Action {
  return { kind: 'edit', files: path === null || content === null ? [] : [fileChange(path, content)], observed };
}

export function writeContent(text: unknown, created: boolean | null): EditContent | null {
  return typeof text === 'string' ? { form: 'write', text: plainText(text), created } : null;
}

/** An empty old text makes a file, in every client that accepts one. */
export function replaceContent(oldText: unknown, newText: unknown, all = false): EditContent | null {
  if (typeof oldText !== 'string' || typeof newText !== 'string') return null;
  if (oldText === '') return writeContent(newText, null);
  return { form: 'replace', replacements: [{ oldText: plainText(oldText), newText: plainText(newText), all }] };
}

/** Where a log does not name the shell, it is PowerShell on Windows, unless the command has a here-document. */
export function shellAction(input: unknown, cwd: string | null, isPosix?: boolean): Action {
  const command = textOf(input);
  const isWindows = /^(?:[a-z]:|\/\/)/.test(cwd ?? '');
  return { kind: 'shell', command, cwd, isPosix: isPosix ?? (!isWindows || /^.*<<-? ?['"]?\w+/.test(command ?? '')) };
}

/** Spells an MCP tool's name as Claude Code does, because the rules for such tools expect that spelling. */
export function mcpName(server: unknown, tool: unknown): string {
  return `mcp__${nameOf(server) ?? 'unknown'}__${nameOf(tool) ?? 'unknown'}`;
}

/**
 * Describes a call of a tool that is not one of the client's own, such as an MCP server's. The call is an edit if its
 * name and its input say so.
 */
export function describeOtherTool(tool: string, input: Fields, cwd: string | null): Action {
  const effects = findCallEffects(tool.startsWith('mcp__') ? tool : mcpName(null, tool), input, cwd);
  const edits = findCallEdits(effects, { succeeded: true });
  return edits[0] ? { kind: 'edit', files: [{ path: edits[0].path, edits }] } : { kind: 'tool', input };
}

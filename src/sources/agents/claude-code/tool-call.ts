import type { FileEdit } from '../../../model/edit.ts';
import type { AgentEvent, EventKind, Outcome } from '../../../model/event.ts';
import { canonicalPath } from '../../../util/paths.ts';
import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../../json.ts';
import { findCallEdits, findShellEdits } from '../../shell/edits.ts';
import type { WrittenText } from '../../shell/file-text.ts';
import { readBashEditDiff } from '../../shell/observed.ts';
import { asBash, findCallEffects } from '../common/call-effects.ts';
import { summaryOf } from '../common/texts.ts';
import { classifyTool, commandIn } from '../common/tool-names.ts';
import { FILE_TOOLS } from './file-tools.ts';

export interface ToolCall {
  name: string;
  input: unknown;
  /** A transcript's `toolUseResult` or a hook's `tool_response`. */
  details?: unknown;
  outcome: Outcome;
  cwd: string | null;
  /** The result as the model saw it. */
  resultText?: string;
  /** A transcript's `toolResultWriteKind`. */
  writeKind?: unknown;
  /** The scripts and pieces of text that earlier calls saved, for a command that uses them. */
  written?: WrittenText;
}

export interface CallDescription extends Pick<AgentEvent, 'kind' | 'tool' | 'path' | 'text' | 'edits' | 'observed'> {
  /** True when the call wrote a file in a shape that this version does not know. */
  unreadable: boolean;
}

type CallDetails = Partial<Pick<CallDescription, 'text' | 'edits' | 'observed' | 'unreadable'>>;

/** Returns what a tool call means, whichever source recorded it. Spread the result into `newEvent`. */
export function describeCall(call: ToolCall): CallDescription {
  const { name, outcome, cwd } = call;
  const input = fieldsOf(call.input);
  const details = outcome === 'ok' ? fieldsOf(call.details) : {};
  const named = nameOf(details.filePath) ?? nameOf(input.file_path ?? input.notebook_path ?? input.path);
  const path = named === null ? null : canonicalPath(named, cwd);
  const describe = (
    kind: EventKind,
    { text = null, edits = [], observed = false, unreadable = false }: CallDetails,
  ): CallDescription => ({ kind, tool: name, path, text, edits, observed, unreadable });

  if (name === 'Read' || name === 'NotebookRead') return describe('read', {});
  if (name === 'Agent' || name === 'Task')
    return describe('subagent', { text: textOf(input.description) || textOf(input.prompt) });
  const command = commandIn(name, input);
  if (name === 'Bash' || name === 'PowerShell' || command !== null)
    return describe('shell', describeCommand(call, command, details));
  // A tool that we have never heard of is an edit all the same when its result holds a patch.
  const contentOf = FILE_TOOLS.get(name) ?? ('structuredPatch' in details ? FILE_TOOLS.get('Edit') : undefined);
  if (!contentOf && classifyTool(name) === 'puts-text') {
    const edits = findCallEdits(findCallEffects(name, input, cwd), { succeeded: true });
    if (edits[0]) return { ...describe('edit', { edits }), path: edits[0].path };
  }
  if (!contentOf) return describe('tool', { text: summaryOf(input) });
  // The client turns down a malformed call, so only one that succeeded shows a new format.
  if (path === null) return describe('edit', { unreadable: outcome === 'ok' });

  const content = contentOf({ input, details, created: wasCreated(call) });
  if (content)
    return describe('edit', { edits: [{ path, content, strength: 'certain' }], observed: showsChange(details) });
  const edits: FileEdit[] = [{ path, content: { form: 'touch' }, strength: 'unknown' }];
  return describe('edit', { edits, unreadable: outcome === 'ok' });
}

function describeCommand(call: ToolCall, text: string | null, details: Fields): CallDetails {
  const { name, outcome, cwd, resultText, written } = call;
  if (text === null) return { unreadable: outcome === 'ok' };
  // The client turned the call down, or cancelled it along with another, before the shell saw it.
  if (outcome === 'failed' && resultText?.startsWith('<tool_use_error>')) return { text };
  const observed = readBashEditDiff(details.bashEditDiff);
  const succeeded = outcome !== 'failed' && details.interrupted !== true;
  const edits = findShellEdits(asBash(name, text), cwd, { succeeded, observed, written });
  return { text, edits, observed: observed !== undefined };
}

function showsChange({ structuredPatch, originalFile, original_file, type }: Fields): boolean {
  return listOf(structuredPatch).length > 0 || typeof (originalFile ?? original_file) === 'string' || type === 'create';
}

function wasCreated({ writeKind, resultText = '' }: ToolCall): boolean | null {
  if (writeKind === 'create' || writeKind === 'update') return writeKind === 'create';
  return resultText.startsWith('File created successfully') ? true : null;
}

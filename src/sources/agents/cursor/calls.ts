import { type Fields, fieldsOf, textOf } from '../../json.ts';
import { FILE_TOOLS } from '../claude-code/file-tools.ts';
import {
  type Action,
  describeOtherTool,
  editAction,
  mcpName,
  pathIn,
  replaceContent,
  shellAction,
  writeContent,
} from '../common/actions.ts';
import { parseOpenAiPatch } from '../common/patches.ts';

/**
 * Returns the tool and the action of a `tool_use` block. All MCP tools are called through two of the client's own
 * tools.
 */
export function readCall(name: string, input: unknown, cwd: string | null): { tool: string; action: Action } {
  const args = fieldsOf(input);
  if (name !== 'CallMcpTool' && name !== 'CallDynamicTool') return { tool: name, action: readAction(name, input, cwd) };
  const tool = mcpName(args.server ?? args.namespace, args.toolName);
  return { tool, action: describeOtherTool(tool, fieldsOf(args.arguments), cwd) };
}

function readAction(tool: string, input: unknown, cwd: string | null): Action {
  const args = fieldsOf(input);
  const path = pathIn(args.path ?? args.file_path ?? args.target_notebook, cwd);
  switch (tool) {
    case 'Write':
      return editAction(path, writeContent(args.contents ?? args.content, null));
    case 'StrReplace':
      return editAction(path, replaceContent(args.old_string, args.new_string, args.replace_all === true));
    case 'EditNotebook':
      return editAction(path, notebookEdit(args));
    case 'ApplyPatch':
      return { kind: 'edit', files: parseOpenAiPatch(args.patch ?? args.input ?? input, cwd) };
    case 'Delete':
      return editAction(path, { form: 'delete' });
    case 'Read':
    case 'ReadFile':
      return { kind: 'read', path };
    case 'Shell':
      return shellAction(args.command, pathIn(args.working_directory, cwd) ?? cwd);
    case 'Task':
    case 'Subagent':
      return { kind: 'subagent', title: textOf(args.description), task: textOf(args.prompt) };
    case 'AskQuestion':
      return { kind: 'question' };
    default:
      return describeOtherTool(tool, args, cwd);
  }
}

function notebookEdit({ new_string }: Fields): ReturnType<typeof writeContent> {
  return FILE_TOOLS.get('NotebookEdit')?.({ input: { new_source: new_string }, details: {}, created: null }) ?? null;
}

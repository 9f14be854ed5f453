import { type Fields, fieldsOf, textOf } from '../../json.ts';
import { FILE_TOOLS } from '../claude-code/file-tools.ts';
import { type Action, editOf, mcpName, otherTool, pathIn, replaced, shellOf, written } from '../common/actions.ts';
import { changesOfPatch } from '../common/patches.ts';

/** The tool and the action of a `tool_use` block. All MCP tools are called through two of the client's own. */
export function callOf(name: string, input: unknown, cwd: string | null): { tool: string; action: Action } {
  const args = fieldsOf(input);
  if (name !== 'CallMcpTool' && name !== 'CallDynamicTool') return { tool: name, action: actionOf(name, input, cwd) };
  const tool = mcpName(args.server ?? args.namespace, args.toolName);
  return { tool, action: otherTool(tool, fieldsOf(args.arguments), cwd) };
}

function actionOf(tool: string, input: unknown, cwd: string | null): Action {
  const args = fieldsOf(input);
  const path = pathIn(args.path ?? args.file_path ?? args.target_notebook, cwd);
  switch (tool) {
    case 'Write':
      return editOf(path, written(args.contents ?? args.content, null));
    case 'StrReplace':
      return editOf(path, replaced(args.old_string, args.new_string, args.replace_all === true));
    case 'EditNotebook':
      return editOf(path, notebookEdit(args));
    case 'ApplyPatch':
      return { kind: 'edit', files: changesOfPatch(args.patch ?? args.input ?? input, cwd) };
    case 'Delete':
      return editOf(path, { form: 'delete' });
    case 'Read':
    case 'ReadFile':
      return { kind: 'read', path };
    case 'Shell':
      return shellOf(args.command, pathIn(args.working_directory, cwd) ?? cwd);
    case 'Task':
    case 'Subagent':
      return { kind: 'subagent', title: textOf(args.description), task: textOf(args.prompt) };
    case 'AskQuestion':
      return { kind: 'question' };
    default:
      return otherTool(tool, args, cwd);
  }
}

function notebookEdit({ new_string }: Fields): ReturnType<typeof written> {
  return FILE_TOOLS.get('NotebookEdit')?.({ input: { new_source: new_string }, details: {}, created: null }) ?? null;
}

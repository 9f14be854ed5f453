import { canonicalPath, isAbsolute } from '../../../util/paths.ts';
import { type Fields, isFields } from '../../json.ts';
import { type CallEffects, findEffects } from '../../shell/effects.ts';
import { translatePowerShell } from '../../shell/powershell.ts';
import { describeMcpEdit } from './mcp-tools.ts';
import { classifyTool, commandIn, pathIn } from './tool-names.ts';

const MAX_INPUT_DEPTH = 4;

/** Returns what a shell command, a skill or an MCP tool can do to files, going by its input. */
export function findCallEffects(tool: string, input: Fields, cwd: string | null): CallEffects {
  const command = commandIn(tool, input);
  if (command !== null) return { effects: findEffects(asBash(tool, command), cwd), text: command };
  const step = { cwd: cwd ?? '/', conditional: false, guarded: false, background: false };
  const text = collectStrings(input).join('\n');
  const named = pathIn(input);
  const path = named && canonicalPath(named, cwd);
  const content = path && isAbsolute(path) && describeMcpEdit(tool, input);
  if (content) return { effects: [{ ...step, kind: 'edit', path, content }], text };
  const purpose = classifyTool(tool);
  return { effects: purpose === 'changes' || purpose === 'puts-text' ? [{ ...step, kind: 'opaque' }] : [], text };
}

/** Returns the command as Bash would spell it. */
export function asBash(tool: string | null, command: string): string {
  return tool === 'PowerShell' ? translatePowerShell(command) : command;
}

function collectStrings(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  const canNest = depth < MAX_INPUT_DEPTH && (isFields(value) || Array.isArray(value));
  return canNest ? Object.values(value).flatMap((inner) => collectStrings(inner, depth + 1)) : [];
}

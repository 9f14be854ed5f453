import type { EditContent, Replacement } from '../../../model/edit.ts';
import { canonicalPath, isAbsolute } from '../../../util/paths.ts';
import { type Fields, isFields, listOf } from '../../json.ts';
import { plainText } from '../../patch.ts';
import { type CallEffects, findEffects } from '../../shell/effects.ts';
import { translatePowerShell } from '../../shell/powershell.ts';
import { classifyTool, commandIn, findField, pathIn } from './tool-names.ts';

const MAX_INPUT_DEPTH = 4;
const TEXT = '(?:text|string|str|content|contents|code|source|body|lines)';
const OLD_TEXT = new RegExp(`^(?:old|search|find|original|needle|before)${TEXT}?$`);
const NEW_TEXT = new RegExp(
  `^(?:(?:new|replace|replacement|repl|replacewith|insert)${TEXT}?|(?:file)?${TEXT}|snippet)$`,
);
const WHOLE_FILE = /(?:write|create|save|put)[^_]*(?:_(?:new|text|or_update))*(?:_file)?$/i;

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

/**
 * Returns what an MCP tool wrote to the file that its input names, going by the shape of that input, or null when the
 * input holds no new text. No record shows what such a tool really did, so the edit counts only where its text is found
 * in the file.
 */
function describeMcpEdit(tool: string, input: Fields): EditContent | null {
  if (classifyTool(tool) !== 'puts-text' || input.dryRun === true || input.dry_run === true) return null;
  const listed = Object.values(input).flatMap(listOf);
  const parts = [input, ...listed].flatMap((part): (Partial<Replacement> & { newText: string })[] => {
    const [oldText, newText] = [findField(part, OLD_TEXT), findField(part, NEW_TEXT)];
    const all = part.replace_all === true || part.replaceAll === true;
    return newText === null
      ? []
      : [{ oldText: oldText ? plainText(oldText) : undefined, newText: plainText(newText), all }];
  });
  const [first] = parts;
  if (!first) return null;
  if (parts.every((part): part is Replacement => part.oldText !== undefined))
    return { form: 'replace', replacements: parts };
  const isWhole = WHOLE_FILE.test(tool) && !listed.length && input.mode !== 'append' && input.append !== true;
  if (isWhole) return { form: 'write', text: first.newText, created: null };
  const texts = parts.map(({ newText }) => newText).filter((text) => text.trim());
  return texts.length ? { form: 'command', texts, reach: 'texts' } : null;
}

import type { EditContent, Replacement } from '../../../model/edit.ts';
import { type Fields, listOf } from '../../json.ts';
import { plainText } from '../../patch.ts';
import { classifyTool, findField } from './tool-names.ts';

const TEXT = '(?:text|string|str|content|contents|code|source|body|lines)';
const OLD_TEXT = new RegExp(`^(?:old|search|find|original|needle|before)${TEXT}?$`);
const NEW_TEXT = new RegExp(
  `^(?:(?:new|replace|replacement|repl|replacewith|insert)${TEXT}?|(?:file)?${TEXT}|snippet)$`,
);
const WHOLE_FILE = /(?:write|create|save|put)[^_]*(?:_(?:new|text|or_update))*(?:_file)?$/i;

/**
 * Returns what an MCP tool wrote to the file that its input names, going by the shape of that input, or null when the
 * input holds no new text. No record shows what such a tool really did, so the edit counts only where its text is found
 * in the file.
 */
export function describeMcpEdit(tool: string, input: Fields): EditContent | null {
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

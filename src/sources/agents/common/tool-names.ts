// These functions read what a tool's name and the names in its input tell. Other agents' shells and MCP tools are
// given Claude Code's names. The recorder loads this file too, so it stays small.
import { type Fields, nameOf, textOf } from '../../json.ts';

const SHELLS = new Set(['Bash', 'PowerShell', 'Monitor']);
const READING =
  /^(?:read|get|list|search|find|query|fetch|grep|view|show|describe|lookup|resolve|check|validate|preview)$/;
const PUTTING_TEXT =
  /^(?:write|overwrite|rewrite|edit|multiedit|create|insert|replace|append|prepend|patch|update|apply|save|store|put|modify|change|add|set)$/;
const CHANGING =
  /^(?:generate|scaffold|rename|refactor|reformat|format|fix|move|copy|delete|remove|run|exec|execute|bash|shell|codemod|install)$/;
/** Tools with these words in their names take a path and a text too, but the text is about the file. */
const DISCUSSING = /^(?:comments?|review|issue|annotation|breakpoint|bookmark|memory|diagnostics?)$/;
const PATH_FIELD =
  /^(?:(?:file|relative|absolute|target|notebook|full)?(?:file)?(?:path|file|filename)|pathinproject)$/;

/** Returns the command that a shell tool was given, or null for any other tool. */
export function commandIn(tool: string, input: Fields): string | null {
  return SHELLS.has(tool) ? textOf(input.command) : null;
}

/** Guesses from its name what an MCP tool or a skill does to files. Returns null for Claude Code's other tools. */
export function classifyTool(tool: string): 'reads' | 'puts-text' | 'changes' | 'unknown' | null {
  // A skill can run commands as it loads.
  if (tool === 'Skill') return 'changes';
  if (!tool.startsWith('mcp__')) return null;
  const words = splitWords(tool.slice(tool.indexOf('__', 'mcp__'.length) + 2));
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  // `get_change` only reads, and `find_and_replace` does not.
  if (READING.test(words[0] ?? '') && !has(/^(?:and|replace)$/)) return 'reads';
  if (has(DISCUSSING)) return 'unknown';
  if (has(PUTTING_TEXT)) return 'puts-text';
  if (has(CHANGING)) return 'changes';
  return has(READING) ? 'reads' : 'unknown';
}

/** Returns the file that a tool's input names. */
export function pathIn(input: Fields): string | null {
  return nameOf(findField(input, PATH_FIELD));
}

/**
 * Returns the first string in the input whose key matches the pattern. Keys are tested in lower case and without
 * separators.
 */
export function findField(input: Fields, pattern: RegExp): string | null {
  const name = Object.keys(input).find(
    (key) => typeof input[key] === 'string' && pattern.test(splitWords(key).join('')),
  );
  return name === undefined ? null : textOf(input[name]);
}

function splitWords(name: string): string[] {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
    .toLowerCase()
    .split(/[^a-z]+/);
}

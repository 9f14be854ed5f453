import { structuredPatch } from 'diff';
import { replaceAsEdit } from '../diff/replace.ts';
import type { Hunk, Replacement } from '../model/edit.ts';
import { isFields } from './json.ts';

/** Past this many changed lines, finding the shortest diff takes seconds. */
const MAX_CHANGES = 2000;

const CONFLICT_MARKER = /^-(?:<{7} |={7}$|>{7} )/;

/** Returns a text as edits hold it: LF newlines and no byte-order mark. */
export function plainText(text: string): string {
  const unmarked = text.startsWith('\ufeff') ? text.slice(1) : text;
  return unmarked.includes('\r') ? unmarked.replaceAll('\r\n', '\n') : unmarked;
}

/** Returns the hunks of one of Claude Code's patches, or null when the value has another shape. */
export function readPatchHunks(patch: unknown): Hunk[] | null {
  if (!Array.isArray(patch)) return null;
  const hunks: Hunk[] = [];
  for (const hunk of patch) {
    if (!isFields(hunk) || !Array.isArray(hunk.lines) || !Number.isSafeInteger(hunk.newStart)) return null;
    const lines: string[] = [];
    for (const line of hunk.lines) {
      if (typeof line !== 'string' || !/^(?:[ +\-\\]|$)/.test(line) || line.includes('\n')) return null;
      if (line[0] === '\\') continue;
      const text = line.endsWith('\r') ? line.slice(0, -1) : line;
      lines.push(text[1] === '\ufeff' ? text[0] + text.slice(2) : text || ' ');
    }
    hunks.push({ start: Math.max(1, hunk.newStart as number), lines });
  }
  return keepSharedLinesAsContext(hunks);
}

/**
 * Git shows the lines that both sides of a conflict share only once, such as the closing brace of two functions. An edit
 * that keeps both sides has to repeat those lines, and does not write them anew.
 */
function keepSharedLinesAsContext(hunks: Hunk[]): Hunk[] {
  if (!hunks.some(({ lines }) => lines.some((row) => row.startsWith('-<<<<<<< ')))) return hunks;
  const old = new Set(hunks.flatMap(({ lines }) => lines.flatMap((row) => (row[0] === '+' ? [] : row.slice(1)))));
  const isOld = (row: string): boolean => row === '+' || old.has(row.slice(1));
  const asContext = (run: string): string => (run.trimEnd().split('\n').every(isOld) ? run.replace(/^\+/gm, ' ') : run);
  return hunks.map(({ start, lines }) => {
    if (!lines.some((row) => CONFLICT_MARKER.test(row))) return { start, lines };
    return {
      start,
      lines: lines
        .join('\n')
        .replace(/(?<![^\n])(?:\+[^\n]*\n?)+/g, asContext)
        .split('\n'),
    };
  });
}

/**
 * Returns the hunks that turn one text into the other, or null when the two differ too much to work that out quickly.
 */
export function diffTexts(before: string, after: string, { context = 3 } = {}): Hunk[] | null {
  const options = { context, maxEditLength: MAX_CHANGES };
  const patch = structuredPatch('', '', withFinalNewline(before), withFinalNewline(after), '', '', options);
  return patch ? readPatchHunks(patch.hunks) : null;
}

/**
 * Returns the text after these replacements, made as Claude Code makes them, or null when one finds nothing to replace.
 */
export function applyReplacements(original: string, replacements: Replacement[]): string | null {
  let text: string | null = original;
  for (const one of replacements) {
    text = one.oldText === '' ? one.newText : (replaceAsEdit(text, one)?.after ?? null);
    if (text === null) break;
  }
  return text;
}

/** Adds a missing final newline, so that a last line that only gains or loses its newline does not count as changed. */
function withFinalNewline(text: string): string {
  const plain = plainText(text);
  return plain === '' || plain.endsWith('\n') ? plain : `${plain}\n`;
}

export function textOfLines(lines: string[]): string {
  return lines.length ? `${lines.join('\n')}\n` : '';
}

export function sideOf({ lines }: Hunk, sign: '+' | '-'): string[] {
  return lines.filter((row) => row[0] === sign || row[0] === ' ').map((row) => row.slice(1));
}

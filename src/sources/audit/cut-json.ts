import { type Fields, isEscaped, isFields } from '../json.ts';
import { parseObject } from '../records.ts';

export interface LooseJson {
  value: Fields;
  /** False when the text stopped early. The string that it stopped in, if any, then ends in `CUT`. */
  whole: boolean;
}

/** This noncharacter marks a string that was cut short. No real text ends in it. */
const CUT = '\uffff';
/** Hooks cut their lines to a few hundred characters, so nothing useful stands beyond this length. */
const MAX_CUT_TEXT_CHARS = 4096;

/**
 * Reads a JSON object, or as much of one as is there. Only the start is read of an object that is too large or too
 * deep.
 */
export function parseLoosely(text: string): LooseJson | null {
  const object = parseObject(Buffer.from(text));
  if (object) return { value: object, whole: true };
  const { parse } = require('jsonc-parser') as typeof import('jsonc-parser');
  // Half an escape is removed first, because the parser would take the `CUT` mark for the rest of that escape.
  const start = text
    .slice(0, MAX_CUT_TEXT_CHARS)
    .replace(/(?:\\u[\da-f]{0,3}|\\|\.{3}|…|\ufffd)?\uffff?$/i, dropUnlessEscaped);
  const value: unknown = parse(start + CUT);
  return isFields(value) ? { value, whole: false } : null;
}

function dropUnlessEscaped(ending: string, at: number, text: string): string {
  return ending.startsWith('\\') && isEscaped(text, at) ? ending.replace(CUT, '') : '';
}

export function isCut(text: string): boolean {
  return text.endsWith(CUT);
}

/** Returns the text without the `CUT` mark, and without half a character before the mark. */
export function uncut(text: string): string {
  return isCut(text) ? text.slice(0, -1).replace(/[\ud800-\udbff]$/, '') : text;
}

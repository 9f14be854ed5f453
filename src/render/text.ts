import { sessionLabel } from '../model/agent.ts';
import { canonicalPath, pathWithin } from '../util/paths.ts';
import { takesOneColumnEach, widthOf } from './terminal/width.ts';

// Matches the C0 and C1 controls except the tab, the line and paragraph separators, and the marks that reorder text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROLS = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const UNTIDY = /[^\x20-\x7e]|^ | (?: |$)/;

/** Makes outside text harmless for a terminal, by showing its control characters as escapes. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => {
    const code = control.charCodeAt(0);
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });
}

/** Makes text printable, with each stretch of white space as one space. */
export function oneLine(text: string): string {
  if (!UNTIDY.test(text)) return text;
  return printable(text.replace(/\s+/g, ' ').trim());
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)));
}

/** Cuts text to at most `width` columns, with an ellipsis where it was cut. */
export function truncate(text: string, width: number, keep: 'start' | 'end' = 'start'): string {
  // The part that is cut off is not measured, so an emoji in it does not load the Unicode tables.
  if (keep === 'start' && text.length > width && width > 0 && takesOneColumnEach(text.slice(0, width + 1)))
    return `${text.slice(0, width - 1)}…`;
  if (widthOf(text) <= width) return text;
  const characters = keep === 'start' ? [...text] : [...text].reverse();
  const kept: string[] = [];
  let room = width - 1;
  for (const character of characters) {
    room -= widthOf(character);
    if (room < 0) break;
    kept.push(character);
  }
  // A variation selector has no width of its own, but widens the character before it.
  const joined = (): string => (keep === 'start' ? kept : kept.toReversed()).join('');
  while (kept.length && widthOf(joined()) >= width) kept.pop();
  return keep === 'start' ? `${joined()}…` : `…${joined()}`;
}

/** Breaks at spaces, or between a list's items, into lines of at most `width` columns. A longer word stays whole. */
export function wrap(text: string | string[], width: number): string[] {
  const lines: string[] = [];
  for (const word of typeof text === 'string' ? text.split(' ') : text) {
    const last = lines.at(-1);
    if (last !== undefined && widthOf(last) + 1 + widthOf(word) <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Joins the parts that are there, and skips those that a condition has left empty, false, zero or null. */
export function joinParts(separator: string, ...parts: (string | false | 0 | null | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

/** Joins the first `most` names with commas, and ends with an ellipsis if there are more. */
export function listFirst(names: string[], most: number): string {
  return [...names.slice(0, most), ...(names.length > most ? ['…'] : [])].join(', ');
}

export function shortSession(session: string): string {
  return printable(sessionLabel(session));
}

/** Shortens a canonical path. It is relative to `root` if it lies there, and otherwise has `~` for the home folder. */
export function shortPath({ home }: { home: string }, file: string, root?: string | null): string {
  const inRoot = root ? pathWithin(root, file) : null;
  if (inRoot !== null) return printable(inRoot || '.');
  const inHome = pathWithin(canonicalPath(home), file);
  return printable(inHome === null ? file : `~/${inHome}`);
}

/** Returns at least `least` backticks, and enough of them to enclose this text as code in Markdown. */
export function makeFence(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

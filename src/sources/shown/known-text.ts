import type { EditContent, Hunk, Replacement } from '../../model/edit.ts';
import { applyReplacements, sideOf, textOfLines } from '../patch.ts';
import { linesIn, type View } from './view.ts';

/** What a session last knew of a file's text. */
export interface KnownText {
  /** The last whole text, with the session's edits since. */
  whole: string | null;
  /** Blank lines may be missing at either end of `whole`. */
  isTrimmed: boolean;
  /** What the agent has seen since, or has put there in a way that cannot be replayed. */
  parts: View[];
  /** The text as it was last shown whole. The agent can still copy from it after git has thrown its edits away. */
  lastShown: View | null;
  /** The agent wrote the file without ever having seen it. */
  isOwn: boolean;
  /** The agent has written the whole file since it last saw the file. */
  isOverwritten: boolean;
}

export const NOTHING_KNOWN: KnownText = {
  whole: null,
  isTrimmed: false,
  parts: [],
  lastShown: null,
  isOwn: false,
  isOverwritten: false,
};

/** Past this many parts, the oldest parts are given up, and count as text that we lack. */
const MAX_PARTS = 200;

/** Whether the agent has seen or written any of the file. */
export function isKnown({ whole, parts }: KnownText): boolean {
  return whole !== null || parts.some(({ extent }) => extent !== 'perhaps');
}

/** Whether the agent was shown the file, and its text is not wholly on record. */
export function lacksText(known: KnownText): boolean {
  const lastOf = (wanted: View['extent']): number => known.parts.findLastIndex(({ extent }) => extent === wanted);
  return lastOf('cut') > lastOf('all') || (isKnown(known) && known.whole === null && lastOf('all') < 0);
}

export function applyView(known: KnownText, view: View): KnownText {
  const parts = [...known.parts, view];
  const joined = view.extent === 'range' ? joinRanges(parts) : null;
  if (joined?.extent === 'range') {
    const whole = textOfLines(joined.lines);
    if (whole.trim() === known.whole?.trim() && (known.isOwn || joined.isTrimmed)) return { ...known, parts: [] };
    return { ...NOTHING_KNOWN, whole, isTrimmed: joined.isTrimmed ?? false, lastShown: joined };
  }
  if (joined) return { ...NOTHING_KNOWN, parts: [joined], lastShown: joined };
  if (parts.length > MAX_PARTS) parts.splice(0, 2, { extent: 'cut', lines: [] });
  return { ...known, parts, lastShown: view.extent === 'all' ? view : known.lastShown };
}

/** Returns the whole file, if the ranges among these views cover it. Where two overlap, the later one counts. */
function joinRanges(views: View[]): View | null {
  const ranges = views.filter((view) => view.extent === 'range');
  const last = ranges.findLast(({ reachesEnd }) => reachesEnd);
  if (!last || (ranges.at(-1) === last && last.start === 1)) return last ?? null;
  const count = last.start - 1 + last.lines.length;
  const byNumber = new Map<number, string>();
  for (const { start, lines } of ranges) for (const [step, line] of lines.entries()) byNumber.set(start + step, line);
  const lines: string[] = [];
  for (let line = byNumber.get(1); line !== undefined && lines.length < count; line = byNumber.get(lines.length + 1))
    lines.push(line);
  if (lines.length < count) return null;
  // Blank lines may be missing or misplaced where two trimmed ranges meet.
  if (ranges.some(({ isTrimmed }) => isTrimmed)) return { extent: 'all', lines };
  return { extent: 'range', lines, start: 1, reachesEnd: true };
}

/** Returns what is known after one of the session's own edits, other than a copy. */
export function applyEdit(known: KnownText, content: EditContent): KnownText {
  switch (content.form) {
    case 'write': {
      const isOwn = known.isOwn || !isKnown(known);
      return { ...NOTHING_KNOWN, whole: content.text, lastShown: known.lastShown, isOwn, isOverwritten: true };
    }
    case 'replace': {
      const sides = ({ oldText, newText }: Replacement): string[] => [...linesIn(oldText), ...linesIn(newText)];
      const text = known.whole === null ? null : applyReplacements(known.whole, content.replacements);
      return applyChange(known, text, content.replacements.flatMap(sides));
    }
    case 'patch': {
      const text = known.whole === null ? null : applyHunks(known.whole, content.hunks);
      return applyChange(
        known,
        text,
        content.hunks.flatMap((hunk) => sideOf(hunk, '+')),
      );
    }
    case 'command':
      return applyChange(known, null, content.texts.flatMap(linesIn));
    case 'restore':
      return { ...NOTHING_KNOWN, parts: known.lastShown ? [{ ...known.lastShown, extent: 'all' }] : known.parts };
    default:
      // An agent that deletes a file can still write again what it held.
      return known;
  }
}

/**
 * `text` is the file after the edit, or null if the edit cannot be replayed. The `lines` that such an edit left are
 * then remembered, so that a later write is not credited with them.
 */
function applyChange(known: KnownText, text: string | null, lines: string[]): KnownText {
  // The edit has moved the lines, so ranges from before it no longer join those after it.
  const parts = known.parts.map((view): View => (view.extent === 'range' ? { ...view, extent: 'some' } : view));
  if (text !== null) return { ...known, whole: text, parts };
  if (known.whole === null) return { ...known, parts };
  return applyView({ ...known, parts }, { extent: 'some', lines });
}

function applyHunks(text: string, hunks: Hunk[]): string | null {
  let lines = linesIn(text);
  for (const hunk of hunks) {
    const [old, start] = [sideOf(hunk, '-'), hunk.start - 1];
    if (!old.every((line, step) => lines[start + step] === line)) return null;
    lines = lines.slice(0, start).concat(sideOf(hunk, '+'), lines.slice(start + old.length));
  }
  return textOfLines(lines);
}

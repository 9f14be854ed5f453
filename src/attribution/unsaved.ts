import { matchSequences, UNMATCHED } from '../diff/patience.ts';
import type { Person, Verdict } from '../model/verdict.ts';
import { unexplained } from './verdict.ts';

/** One state of a file on disk. */
export interface SavedText<Line> {
  lines: readonly Line[];
  /** False for a legacy encoding, which the editor may have decoded in another way. */
  isUnicode: boolean;
}

/**
 * Treats an editor's buffer as one more change on top of the saved file. For each line of the buffer, it returns the
 * saved line that the line still is, or null if the line was typed. `versions` has the newest first. They are needed
 * because a buffer that was not reloaded after someone else changed the file holds lines of an older version, which the
 * user did not type.
 */
export function followUnsaved<Line extends { text: string }>(
  versions: readonly SavedText<Line>[],
  buffer: readonly string[],
): (Line | null)[] {
  const found: (Line | null)[] = buffer.map(() => null);
  for (const { lines, isUnicode } of versions) {
    const keyOf = (text: string): string => (isUnicode ? text : text.replace(/[^\t -~].*/s, '\uFFFD'));
    const saved: Line[] = [];
    const keys: string[] = [];
    for (const line of lines) {
      // Editors hide a byte order mark, and unlike git they end a line at a lone CR.
      for (const piece of line.text.replace(/^\uFEFF|\r$/g, '').split('\r')) {
        saved.push(line);
        keys.push(keyOf(piece));
      }
    }
    const matches = matchSequences(keys, buffer.map(keyOf));
    matches.forEach((match, index) => {
      if (match !== UNMATCHED) found[index] ??= saved[match] ?? null;
    });
  }
  return found;
}

/** Returns the verdict on lines that are only in an unsaved buffer. */
export function typedBy(user: Person, time: number): Verdict {
  return unexplained({ covered: true, commit: null, author: user, mine: true, time });
}

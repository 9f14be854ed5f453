import { at, type Line, type LineTable } from '../diff/line-table.ts';
import type { DiffRange } from '../diff/patience.ts';
import { fitsAround, isMostlyMarks, isShortened, splitAtMarks, withoutSpace } from '../diff/substitution.ts';
import type { TextDiff } from '../diff/text-diff.ts';
import type { Edit } from '../model/edit.ts';
import { splitLines } from '../util/text.ts';
import type { EditMatches } from './change.ts';
import { totalWeight } from './distinctiveness.ts';
import { linesLeftBy, similarity } from './similarity.ts';
import { DISTINCTIVE, MAX_COMPARED_REMOVED_LINES } from './thresholds.ts';

/**
 * Finds the indexes of the changed lines that a substitution or a script wrote. The command's texts are its marks, and
 * must stand in place of something else or as lines of their own. A new line that merely holds the same word does not
 * count. `edits` are all those that were assigned to the change, since several can have worked on one line.
 */
export function findMarkedLines(
  edit: Edit,
  edits: readonly Edit[],
  diff: TextDiff,
  { added, usage }: EditMatches,
  table: LineTable,
): Set<number> {
  const marked = new Set<number>();
  const { content } = edit;
  if (content.form !== 'command' || (content.reach !== 'marked' && content.reach !== 'pieces')) return marked;
  const namesFile = content.files === undefined;
  const isScript = content.reach === 'pieces';
  const marks = listMarks(edit);
  // Lines are compared in two forms. The one without spaces still shows a change of quotes, and the normalized one
  // survives a formatter.
  const forms = [withoutSpace, (text: string) => table.normalized(text)].map((form) => ({
    form,
    own: marks.map(form).filter(Boolean),
    all: edits.flatMap(listMarks).map(form),
  }));
  const earlierEdits = [...usage.keys()].filter((other) => other !== edit && other.time <= edit.time);
  const written = earlierEdits.flatMap((other) => linesLeftBy(other.content)).map((text) => table.line(text));
  const standing = new Set(diff.after.map(({ id }) => id));
  const overwritten = written.filter(({ id }) => !standing.has(id));

  const isMarked = (line: Line, olds: Line[]): boolean => {
    const bare = withoutSpace(line.text);
    const others = olds.filter((old) => withoutSpace(old.text) !== bare);
    if (others.length < olds.length) return false;
    if (content.texts.length === 0)
      return namesFile && others.some((old) => isShortened(bare, withoutSpace(old.text)) || isAlike(old, line));
    return forms.some(({ form, own, all }) => {
      const text = form(line.text);
      const present = own.filter((mark) => text.includes(mark));
      if (present.length === 0) return false;
      const parts = splitAtMarks(text, all);
      if (others.some((old) => form(old.text) !== text && fitsAround(parts, form(old.text)))) return true;
      if (isScript) return !present.includes(text) && isMostlyMarks(text, splitAtMarks(text, present));
      // A substitution that swaps captured groups moves the parts of a line, so a similar old line without the mark is
      // enough.
      return (
        namesFile &&
        others.some(
          (old) => isAlike(old, line) && marks.some((mark) => line.text.includes(mark) && !old.text.includes(mark)),
        )
      );
    });
  };
  for (const range of diff.ranges) {
    for (let index = range[2]; index < range[3]; index++) {
      const earlier = added.get(index);
      if (earlier && earlier.actor !== 'mixed') continue;
      const olds = findRemovedNear(index, range, diff).concat(
        overwritten.filter(
          (old) => isAlike(old, at(diff.after, index)) || overwritten.length <= MAX_COMPARED_REMOVED_LINES,
        ),
      );
      if (isMarked(at(diff.after, index), olds)) marked.add(index);
    }
  }

  const found = new Set([...added].flatMap(([index, match]) => (match.edit === edit ? at(diff.after, index).id : [])));
  for (const text of content.texts) {
    if (!isScript && !text.includes('\n')) continue;
    const block = table.lines(text.replace(/^\n/, ''));
    // Boilerplate that the script is known to have put in one place is not attributed to it in another.
    const isSpent = totalWeight(block) < DISTINCTIVE && block.some((line) => line.hasWords && found.has(line.id));
    if (!isSpent) for (const index of findBlock(block, text, diff)) marked.add(index);
  }
  return marked;
}

function listMarks({ content }: Edit): string[] {
  if (content.form !== 'command' || (content.reach !== 'marked' && content.reach !== 'pieces')) return [];
  const lines = content.texts.flatMap(splitLines);
  // The lines of a script's long text are looked for as a block. Only its first and last can stand inside another line.
  const ends = content.texts.flatMap((text) => [text.split('\n', 1)[0] ?? '', text.slice(text.lastIndexOf('\n') + 1)]);
  return content.reach === 'marked' ? lines : ends.filter((end) => /\w/.test(end));
}

function isAlike(old: Line, line: Line): boolean {
  return similarity(old, line) > 0 || old.normalized.toLowerCase() === line.normalized.toLowerCase();
}

/** The removed lines of a range that a line can have taken the place of, counting from either end of the range. */
function findRemovedNear(index: number, [oldStart, oldEnd, newStart, newEnd]: DiffRange, { before }: TextDiff): Line[] {
  const reach = MAX_COMPARED_REMOVED_LINES;
  return [oldStart + index - newStart, oldEnd - (newEnd - index)].flatMap((middle) =>
    before.slice(Math.max(oldStart, middle - reach), Math.max(0, Math.min(oldEnd, middle + reach))),
  );
}

/**
 * Finds every place where the lines of `text` stand among the changed lines. If there are several lines, the first and
 * the last may be only parts of lines.
 */
function findBlock(block: readonly Line[], text: string, { after, ranges }: TextDiff): number[] {
  if (!block.some((line) => line.hasWords)) return [];
  const last = block.length - 1;
  const fits = (row: Line, step: number, line: Line | undefined): boolean =>
    line !== undefined &&
    (line.id === row.id ||
      (step === 0 && last > 0 && !text.startsWith('\n') && line.normalized.endsWith(row.normalized)) ||
      (step === last && last > 0 && !text.endsWith('\n') && line.normalized.startsWith(row.normalized)));
  const indexes: number[] = [];
  for (const [, , start, end] of ranges) {
    for (let first = Math.max(0, start - last); first < end; first++) {
      if (!block.every((row, step) => fits(row, step, after[first + step]))) continue;
      for (let index = Math.max(first, start); index < Math.min(end, first + block.length); index++)
        indexes.push(index);
    }
  }
  return indexes;
}

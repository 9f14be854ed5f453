import { type Line, LineTable } from '../../diff/line-table.ts';
import { matchSequences, UNMATCHED } from '../../diff/patience.ts';
import { keyOf } from '../../model/change-ref.ts';
import type { Edit } from '../../model/edit.ts';
import { getOrInsert } from '../../util/collections.ts';
import { splitLines } from '../../util/text.ts';
import type { Candidate, ChangeInfo, EditMatches } from '../change.ts';
import { totalWeight, weightOf } from '../distinctiveness.ts';
import { linesFoundBy, linesLeftBy } from '../similarity.ts';
import { MAX_COMMIT_DELAY_MS, MAX_FILES_WITH_MOVED_LINE, MIN_LONE_LINE_CHARS, MIN_MOVED_SHARE } from '../thresholds.ts';
import { rateRestoring } from './runs.ts';

/** Finds the lines that are new to the file and that no edit is proven to have written. */
export function findUnexplainedLines(before: readonly Line[], after: readonly Line[], { added }: EditMatches): Line[] {
  const open = after.filter((line, index) => line.hasWords && added.get(index)?.confidence !== 'certain');
  const old = new Set(open.length ? before.map(({ id }) => id) : []);
  return open.filter((line) => !old.has(line.id) && weightOf(line) > 0);
}

/** Whether lines are too many to have been typed again by someone who had seen them in another file. */
export function areWorthFollowing(lines: readonly Line[]): boolean {
  return rateRestoring(lines) === 'certain';
}

/** Text that Claude wrote in this period may have been moved to the change's file before the change. */
export function movePeriodOf({ modified, authored }: ChangeInfo): { since: number; until: number } {
  const until = modified ?? authored;
  return { since: until - MAX_COMMIT_DELAY_MS, until };
}

/** Indexes edits by the lines that they wrote, so that not every file has to be compared with every other. */
export class LineIndex {
  readonly #byLine = new Map<string, Edit[]>();
  readonly #pieces: [piece: string, Edit][] = [];

  constructor(edits: readonly Edit[]) {
    for (const edit of edits) {
      const { texts, piece } = readWrittenLines(edit);
      if (piece) this.#pieces.push([piece, edit]);
      else for (const text of new Set(texts)) getOrInsert(this.#byLine, text, () => []).push(edit);
    }
  }

  /** The files in which an edit that `counts` wrote one of these trimmed lines. */
  pathsWith(lines: readonly string[], counts: (edit: Edit) => boolean): Set<string> {
    const pathsOf = (line: string): string[] => {
      const paths = new Set<string>();
      for (const edit of this.#byLine.get(line) ?? [])
        if (counts(edit) && paths.add(edit.path).size > MAX_FILES_WITH_MOVED_LINE) return [];
      return [...paths];
    };
    const text = lines.join('\n');
    const inPart = this.#pieces.flatMap(([piece, edit]) => (counts(edit) && text.includes(piece) ? edit.path : []));
    return new Set([...lines.flatMap(pathsOf), ...inPart]);
  }
}

/** Decides which edits to other files wrote the unexplained lines of one change. */
export class MovedText {
  readonly #change: ChangeInfo;
  readonly #table: LineTable;
  /** The change's unexplained lines, by their trimmed text. */
  readonly #wanted: Map<string, Line>;

  /**
   * `ownEdits` are the edits to the change's own file. A line that such an edit found in the file was already there, so
   * it is not looked for elsewhere.
   */
  constructor(change: ChangeInfo, before: string, after: string, matches: EditMatches, ownEdits: readonly Edit[]) {
    this.#change = change;
    this.#table = new LineTable(change.ref.path);
    const lines = findUnexplainedLines(this.#table.lines(before), this.#table.lines(after), matches);
    this.#wanted = new Map(lines.map((line) => [line.text.trim(), line]));
    const { until } = movePeriodOf(change);
    for (const edit of ownEdits.filter(({ time }) => time < until))
      for (const text of linesFoundBy(edit.content)) this.#wanted.delete(text.trim());
  }

  get lines(): string[] {
    return [...this.#wanted.keys()];
  }

  /** Whether the edits of one other file have enough in common with the change to compare that file's texts. */
  mayComeFrom(edits: readonly Edit[]): boolean {
    return areWorthFollowing(edits.flatMap((edit) => this.#sharedWith(edit)));
  }

  /**
   * Returns those edits to one other file whose text that file has lost, as candidates for the change. Text that still
   * stands there was copied, not moved. `texts` are the other file's text before the change, and any since.
   */
  movedEdits(edits: readonly Edit[], texts: readonly [before: string, ...since: string[]]): Candidate[] {
    const standing = texts.map((text) => this.#table.normalized(text));
    const lostBy = (edit: Edit): Line[] =>
      this.#sharedWith(edit).filter((line) => !standing.some((text) => text.includes(line.normalized)));
    const moved = edits
      .map((edit) => withoutOldLines(edit, texts[0]))
      .filter((edit) => totalWeight(lostBy(edit)) > MIN_MOVED_SHARE * totalWeight(this.#sharedWith(edit)));
    if (!areWorthFollowing(moved.flatMap(lostBy))) return [];
    return moved.map((edit) => ({ ...edit, movedInto: keyOf(this.#change.ref) }));
  }

  #sharedWith(edit: Edit): Line[] {
    const { texts, piece } = readWrittenLines(edit);
    if (piece) return [...this.#wanted.values()].filter(({ text }) => text.includes(piece)).slice(0, 1);
    return texts.flatMap((text) => this.#wanted.get(text) ?? []);
  }
}

/** Returns the trimmed lines that an edit wrote. A short replacement is often only a `piece` of a line. */
function readWrittenLines({ content }: Edit): { texts: string[]; piece: string | null } {
  const kept = new Set(content.form === 'write' ? content.kept : []);
  const texts = linesLeftBy(content).flatMap((text, index) => (kept.has(index) ? [] : text.trim()));
  const [first = ''] = texts;
  const isPiece = content.form === 'replace' && texts.length === 1 && first.length >= MIN_LONE_LINE_CHARS;
  return { texts, piece: isPiece ? first : null };
}

/**
 * Marks as kept the lines that a Write's own file had before. A Write with no original is otherwise compared with the
 * text before the change, which here is that of another file.
 */
function withoutOldLines(edit: Edit, before: string): Edit {
  const { content } = edit;
  if (content.form !== 'write' || content.created) return edit;
  const matches = [...matchSequences(splitLines(before), splitLines(content.text))];
  const kept = matches.flatMap((match, index) => (match === UNMATCHED ? [] : index));
  return { ...edit, content: { ...content, created: true, kept: [...(content.kept ?? []), ...kept] } };
}

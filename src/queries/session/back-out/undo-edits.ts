import { sortEdits } from '../../../attribution/candidates.ts';
import type { ChangeVerdicts } from '../../../attribution/change-verdicts.ts';
import { fillSecrets } from '../../../attribution/content/redacted-lines.ts';
import { replay } from '../../../attribution/content/replay.ts';
import { linesOf } from '../../../diff/hunks.ts';
import { at, idsOf, type Line, type LineTable } from '../../../diff/line-table.ts';
import { type Edit, type Hunk, REDACTED } from '../../../model/edit.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { splitLines } from '../../../util/text.ts';
import { type Block, Draft, type DraftLine } from './draft.ts';
import { diffAsHunk, locateHunk, widenReplacement } from './locate.ts';
import { type Alignment, isDistinctive, placeBlock } from './place.ts';
import { listSignedLines, makeStoredBytesFinder, type VersionLine } from './versions.ts';
import type { Work } from './work.ts';

/** A change in which the session had a part. */
export interface SessionChange {
  before: readonly VersionLine[];
  after: readonly VersionLine[];
  verdicts: ChangeVerdicts;
  /** The session's own edits, oldest first. */
  edits: readonly Edit[];
  /**
   * The edits that left no trace in the change. Of these edits, only the deletions are undone, and the added lines that
   * a later edit replaced.
   */
  traceless: ReadonlySet<Edit>;
  /** The ids of the edits whose parts went into different commits. */
  split: ReadonlySet<number>;
  /** The ids of the edits that may have been thrown away, and their text typed again by someone else. */
  doubted: ReadonlySet<number>;
}

const CONFLICT_MARKER = /^-(?:<{7}|>{7}) /;

/**
 * Reverse-applies the session's edits, newest first, to the text after one change. Only the edits hold the uncommitted
 * text that the session replaced, and show which of its lines someone changed before the next commit.
 */
export class UndoEdits {
  readonly draft: Draft;
  /** The ids of the edits that were reverse-applied in full. */
  readonly undone = new Set<number>();
  /** The lines removed by blocks that could not be found, by the id of their edit. */
  readonly unplaced = new Map<number, Line[]>();
  readonly #table: LineTable;
  readonly #change: SessionChange;
  readonly #work: Work;
  readonly #findBytes: ReturnType<typeof makeStoredBytesFinder>;
  /** Whether a later edit has no hunks to reverse-apply, as with a command. Such an edit may have changed any line. */
  #hasLaterCommand = false;
  #replayed: ReturnType<typeof replay> | undefined;
  #normalizedAfter: string | undefined;

  constructor(table: LineTable, change: SessionChange, work: Work) {
    [this.#table, this.#change, this.#work] = [table, change, work];
    this.#findBytes = makeStoredBytesFinder([...change.before, ...change.after], change.verdicts.edits);
    this.draft = new Draft(change.after);
    for (const edit of change.edits.toReversed()) {
      const results = this.#undoEdit(edit);
      if (results?.every(Boolean)) this.undone.add(edit.id);
      this.#hasLaterCommand ||= !results && !change.traceless.has(edit);
    }
  }

  /** Says for each hunk whether it was undone, or gives null for an edit that has no hunks to go by. */
  #undoEdit(edit: Edit): boolean[] | null {
    const { content } = edit;
    const undo = (hunks: Hunk[]): boolean[] => hunks.toReversed().map((hunk) => this.#undoHunk(edit, hunk));
    const { before, verdicts } = this.#change;
    // A move is recorded as a file that is written and one that is deleted, though the text stays.
    if (verdicts.change.renamesFile && this.#work.isCommand(edit)) return null;
    if (content.form === 'patch') return undo(content.hunks);
    if (
      content.form === 'write' &&
      content.created !== false &&
      !content.kept &&
      !content.doubted &&
      before.length === 0
    )
      return undo([diffAsHunk([], splitLines(content.text), 1)]);
    if (content.form !== 'replace') return null;
    return [...content.replacements.entries()].reverse().flatMap(([part, replacement]) => {
      const hunks = widenReplacement(this.draft.lines, replacement, (start, end) =>
        this.#holdsEdit(edit, part, start, end),
      );
      if (hunks?.length) return undo(hunks);
      const asGiven = diffAsHunk(splitLines(replacement.oldText), splitLines(replacement.newText), 1);
      // An empty list means that the new text occurs more than once, and then no place for it can be trusted.
      return this.#undoHunk(edit, asGiven, !hunks);
    });
  }

  /**
   * Whether a replacement was made within a range of the draft. Replaying the edits from the parent's text supplies the
   * context that the replacement lacks.
   */
  #holdsEdit(edit: Edit, part: number, start: number, end: number): boolean {
    const { before, verdicts, traceless } = this.#change;
    this.#replayed ??= replay(
      before.map(({ line }) => `${line.text}\n`).join(''),
      sortEdits([...verdicts.edits, ...traceless]),
      this.#table,
      new Set([...traceless].map(({ id }) => id)),
    );
    const [hunk, other] = this.#replayed.get(edit)?.[part] ?? [];
    const rows = other ? [] : (hunk?.rows.map(({ sign, line }) => sign + line.text) ?? []);
    const found = rows.length
      ? locateHunk(this.#table, this.draft.lines, { start: (hunk?.start ?? 0) + 1, lines: rows })
      : null;
    if (!found?.isWhole) {
      const isOwn = (one: DraftLine): boolean => one.index === undefined || this.verdictOn(one)?.edit?.id === edit.id;
      return this.draft.lines.slice(start, end).some(isOwn);
    }
    const changed = found.bounds[0] + rows.findIndex((row) => row[0] !== ' ');
    return start <= changed && changed < end;
  }

  #undoHunk(edit: Edit, hunk: Hunk, canBeLocated = true): boolean {
    // Undoing the resolution of a conflict would bring its markers back.
    if (hunk.lines.some((row) => CONFLICT_MARKER.test(row))) return false;
    const alignment = canBeLocated ? locateHunk(this.#table, this.draft.lines, hunk) : null;
    const isTraceless = this.#change.traceless.has(edit);
    let isUndone = true;
    for (const block of this.#splitIntoBlocks(edit, hunk).reverse()) {
      const placed = alignment && placeBlock(block, alignment);
      if (alignment && !placed) continue;
      const removed = linesOf(block.restored);
      const isFound = alignment && placed && this.#isEditsOwn(edit, block, placed, alignment);
      if (!placed || !alignment || !isFound) {
        if (!isTraceless || block.start === block.end)
          this.unplaced.set(edit.id, removed.concat(this.unplaced.get(edit.id) ?? []));
        isUndone = false;
        continue;
      }
      const { obstacle } = placed;
      if (obstacle) this.#trimOldLines(placed);
      if (obstacle?.gone !== undefined) obstacle.by = this.#change.verdicts.removedFromOtherSide(obstacle.gone);
      const added = alignment.earlier.slice(block.start, block.end);
      const isProven = !this.#change.doubted.has(edit.id) && this.#work.invented(edit, added, removed);
      if (!isProven) placed.obstacle ??= { reason: 'guess' };
      this.draft.undo(placed);
      alignment.bounds[1] = placed.start;
    }
    return isUndone;
  }

  /** Whether the place that was found for an edit's block is really that block, and not text that looks like it. */
  #isEditsOwn(edit: Edit, { start, end }: Block, placed: Block, alignment: Alignment & { isWhole: boolean }): boolean {
    const { isWhole, earlier, isSame } = alignment;
    const taken = this.draft.lines.slice(placed.start, placed.end);
    const standing = taken.filter(({ index }) => index !== undefined);
    const hasNeighbours = isSame(start - 1, placed.start - 1) && isSame(end, placed.end);
    const isTraceless = this.#change.traceless.has(edit);
    // An edit that left no trace is taken to have been thrown away. The exception is when other lines now stand between
    // the edit's neighbours, which means that someone rewrote it.
    const isRewritten = hasNeighbours && start < end && placed.restored.length > 0;
    if (placed.obstacle) return (!isTraceless || isRewritten) && this.#isBuiltOn(edit, earlier.slice(start, end));
    const isStillThere = (line: Line): boolean =>
      isDistinctive(line) && this.draft.lines.some((one) => one.line.id === line.id && !taken.includes(one));
    if (isTraceless) return isWhole && standing.length === 0 && !linesOf(placed.restored).some(isStillThere);
    const isRecognized = standing.length === 0 || hasNeighbours || linesOf(taken).some(isDistinctive);
    return isWhole || (isRecognized && standing.every((one) => this.#isOwn(one)));
  }

  /**
   * Trims committed lines off both ends of a block. A hunk without context does not show where its block ends, so the
   * block may have taken in such lines.
   */
  #trimOldLines(block: Block): void {
    const old = new Set(idsOf(linesOf(this.#change.before)));
    for (const { line } of block.restored) old.delete(line.id);
    const isOld = (one: DraftLine): boolean => one.index !== undefined && old.has(one.line.id) && !this.#isOwn(one);
    while (block.start < block.end && isOld(at(this.draft.lines, block.start))) block.start++;
    while (block.start < block.end && isOld(at(this.draft.lines, block.end - 1))) block.end--;
  }

  /** Finds the runs of changed rows in a hunk, by their place in the text that the hunk leaves. */
  #splitIntoBlocks(edit: Edit, { lines }: Hunk): Block[] {
    const blocks: Block[] = [];
    let position = 0;
    for (const [index, row] of lines.entries()) {
      if (row[0] !== ' ' && (lines[index - 1] ?? ' ')[0] === ' ')
        blocks.push({ start: position, end: position, restored: [] });
      const block = blocks.at(-1);
      if (row[0] !== '-') position++;
      if (block && row[0] === '+') block.end = position;
      if (block && row[0] === '-') block.restored.push(this.#readStored(row.slice(1), edit));
    }
    return blocks;
  }

  #readStored(stored: string, removedBy: Edit): DraftLine {
    const line = this.#table.line(stored.includes(REDACTED) ? this.#fillSecret(stored) : stored);
    return { line, removedBy, ...this.#findBytes(stored, removedBy.content.form === 'patch') };
  }

  /** Recovers a redacted secret in a removed line from the committed line that matches the text around it. */
  #fillSecret(text: string): string {
    const { before, verdicts } = this.#change;
    const removed = before.flatMap(({ line }, index) => (this.#work.owns(verdicts.removed(index)) ? line.text : []));
    const filled = fillSecrets({ form: 'write', text, created: null }, removed, new Set());
    return filled.form === 'write' ? filled.text : text;
  }

  /** Whether some of an edit's added lines are missing, and only someone else's change can explain that. */
  #isBuiltOn(edit: Edit, added: readonly Line[]): boolean {
    if (this.#hasLaterCommand || this.#change.split.has(edit.id)) return false;
    this.#normalizedAfter ??= this.#change.after.map(({ line }) => line.normalized).join('');
    const standing = new Set(idsOf(linesOf(this.draft.lines)));
    const isThere = ({ id, text, normalized, hasWords }: Line): boolean =>
      !hasWords || standing.has(id) || text.includes(REDACTED) || Boolean(this.#normalizedAfter?.includes(normalized));
    return !added.every(isThere);
  }

  /**
   * Whether backing out would lose text: a block could not be found, and it had removed lines that no commit holds and
   * that the session did not write.
   */
  losesText(): boolean {
    const { before, after, edits } = this.#change;
    const removed = [...this.unplaced.values()]
      .flat()
      .filter(({ hasWords, text }) => hasWords && !text.includes(REDACTED));
    if (removed.length === 0) return false;
    const written = edits.flatMap(({ content }) => listSignedLines(this.#table, content, '+'));
    const known = [...linesOf([...before, ...after, ...this.draft.lines]), ...written]
      .map((one) => one.normalized)
      .join('');
    return removed.some(({ normalized }) => !known.includes(normalized));
  }

  readonly verdictOn = ({ index }: DraftLine): Verdict | undefined =>
    index === undefined ? undefined : this.#change.verdicts.added(index);

  #isOwn(one: DraftLine): boolean {
    const verdict = this.verdictOn(one);
    return verdict !== undefined && this.#work.owns(verdict);
  }
}

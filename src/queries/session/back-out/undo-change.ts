import { reachesUnseen } from '../../../attribution/change.ts';
import type { ChangeVerdicts } from '../../../attribution/change-verdicts.ts';
import { fillSecrets } from '../../../attribution/content/redacted-lines.ts';
import { editRows } from '../../../diff/edit-hunks.ts';
import { linesOf } from '../../../diff/hunks.ts';
import { at, idsOf, type Line, type LineTable } from '../../../diff/line-table.ts';
import { diffRangesOf, matchIds, UNMATCHED } from '../../../diff/patience.ts';
import { type Edit, type Hunk, REDACTED } from '../../../model/edit.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { entry } from '../../../util/collections.ts';
import { splitLines } from '../../../util/text.ts';
import { type Block, Draft, type DraftLine, type Obstacle } from './draft.ts';
import { diffAsHunk, locateHunk, widenReplacement } from './locate.ts';
import { type Alignment, isDistinctive, placeBlock } from './place.ts';
import { hasMixedEndings, storedBytesFinder, type VersionLine, withTabsAsSpaces } from './versions.ts';
import type { Work } from './work.ts';

/** A change in which the session had a part. */
export interface SessionChange {
  before: readonly VersionLine[];
  after: readonly VersionLine[];
  verdicts: ChangeVerdicts;
  /** The session's own, oldest first. */
  edits: readonly Edit[];
  /** Those that the change does not show. Only their deletions count, and lines of theirs that a later edit replaced. */
  traceless: ReadonlySet<Edit>;
  /** The ids of those whose parts were committed apart. */
  split: ReadonlySet<number>;
}

const CONFLICT_MARKER = /^-(?:<{7}|>{7}) /;

/**
 * Finds the session's blocks in the text after one change. Its edits are reverse-applied first, newest first, since
 * only they hold the uncommitted text that it replaced. The verdicts then cover commands, and edits that a formatter
 * has made unrecognizable.
 */
export class UndoChange {
  readonly draft: Draft;
  /** An edit that could not be located removed text which no commit holds. */
  losesText = false;
  readonly #table: LineTable;
  readonly #change: SessionChange;
  readonly #work: Work;
  readonly #findBytes: ReturnType<typeof storedBytesFinder>;
  /** The ids of the edits that were reverse-applied in full, so that no verdict on them is left to act on. */
  readonly #undone = new Set<number>();
  /** The blocks that were not found, by the edit that made them. */
  readonly #unplaced: { edit: Edit; removed: Line[] }[] = [];
  /** Lines may since have been changed by a command whose text cannot be reverse-applied. */
  #hasLaterCommand = false;
  readonly #addedLines = new Map<Edit, Set<number>>();
  #normalizedAfter: string | undefined;

  constructor(table: LineTable, change: SessionChange, work: Work) {
    [this.#table, this.#change, this.#work] = [table, change, work];
    this.#findBytes = storedBytesFinder([...change.before, ...change.after], change.verdicts.edits);
    this.draft = new Draft(change.after);
    for (const edit of change.edits.toReversed()) {
      const results = this.#undoEdit(edit);
      if (results?.every(Boolean)) this.#undone.add(edit.id);
      this.#hasLaterCommand ||= !results && !change.traceless.has(edit);
    }
    this.#undoByVerdicts();
    this.losesText = this.#unplaced.length > 0 && this.#lacksRemovedText();
  }

  /** Says for each hunk whether it was undone, or gives null for an edit that has no hunks to go by. */
  #undoEdit(edit: Edit): boolean[] | null {
    const { content } = edit;
    const undo = (hunks: Hunk[]): boolean[] => hunks.toReversed().map((hunk) => this.#undoHunk(edit, hunk));
    const { before, verdicts } = this.#change;
    // A move is recorded as a file that is written and one that is deleted, though the text stays.
    if (verdicts.change.renamesFile && this.#work.isCommand(edit)) return null;
    if (content.form === 'patch') return undo(content.hunks);
    if (content.form === 'write' && content.created !== false && !content.kept && before.length === 0)
      return undo([diffAsHunk([], splitLines(content.text), 1)]);
    if (content.form !== 'replace') return null;
    const isOwn = (one: DraftLine): boolean => this.#verdictOn(one)?.edit?.id === edit.id || one.index === undefined;
    return content.replacements.toReversed().flatMap((replacement) => {
      const hunks = widenReplacement(this.draft.lines, replacement, isOwn);
      const { oldText, newText } = replacement;
      return undo(hunks.length ? hunks : [diffAsHunk(splitLines(oldText), splitLines(newText), 1)]);
    });
  }

  #undoHunk(edit: Edit, hunk: Hunk): boolean {
    // Undoing the resolution of a conflict would bring its markers back.
    if (hunk.lines.some((row) => CONFLICT_MARKER.test(row))) return false;
    const alignment = locateHunk(this.#table, this.draft.lines, hunk);
    const isTraceless = this.#change.traceless.has(edit);
    let isUndone = true;
    for (const block of this.#blocksOf(edit, hunk).reverse()) {
      const placed = alignment && placeBlock(block, alignment);
      if (alignment && !placed) continue;
      const removed = linesOf(block.restored);
      const isFound = alignment && placed && this.#isEditsOwn(edit, block, placed, alignment);
      if (!placed || !alignment || !isFound) {
        if (!isTraceless || block.start === block.end) this.#unplaced.push({ edit, removed });
        isUndone = false;
        continue;
      }
      const { obstacle } = placed;
      if (obstacle) this.#trimOldLines(placed);
      if (obstacle?.gone !== undefined) obstacle.by = this.#change.verdicts.removedFromOtherSide(obstacle.gone);
      const added = alignment.earlier.slice(block.start, block.end);
      if (!this.#work.invented(edit, added, removed)) placed.obstacle ??= { reason: 'guess' };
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
    if (this.#change.traceless.has(edit)) return isWhole && standing.length === 0;
    if (placed.obstacle) return this.#isBuiltOn(edit, earlier.slice(start, end));
    const hasNeighbours = isSame(start - 1, placed.start - 1) && isSame(end, placed.end);
    const isRecognized = standing.length === 0 || hasNeighbours || linesOf(taken).some(isDistinctive);
    return isWhole || (isRecognized && standing.every((one) => this.#isOwn(one)));
  }

  /** A hunk without context does not show where a block ends, and committed lines around it are no part of it. */
  #trimOldLines(block: Block): void {
    const old = new Set(idsOf(linesOf(this.#change.before)));
    for (const { line } of block.restored) old.delete(line.id);
    const isOld = (one: DraftLine): boolean => one.index !== undefined && old.has(one.line.id) && !this.#isOwn(one);
    while (block.start < block.end && isOld(at(this.draft.lines, block.start))) block.start++;
    while (block.start < block.end && isOld(at(this.draft.lines, block.end - 1))) block.end--;
  }

  /** The runs of changed rows in a hunk, by their place in the text that the hunk leaves. */
  #blocksOf(edit: Edit, { lines }: Hunk): Block[] {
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

  /** A removed line with a secret in it is the committed one that fits around the secret. */
  #fillSecret(text: string): string {
    const { before, verdicts } = this.#change;
    const removed = before.flatMap(({ line }, index) => (this.#work.owns(verdicts.removed(index)) ? line.text : []));
    const filled = fillSecrets({ form: 'write', text, created: null }, removed, new Set());
    return filled.form === 'write' ? filled.text : text;
  }

  /** Whether someone else is the only explanation for lines of an edit that are not there as it wrote them. */
  #isBuiltOn(edit: Edit, added: readonly Line[]): boolean {
    if (this.#hasLaterCommand || this.#change.split.has(edit.id)) return false;
    this.#normalizedAfter ??= this.#change.after.map(({ line }) => line.normalized).join('');
    const standing = new Set(idsOf(linesOf(this.draft.lines)));
    const isThere = ({ id, text, normalized, hasWords }: Line): boolean =>
      !hasWords || standing.has(id) || text.includes(REDACTED) || Boolean(this.#normalizedAfter?.includes(normalized));
    return !added.every(isThere);
  }

  /** Compares what is left with the text before the change. */
  #undoByVerdicts(): void {
    const { before } = this.#change;
    const { lines } = this.draft;
    const matches = matchIds(idsOf(linesOf(before)), idsOf(linesOf(lines)));
    const blocks = diffRangesOf(matches, before.length).flatMap((range) => this.#blocksOfRange(...range));
    // Some tools leave mixed line endings around an edit, and others even them out. A person converts a whole file.
    const changesEndings = this.#undone.size > 0 && (hasMixedEndings(before) || hasMixedEndings(this.#change.after));
    for (const [start, one] of lines.entries()) {
      const old = matches[start] === UNMATCHED ? undefined : before[at(matches, start)];
      if (!old || (old.bytes === one.bytes && !one.isInexact)) continue;
      const verdict = this.#verdictOn(one);
      if (!verdict && [old.line.text, withTabsAsSpaces(old.line.text)].includes(one.line.text)) {
        Object.assign(one, old, { isInexact: false });
      } else if (verdict && changesEndings && old.line === one.line) {
        blocks.push({ start, end: start + 1, restored: [{ ...old }] });
      } else if (verdict && this.#isOwn(one)) {
        // No text is lost by taking back the white space that a formatter is thought to have changed.
        const isSpacing = verdict.basis === 'command' && old.bytes.replace(/\s/g, '') === one.bytes.replace(/\s/g, '');
        const obstacle = isSpacing || verdict.confidence === 'certain' ? undefined : ({ reason: 'guess' } as const);
        blocks.push({ start, end: start + 1, restored: [{ ...old }], obstacle });
      }
    }
    for (const block of blocks.sort((a, b) => b.start - a.start || b.end - a.end)) this.draft.undo(block);
  }

  #blocksOfRange(oldStart: number, oldEnd: number, start: number, end: number): Block[] {
    const { before, verdicts } = this.#change;
    const { lines } = this.draft;
    const old = before.slice(oldStart, oldEnd).map((one, offset) => ({ one, by: verdicts.removed(oldStart + offset) }));
    const removed = old.filter(({ by }) => this.#isOpen(by));
    const groups: { start: number; end: number; edit: Edit | null | undefined }[] = [];
    for (let index = start; index < end; index++) {
      const one = at(lines, index);
      const verdict = this.#verdictOn(one);
      if (!(verdict ? this.#isOpen(verdict) : this.#settleStored(one))) continue;
      const last = groups.at(-1);
      const edit = verdict?.edit;
      if (last && (last.end === index || last.edit === edit || removed.length))
        Object.assign(last, { end: index + 1, edit });
      else groups.push({ start: index, end: index + 1, edit });
    }
    if (removed.length && groups.length === 0) groups.push({ start, end: start, edit: null });
    return groups.map((group) => {
      // Where the session's lines are all that replaced others, those others are the block's second side.
      const replaced = group.end > group.start && group.end - group.start === end - start ? old : removed;
      const restored = replaced.map(({ one }): DraftLine => ({ ...one }));
      const taken = lines.slice(group.start, group.end);
      const isProvenRemoval = ({ one, by }: (typeof old)[number]): boolean =>
        this.#work.isCertainOf(by) ||
        Boolean(group.edit && this.#work.spellsOut(group.edit, [one.line], linesOf(taken)));
      const obstacle = this.#judge(taken, linesOf(restored)) ?? (replaced.every(isProvenRemoval) ? undefined : 'guess');
      return { start: group.start, end: group.end, restored, obstacle: obstacle && { reason: obstacle } };
    });
  }

  #judge(taken: readonly DraftLine[], restored: readonly Line[]): Obstacle['reason'] | undefined {
    const byVerdict = new Map<Verdict, Line[]>();
    for (const one of taken) {
      const verdict = this.#verdictOn(one);
      if (verdict && (!this.#work.owns(verdict) || verdict.actor === 'mixed')) return 'built-on';
      if (verdict) entry(byVerdict, verdict, () => []).push(one.line);
    }
    // Boilerplate alone, in a place that the edit's hunks do not fit, may be someone else's.
    const isUnplaced = ({ edit }: Verdict): boolean => this.#unplaced.some((one) => one.edit.id === edit?.id);
    if (![...linesOf(taken), ...restored].some(isDistinctive) && [...byVerdict.keys()].some(isUnplaced)) return 'guess';
    const isProven = ([{ edit, confidence }, lines]: [Verdict, Line[]]): boolean =>
      confidence === 'certain' && edit !== null && this.#work.invented(edit, lines, restored);
    return [...byVerdict].every(isProven) ? undefined : 'guess';
  }

  /**
   * Says whether a line that came back from stored text, and that no commit holds, is the session's own after all. If
   * it may be the unseen work of one of the session's commands, it is marked as inexact.
   */
  #settleStored(one: DraftLine): boolean {
    const { edits } = this.#change;
    const earlier = edits.slice(0, edits.indexOf(one.removedBy as Edit)).filter(({ id }) => !this.#undone.has(id));
    if (earlier.some((edit) => this.#linesAddedBy(edit).has(one.line.id))) return true;
    const writesUnseen = ({ content }: Edit): boolean =>
      content.form !== 'delete' && !(content.form === 'command' && content.reach === 'layout');
    one.isInexact ||= earlier.filter(reachesUnseen).some(writesUnseen);
    return false;
  }

  #linesAddedBy(edit: Edit): Set<number> {
    return entry(this.#addedLines, edit, () => {
      const rows = editRows(edit.content).flat();
      return new Set(rows.flatMap((row) => (row[0] === '+' ? this.#table.line(row.slice(1)).id : [])));
    });
  }

  #lacksRemovedText(): boolean {
    const { before, after, edits } = this.#change;
    const written = edits.flatMap(({ content }) => editRows(content).flat()).filter((row) => row[0] === '+');
    const known = [
      ...linesOf([...before, ...after, ...this.draft.lines]),
      ...written.map((row) => this.#table.line(row.slice(1))),
    ]
      .map(({ normalized }) => normalized)
      .join('');
    return this.#unplaced.some(({ removed }) =>
      removed.some(
        ({ hasWords, text, normalized }) => hasWords && !text.includes(REDACTED) && !known.includes(normalized),
      ),
    );
  }

  #verdictOn({ index }: DraftLine): Verdict | undefined {
    return index === undefined ? undefined : this.#change.verdicts.added(index);
  }

  #isOwn(one: DraftLine): boolean {
    const verdict = this.#verdictOn(one);
    return verdict !== undefined && this.#work.owns(verdict);
  }

  /** Whether a verdict points at work of the session that has not been reverse-applied. */
  #isOpen(verdict: Verdict): boolean {
    return this.#work.owns(verdict) && !(verdict.edit && this.#undone.has(verdict.edit.id));
  }
}

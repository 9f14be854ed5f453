import { sortEdits } from '../../../attribution/candidates.ts';
import { descends } from '../../../attribution/change.ts';
import type { ChangeVerdicts } from '../../../attribution/change-verdicts.ts';
import { isImport } from '../../../attribution/distinctiveness.ts';
import { linesOf } from '../../../diff/hunks.ts';
import { at, idsOf, type Line, type LineTable } from '../../../diff/line-table.ts';
import { matchSequences } from '../../../diff/patience.ts';
import type { Edit } from '../../../model/edit.ts';
import { groupBy } from '../../../util/collections.ts';
import type { SessionFile } from '../files.ts';
import { type Block, Draft, type DraftLine } from './draft.ts';
import { isDistinctive, placeBlock, slideDown } from './place.ts';
import { UndoEdits } from './undo-edits.ts';
import { undoByVerdicts } from './undo-verdicts.ts';
import { listSignedLines, readVersion, type Version, type VersionLine } from './versions.ts';
import type { Work } from './work.ts';

/** What backing out does to the text of one file. */
export interface UndoneText extends Omit<Version, 'lines'> {
  /** The blocks to undo, by their place in the text on disk. */
  blocks: Block[];
  /** The session removed text that no commit holds, from a place that cannot be found. */
  losesText: boolean;
}

/**
 * Takes the session's blocks out of the text on disk, as `git revert` would for each of `changes`, newest first.
 * Unlike git, it sees no conflict in a change that only stands next to a block.
 */
export function undoFile(
  work: Work,
  table: LineTable,
  file: SessionFile,
  disk: Version,
  changes: readonly ChangeVerdicts[],
  readBlob: (name: string | null) => Buffer,
): UndoneText {
  const draft = new Draft(disk.lines);
  const result = { byteOrderMark: disk.byteOrderMark, lacksFinalNewline: disk.lacksFinalNewline, losesText: false };
  const used = changes.flatMap(({ edits }) => edits.map(({ id }) => id)).sort((a, b) => a - b);
  const split = new Set(used.filter((id, index) => id === used[index - 1]));
  const isOwn = ({ index }: DraftLine): boolean => {
    const origin = file.lines[index ?? -1];
    return Boolean(origin && work.owns(origin.verdict));
  };
  const strays = new Set<number>();
  const earlierVersions: Version[] = [];
  for (const verdicts of changes) {
    const { ref, commit } = verdicts.change;
    const before = readVersion(table, readBlob(ref.before));
    const after = commit ? readVersion(table, readBlob(ref.after)) : disk;
    const traceless = new Set(file.traceless.get(verdicts));
    const edits = sortEdits([...verdicts.edits, ...traceless]).filter((edit) => work.made(edit));
    const leftOut = edits.filter((edit) => !split.has(edit.id) && wasLeftOutOfCommit(edit, verdicts, file));
    const doubted = new Set(leftOut.filter((edit) => hasOnlyBoilerplate(table, edit)).map(({ id }) => id));
    const change = { before: before.lines, after: after.lines, verdicts, edits, traceless, split, doubted };
    const undone = new UndoEdits(table, change, work);
    undoByVerdicts(table, change, work, undone);
    const blocks = undone.draft.findBlocks().map((block, index, all) => slideDown(block, after.lines, all[index + 1]));
    const isUntouched = (key: keyof typeof result & keyof Version): boolean => result[key] === after[key];
    const ownsEnd = blocks.at(-1)?.end === after.lines.length || work.owns(verdicts.added(after.lines.length - 1));
    const endsAsThen = draft.lines.at(-1)?.bytes === after.lines.at(-1)?.bytes;
    if (before.lines.length && ownsEnd && endsAsThen && isUntouched('lacksFinalNewline'))
      result.lacksFinalNewline = before.lacksFinalNewline;
    if (before.lines.length && (blocks[0]?.start === 0 || work.owns(verdicts.last())) && isUntouched('byteOrderMark'))
      result.byteOrderMark = before.byteOrderMark;
    result.losesText ||= undone.losesText();
    for (const id of carryOver(blocks, after.lines, draft, isOwn)) strays.add(id);
    earlierVersions.push(before);
  }
  const oldest = earlierVersions.at(-1) ?? disk;
  markLeftovers(file, draft, oldest, (one) => isOwn(one) || (one.index !== undefined && strays.has(one.line.id)));
  markDoubles(draft, earlierVersions);
  const blocks = draft.findBlocks();
  // Lines that others added to a file which the session created depend on that file's imports, so removing the imports
  // is a conflict.
  if (oldest.lines.length === 0 && draft.lines.some(({ index, line }) => index !== undefined && line.hasWords)) {
    const hasImports = ({ start, end }: Block): boolean =>
      disk.lines.slice(start, end).some(({ line }) => isImport(line.text));
    for (const block of blocks.filter(hasImports))
      block.obstacle ??= { reason: 'built-on', by: findOthersVerdict(work, file) };
  }
  return { ...result, blocks };
}

/** Whether the user committed the file after an edit, and before the change that seems to hold that edit. */
function wasLeftOutOfCommit({ time }: Edit, { change }: ChangeVerdicts, { history }: SessionFile): boolean {
  return history.some(
    ({ change: other }) => other.byUser && other.kind === 'commit' && other.authored > time && descends(change, other),
  );
}

function hasOnlyBoilerplate(table: LineTable, { content }: Edit): boolean {
  return ![...listSignedLines(table, content, '+'), ...listSignedLines(table, content, '-')].some(isDistinctive);
}

/**
 * Undoes, in the draft of a later text, the blocks that were found in `earlier`. Returns the ids of the session's
 * distinctive lines that were missing from their place, since someone may have moved those lines.
 */
function carryOver(
  blocks: readonly Block[],
  earlier: readonly VersionLine[],
  draft: Draft,
  isOwn: (line: DraftLine) => boolean,
): number[] {
  if (blocks.length === 0) return [];
  const { lines } = draft;
  // Formatters line up columns whenever a neighbour is added, which does not change the line.
  const keyOf = ({ bytes }: VersionLine): string => bytes.replace(/(?<=\S)[ \t]+/g, ' ');
  const [then, now] = [earlier.map(keyOf), lines.map(keyOf)];
  const isSame = (earlierIndex: number, index: number): boolean => then[earlierIndex] === now[index];
  const alignment = { earlier: linesOf(earlier), lines, matches: matchSequences(now, then), isSame };
  const isAnchored = (from: number, shift: number, step: number): boolean => {
    let index = from;
    while (earlier[index] && isSame(index, index + shift) && !isDistinctive(at(earlier, index).line)) index += step;
    return isSame(index, index + shift);
  };
  const missed: Line[] = [];
  let limit = lines.length;
  for (const block of blocks.toReversed()) {
    const restored = block.restored.map(({ line, bytes, isInexact }) => ({ line, bytes, isInexact }));
    const placed = placeBlock({ ...block, restored }, { ...alignment, bounds: [0, limit] });
    if (!placed || placed.obstacle?.gone !== undefined)
      for (const { line } of earlier.slice(block.start, block.end)) missed.push(line);
    if (!placed) continue;
    // Someone has made the file again that the session had deleted.
    if (earlier.length === 0 && lines.length > 0)
      Object.assign(placed, { start: 0, end: lines.length, obstacle: { reason: 'built-on' } });
    // Boilerplate counts as the session's only if blame says so, or if it is still beside the same distinctive line as
    // in `earlier`.
    const shift = placed.start - block.start;
    const isBlamed = lines.slice(placed.start, placed.end).every((one) => one.index === undefined || isOwn(one));
    if (!isBlamed && !isAnchored(block.start, shift, 1) && !isAnchored(block.start - 1, shift, -1))
      placed.obstacle ??= { reason: 'guess' };
    draft.undo(placed);
    limit = placed.start;
  }
  const copies = groupBy(missed.length ? earlier : [], ({ line }) => line.id);
  return idsOf(missed.filter((line) => isDistinctive(line) && copies.get(line.id)?.length === 1));
}

/**
 * Marks with an obstacle the session's lines that no block has reached, so that the user is told of them. Someone moved
 * those lines, or they were written in a merge.
 */
function markLeftovers(file: SessionFile, draft: Draft, oldest: Version, isOwn: (line: DraftLine) => boolean): void {
  const { lines } = draft;
  const old = new Set(idsOf(linesOf(oldest.lines)));
  for (let end = lines.length, start = end; end > 0; end = --start) {
    while (start > 0 && isOwn(at(lines, start - 1))) start--;
    const sample = lines.slice(start, end).find(({ line }) => isDistinctive(line) && !old.has(line.id));
    const origin = file.lines[sample?.index ?? -1];
    if (!origin) continue;
    const { actor, confidence } = origin.verdict;
    const isGuess = confidence !== 'certain' && actor !== 'mixed' && actor !== 'human';
    const reason = isMerge(origin.change) ? 'merge' : isGuess ? 'guess' : 'built-on';
    draft.undo({ start, end, restored: [], obstacle: { reason } });
  }
}

/**
 * Gives an obstacle to each restored line that someone has already put back elsewhere, so that the line is not doubled.
 */
function markDoubles({ lines }: Draft, earlierVersions: readonly Version[]): void {
  const returning = lines.filter(({ index, line }) => index === undefined && isDistinctive(line));
  const [now, ...then] = [lines, ...earlierVersions.map((one) => one.lines)].map((version) =>
    groupBy<DraftLine, number>(returning.length ? version : [], ({ line }) => line.id),
  );
  for (const one of returning) {
    const copies = now?.get(one.line.id) ?? [];
    const hadAsMany = then.some((version) => (version.get(one.line.id)?.length ?? 0) >= copies.length);
    if (!hadAsMany && copies.some(({ index }) => index !== undefined)) one.obstacle ??= { reason: 'built-on' };
  }
}

function findOthersVerdict(work: Work, { lines }: SessionFile) {
  return lines.find((origin) => origin && !work.owns(origin.verdict))?.verdict;
}

export function isMerge({ change: { kind, commit } }: ChangeVerdicts): boolean {
  return kind === 'merge' || (commit?.parents.length ?? 0) > 1;
}

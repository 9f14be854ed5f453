import { inOrder } from '../../../attribution/candidates.ts';
import type { ChangeVerdicts } from '../../../attribution/change-verdicts.ts';
import { isImport } from '../../../attribution/distinctiveness.ts';
import { linesOf } from '../../../diff/hunks.ts';
import { at, idsOf, type LineTable } from '../../../diff/line-table.ts';
import { matchSequences } from '../../../diff/patience.ts';
import type { SessionFile } from '../files.ts';
import { type Block, Draft } from './draft.ts';
import { isDistinctive, placeBlock } from './place.ts';
import { UndoEdits } from './undo-edits.ts';
import { undoByVerdicts } from './undo-verdicts.ts';
import { readVersion, type Version, type VersionLine } from './versions.ts';
import type { Work } from './work.ts';

/** What backing out does to the text of one file. */
export interface UndoneText extends Omit<Version, 'lines'> {
  /** By their place in the text on disk. */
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
  let oldest = disk;
  for (const verdicts of changes) {
    const { ref, commit } = verdicts.change;
    const before = readVersion(table, readBlob(ref.before));
    const after = commit ? readVersion(table, readBlob(ref.after)) : disk;
    const traceless = new Set(file.traceless.get(verdicts));
    const edits = inOrder([...verdicts.edits, ...traceless]).filter((edit) => work.made(edit));
    const change = { before: before.lines, after: after.lines, verdicts, edits, traceless, split };
    const undone = new UndoEdits(table, change, work);
    undoByVerdicts(table, change, work, undone);
    const blocks = undone.draft.blocks();
    const isUntouched = (key: keyof typeof result & keyof Version): boolean => result[key] === after[key];
    const ownsEnd = blocks.at(-1)?.end === after.lines.length || work.owns(verdicts.added(after.lines.length - 1));
    const endsAsThen = draft.lines.at(-1)?.bytes === after.lines.at(-1)?.bytes;
    if (before.lines.length && ownsEnd && endsAsThen && isUntouched('lacksFinalNewline'))
      result.lacksFinalNewline = before.lacksFinalNewline;
    if (before.lines.length && (blocks[0]?.start === 0 || work.owns(verdicts.last())) && isUntouched('byteOrderMark'))
      result.byteOrderMark = before.byteOrderMark;
    result.losesText ||= undone.losesText();
    carryOver(blocks, after.lines, draft);
    oldest = before;
  }
  markLeftovers(work, file, draft, new Set(idsOf(linesOf(oldest.lines))));
  const blocks = draft.blocks();
  // What others added to a new file needs the file's imports, though it only stands next to the session's lines.
  if (oldest.lines.length === 0 && draft.lines.some(({ index, line }) => index !== undefined && line.hasWords)) {
    const hasImports = ({ start, end }: Block): boolean =>
      disk.lines.slice(start, end).some(({ line }) => isImport(line.text));
    for (const block of blocks.filter(hasImports)) block.obstacle ??= { reason: 'built-on', by: findOther(work, file) };
  }
  return { ...result, blocks };
}

/** Undoes, in the draft of a later text, the blocks that were found in `earlier`. */
function carryOver(blocks: readonly Block[], earlier: readonly VersionLine[], draft: Draft): void {
  if (blocks.length === 0) return;
  const { lines } = draft;
  // Formatters line up columns whenever a neighbour is added, which does not change the line.
  const keyOf = ({ bytes }: VersionLine): string => bytes.replace(/(?<=\S)[ \t]+/g, ' ');
  const [then, now] = [earlier.map(keyOf), lines.map(keyOf)];
  const isSame = (earlierIndex: number, index: number): boolean => then[earlierIndex] === now[index];
  const alignment = { earlier: linesOf(earlier), lines, matches: matchSequences(now, then), isSame };
  let limit = lines.length;
  for (const block of blocks.toReversed()) {
    const restored = block.restored.map(({ line, bytes, isInexact }) => ({ line, bytes, isInexact }));
    const placed = placeBlock({ ...block, restored }, { ...alignment, bounds: [0, limit] });
    if (!placed) continue;
    // Someone has made the file again that the session had deleted.
    if (earlier.length === 0 && lines.length > 0)
      Object.assign(placed, { start: 0, end: lines.length, obstacle: { reason: 'built-on' } });
    draft.undo(placed);
    limit = placed.start;
  }
}

/** The session's lines that no block has reached were moved by someone, or written in a merge. They must be named. */
function markLeftovers(work: Work, { lines: origins }: SessionFile, draft: Draft, old: ReadonlySet<number>): void {
  const { lines } = draft;
  const originAt = (position: number) => origins[lines[position]?.index ?? -1];
  const isOwn = (position: number): boolean => {
    const origin = originAt(position);
    return Boolean(origin && work.owns(origin.verdict));
  };
  for (let end = lines.length, start = end; end > 0; end = --start) {
    while (isOwn(start - 1)) start--;
    const isNew = (position: number): boolean =>
      isDistinctive(at(lines, position).line) && !old.has(at(lines, position).line.id);
    const sample = Array.from({ length: end - start }, (_, offset) => start + offset).find(isNew);
    const origin = sample === undefined ? null : originAt(sample);
    if (!origin) continue;
    const isGuess = origin.verdict.confidence !== 'certain' && origin.verdict.actor !== 'mixed';
    const reason = isMerge(origin.change) ? 'merge' : isGuess ? 'guess' : 'built-on';
    draft.undo({ start, end, restored: [], obstacle: { reason } });
  }
}

function findOther(work: Work, { lines }: SessionFile) {
  return lines.find((origin) => origin && !work.owns(origin.verdict))?.verdict;
}

export function isMerge({ change: { kind, commit } }: ChangeVerdicts): boolean {
  return kind === 'merge' || (commit?.parents.length ?? 0) > 1;
}

import { align, type Link } from '../../diff/align.ts';
import { linesOf, type PatchHunk, type Row } from '../../diff/hunks.ts';
import { at, type Line } from '../../diff/line-table.ts';
import type { DiffRange } from '../../diff/patience.ts';
import { concat, groupBy, maxBy, splitIntoRuns, sum } from '../../util/collections.ts';
import { sharedWeight, totalWeight, weightOf } from '../distinctiveness.ts';
import { similarity } from '../similarity.ts';
import {
  ADDED_ROW_FACTOR,
  DISTINCTIVE,
  MAX_COMPARED_REMOVED_LINES,
  MAX_INSERTED_LINES,
  MAX_LINES_PER_ROW,
  MAX_REWRITTEN_LINES,
  MIN_ANCHOR_WEIGHT,
  MIN_COVERAGE_SHARE,
  MIN_REWRAPPED_CHARS,
  SEARCH_MARGIN_LINES,
  UNMISTAKABLE,
} from '../thresholds.ts';
import { type HunkMatch, intactRows, isRecent, linkedRows, type Search, weighNewRows } from './match-exact.ts';
import type { WorkingLine, WorkingText } from './working-text.ts';

/** Indexes of a row of a hunk's result, and of the working line that it probably became. */
interface Seed {
  row: number;
  position: number;
}

/**
 * A line that opens or closes a block. Less indentation alone does not end a block, since directives, comments and
 * debugging statements are often indented less too.
 */
const BLOCK_EDGE = /^(?:[)\]}]|<\/|(?:end|fi|done)\b)|[([{:]$/;

/**
 * Finds a hunk that a formatter, a person or a rebase has changed. Only runs that distinctive text anchors are matched.
 */
export function matchFuzzy(hunk: PatchHunk, search: Search): HunkMatch | undefined {
  const seed = findSeed(hunk, search);
  if (!seed) return undefined;
  const keepAnchored = (links: Link[]): Link[] => {
    const plausible = links.filter((link) => !link.altered || isAlteration(link, hunk, search));
    const runs = splitIntoRuns(plausible, (previous, link) => continuesRun(previous, link, search.working));
    return concat(runs.filter((run) => isAnchored(run, hunk, search)));
  };
  const found = keepAnchored(alignAround(seed, hunk, search.working));
  const anchored = keepAnchored([...found, ...alignRest(found.at(-1), hunk, search.working)]);
  const intact = intactRows(hunk, anchored);
  const isCovered = weighNewRows(intact, search) >= MIN_COVERAGE_SHARE * weighNewRows(hunk.added, search);
  if (search.plausibility === 'foreign-or-late' && !isCovered) return undefined;
  const first = anchored[0];
  return first && { links: anchored, start: first.newStart };
}

function alignAround({ row, position }: Seed, hunk: PatchHunk, working: WorkingText): Link[] {
  const [{ result }, { lines }] = [hunk, working];
  const part = (...range: DiffRange): Link[] => alignPart(hunk, working, range);
  const from = Math.max(0, position - MAX_LINES_PER_ROW * row - SEARCH_MARGIN_LINES);
  const to = position + MAX_LINES_PER_ROW * (result.length - row) + SEARCH_MARGIN_LINES;
  if (result[row]?.line.id !== lines[position]?.line.id) return part(0, result.length, from, to);
  // Working outwards from the seed keeps boilerplate with the lines it stands next to.
  return [
    ...part(0, row + 1, from, position + 1).filter((link) => link.oldEnd <= row && link.newEnd <= position),
    ...part(row, result.length, position, to),
  ];
}

/**
 * Aligns a hunk's remaining rows right after its last link. A hunk often ends in boilerplate, which the first alignment
 * may have paired with that of a later block.
 */
function alignRest(last: Link | undefined, hunk: PatchHunk, working: WorkingText): Link[] {
  if (!last) return [];
  const { length } = hunk.result;
  const links = alignPart(hunk, working, [last.oldEnd, length, last.newEnd, last.newEnd + length - last.oldEnd]);
  return links[0]?.newStart === last.newEnd ? links.filter(({ altered }) => !altered) : [];
}

function alignPart(
  { result }: PatchHunk,
  { lines }: WorkingText,
  [oldStart, oldEnd, newStart, newEnd]: DiffRange,
): Link[] {
  const links = align(linesOf(result.slice(oldStart, oldEnd)), linesOf(lines.slice(newStart, newEnd)), similarity);
  return links.map((link) => ({
    oldStart: link.oldStart + oldStart,
    oldEnd: link.oldEnd + oldStart,
    newStart: link.newStart + newStart,
    newEnd: link.newEnd + newStart,
    altered: link.altered,
  }));
}

/** Finds the likeliest pair of a row and a line, around which the rest of the hunk is looked for. */
function findSeed(hunk: PatchHunk, search: Search): Seed | undefined {
  const { lines } = search.working;
  const own: number[] = [];
  const rowIndexById = new Map<number, number>();
  hunk.result.forEach((row, rowIndex) => {
    if (!row.line.hasWords) return;
    const isOwn = row.sign === '+' && search.isUnused(row);
    if (isOwn) own.push(rowIndex);
    if ((isOwn || search.plausibility === 'next-change') && !rowIndexById.has(row.line.id))
      rowIndexById.set(row.line.id, rowIndex);
  });
  const scoreOf = ({ line, sign }: Row): number => (1 + weightOf(line)) * (sign === '+' ? ADDED_ROW_FACTOR : 1);
  const hits: (Seed & { id: number; score: number })[] = [];
  for (let index = 0; index < lines.length; index++) {
    const { line, isNew, isNearChange } = lines[index] as WorkingLine;
    const rowIndex = isNearChange ? rowIndexById.get(line.id) : undefined;
    if (rowIndex === undefined) continue;
    const row = hunk.result[rowIndex] as Row;
    if (isNew || row.sign !== '+') hits.push({ row: rowIndex, position: index, id: line.id, score: scoreOf(row) });
  }
  const longest = maxBy(own, (rowIndex) => (hunk.result[rowIndex] as Row).line.normalized.length);
  const row = hunk.result[longest ?? -1];
  const position = row && !hits.some(({ id }) => id === row.line.id) ? findRewrapped(row.line, lines) : -1;
  if (row && position >= 0) hits.push({ row: longest as number, position, id: -1, score: scoreOf(row) });
  const repeats = groupBy(hits, (hit) => hit.id);
  const distance = (hit: Seed): number => Math.abs(hit.position - hit.row - (hunk.start ?? 0)) / (lines.length + 1);
  const best = maxBy(hits, (hit) => hit.score / (repeats.get(hit.id)?.length ?? 1) - distance(hit));
  const nearStart = hunk.start === null ? undefined : lines.slice(hunk.start, hunk.start + hunk.result.length);
  const mayBeAltered = search.plausibility === 'next-change' && nearStart?.some(({ isNew }) => isNew);
  return best ?? (mayBeAltered ? { row: 0, position: hunk.start ?? 0 } : undefined);
}

/** Returns the index of the new working line in which a line starts, even if it was wrapped, or -1 if there is none. */
function findRewrapped({ normalized }: Line, lines: readonly WorkingLine[]): number {
  if (normalized.length < MIN_REWRAPPED_CHARS) return -1;
  for (let index = 0; index < lines.length; index++) {
    const { line, isNew } = lines[index] as WorkingLine;
    if (!isNew || !line.hasWords) continue;
    let joined = line.normalized;
    for (
      let next = index + 1;
      next < lines.length && joined.length < normalized.length && normalized.startsWith(joined);
      next++
    ) {
      joined += (lines[next] as WorkingLine).line.normalized;
    }
    if (joined.length >= normalized.length && joined.includes(normalized)) return index;
  }
  return -1;
}

/**
 * Whether a similar line is an altered form of the edit's line. It is not if another edit wrote that very line, or the
 * file had it before.
 */
function isAlteration(link: Link, hunk: PatchHunk, { working, addedByEdits }: Search): boolean {
  const row = at(hunk.result, link.oldStart);
  const { line, isNew } = at(working.lines, link.newStart);
  if (row.sign === ' ' || row.line.id === line.id) return true;
  if (isRewrapped(link)) return working.lines.slice(link.newStart, link.newEnd).some((one) => one.isNew);
  if (!isNew || addedByEdits.has(line.id) || working.idSetBefore.has(line.id)) return false;
  // A line that is as similar to a removed line as to the added one may be an alteration of the old text, made without
  // the edit.
  const closeness = similarity(row.line, line);
  return (
    hunk.removed.length > MAX_COMPARED_REMOVED_LINES ||
    hunk.removed.every((old) => similarity(old.line, line) < closeness)
  );
}

/** Whether a link spans several lines. Such a link, if altered, has all the words that it had, in another order. */
function isRewrapped({ oldStart, oldEnd, newStart, newEnd }: Link): boolean {
  return oldEnd - oldStart > 1 || newEnd - newStart > 1;
}

/** Whether two links belong to one run, though lines were inserted or rewritten between them. */
function continuesRun(previous: Link, link: Link, { lines }: WorkingText): boolean {
  const dropped = link.oldStart - previous.oldEnd;
  const inserted = link.newStart - previous.newEnd;
  const isNear =
    inserted === 0 ||
    (dropped === 0 && inserted <= MAX_INSERTED_LINES) ||
    Math.max(dropped, inserted) <= MAX_REWRITTEN_LINES;
  return isNear && !leavesBlock(lines, previous.newEnd, link.newStart);
}

/** Whether the lines from `start` up to `end` close the block that surrounds them, or open a block outside it. */
function leavesBlock(lines: readonly WorkingLine[], start: number, end: number): boolean {
  if (start === end) return false;
  const indentFrom = (first: number, step: number): number => {
    for (let index = first; index in lines; index += step) {
      const indent = indentOf(at(lines, index).line);
      if (indent !== undefined) return indent;
    }
    return 0;
  };
  const around = Math.min(indentFrom(start - 1, -1), indentFrom(end, 1));
  return lines
    .slice(start, end)
    .some(({ line }) => (indentOf(line) ?? around) < around && BLOCK_EDGE.test(line.text.trim()));
}

/** Returns a line's indentation, or undefined for a blank line. A tab counts as two spaces, as in patches. */
function indentOf({ text }: Line): number | undefined {
  return /^[ \t]*(?=\S)/.exec(text)?.[0].replaceAll('\t', '  ').length;
}

function isAnchored(run: Link[], hunk: PatchHunk, search: Search): boolean {
  const sure = run.filter((link) => !search.weaklyPlaced.has(at(search.working.lines, link.newStart)));
  const intact = intactRows(hunk, sure);
  const weight = weighNewRows(intact, search);
  if (weight >= (isRecent(search.plausibility) ? DISTINCTIVE : UNMISTAKABLE)) return true;
  if (search.plausibility !== 'next-change') return false;
  if (!hunk.added.some((row) => row.line.hasWords)) return isRemovalBeside(run, intact, hunk, search.working);

  // Short lines are still the edit's when they stand where it put them.
  const own = linkedRows(hunk, run).filter((row) => row.sign === '+' && row.line.hasWords);
  const isComplete = own.length > 0 && own.length === hunk.added.filter((row) => row.line.hasWords).length;
  const isWholeFile = hunk.start === 0 && hunk.added.length === hunk.result.length;
  const ownWeight = weighOwnText(sure, hunk, search);
  const context = intact.filter((row) => row.sign === ' ' && row.line.hasWords);
  if (!isWholeFile && context.length === 0) return false;
  const contextWeight = totalWeight(linesOf(context));
  const isLocated = isWholeFile || weight + contextWeight >= DISTINCTIVE;
  if (ownWeight >= DISTINCTIVE || (weight > 0 && own.length > 1 && isLocated)) return true;
  if (ownWeight > 0) return isComplete;
  // Pure boilerplate is the edit's only if it is untouched, and right beside a line that fixes the position.
  const touches = (link: Link, next: Link | undefined): boolean =>
    next?.newStart === link.newEnd && at(hunk.result, link.oldStart).sign !== at(hunk.result, next.oldStart).sign;
  const isFixed = contextWeight > 0 && run.some((link, index) => touches(link, run[index + 1]));
  return (
    isComplete && own.every((row) => intact.includes(row)) && (isWholeFile || isFixed) && addsAny(run, hunk, search)
  );
}

/** Whether any of the hunk's own rows stands at a line that the change added. */
function addsAny(run: Link[], { result }: PatchHunk, { working }: Search): boolean {
  return run.some((link) => at(result, link.oldStart).sign === '+' && at(working.lines, link.newStart).isNew);
}

/** Whether the links hold only the boilerplate of a hunk that had distinctive text, altered or not. */
export function isBoilerplateOnly(links: Link[], hunk: PatchHunk, search: Search): boolean {
  return weighNewRows(hunk.added, search) >= DISTINCTIVE && weighOwnText(links, hunk, search) < MIN_ANCHOR_WEIGHT;
}

/** The weight of the hunk's own text that the links hold, in intact lines and in what is left of altered ones. */
export function weighOwnText(links: Link[], hunk: PatchHunk, search: Search): number {
  const left = sum(links, (link) => (link.altered ? weighKeptWords(link, hunk, search) : 0));
  return weighNewRows(intactRows(hunk, links), search) + left;
}

/**
 * Weighs the words that an altered link kept. Similarity would not do, since two lines of one shape, such as the heads
 * of two functions, are alike without sharing a word.
 */
function weighKeptWords(link: Link, hunk: PatchHunk, search: Search): number {
  const weight = weighNewRows(linkedRows(hunk, [link]), search);
  if (weight === 0 || isRewrapped(link)) return weight;
  return sharedWeight(at(hunk.result, link.oldStart).line, at(search.working.lines, link.newStart).line);
}

/**
 * Whether a hunk that adds no words was applied at this run: the hunk's context is there, and the lines that it removed
 * are not.
 */
function isRemovalBeside(run: Link[], intact: Row[], hunk: PatchHunk, { lines }: WorkingText): boolean {
  const significant = new Set(hunk.removed.filter(({ line }) => weightOf(line) > 0).map(({ line }) => line.id));
  const near = lines.slice(
    Math.max(0, at(run, 0).newStart - hunk.rows.length),
    at(run, run.length - 1).newEnd + hunk.rows.length,
  );
  return (
    significant.size > 0 &&
    totalWeight(linesOf(intact)) >= MIN_ANCHOR_WEIGHT &&
    !near.some(({ line }) => significant.has(line.id))
  );
}

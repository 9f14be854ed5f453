import { align, type Link, likeness } from '../../diff/align.ts';
import { linesOf, type PatchHunk, type Row } from '../../diff/hunks.ts';
import { at, type Line } from '../../diff/line-table.ts';
import { concat, groupBy, maxBy, sum } from '../../util/collections.ts';
import { sharedWeight, totalWeight, weightOf } from '../distinctiveness.ts';
import { DISTINCTIVE, UNMISTAKABLE } from '../thresholds.ts';
import { intactRows, inventedWeight, isRecent, linkedRows, type Placement, type Search } from './match-exact.ts';
import type { WorkingLine, WorkingText } from './working-text.ts';

/** Indexes of a row of a hunk's result, and of the slot that it probably became. */
interface Seed {
  row: number;
  slot: number;
}

/** Lines typed into the middle of an edit's text, up to this many, do not end its run. */
const LONGEST_INSERTION = 30;
const LONGEST_REWRITE = 2;
/** The share of a doubtful hunk's own words that has to be there. Sibling functions, such as two tests, share much. */
const LEAST_COVERAGE = 0.85;
const WINDOW_MARGIN = 40;
const SHORTEST_SEED = 8;
/** Other lines stand out to the left too: directives, comments, a print for debugging. */
const BLOCK_EDGE = /^(?:[)\]}]|<\/|(?:end|fi|done)\b)|[([{:]$/;

/** The anchored runs of a hunk that a formatter, a person or a rebase has been over. */
export function matchFuzzy(hunk: PatchHunk, search: Search): Placement | undefined {
  const seed = findSeed(hunk, search);
  if (!seed) return undefined;
  const links = alignAround(seed, hunk, search.draft).filter(
    (link) => !link.altered || isAlteration(link, hunk, search),
  );
  const anchored = concat(runsOf(links, search.draft).filter((run) => isAnchored(run, hunk, search)));
  const intact = intactRows(hunk, anchored);
  const isCovered = inventedWeight(intact, search) >= LEAST_COVERAGE * inventedWeight(hunk.added, search);
  if (search.plausibility === 'foreign-or-late' && !isCovered) return undefined;
  const first = anchored[0];
  return first && { links: anchored, start: first.newStart };
}

function alignAround({ row, slot }: Seed, { result }: PatchHunk, { slots }: WorkingText): Link[] {
  const part = (oldStart: number, oldEnd: number, newStart: number, newEnd: number): Link[] =>
    align(linesOf(result.slice(oldStart, oldEnd)), linesOf(slots.slice(newStart, newEnd)), { altered: true }).map(
      (link) => ({
        oldStart: link.oldStart + oldStart,
        oldEnd: link.oldEnd + oldStart,
        newStart: link.newStart + newStart,
        newEnd: link.newEnd + newStart,
        altered: link.altered,
      }),
    );
  const from = Math.max(0, slot - 3 * row - WINDOW_MARGIN);
  const to = slot + 3 * (result.length - row) + WINDOW_MARGIN;
  if (result[row]?.line.id !== slots[slot]?.line.id) return part(0, result.length, from, to);
  // Working outwards from the seed keeps boilerplate with the lines it stands next to.
  return [
    ...part(0, row + 1, from, slot + 1).filter((link) => link.oldEnd <= row && link.newEnd <= slot),
    ...part(row, result.length, slot, to),
  ];
}

/** The likeliest pair of a row and a slot, around which the rest of the hunk is looked for. */
function findSeed(hunk: PatchHunk, search: Search): Seed | undefined {
  const { slots } = search.draft;
  const own: number[] = [];
  const placesById = new Map<number, number>();
  hunk.result.forEach((row, place) => {
    if (!row.line.hasWords) return;
    const isOwn = row.sign === '+' && search.isOpen(row);
    if (isOwn) own.push(place);
    if ((isOwn || search.plausibility === 'next-change') && !placesById.has(row.line.id))
      placesById.set(row.line.id, place);
  });
  const scoreOf = ({ line, sign }: Row): number => (1 + weightOf(line)) * (sign === '+' ? 4 : 1);
  const hits: (Seed & { id: number; score: number })[] = [];
  for (let index = 0; index < slots.length; index++) {
    const { line, isNew, isDisturbed } = slots[index] as WorkingLine;
    const place = isDisturbed ? placesById.get(line.id) : undefined;
    if (place === undefined) continue;
    const row = hunk.result[place] as Row;
    if (isNew || row.sign !== '+') hits.push({ row: place, slot: index, id: line.id, score: scoreOf(row) });
  }
  const longest = maxBy(own, (place) => (hunk.result[place] as Row).line.normalized.length);
  const row = hunk.result[longest ?? -1];
  const slot = row && !hits.some(({ id }) => id === row.line.id) ? findRewrapped(row.line, slots) : -1;
  if (row && slot >= 0) hits.push({ row: longest as number, slot, id: -1, score: scoreOf(row) });
  const repeats = groupBy(hits, (hit) => hit.id);
  const distance = (hit: Seed): number => Math.abs(hit.slot - hit.row - (hunk.start ?? 0)) / (slots.length + 1);
  const best = maxBy(hits, (hit) => hit.score / (repeats.get(hit.id)?.length ?? 1) - distance(hit));
  const nearStart = hunk.start === null ? undefined : slots.slice(hunk.start, hunk.start + hunk.result.length);
  const mayBeAltered = search.plausibility === 'next-change' && nearStart?.some((slot) => slot.isNew);
  return best ?? (mayBeAltered ? { row: 0, slot: hunk.start ?? 0 } : undefined);
}

/** The index of the new slot in which a line starts, whether or not it ends there. -1 when there is none. */
function findRewrapped({ normalized }: Line, slots: readonly WorkingLine[]): number {
  if (normalized.length < SHORTEST_SEED) return -1;
  for (let index = 0; index < slots.length; index++) {
    const { line, isNew } = slots[index] as WorkingLine;
    if (!isNew || !line.hasWords) continue;
    let joined = line.normalized;
    for (
      let next = index + 1;
      next < slots.length && joined.length < normalized.length && normalized.startsWith(joined);
      next++
    ) {
      joined += (slots[next] as WorkingLine).line.normalized;
    }
    if (joined.length >= normalized.length && joined.includes(normalized)) return index;
  }
  return -1;
}

/** A similar line is an alteration only if nobody is known to have written it as it stands. */
function isAlteration(link: Link, hunk: PatchHunk, { draft, written }: Search): boolean {
  const row = at(hunk.result, link.oldStart);
  const { line, isNew } = at(draft.slots, link.newStart);
  if (row.sign === ' ' || row.line.id === line.id) return true;
  if (!isNew || written.has(line.id) || draft.known.has(line.id)) return false;
  // A line as close to the old text as to the new may never have seen the edit.
  const closeness = likeness(row.line, line);
  return hunk.removed.length > LONGEST_INSERTION || hunk.removed.every((old) => likeness(old.line, line) < closeness);
}

function runsOf(links: Link[], { slots }: WorkingText): Link[][] {
  const runs: Link[][] = [];
  let previous: Link | undefined;
  for (const link of links) {
    const dropped = link.oldStart - (previous?.oldEnd ?? 0);
    const inserted = link.newStart - (previous?.newEnd ?? 0);
    const goesOn =
      inserted === 0 ||
      (dropped === 0 && inserted <= LONGEST_INSERTION) ||
      Math.max(dropped, inserted) <= LONGEST_REWRITE;
    if (previous && goesOn && !leavesBlock(slots, previous.newEnd, link.newStart)) runs.at(-1)?.push(link);
    else runs.push([link]);
    previous = link;
  }
  return runs;
}

/** Whether the slots from `start` up to `end` close the block that those around them are in, or open one outside it. */
function leavesBlock(slots: readonly WorkingLine[], start: number, end: number): boolean {
  if (start === end) return false;
  const indentFrom = (first: number, step: number): number => {
    for (let index = first; index in slots; index += step) {
      const indent = indentOf(at(slots, index).line);
      if (indent !== undefined) return indent;
    }
    return 0;
  };
  const around = Math.min(indentFrom(start - 1, -1), indentFrom(end, 1));
  return slots
    .slice(start, end)
    .some(({ line }) => (indentOf(line) ?? around) < around && BLOCK_EDGE.test(line.text.trim()));
}

/** Undefined for a blank line. A tab counts as in patches. */
function indentOf({ text }: Line): number | undefined {
  return /^[ \t]*(?=\S)/.exec(text)?.[0].replaceAll('\t', '  ').length;
}

function isAnchored(run: Link[], hunk: PatchHunk, search: Search): boolean {
  const sure = run.filter((link) => !search.hearsay.has(at(search.draft.slots, link.newStart)));
  const intact = intactRows(hunk, sure);
  const weight = inventedWeight(intact, search);
  if (weight >= (isRecent(search.plausibility) ? DISTINCTIVE : UNMISTAKABLE)) return true;
  if (search.plausibility !== 'next-change') return false;
  if (!hunk.added.some((row) => row.line.hasWords)) return isRemovalBeside(run, intact, hunk, search.draft);

  // Short lines are still the edit's when they stand where it put them.
  const own = linkedRows(hunk, run).filter((row) => row.sign === '+' && row.line.hasWords);
  const isComplete = own.length > 0 && own.length === hunk.added.filter((row) => row.line.hasWords).length;
  const isWholeFile = hunk.start === 0 && hunk.added.length === hunk.result.length;
  const ownWeight = ownWeightOf(sure, hunk, search);
  const context = intact.filter((row) => row.sign === ' ' && row.line.hasWords);
  if (!isWholeFile && context.length === 0) return false;
  const contextWeight = totalWeight(linesOf(context));
  const isPlaced = isWholeFile || weight + contextWeight >= DISTINCTIVE;
  if (ownWeight >= DISTINCTIVE || (weight > 0 && own.length > 1 && isPlaced)) return true;
  if (ownWeight > 0) return isComplete;
  // Pure boilerplate is the edit's only if it is untouched, and right beside a line that fixes the place.
  const touches = (link: Link, next: Link | undefined): boolean =>
    next?.newStart === link.newEnd && at(hunk.result, link.oldStart).sign !== at(hunk.result, next.oldStart).sign;
  const isFixed = contextWeight > 0 && run.some((link, index) => touches(link, run[index + 1]));
  return (
    isComplete && own.every((row) => intact.includes(row)) && (isWholeFile || isFixed) && addsAny(run, hunk, search)
  );
}

/** Whether any of the hunk's own rows stands at a line that the change added. */
function addsAny(run: Link[], { result }: PatchHunk, { draft }: Search): boolean {
  return run.some((link) => at(result, link.oldStart).sign === '+' && at(draft.slots, link.newStart).isNew);
}

/** Whether the links hold only the boilerplate of a hunk that had distinctive text, and not even an altered form of that. */
export function isScrap(links: Link[], hunk: PatchHunk, search: Search): boolean {
  return inventedWeight(hunk.added, search) >= DISTINCTIVE && ownWeightOf(links, hunk, search) < DISTINCTIVE / 2;
}

function ownWeightOf(links: Link[], hunk: PatchHunk, search: Search): number {
  const left = sum(links, (link) => (link.altered ? weightLeft(link, hunk, search) : 0));
  return inventedWeight(intactRows(hunk, links), search) + left;
}

/** Two lines of one shape, such as the heads of two functions, are alike without sharing a word. */
function weightLeft({ oldStart, newStart }: Link, { result }: PatchHunk, search: Search): number {
  const row = at(result, oldStart);
  return inventedWeight([row], search) && sharedWeight(row.line, at(search.draft.slots, newStart).line);
}

/** Whether a hunk that adds no words did happen at this run: its context is there, and what it removed is not. */
function isRemovalBeside(run: Link[], intact: Row[], hunk: PatchHunk, { slots }: WorkingText): boolean {
  const telling = new Set(hunk.removed.filter(({ line }) => weightOf(line) > 0).map(({ line }) => line.id));
  const near = slots.slice(
    Math.max(0, at(run, 0).newStart - hunk.rows.length),
    at(run, run.length - 1).newEnd + hunk.rows.length,
  );
  return (
    telling.size > 0 &&
    totalWeight(linesOf(intact)) >= DISTINCTIVE / 2 &&
    !near.some(({ line }) => telling.has(line.id))
  );
}

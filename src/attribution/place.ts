import { groupBy, maxBy } from '../model/collections.ts';
import { align, bindsDifferently, type Link, likeness } from './align.ts';
import { DISTINCTIVE, totalWeight, UNMISTAKABLE, weightOf } from './distinctive.ts';
import type { Draft } from './draft.ts';
import { at } from './lines.ts';
import { linesOf, type PatchHunk, type Row } from './patch.ts';

/**
 * How much an edit has to show. `fresh`: this is the user's first change since. `split`: a part of it landed earlier.
 * `stale`: the file was committed without it in between, or long ago. `doubtful`: this is someone else's commit, or
 * one that was first made before the edit and most likely only rebased after it.
 */
export type Standing = 'fresh' | 'split' | 'stale' | 'doubtful';

/** Links run from a hunk's `result` rows to the draft's slots. */
export interface Placement {
  links: Link[];
  /** Where the hunk starts in the draft. */
  start: number;
}

export interface Search {
  draft: Draft;
  standing: Standing;
  /** Whether an added row is still to be had, not having landed in an earlier change. */
  isOpen(row: Row): boolean;
  /** The ids of the lines that any edit under consideration added. */
  written: ReadonlySet<number>;
}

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

export function isRecent(standing: Standing): boolean {
  return standing === 'fresh' || standing === 'split';
}

/** The weight of the rows that the edit itself brought to the file. */
export function inventedWeight(rows: readonly Row[], { draft, isOpen }: Search): number {
  return totalWeight(linesOf(rows.filter((row) => row.sign === '+' && !draft.known.has(row.line.id) && isOpen(row))));
}

/** Where the hunk's result stands in the draft line for line, if that is more than chance. */
export function placeCleanly(hunk: PatchHunk, search: Search): Placement | undefined {
  const { slots } = search.draft;
  const { result } = hunk;
  if (result.length === 0) return slots.length === 0 ? { links: [], start: 0 } : undefined;
  // Taking back an earlier edit's lines leaves no trace in the change.
  const retracts = hunk.removed.some((row) => search.written.has(row.line.id));
  const first = at(result, 0).line.id;
  const starts: number[] = [];
  for (let start = 0; start + result.length <= slots.length; start++) {
    if (at(slots, start).line.id !== first) continue;
    if (!result.every((row, index) => at(slots, start + index).line.id === row.line.id)) continue;
    if (retracts || result.some((_, index) => at(slots, start + index).isDisturbed)) starts.push(start);
  }
  const holdsNew = (start: number): boolean =>
    result.some((row, index) => row.sign === '+' && at(slots, start + index).isNew);
  const start = maxBy(
    starts,
    (one) => (one === hunk.start || holdsNew(one) ? slots.length : 0) - Math.abs(one - (hunk.start ?? 0)),
  );
  if (start === undefined) return undefined;

  const context = result.filter((row) => row.sign === ' ');
  const isPinned =
    start === hunk.start ||
    inventedWeight(hunk.added, search) >= DISTINCTIVE ||
    totalWeight(linesOf(context)) >= DISTINCTIVE / 2 ||
    (search.standing === 'fresh' &&
      starts.length === 1 &&
      result.some((row) => row.line.wordy) &&
      (holdsNew(start) || retracts));
  if (!isPinned) return undefined;
  const links = result.map((row, index) => ({
    oldStart: index,
    oldEnd: index + 1,
    newStart: start + index,
    newEnd: start + index + 1,
    // Patches show tabs as spaces, so most rows differ from their line in some way.
    altered: row.sign === '+' && bindsDifferently(row.line, at(slots, start + index).line),
  }));
  return { links, start };
}

/** The anchored runs of a hunk that a formatter, a person or a rebase has been over. */
export function placeLoosely(hunk: PatchHunk, search: Search): Placement | undefined {
  const seed = findSeed(hunk, search);
  if (!seed) return undefined;
  const links = alignAround(seed, hunk, search.draft).filter(
    (link) => !link.altered || isAlteration(link, hunk, search),
  );
  const anchored = runsOf(links)
    .filter((run) => isAnchored(run, hunk, search))
    .flat();
  const intact = anchored.flatMap((link) => (link.altered ? [] : hunk.result.slice(link.oldStart, link.oldEnd)));
  const isCovered = inventedWeight(intact, search) >= LEAST_COVERAGE * inventedWeight(hunk.added, search);
  if (search.standing === 'doubtful' && !isCovered) return undefined;
  const first = anchored[0];
  return first && { links: anchored, start: first.newStart };
}

function alignAround({ row, slot }: Seed, { result }: PatchHunk, { slots }: Draft): Link[] {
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
  const wordy = [...hunk.result.entries()].filter(([, row]) => row.line.wordy);
  const own = wordy.filter(([, row]) => row.sign === '+' && search.isOpen(row));
  const rowsById = groupBy(search.standing === 'fresh' ? wordy : own, ([, row]) => row.line.id);
  const scoreOf = ({ line, sign }: Row): number => (1 + weightOf(line)) * (sign === '+' ? 4 : 1);
  const hits: (Seed & { id: number; score: number })[] = [];
  for (const [index, { line, isNew, isDisturbed }] of slots.entries()) {
    const [place, row] = rowsById.get(line.id)?.[0] ?? [];
    if (place === undefined || !row || !(row.sign === '+' ? isNew : isDisturbed)) continue;
    hits.push({ row: place, slot: index, id: line.id, score: scoreOf(row) });
  }
  const rewrapped = findRewrappedSeed(own, search.draft, new Set(hits.map((hit) => hit.id)));
  if (rewrapped) hits.push({ ...rewrapped, id: -1, score: scoreOf(at(hunk.result, rewrapped.row)) });
  const repeats = groupBy(hits, (hit) => hit.id);
  const distance = (hit: Seed): number => Math.abs(hit.slot - hit.row - (hunk.start ?? 0)) / (slots.length + 1);
  const best = maxBy(hits, (hit) => hit.score / (repeats.get(hit.id)?.length ?? 1) - distance(hit));
  const nearStart = hunk.start === null ? undefined : slots.slice(hunk.start, hunk.start + hunk.result.length);
  const mayBeAltered = search.standing === 'fresh' && nearStart?.some((slot) => slot.isNew);
  return best ?? (mayBeAltered ? { row: 0, slot: hunk.start ?? 0 } : undefined);
}

/** Looks for the longest row across line ends, unless it was `found` as it stands. */
function findRewrappedSeed(own: [number, Row][], { slots }: Draft, found: Set<number>): Seed | undefined {
  const [place, longest] = maxBy(own, ([, row]) => row.line.essence.length) ?? [];
  if (place === undefined || !longest || found.has(longest.line.id) || longest.line.essence.length < SHORTEST_SEED)
    return undefined;
  const { essence } = longest.line;
  for (const [index, { line, isNew }] of slots.entries()) {
    if (!isNew || !line.wordy) continue;
    let joined = line.essence;
    for (
      let next = index + 1;
      next < slots.length && joined.length < essence.length && essence.startsWith(joined);
      next++
    ) {
      joined += at(slots, next).line.essence;
    }
    if (joined.includes(essence)) return { row: place, slot: index };
  }
  return undefined;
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

function runsOf(links: Link[]): Link[][] {
  const runs: Link[][] = [];
  for (const [index, link] of links.entries()) {
    const previous = links[index - 1];
    const dropped = link.oldStart - (previous?.oldEnd ?? 0);
    const inserted = link.newStart - (previous?.newEnd ?? 0);
    const goesOn =
      inserted === 0 ||
      (dropped === 0 && inserted <= LONGEST_INSERTION) ||
      Math.max(dropped, inserted) <= LONGEST_REWRITE;
    if (previous && goesOn) runs.at(-1)?.push(link);
    else runs.push([link]);
  }
  return runs;
}

function isAnchored(run: Link[], hunk: PatchHunk, search: Search): boolean {
  const rowsOf = (links: Link[]): Row[] => links.flatMap((link) => hunk.result.slice(link.oldStart, link.oldEnd));
  const intact = rowsOf(run.filter((link) => !link.altered));
  const weight = inventedWeight(intact, search);
  if (weight >= (isRecent(search.standing) ? DISTINCTIVE : UNMISTAKABLE)) return true;
  if (search.standing !== 'fresh') return false;
  if (!hunk.added.some((row) => row.line.wordy)) return isRemovalBeside(run, intact, hunk, search.draft);

  // Short lines are still the edit's when they stand where it put them.
  const own = rowsOf(run).filter((row) => row.sign === '+' && row.line.wordy);
  const isComplete = own.length > 0 && own.length === hunk.added.filter((row) => row.line.wordy).length;
  const isWholeFile = hunk.start === 0 && hunk.added.length === hunk.result.length;
  const ownWeight = inventedWeight(own, search);
  const context = intact.filter((row) => row.sign === ' ' && row.line.wordy);
  if (!isWholeFile && context.length === 0) return false;
  if (ownWeight >= DISTINCTIVE || (weight > 0 && own.length > 1)) return true;
  if (ownWeight > 0) return isComplete;
  // Pure boilerplate is the edit's only if it is untouched, and right beside a line that fixes the place.
  const touches = (link: Link, next: Link | undefined): boolean =>
    next?.newStart === link.newEnd && at(hunk.result, link.oldStart).sign !== at(hunk.result, next.oldStart).sign;
  const isFixed = totalWeight(linesOf(context)) > 0 && run.some((link, index) => touches(link, run[index + 1]));
  return isComplete && own.every((row) => intact.includes(row)) && (isWholeFile || isFixed);
}

/** Whether a hunk that adds no words did happen at this run: its context is there, and what it removed is not. */
function isRemovalBeside(run: Link[], intact: Row[], hunk: PatchHunk, { slots }: Draft): boolean {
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

import { at } from '../../diff/line-table.ts';
import { FILE_END, FILE_START, type TeamChange, type TeamEdit, type TeamHunk, WITHHELD } from '../../model/team.ts';
import { groupBy } from '../../util/collections.ts';
import { DISTINCTIVE, MAX_LINES_BETWEEN_RUNS, MAX_SEED_OCCURRENCES, MAX_UNANCHORED_ROWS } from '../thresholds.ts';

/** Who added or removed a published line. `key` is the same wherever that act was published. */
export interface Owner {
  edit: TeamEdit | null;
  key: string;
  change: TeamChange;
}

/** A line of the text that published changes are reverse-applied to. */
export interface TeamLine {
  fingerprint: string;
  /**
   * The line's index in the text being explained. It is null for the two ends of the file, and for a line that was put
   * back.
   */
  index: number | null;
  weight: number;
  /** Who had removed the line, if it was put back. */
  remover?: Owner;
}

export interface TeamText {
  lines: TeamLine[];
  /** The positions of each fingerprint. */
  positionsOf: Map<string, number[]>;
  /**
   * Limits the work, since evidence can be built to match everywhere. Once no comparisons are left, nothing matches.
   */
  budget: { comparisonsLeft: number };
}

/** Where a hunk's rows lie in a text. Its rows are the lines above, the added ones and those below. */
export interface HunkLocation {
  /** The position of each row's line, by the row's index. */
  positions: Map<number, number>;
  /** The hunk was found whole, or its added lines were found with a line of context that has some weight. */
  hasNeighbour: boolean;
}

/** Rows `from` up to `to` lie at positions `from + shift` and on. */
interface Run {
  from: number;
  to: number;
  shift: number;
}

/** Finds a hunk in the text, whole or in runs that something distinctive anchors. */
export function locateHunk(hunk: TeamHunk, text: TeamText): HunkLocation {
  const { lines } = text;
  const rows = [...hunk.above, ...hunk.added, ...hunk.below];
  const isAdded = (row: number): boolean => row >= hunk.above.length && row < rows.length - hunk.below.length;
  const weigh = (run: Run, counts: (row: number) => boolean): number =>
    weighTeamLines(lines.slice(run.from + run.shift, run.to + run.shift).filter((_, step) => counts(run.from + step)));
  // A position is one more than a line's index, because `lines` begins with the mark for the file's start.
  const recordedShift = hunk.start + 1 - hunk.above.length;
  const runs = findRuns(rows, text)
    .filter((run) => run.to - run.from === rows.length || weigh(run, () => true) >= DISTINCTIVE)
    .sort((a, b) => b.to - b.from - (a.to - a.from));
  const rowsOf = ({ from, to }: Run): string => `${from} ${to}`;
  const copies = groupBy(runs, rowsOf);
  const atRecordedPosition = new Set(runs.filter(({ shift }) => shift === recordedShift).map(rowsOf));

  const positions = new Map<number, number>();
  const taken = new Set<number>();
  const disputed = new Set<number>();
  let hasNeighbour = false;
  for (const run of runs) {
    // If a run fits in several places, the others are someone's copies, and only the recorded position can tell which
    // is the original.
    if (copies.get(rowsOf(run))?.length !== 1 && run.shift !== recordedShift) {
      if (!atRecordedPosition.has(rowsOf(run))) for (let row = run.from; row < run.to; row++) disputed.add(row);
      continue;
    }
    const isFree = (row: number): boolean => !positions.has(row) && !disputed.has(row) && !taken.has(row + run.shift);
    const free = Array.from({ length: run.to - run.from }, (_, step) => run.from + step).filter(isFree);
    if (free.length < rows.length && weigh(run, isFree) < DISTINCTIVE) continue;
    hasNeighbour ||= free.length === rows.length || (free.some(isAdded) && weigh(run, (row) => !isAdded(row)) > 0);
    for (const row of free) {
      positions.set(row, row + run.shift);
      taken.add(row + run.shift);
    }
  }
  matchBetweenRuns(rows, lines, positions, taken);
  return { positions, hasNeighbour };
}

/** Weighs some lines, counting each distinct line once. An end of the file anchors a run as a distinctive line does. */
export function weighTeamLines(lines: readonly TeamLine[]): number {
  let total = 0;
  for (const [fingerprint, weight] of new Map(lines.map((line) => [line.fingerprint, line.weight])))
    total += fingerprint === FILE_START || fingerprint === FILE_END ? DISTINCTIVE : weight;
  return total;
}

function findRuns(rows: string[], text: TeamText): Run[] {
  const { lines, positionsOf, budget } = text;
  const occurrencesOf = (row: number): number[] => positionsOf.get(at(rows, row)) ?? [];
  let seeds = [...rows.keys()].filter(
    (row) => rows[row] !== WITHHELD && occurrencesOf(row).length <= MAX_SEED_OCCURRENCES,
  );
  if (seeds.length === 0 && rows.length <= MAX_UNANCHORED_ROWS && rows[0] !== WITHHELD) seeds = [0];
  /**
   * Returns the last row that fits in one direction. A withheld line could be any line, so it counts only if a later
   * row fits.
   */
  const reach = (seed: number, shift: number, step: number): number => {
    let last = seed;
    for (let row = seed + step; rows[row] !== undefined && lines[row + shift]; row += step) {
      budget.comparisonsLeft--;
      if (rows[row] === lines[row + shift]?.fingerprint) last = row;
      else if (rows[row] !== WITHHELD) break;
    }
    return last;
  };
  const runs: Run[] = [];
  const reached = new Map<number, number>();
  for (const seed of seeds) {
    for (const position of occurrencesOf(seed)) {
      const shift = position - seed;
      if (--budget.comparisonsLeft < 0) return [];
      if (seed < (reached.get(shift) ?? 0)) continue;
      const run = { from: reach(seed, shift, -1), to: reach(seed, shift, 1) + 1, shift };
      reached.set(shift, run.to);
      runs.push(run);
    }
  }
  return runs;
}

/** Between two runs that lie close together, a row is matched when just one line there could be it. */
function matchBetweenRuns(
  rows: string[],
  lines: readonly TeamLine[],
  positions: Map<number, number>,
  taken: Set<number>,
): void {
  const located = [...positions].sort(([a], [b]) => a - b);
  for (const [step, [nextRow, nextPosition]] of located.slice(1).entries()) {
    const [row, position] = at(located, step);
    const [missing, room] = [nextRow - row - 1, nextPosition - position - 1];
    if (missing === 0 || missing > MAX_UNANCHORED_ROWS || room <= 0 || room > missing + MAX_LINES_BETWEEN_RUNS)
      continue;
    const wanted = rows.slice(row + 1, nextRow);
    const there = lines.slice(position + 1, nextPosition).map((line) => line.fingerprint);
    const isOnce = (fingerprints: string[], fingerprint: string): boolean =>
      fingerprints.includes(fingerprint) && fingerprints.indexOf(fingerprint) === fingerprints.lastIndexOf(fingerprint);
    let last = position;
    for (const [offset, fingerprint] of wanted.entries()) {
      const found = position + 1 + there.indexOf(fingerprint);
      if (!isOnce(wanted, fingerprint) || !isOnce(there, fingerprint) || found <= last || taken.has(found)) continue;
      positions.set(row + 1 + offset, found);
      last = found;
    }
  }
}

import { at } from '../../diff/line-table.ts';
import { FILE_END, FILE_START, type TeamHunk, WITHHELD } from '../../model/team.ts';
import { groupBy } from '../../util/collections.ts';
import { DISTINCTIVE } from '../thresholds.ts';

/** A line of the text that published changes are undone from. */
export interface Cell {
  print: string;
  /** In the text being explained. Null for its two ends, and for a line that undoing put back. */
  index: number | null;
  weight: number;
}

export interface Text {
  cells: Cell[];
  /** The positions of each fingerprint. */
  places: Map<string, number[]>;
  /** How many more comparisons may be made. Evidence can be built to match everywhere, and then places nothing. */
  effort: number;
}

/** Where a hunk's rows lie in a text. Its rows are the lines above, the added ones and those below. */
export interface Placement {
  /** By row: the position of its cell. */
  positions: Map<number, number>;
  /** Some neighbour that says anything was found with the added lines. */
  hasNeighbour: boolean;
}

/** Rows `from` up to `to` lie at positions `from + shift` and on. */
interface Run {
  from: number;
  to: number;
  shift: number;
}

/** A line that occurs more often than this starts no search, unless the hunk has no rarer one. */
const COMMON = 32;
const SHORT_HUNK = 64;
/** How many lines others may have put between two runs of a hunk, if what lies between is to be matched. */
const WIDEST_INSERTION = 20;

/** Finds a hunk in the text, whole or in runs that something distinctive anchors. */
export function placeHunk(hunk: TeamHunk, text: Text): Placement {
  const { cells } = text;
  const rows = [...hunk.above, ...hunk.added, ...hunk.below];
  const isAdded = (row: number): boolean => row >= hunk.above.length && row < rows.length - hunk.below.length;
  const weigh = (run: Run, counts: (row: number) => boolean): number =>
    weightOfCells(cells.slice(run.from + run.shift, run.to + run.shift).filter((_, step) => counts(run.from + step)));
  // The first cell is the file's start, so line `start` lies one further on.
  const recordedShift = hunk.start + 1 - hunk.above.length;
  const runs = findRuns(rows, text)
    .filter((run) => run.to - run.from === rows.length || weigh(run, () => true) >= DISTINCTIVE)
    .sort((a, b) => b.to - b.from - (a.to - a.from));
  const rowsOf = ({ from, to }: Run): string => `${from} ${to}`;
  const copies = groupBy(runs, rowsOf);
  const atRecordedPlace = new Set(runs.filter(({ shift }) => shift === recordedShift).map(rowsOf));

  const positions = new Map<number, number>();
  const taken = new Set<number>();
  const disputed = new Set<number>();
  let hasNeighbour = false;
  for (const run of runs) {
    // Of two places that fit equally well, one is someone's copy, and only the recorded position can say which.
    if (copies.get(rowsOf(run))?.length !== 1 && run.shift !== recordedShift) {
      if (!atRecordedPlace.has(rowsOf(run))) for (let row = run.from; row < run.to; row++) disputed.add(row);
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
  fillGaps(rows, cells, positions, taken);
  return { positions, hasNeighbour };
}

/** Each distinct line counts once. An end of the file pins a run down as a distinctive line does. */
export function weightOfCells(cells: readonly Cell[]): number {
  let total = 0;
  for (const [print, weight] of new Map(cells.map((cell) => [cell.print, cell.weight])))
    total += print === FILE_START || print === FILE_END ? DISTINCTIVE : weight;
  return total;
}

function findRuns(rows: string[], text: Text): Run[] {
  const { cells, places } = text;
  const placesOf = (row: number): number[] => places.get(at(rows, row)) ?? [];
  let seeds = [...rows.keys()].filter((row) => rows[row] !== WITHHELD && placesOf(row).length <= COMMON);
  if (seeds.length === 0 && rows.length <= SHORT_HUNK && rows[0] !== WITHHELD) seeds = [0];
  /** The last row that fits, going one way. A withheld line could be any, so it counts only if the next one fits. */
  const reach = (seed: number, shift: number, step: number): number => {
    let last = seed;
    for (let row = seed + step; rows[row] !== undefined && cells[row + shift]; row += step) {
      text.effort--;
      if (rows[row] === cells[row + shift]?.print) last = row;
      else if (rows[row] !== WITHHELD) break;
    }
    return last;
  };
  const runs: Run[] = [];
  const reached = new Map<number, number>();
  for (const seed of seeds) {
    for (const position of placesOf(seed)) {
      const shift = position - seed;
      if (--text.effort < 0) return [];
      if (seed < (reached.get(shift) ?? 0)) continue;
      const run = { from: reach(seed, shift, -1), to: reach(seed, shift, 1) + 1, shift };
      reached.set(shift, run.to);
      runs.push(run);
    }
  }
  return runs;
}

/** Between two runs that lie close together, a row is matched when just one line there could be it. */
function fillGaps(rows: string[], cells: readonly Cell[], positions: Map<number, number>, taken: Set<number>): void {
  const placed = [...positions].sort(([a], [b]) => a - b);
  for (const [step, [nextRow, nextPosition]] of placed.slice(1).entries()) {
    const [row, position] = at(placed, step);
    const [missing, room] = [nextRow - row - 1, nextPosition - position - 1];
    if (missing === 0 || missing > SHORT_HUNK || room <= 0 || room > missing + WIDEST_INSERTION) continue;
    const wanted = rows.slice(row + 1, nextRow);
    const there = cells.slice(position + 1, nextPosition).map((cell) => cell.print);
    const isOnce = (prints: string[], print: string): boolean =>
      prints.includes(print) && prints.indexOf(print) === prints.lastIndexOf(print);
    let last = position;
    for (const [offset, print] of wanted.entries()) {
      const found = position + 1 + there.indexOf(print);
      if (!isOnce(wanted, print) || !isOnce(there, print) || found <= last || taken.has(found)) continue;
      positions.set(row + 1 + offset, found);
      last = found;
    }
  }
}

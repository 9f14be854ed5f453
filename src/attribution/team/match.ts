import { at, type Line } from '../../diff/line-table.ts';
import { matchSequences, UNMATCHED } from '../../diff/patience.ts';
import { FILE_END, FILE_START, type TeamChange, type TeamEdit, type TeamHunk, WITHHELD } from '../../model/team.ts';
import { entry, sum } from '../../util/collections.ts';
import { weightOf } from '../distinctiveness.ts';
import { DISTINCTIVE, UNMISTAKABLE } from '../thresholds.ts';
import { type Cell, placeHunk, type Text, weightOfCells } from './locate.ts';

/** A commit's change to a file, which may be a rebased or squashed form of published ones. */
export interface Rewrite {
  /** The text after it, and each line's fingerprint. */
  lines: readonly Line[];
  prints: readonly string[];
  /** The indexes of the lines that git says it added. */
  added: ReadonlySet<number>;
  /** The fingerprints of those that it removed. */
  removed: ReadonlySet<string>;
  authored: number;
  committed: number;
}

export interface Match {
  /** By index of an added line. */
  edits: Map<number, TeamEdit>;
  /** Names the published lines that landed here, and so cannot land again in a descendant. */
  landed: Set<string>;
}

interface Owner {
  edit: TeamEdit | null;
  key: string;
}

/** An added row of a hunk, and the position of its cell. */
interface Found {
  hunk: TeamHunk;
  offset: number;
  position: number;
}

/** In comparisons of lines: enough to undo a hundred commits from a file of 10,000 lines. */
const MOST_EFFORT = 3_000_000;

/** The lines of the very commit that was published. A line counts only if its fingerprint is the recorded one. */
export function matchOwnCommit(change: TeamChange, printAt: (index: number) => string | undefined): Match {
  const owners = new Map<number, Owner>();
  for (const hunk of change.hunks) {
    for (const [offset, print] of hunk.added.entries()) {
      const there = printAt(hunk.start + offset);
      if (there && (print === there || print === WITHHELD))
        owners.set(hunk.start + offset, ownerOf(change, hunk, offset));
    }
  }
  return matchOf(owners);
}

/** What `matchOwnCommit` would give as `landed`, without the text. */
export function linesOfChange(change: TeamChange): Set<string> {
  return new Set(change.hunks.flatMap((hunk) => hunk.added.map((_, offset) => ownerOf(change, hunk, offset).key)));
}

/**
 * Undoes published changes (given oldest first) from a rewrite, newest first. Each owns the lines it added, and puts
 * back those it removed, so that the one before it finds the text as it left it. The publisher's own typing is undone
 * too, which is what keeps it apart from Claude's lines however alike they are.
 */
export function matchRewrite(
  rewrite: Rewrite,
  published: readonly TeamChange[],
  hasLanded: (key: string) => boolean,
): Match {
  const budget = { effort: MOST_EFFORT };
  const inTime = published.filter((change) => change.authored <= rewrite.committed);
  // A rebase keeps the author time, and makes every later commit of the branch look early enough to be part of it.
  for (const copy of inTime.filter((change) => change.authored === rewrite.authored).reverse()) {
    const owners = undoAll(rewrite, [copy], hasLanded, budget);
    if (owners.size === rewrite.added.size) return matchOf(owners);
    if (budget.effort < 0) break;
  }
  return matchOf(undoAll(rewrite, inTime, hasLanded, budget));
}

function undoAll(
  rewrite: Rewrite,
  changes: TeamChange[],
  hasLanded: (key: string) => boolean,
  budget: { effort: number },
): Map<number, Owner> {
  const whole: Cell[] = [
    { print: FILE_START, index: null, weight: 0 },
    ...rewrite.lines.map((line, index) => ({ print: at(rewrite.prints, index), index, weight: weightOf(line) })),
    { print: FILE_END, index: null, weight: 0 },
  ];
  let text = textOf(whole, budget.effort);
  const owners = new Map<number, Owner>();
  const undone = new Set<string>();
  for (const change of changes.toReversed()) {
    if (text.effort < 0) break;
    const isSpent = (hunk: TeamHunk, offset: number): boolean => {
      const { key, edit } = ownerOf(change, hunk, offset);
      return hasLanded(key) || undone.has(key) || (edit?.time ?? 0) >= rewrite.committed + 1000;
    };
    // An edit that was published again after a rebase is in several changes, and lands only once.
    const hunks = change.hunks.filter(
      (hunk) => hunk.added.length === 0 || hunk.added.some((_, offset) => !isSpent(hunk, offset)),
    );
    const { found, returns, fit } = locate(hunks, text);
    if (fit === 'none') continue;
    const fresh = found.filter(({ hunk, offset }) => !isSpent(hunk, offset));
    for (const { hunk, offset, position } of fresh) {
      const { index, print, weight } = at(text.cells, position);
      const { edit, key } = ownerOf(change, hunk, offset);
      undone.add(key);
      // Where layout is all that the rewrite did to a line, it belongs to whoever had the last hand in that.
      if (index === null || (owners.has(index) && weight > 0 && rewrite.removed.has(print))) continue;
      owners.set(index, { edit: edit && fit === 'partly' ? asGuess(edit) : edit, key });
    }
    text = textOf(undo(text.cells, found, returns), text.effort);
  }
  budget.effort = text.effort;
  // What outlived all undoing was only laid out anew, and written by someone who has published nothing.
  for (const { index, print, weight } of text.cells) {
    const owner = index !== null && weight > 0 && !rewrite.removed.has(print) && owners.get(index);
    if (owner) owners.set(index, { ...owner, edit: null });
  }
  return slideOntoAdded(owners, rewrite);
}

interface Located {
  found: Found[];
  /** For each hunk, the position before which its removed lines go back. */
  returns: Map<TeamHunk, number>;
  fit: 'well' | 'partly' | 'none';
}

function locate(hunks: TeamHunk[], text: Text): Located {
  const { cells } = text;
  const found: Found[] = [];
  const returns = new Map<TeamHunk, number>();
  const taken = new Set<number>();
  let hasNeighbour = false;
  for (const hunk of hunks) {
    const placement = placeHunk(hunk, text);
    const first = hunk.above.length;
    const earlier = found.length;
    for (const offset of hunk.added.keys()) {
      const position = placement.positions.get(first + offset);
      if (position === undefined || position === 0 || position === cells.length - 1 || taken.has(position)) continue;
      taken.add(position);
      found.push({ hunk, offset, position });
    }
    const below = placement.positions.get(first);
    const isGap = hunk.added.length === 0 && below !== undefined && placement.positions.get(first - 1) === below - 1;
    const place = isGap ? below : found[earlier]?.position;
    if (place === undefined) continue;
    returns.set(hunk, place);
    hasNeighbour ||= placement.hasNeighbour;
  }
  const total = sum(hunks, (hunk) => hunk.added.length);
  const weight = weightOfCells(found.map(({ position }) => at(cells, position)));
  // A stray line or two of a branch that was abandoned may well have been typed again.
  const enough = found.length === total ? 0 : DISTINCTIVE;
  const fitsWell = found.length * 2 >= total && weight >= (hasNeighbour ? enough : UNMISTAKABLE);
  return {
    found,
    returns,
    fit: returns.size === 0 ? 'none' : fitsWell ? 'well' : weight >= UNMISTAKABLE ? 'partly' : 'none',
  };
}

function undo(cells: Cell[], found: Found[], returns: Map<TeamHunk, number>): Cell[] {
  const gone = new Set(found.map(({ position }) => position));
  const addedCells = new Map<TeamHunk, Map<number, Cell>>();
  for (const { hunk, offset, position } of found)
    entry(addedCells, hunk, () => new Map()).set(offset, at(cells, position));
  const restored = new Map<number, Cell[]>();
  for (const [hunk, position] of returns) {
    // A line that was only indented anew lives on, so that whoever wrote it can still claim it.
    const relaid = matchSequences(hunk.added, hunk.removed);
    const back = hunk.removed.map((print, offset): Cell => {
      const same = print === WITHHELD ? UNMATCHED : at(relaid, offset);
      return addedCells.get(hunk)?.get(same) ?? { print, index: null, weight: DISTINCTIVE / 2 };
    });
    restored.set(position, [...(restored.get(position) ?? []), ...back]);
  }
  return cells.flatMap((cell, position) => [...(restored.get(position) ?? []), ...(gone.has(position) ? [] : [cell])]);
}

/**
 * A block that starts with the line that follows it can be read one line further down, and git may have chosen one
 * reading for the published commit and the other for its rewrite. Lines that git does not call added are dropped.
 */
function slideOntoAdded(owners: Map<number, Owner>, { prints, added }: Rewrite): Map<number, Owner> {
  for (const step of [1, -1]) {
    const indexes = [...owners.keys()].sort((a, b) => step * (a - b));
    let beyond: number | undefined;
    for (const index of indexes) {
      if (added.has(index) || owners.has(index - step)) continue;
      if (beyond === undefined || step * (beyond - index) <= 0) beyond = index;
      while (owners.has(beyond)) beyond += step;
      if (!added.has(beyond) || prints[beyond] !== prints[index]) continue;
      owners.set(beyond, owners.get(index) as Owner);
      owners.delete(index);
    }
  }
  return new Map([...owners].filter(([index]) => added.has(index)));
}

function textOf(cells: Cell[], effort: number): Text {
  const places = new Map<string, number[]>();
  for (const [position, { print }] of cells.entries()) entry(places, print, () => []).push(position);
  return { cells, places, effort: effort - cells.length };
}

function ownerOf(change: TeamChange, hunk: TeamHunk, offset: number): Owner {
  const edit = at(hunk.edits, offset);
  return { edit, key: `${edit?.time ? `${edit.session} ${edit.time}` : change.authored} ${hunk.added[offset]}` };
}

const guesses = new WeakMap<TeamEdit, TeamEdit>();

function asGuess(edit: TeamEdit): TeamEdit {
  const guess = guesses.get(edit) ?? { ...edit, confidence: 'likely' };
  guesses.set(edit, guess);
  return guess;
}

function matchOf(owners: Map<number, Owner>): Match {
  return {
    edits: new Map([...owners].flatMap(([index, { edit }]) => (edit ? [[index, edit] as const] : []))),
    landed: new Set([...owners.values()].map(({ key }) => key)),
  };
}

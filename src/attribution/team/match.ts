import { at, type Line } from '../../diff/line-table.ts';
import { matchSequences, UNMATCHED } from '../../diff/patience.ts';
import { FILE_END, FILE_START, type TeamChange, type TeamEdit, type TeamHunk, WITHHELD } from '../../model/team.ts';
import { entry, sum } from '../../util/collections.ts';
import { endOfSecond } from '../../util/git-time.ts';
import { weightOf } from '../distinctiveness.ts';
import {
  DISTINCTIVE,
  MAX_LINE_COMPARISONS,
  MIN_FOUND_LINE_SHARE,
  UNMISTAKABLE,
  UNSEEN_LINE_WEIGHT,
} from '../thresholds.ts';
import { locateHunk, type TeamLine, type TeamText, weightOfLines } from './locate.ts';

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
  /** Names the published lines that this change used, which a descendant cannot use again. */
  landed: Set<string>;
}

interface Owner {
  edit: TeamEdit | null;
  key: string;
}

/** An added row of a hunk, and the position of its line. */
interface Found {
  hunk: TeamHunk;
  offset: number;
  position: number;
}

/** The lines of the very commit that was published. A line counts only if its fingerprint is the recorded one. */
export function matchOwnCommit(change: TeamChange, fingerprintAt: (index: number) => string | undefined): Match {
  const owners = new Map<number, Owner>();
  for (const hunk of change.hunks) {
    for (const [offset, fingerprint] of hunk.added.entries()) {
      const there = fingerprintAt(hunk.start + offset);
      if (there && (fingerprint === there || fingerprint === WITHHELD))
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
 * Reverse-applies published changes (given oldest first) to a rewrite, newest first. Each owns what it added, and puts
 * back those it removed, so that the one before it finds the text as it left it. The publisher's own typing is reversed
 * too, which is what keeps it apart from Claude's lines however alike they are.
 */
export function matchRewrite(
  rewrite: Rewrite,
  published: readonly TeamChange[],
  isUsed: (key: string) => boolean,
): Match {
  const budget = { comparisonsLeft: MAX_LINE_COMPARISONS };
  const inTime = published.filter((change) => change.authored <= rewrite.committed);
  // A rebase keeps the author time, and makes every later commit of the branch look early enough to be part of it.
  for (const copy of inTime.filter((change) => change.authored === rewrite.authored).reverse()) {
    const owners = reverseAll(rewrite, [copy], isUsed, budget);
    if (owners.size === rewrite.added.size) return matchOf(owners);
    if (budget.comparisonsLeft < 0) break;
  }
  return matchOf(reverseAll(rewrite, inTime, isUsed, budget));
}

function reverseAll(
  rewrite: Rewrite,
  changes: TeamChange[],
  isUsed: (key: string) => boolean,
  budget: { comparisonsLeft: number },
): Map<number, Owner> {
  const whole: TeamLine[] = [
    { fingerprint: FILE_START, index: null, weight: 0 },
    ...rewrite.lines.map((line, index) => ({ fingerprint: at(rewrite.prints, index), index, weight: weightOf(line) })),
    { fingerprint: FILE_END, index: null, weight: 0 },
  ];
  let text = textOf(whole, budget.comparisonsLeft);
  const owners = new Map<number, Owner>();
  const reversed = new Set<string>();
  const guesses = new Map<TeamEdit, TeamEdit>();
  const asGuess = (edit: TeamEdit): TeamEdit => entry(guesses, edit, () => ({ ...edit, confidence: 'likely' }));
  for (const change of changes.toReversed()) {
    if (text.comparisonsLeft < 0) break;
    const isRowUsed = (hunk: TeamHunk, offset: number): boolean => {
      const { key, edit } = ownerOf(change, hunk, offset);
      return isUsed(key) || reversed.has(key) || (edit?.time ?? 0) >= endOfSecond(rewrite.committed);
    };
    // An edit that was published again after a rebase is in several changes, and is used only once.
    const hunks = change.hunks.filter(
      (hunk) => hunk.added.length === 0 || hunk.added.some((_, offset) => !isRowUsed(hunk, offset)),
    );
    const { found, restoreAt, fit } = locate(hunks, text);
    if (fit === 'none') continue;
    const unused = found.filter(({ hunk, offset }) => !isRowUsed(hunk, offset));
    for (const { hunk, offset, position } of unused) {
      const { index, fingerprint, weight } = at(text.lines, position);
      const { edit, key } = ownerOf(change, hunk, offset);
      reversed.add(key);
      // Where layout is all that the rewrite did to a line, it belongs to whoever had the last hand in that.
      if (index === null || (owners.has(index) && weight > 0 && rewrite.removed.has(fingerprint))) continue;
      owners.set(index, { edit: edit && fit === 'partly' ? asGuess(edit) : edit, key });
    }
    text = textOf(reverseHunks(text.lines, found, restoreAt), text.comparisonsLeft);
  }
  budget.comparisonsLeft = text.comparisonsLeft;
  // What no reversal took out was only laid out anew, and written by someone who has published nothing.
  for (const { index, fingerprint, weight } of text.lines) {
    const owner = index !== null && weight > 0 && !rewrite.removed.has(fingerprint) && owners.get(index);
    if (owner) owners.set(index, { ...owner, edit: null });
  }
  return slideOntoAdded(owners, rewrite);
}

interface Located {
  found: Found[];
  /** For each hunk, the position before which its removed lines go back. */
  restoreAt: Map<TeamHunk, number>;
  fit: 'well' | 'partly' | 'none';
}

function locate(hunks: TeamHunk[], text: TeamText): Located {
  const { lines } = text;
  const found: Found[] = [];
  const restoreAt = new Map<TeamHunk, number>();
  const taken = new Set<number>();
  let hasNeighbour = false;
  for (const hunk of hunks) {
    const location = locateHunk(hunk, text);
    const first = hunk.above.length;
    const earlier = found.length;
    for (const offset of hunk.added.keys()) {
      const position = location.positions.get(first + offset);
      if (position === undefined || position === 0 || position === lines.length - 1 || taken.has(position)) continue;
      taken.add(position);
      found.push({ hunk, offset, position });
    }
    const below = location.positions.get(first);
    const isDeletion =
      hunk.added.length === 0 && below !== undefined && location.positions.get(first - 1) === below - 1;
    const restorePosition = isDeletion ? below : found[earlier]?.position;
    if (restorePosition === undefined) continue;
    restoreAt.set(hunk, restorePosition);
    hasNeighbour ||= location.hasNeighbour;
  }
  const total = sum(hunks, (hunk) => hunk.added.length);
  const weight = weightOfLines(found.map(({ position }) => at(lines, position)));
  // A line or two of a branch that was abandoned may well have been typed again.
  const enough = found.length === total ? 0 : DISTINCTIVE;
  const fitsWell = found.length >= MIN_FOUND_LINE_SHARE * total && weight >= (hasNeighbour ? enough : UNMISTAKABLE);
  return {
    found,
    restoreAt,
    fit: restoreAt.size === 0 ? 'none' : fitsWell ? 'well' : weight >= UNMISTAKABLE ? 'partly' : 'none',
  };
}

function reverseHunks(lines: TeamLine[], found: Found[], restoreAt: Map<TeamHunk, number>): TeamLine[] {
  const gone = new Set(found.map(({ position }) => position));
  const addedLines = new Map<TeamHunk, Map<number, TeamLine>>();
  for (const { hunk, offset, position } of found)
    entry(addedLines, hunk, () => new Map()).set(offset, at(lines, position));
  const restored = new Map<number, TeamLine[]>();
  for (const [hunk, position] of restoreAt) {
    // A line that was only indented anew lives on, so that whoever wrote it can still match it.
    const reindented = matchSequences(hunk.added, hunk.removed);
    const back = hunk.removed.map((fingerprint, offset): TeamLine => {
      const same = fingerprint === WITHHELD ? UNMATCHED : at(reindented, offset);
      return addedLines.get(hunk)?.get(same) ?? { fingerprint, index: null, weight: UNSEEN_LINE_WEIGHT };
    });
    restored.set(position, [...(restored.get(position) ?? []), ...back]);
  }
  return lines.flatMap((line, position) => [...(restored.get(position) ?? []), ...(gone.has(position) ? [] : [line])]);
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

function textOf(lines: TeamLine[], comparisonsLeft: number): TeamText {
  const positionsOf = new Map<string, number[]>();
  for (const [position, { fingerprint }] of lines.entries()) entry(positionsOf, fingerprint, () => []).push(position);
  return { lines, positionsOf, comparisonsLeft: comparisonsLeft - lines.length };
}

function ownerOf(change: TeamChange, hunk: TeamHunk, offset: number): Owner {
  const edit = at(hunk.edits, offset);
  return { edit, key: `${edit?.time ? `${edit.session} ${edit.time}` : change.authored} ${hunk.added[offset]}` };
}

function matchOf(owners: Map<number, Owner>): Match {
  return {
    edits: new Map([...owners].flatMap(([index, { edit }]) => (edit ? [[index, edit] as const] : []))),
    landed: new Set([...owners.values()].map(({ key }) => key)),
  };
}

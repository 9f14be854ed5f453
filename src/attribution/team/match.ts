import { at, type Line } from '../../diff/line-table.ts';
import { matchSequences, UNMATCHED } from '../../diff/patience.ts';
import {
  FILE_END,
  FILE_START,
  NO_MATCHES,
  newestOf,
  type TeamChange,
  type TeamEdit,
  type TeamHunk,
  type TeamMatches,
  WITHHELD,
} from '../../model/team.ts';
import { getOrInsert, groupBy, sum, unique } from '../../util/collections.ts';
import { endOfSecond } from '../../util/git-time.ts';
import { weightOf } from '../distinctiveness.ts';
import {
  DISTINCTIVE,
  MAX_LINE_COMPARISONS,
  MIN_FOUND_LINE_SHARE,
  UNMISTAKABLE,
  UNSEEN_LINE_WEIGHT,
} from '../thresholds.ts';
import { locateHunk, type Owner, type TeamLine, type TeamText, weighTeamLines } from './locate.ts';
import { findRemoversInOwnCommit, findRemoversInRewrite, spreadRemovers } from './removals.ts';

/** A commit's change to a file, which may be a rebased or squashed form of published ones. */
export interface Rewrite {
  /** The text after the change, and each line's fingerprint. */
  lines: readonly Line[];
  fingerprints: readonly string[];
  /** The indexes of the lines that git says the change added. */
  added: ReadonlySet<number>;
  /** The text before the change, its fingerprints if any line was removed, and the indexes of the removed lines. */
  before: readonly string[];
  oldFingerprints: readonly string[];
  removed: readonly number[];
  authored: number;
  committed: number;
}

export interface Match {
  edits: TeamMatches<TeamEdit>;
  /** Names the published lines that this change used, which a descendant cannot use again. */
  usedKeys: Set<string>;
}

interface Reversal {
  /** The owners of the added lines and the removers of the removed lines, each by the line's index. */
  owners: Map<number, Owner>;
  removers: Map<number, Owner>;
  /**
   * The owners and removers of lines that one published change added and another removed, so that the rewrite does not
   * show them.
   */
  cancelled: Owner[];
}

/** An added row of a hunk, and the position of its line. */
interface FoundRow {
  hunk: TeamHunk;
  offset: number;
  position: number;
}

/**
 * Matches the lines of the very commit that was published. A line counts only if its fingerprint is the recorded one.
 */
export function matchOwnCommit(
  change: TeamChange,
  before: readonly string[],
  after: readonly string[],
  fingerprint: (line: string) => string,
): TeamMatches<TeamEdit> {
  const fingerprintAt = (lines: readonly string[], index: number): string | undefined =>
    lines[index] === undefined ? undefined : fingerprint(at(lines, index));
  const added = new Map<number, TeamEdit>();
  for (const hunk of change.hunks) {
    for (const [offset, edit] of hunk.edits.entries()) {
      const there = edit && fingerprintAt(after, hunk.start + offset);
      if (edit && there && [there, WITHHELD].includes(at(hunk.added, offset))) added.set(hunk.start + offset, edit);
    }
  }
  const hasRemovers = change.hunks.some(({ removers }) => removers.some(Boolean));
  const removers = hasRemovers ? findRemoversInOwnCommit(change, (index) => fingerprintAt(before, index)) : new Map();
  const last = change.last === undefined ? newestOf(added.values()) : (change.last ?? undefined);
  return { added, removed: spreadRemovers(removers, before), last };
}

/** Returns the keys of the lines that a published commit itself uses, in the form of `Match.usedKeys`. */
export function listUsedKeys(change: TeamChange): Set<string> {
  const owners = change.hunks.flatMap((hunk) => [
    ...hunk.added.map((_, offset) => ownerOf(change, hunk, offset)),
    ...hunk.removed.map((_, offset) => removerOf(change, hunk, offset)),
  ]);
  return new Set([...owners, wholeOwnerOf(change)].map(({ key }) => key));
}

/**
 * Reverse-applies published changes (given oldest first) to a rewrite, newest first. Each change owns the lines that it
 * added, and puts back the lines that it removed, so that the change before it finds the text as it left it. The
 * publisher's own typing is reversed too, which keeps that typing apart from Claude's lines however alike they are.
 */
export function matchRewrite(
  rewrite: Rewrite,
  published: readonly TeamChange[],
  isUsed: (key: string) => boolean,
): Match {
  const budget = { comparisonsLeft: MAX_LINE_COMPARISONS };
  const inTime = published.filter((change) => change.authored <= rewrite.committed);
  if (rewrite.added.size + rewrite.removed.length === 0) return matchChangeWithoutLines(rewrite, inTime, isUsed);
  // A published change with the same author time is tried alone first. A rebase keeps that time but renews the commit
  // time, so the branch's later commits would seem to be part of the rewrite too.
  for (const copy of inTime.filter((change) => change.authored === rewrite.authored).reverse()) {
    const { owners, removers, cancelled } = reverseAll(rewrite, [copy], isUsed, budget);
    if (owners.size === rewrite.added.size) {
      const others = removers.size < rewrite.removed.length ? reverseAll(rewrite, inTime, isUsed, budget).removers : [];
      return buildMatch(rewrite, { owners, removers: new Map([...others, ...removers]), cancelled }, [copy]);
    }
    if (budget.comparisonsLeft < 0) break;
  }
  return buildMatch(rewrite, reverseAll(rewrite, inTime, isUsed, budget), inTime);
}

/**
 * Matches a change that has no lines, such as a rename or a change to a binary file. Only its author time can show that
 * it is the published one.
 */
function matchChangeWithoutLines(
  { authored }: Rewrite,
  published: TeamChange[],
  isUsed: (key: string) => boolean,
): Match {
  const open = published.filter((change) => change.hunks.length === 0 && !isUsed(wholeOwnerOf(change).key));
  const copy = open.findLast((change) => change.authored === authored);
  const edit = (copy ?? open.at(-1))?.last ?? undefined;
  return {
    edits: { ...NO_MATCHES, last: copy ? edit : edit && { ...edit, confidence: 'likely' } },
    usedKeys: new Set((copy ? [copy] : open).map((change) => wholeOwnerOf(change).key)),
  };
}

function reverseAll(
  rewrite: Rewrite,
  changes: TeamChange[],
  isUsed: (key: string) => boolean,
  budget: TeamText['budget'],
): Reversal {
  const removedFingerprints = new Set(rewrite.removed.map((index) => at(rewrite.oldFingerprints, index)));
  const whole: TeamLine[] = [
    { fingerprint: FILE_START, index: null, weight: 0 },
    ...rewrite.lines.map((line, index) => ({
      fingerprint: at(rewrite.fingerprints, index),
      index,
      weight: weightOf(line),
    })),
    { fingerprint: FILE_END, index: null, weight: 0 },
  ];
  let text = indexLines(whole, budget);
  const owners = new Map<number, Owner>();
  const reversed = new Set<string>();
  const cancelled: Owner[] = [];
  /** Lines that an ancestor added. They are taken out with their hunk, but the text before the rewrite has them. */
  const inherited: TeamLine[] = [];
  const guesses = new Map<TeamEdit, TeamEdit>();
  const asGuess = (edit: TeamEdit): TeamEdit => getOrInsert(guesses, edit, () => ({ ...edit, confidence: 'likely' }));
  const isSpent = ({ key, edit }: Owner): boolean =>
    isUsed(key) || reversed.has(key) || (edit?.time ?? 0) >= endOfSecond(rewrite.committed);
  for (const change of changes.toReversed()) {
    if (budget.comparisonsLeft < 0) break;
    const isRowUsed = (hunk: TeamHunk, offset: number): boolean => isSpent(ownerOf(change, hunk, offset));
    // An edit that was published again after a rebase is in several changes, and is used only once.
    const hunks = change.hunks.filter(
      (hunk) => hunk.added.length === 0 || hunk.added.some((_, offset) => !isRowUsed(hunk, offset)),
    );
    const { found, restoreAt, fit } = locateHunks(hunks, text);
    if (fit === 'none') continue;
    const rate = (owner: Owner): Owner =>
      owner.edit && fit === 'partly' ? { ...owner, edit: asGuess(owner.edit) } : owner;
    const byUse = groupBy(found, ({ hunk, offset }) => isRowUsed(hunk, offset));
    const unused = byUse.get(false) ?? [];
    for (const { position } of byUse.get(true) ?? []) inherited.push(at(text.lines, position));
    for (const { hunk, offset, position } of unused) {
      const { index, fingerprint, weight, remover } = at(text.lines, position);
      const owner = ownerOf(change, hunk, offset);
      reversed.add(owner.key);
      if (index === null && remover) cancelled.push(owner, remover);
      // If the rewrite changed only a line's layout, the line belongs to whoever changed that layout last.
      if (index === null || (owners.has(index) && weight > 0 && removedFingerprints.has(fingerprint))) continue;
      owners.set(index, rate(owner));
    }
    const removerAt = (hunk: TeamHunk, offset: number): Owner | undefined => {
      const remover = removerOf(change, hunk, offset);
      return isSpent(remover) ? undefined : rate(remover);
    };
    text = indexLines(reverseHunks(text.lines, found, restoreAt, removerAt), budget);
  }
  // A line that no reversal took out was only reformatted by these changes, and its writer has published nothing.
  for (const { index, fingerprint, weight } of text.lines) {
    const owner = index !== null && weight > 0 && !removedFingerprints.has(fingerprint) && owners.get(index);
    if (owner) owners.set(index, { ...owner, edit: null });
  }
  return {
    owners: slideOntoAdded(owners, rewrite),
    removers: findRemoversInRewrite(text.lines, inherited, rewrite.oldFingerprints, rewrite.removed),
    cancelled,
  };
}

interface Located {
  found: FoundRow[];
  /** For each hunk, the position before which its removed lines go back. */
  restoreAt: Map<TeamHunk, number>;
  fit: 'well' | 'partly' | 'none';
}

function locateHunks(hunks: TeamHunk[], text: TeamText): Located {
  const { lines } = text;
  const found: FoundRow[] = [];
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
  const weight = weighTeamLines(found.map(({ position }) => at(lines, position)));
  // A line or two of a branch that was abandoned may well have been typed again.
  const enough = found.length === total ? 0 : DISTINCTIVE;
  const fitsWell = found.length >= MIN_FOUND_LINE_SHARE * total && weight >= (hasNeighbour ? enough : UNMISTAKABLE);
  return {
    found,
    restoreAt,
    fit: restoreAt.size === 0 ? 'none' : fitsWell ? 'well' : weight >= UNMISTAKABLE ? 'partly' : 'none',
  };
}

function reverseHunks(
  lines: TeamLine[],
  found: FoundRow[],
  restoreAt: Map<TeamHunk, number>,
  removerAt: (hunk: TeamHunk, offset: number) => Owner | undefined,
): TeamLine[] {
  const gone = new Set(found.map(({ position }) => position));
  const addedLines = new Map<TeamHunk, Map<number, TeamLine>>();
  for (const { hunk, offset, position } of found)
    getOrInsert(addedLines, hunk, () => new Map()).set(offset, at(lines, position));
  const restored = new Map<number, TeamLine[]>();
  for (const [hunk, position] of restoreAt) {
    // A line that was only indented anew lives on, so that whoever wrote it can still match it.
    const reindented = matchSequences(hunk.added, hunk.removed);
    const back = hunk.removed.map((fingerprint, offset): TeamLine => {
      const same = fingerprint === WITHHELD ? UNMATCHED : at(reindented, offset);
      const line = addedLines.get(hunk)?.get(same) ?? { fingerprint, index: null, weight: UNSEEN_LINE_WEIGHT };
      return { ...line, remover: removerAt(hunk, offset) };
    });
    restored.set(position, [...(restored.get(position) ?? []), ...back]);
  }
  return lines.flatMap((line, position) => [...(restored.get(position) ?? []), ...(gone.has(position) ? [] : [line])]);
}

/**
 * Moves owners onto the lines that git calls added, and drops the owners of all other lines. A block that starts with
 * the same line as the one after it can be read one line further down, and git may read the published commit one way
 * and its rewrite the other.
 */
function slideOntoAdded(owners: Map<number, Owner>, { fingerprints, added }: Rewrite): Map<number, Owner> {
  for (const step of [1, -1]) {
    const indexes = [...owners.keys()].sort((a, b) => step * (a - b));
    let beyond: number | undefined;
    for (const index of indexes) {
      if (added.has(index) || owners.has(index - step)) continue;
      if (beyond === undefined || step * (beyond - index) <= 0) beyond = index;
      while (owners.has(beyond)) beyond += step;
      if (!added.has(beyond) || fingerprints[beyond] !== fingerprints[index]) continue;
      owners.set(beyond, owners.get(index) as Owner);
      owners.delete(index);
    }
  }
  return new Map([...owners].filter(([index]) => added.has(index)));
}

function indexLines(lines: TeamLine[], budget: TeamText['budget']): TeamText {
  budget.comparisonsLeft -= lines.length;
  return { lines, positionsOf: groupBy(lines.keys(), (position) => at(lines, position).fingerprint), budget };
}

function ownerOf(change: TeamChange, hunk: TeamHunk, offset: number): Owner {
  return makeOwner(change, at(hunk.edits, offset), at(hunk.added, offset));
}

function removerOf(change: TeamChange, hunk: TeamHunk, offset: number): Owner {
  return makeOwner(change, at(hunk.removers, offset), `-${hunk.removed[offset]}`);
}

function wholeOwnerOf(change: TeamChange): Owner {
  return makeOwner(change, change.last ?? null, '*');
}

function makeOwner(change: TeamChange, edit: TeamEdit | null, what: string): Owner {
  return { edit, key: `${edit?.time ? `${edit.session} ${edit.time}` : change.authored} ${what}`, change };
}

function buildMatch(rewrite: Rewrite, { owners, removers, cancelled }: Reversal, published: TeamChange[]): Match {
  const added = new Map([...owners].flatMap(([index, { edit }]) => (edit ? [[index, edit] as const] : [])));
  const removed = spreadRemovers(new Map([...removers].map(([index, { edit }]) => [index, edit])), rewrite.before);
  const all = [...owners.values(), ...removers.values()];
  const last = findLastEdit(all, rewrite.added.size + rewrite.removed.length, published);
  return { edits: { added, removed, last }, usedKeys: new Set([...all, ...cancelled].map(({ key }) => key)) };
}

/**
 * Returns the edit that came last in a rewrite which added and removed `size` lines. `owners` are those of the matched
 * lines.
 */
function findLastEdit(owners: Owner[], size: number, published: TeamChange[]): TeamEdit | undefined {
  const newest = newestOf(owners.flatMap(({ edit }) => edit ?? []));
  if (published.every(({ last }) => last === undefined)) return newest;
  if (owners.length < size) return undefined;
  const [only, ...others] = unique(owners.map(({ change }) => change));
  const isCopy =
    others.length === 0 && size === sum(only?.hunks ?? [], (hunk) => hunk.added.length + hunk.removed.length);
  if (isCopy && only?.last !== undefined) return only.last ?? undefined;
  // As on the publisher's machine, a person may have been last unless edits explain all of the change.
  return owners.every(({ edit }) => edit && edit.actor !== 'mixed') ? newest : undefined;
}

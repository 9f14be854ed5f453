import { similarity } from '../../../attribution/similarity.ts';
import type { Line } from '../../../diff/line-table.ts';
import { diffRangesOf, matchIds, UNMATCHED } from '../../../diff/patience.ts';
import { concat } from '../../../util/collections.ts';

/** Why a piece of a session's work cannot be backed out. */
export type Obstacle = 'guess' | 'altered' | 'inexact' | 'merge';

/** A line that the file has, or once had. */
export interface WovenLine {
  line: Line;
  /** With its line ending; each character is a byte. Null when they are not known exactly. */
  bytes: string | null;
  /** It is on disk, or the session removed it, or someone else did. */
  kind: 'disk' | 'removed' | 'gone';
  /** It is in the version of the file that is being looked at. */
  isInView: boolean;
  /** A replacement has it as one of its added lines. */
  isUndone?: boolean;
  /** For a removed line: that the session removed it is a guess. */
  isGuess?: boolean;
  /** It once ended the file, with no newline. */
  wasUnterminated?: boolean;
}

/** One stretch of lines that the session put in the place of others. Either side may be empty. */
export interface Replacement {
  /** Null for a line that someone had changed again before the next commit. */
  added: (WovenLine | null)[];
  removed: WovenLine[];
  /** For each removed line that has one, the index of the added line that took its place. */
  successors: Map<WovenLine, number>;
  /** The lines on each side, where they are known. */
  neighbours: [WovenLine | undefined, WovenLine | undefined];
}

/** Comparing every removed line with every added one takes too long beyond this. */
const MAX_COMPARISONS = 250_000;

/** All the lines that a file has had, in one order, so that a line which returns finds its place among later ones. */
export class Weave {
  lines: WovenLine[];

  constructor(onDisk: readonly WovenLine[]) {
    this.lines = [...onDisk];
  }

  get view(): WovenLine[] {
    return this.lines.filter((one) => one.isInView);
  }

  /** Looks at an earlier version. Its lines that someone has removed since are woven in beside what replaced them. */
  show(version: readonly Pick<WovenLine, 'line' | 'bytes'>[]): void {
    const standing = this.lines.filter((one) => one.kind !== 'gone' && !one.isUndone);
    const matches = alignLines(standing, version);
    for (const one of this.lines) one.isInView = false;
    for (const match of matches) if (match !== UNMATCHED) (standing[match] as WovenLine).isInView = true;
    const following = new Map<WovenLine | undefined, WovenLine[]>();
    for (const [oldStart, oldEnd, start, end] of diffRangesOf(matches, standing.length)) {
      for (const [offset, { line, bytes }] of version.slice(start, end).entries()) {
        const previous = standing[Math.min(oldStart + offset, oldEnd - 1)];
        if (!following.has(previous)) following.set(previous, []);
        following.get(previous)?.push({ line, bytes, kind: 'gone', isInView: true });
      }
    }
    this.lines = concat([
      following.get(undefined) ?? [],
      ...this.lines.map((one) => [one, ...(following.get(one) ?? [])]),
    ]);
  }

  /** Takes `added` out of the view and puts `removed` there, each before the line that took its place. */
  undo(
    added: { line: Line; woven: WovenLine | null }[],
    removed: WovenLine[],
    neighbours: Replacement['neighbours'],
  ): Replacement {
    const successors = pairLines(
      removed,
      added.map(({ line }) => line),
    );
    const first = added.find(({ woven }) => woven)?.woven;
    const [previous, next] = neighbours;
    const placeOf = (one: WovenLine): number => this.lines.indexOf(one);
    let place = first ? placeOf(first) : previous ? placeOf(previous) + 1 : next ? placeOf(next) : 0;
    for (const one of removed) {
      const successor = added[successors.get(one) ?? -1]?.woven;
      if (successor) place = Math.max(place, placeOf(successor));
      this.lines.splice(place++, 0, one);
    }
    for (const { woven } of added) if (woven) Object.assign(woven, { isInView: false, isUndone: true });
    return { added: added.map(({ woven }) => woven), removed, successors, neighbours };
  }
}

/** For each of `after`, its index in `before` or UNMATCHED. Layout does not count. */
export function alignLines(before: readonly { line: Line }[], after: readonly { line: Line }[]): Int32Array {
  const idOf = ({ line }: { line: Line }): number => line.id;
  return matchIds(before.map(idOf), after.map(idOf));
}

function pairLines(removed: readonly WovenLine[], added: readonly Line[]): Map<WovenLine, number> {
  const pairs = new Map<WovenLine, number>();
  if (removed.length * added.length > MAX_COMPARISONS) return pairs;
  let from = 0;
  for (const one of removed) {
    let [best, bestScore] = [-1, 0];
    for (let index = from; index < added.length; index++) {
      const line = added[index] as Line;
      const score = line.hasWords && line.id === one.line.id ? 1 : similarity(one.line, line);
      if (score > bestScore) [best, bestScore] = [index, score];
    }
    if (best < 0) continue;
    pairs.set(one, best);
    from = best + 1;
  }
  return pairs;
}

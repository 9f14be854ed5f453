import { findDiffRanges, UNMATCHED } from '../../../diff/patience.ts';
import type { Edit } from '../../../model/edit.ts';
import type { Verdict } from '../../../model/verdict.ts';
import type { VersionLine } from './versions.ts';

/** Why a block cannot simply be backed out. */
export interface Obstacle {
  reason: 'built-on' | 'guess' | 'inexact' | 'merge';
  /** A line of the block that someone has changed or removed. */
  gone?: string;
  /** Who changed or removed that line, if it happened before the next commit. */
  by?: Verdict;
}

export interface DraftLine extends VersionLine {
  /** The line's index in the version that the draft began with. A line that was put back has none. */
  index?: number;
  /** The edit from whose stored text the line was put back. */
  removedBy?: Edit;
  isInexact?: boolean;
  obstacle?: Obstacle;
}

/** The lines from `start` up to `end` of a text, and the lines that stood there without the session's work. */
export interface Block {
  start: number;
  end: number;
  restored: DraftLine[];
  obstacle?: Obstacle;
}

/**
 * A version of a file from which blocks are taken out one after another. A block with an obstacle is taken out too,
 * along with other people's lines in it, so that older blocks can still be found. Every line that such a block removes
 * or restores inherits the obstacle.
 */
export class Draft {
  lines: DraftLine[];
  readonly #original: readonly DraftLine[];

  constructor(lines: readonly VersionLine[]) {
    this.#original = lines.map(({ line, bytes }, index) => ({ line, bytes, index }));
    this.lines = [...this.#original];
  }

  undo({ start, end, restored, obstacle }: Block): void {
    const taken = this.lines.slice(start, end);
    const inherited = obstacle ?? taken.find((one) => one.obstacle)?.obstacle;
    if (inherited) for (const one of [...taken, ...restored]) one.obstacle ??= inherited;
    this.lines = this.lines.slice(0, start).concat(restored, this.lines.slice(end));
  }

  /** Finds where the draft differs from the version that it began with. Blocks that touch have become one. */
  findBlocks(): Block[] {
    const matches = Int32Array.from(this.lines, ({ index }) => index ?? UNMATCHED);
    return findDiffRanges(matches, this.#original.length).flatMap(([start, end, from, to]) => {
      const [taken, restored] = [this.#original.slice(start, end), this.lines.slice(from, to)];
      if (taken.length === restored.length && taken.every(({ bytes }, at) => bytes === restored[at]?.bytes)) return [];
      const obstacles = [...taken, ...restored].flatMap(({ obstacle }) => obstacle ?? []);
      if (restored.some(({ isInexact }) => isInexact)) obstacles.push({ reason: 'inexact' });
      return { start, end, restored, obstacle: obstacles.find(({ reason }) => reason === 'built-on') ?? obstacles[0] };
    });
  }
}

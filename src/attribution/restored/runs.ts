// Owners follow the text: lines that a file lost and that come back belong to whoever had them.

import { at, idsOf, type Line } from '../../diff/line-table.ts';
import type { Confidence } from '../../model/verdict.ts';
import { groupBy, maxBy } from '../../util/collections.ts';
import { totalWeight, weightOf } from '../distinctiveness.ts';
import { MIN_RESTORED_LINE_WEIGHT, UNMISTAKABLE } from '../thresholds.ts';

/** Lines of a changed text that stand one after the other in some lost text too. Indexes are from 0. */
export interface RestoredRun {
  start: number;
  sourceStart: number;
  length: number;
  confidence: Confidence;
}

/**
 * Rates how sure it is that lines which are back were restored. Returns undefined when someone may well have typed them
 * again.
 */
export function rateRestoring(lines: readonly Line[]): Confidence | undefined {
  const weighty = lines.filter((line) => weightOf(line) > 0);
  const weight = totalWeight(weighty);
  if (weighty.length > 1) return weight >= UNMISTAKABLE ? 'certain' : undefined;
  return weight >= MIN_RESTORED_LINE_WEIGHT ? 'likely' : undefined;
}

/** Looks for lost text in what one change added. */
export class RestoredRunFinder {
  /**
   * Maps a line id to the indexes of the lines that have weight and are new to the file. Only such lines anchor a run.
   */
  readonly newLines: ReadonlyMap<number, number[]>;
  readonly #after: readonly Line[];

  constructor(before: readonly Line[], after: readonly Line[]) {
    const idsBefore = new Set(idsOf(before));
    const isNew = (index: number): boolean => !idsBefore.has(at(after, index).id) && weightOf(at(after, index)) > 0;
    this.newLines = groupBy([...after.keys()].filter(isNew), (index) => at(after, index).id);
    this.#after = after;
  }

  /**
   * Finds the runs that come from `source`. `rate` is given the indexes in `source` of a run's anchors, and decides
   * whether the run counts.
   */
  findRuns(source: readonly Line[], rate: (anchors: number[]) => Confidence | undefined): RestoredRun[] {
    const inSource = groupBy(
      [...source.keys()].filter((index) => this.newLines.has(at(source, index).id)),
      (index) => at(source, index).id,
    );
    // If a line came back more or less often than the source has it, nothing says which occurrence is the restored one.
    for (const [id, indexes] of inSource) if (this.newLines.get(id)?.length !== indexes.length) inSource.delete(id);
    const seeds = [...inSource.keys()].flatMap((id) => this.newLines.get(id) ?? []).sort((a, b) => a - b);
    const runs: RestoredRun[] = [];
    let end = 0;
    for (const seed of seeds) {
      if (seed < end) continue;
      const tries = (inSource.get(at(this.#after, seed).id) ?? []).map((index) => this.#extend(source, index, seed));
      const run = maxBy(tries, ({ length }) => length) as Omit<RestoredRun, 'confidence'>;
      end = run.start + run.length;
      const indexes = Array.from({ length: run.length }, (_, step) => run.sourceStart + step);
      const confidence = rate(indexes.filter((index) => inSource.has(at(source, index).id)));
      if (confidence) runs.push({ ...run, confidence });
    }
    return runs;
  }

  #extend(source: readonly Line[], sourceIndex: number, index: number): Omit<RestoredRun, 'confidence'> {
    const isEqual = (step: number): boolean =>
      sourceIndex + step in source && at(source, sourceIndex + step).id === this.#after[index + step]?.id;
    let [first, end] = [0, 1];
    while (isEqual(first - 1)) first--;
    while (isEqual(end)) end++;
    return { start: index + first, sourceStart: sourceIndex + first, length: end - first };
  }
}

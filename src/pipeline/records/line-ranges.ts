// `why` and `-L` ask about a few lines, which the record of the whole file can often answer.
import type { Target } from '../../snapshot/targets.ts';
import { type Blaming, type FileAnswer, readRecord } from './file-records.ts';

/**
 * Takes the lines that a question asks about from the record of the whole file. Returns null if that record is missing
 * or out of date, or if git has to work out which lines are meant.
 */
export async function pickFromWholeFile(blaming: Blaming, target: Target): Promise<FileAnswer | null> {
  const { options } = blaming;
  if (options.ranges.length === 0) return null;
  const { answer, inputs } = await readRecord({ ...blaming, options: { ...options, ranges: [] } }, target);
  const lines = answer && !inputs?.dependsOnQuestion && pickByNumbers(answer.lines, options.ranges);
  return lines ? { ...answer, lines } : null;
}

/** Picks from all the lines of a file. Returns null unless each range is two line numbers in order, inside the file. */
export function pickByNumbers<Line>(lines: readonly Line[], ranges: readonly string[]): Line[] | null {
  const spans = ranges.map((range) => {
    const [, first = 0, last = 0] = /^(\d+),(\d+)$/.exec(range)?.map(Number) ?? [];
    return { first, last };
  });
  if (!spans.every(({ first, last }) => 0 < first && first <= last && last <= lines.length)) return null;
  return lines.filter((_, index) => spans.some(({ first, last }) => first <= index + 1 && index < last));
}

// `why` and `-L` ask about a few lines, which the record of the whole file can often answer.
import type { Target } from '../../snapshot/targets.ts';
import { type Blaming, type FileAnswer, readRecord } from './file-records.ts';

/**
 * Takes the lines that a question asks about from the record of the whole file. Returns null if that record is missing
 * or out of date, or if git has to work out which lines are meant.
 */
export async function pickFromWholeFile(blaming: Blaming, target: Target): Promise<FileAnswer | null> {
  const { options } = blaming;
  const spans = options.ranges.map((range) => /^(\d+),(\d+)$/.exec(range)?.slice(1).map(Number) ?? []);
  if (spans.length === 0 || !spans.every(([first = 0, last = 0]) => 0 < first && first <= last)) return null;
  const { answer, inputs } = await readRecord({ ...blaming, options: { ...options, ranges: [] } }, target);
  if (!answer || !inputs || inputs.dependsOnQuestion) return null;
  if (spans.some(([, last = 0]) => last > answer.lines.length)) return null;
  const isAsked = (number: number): boolean => spans.some(([first = 0, last = 0]) => first <= number && number <= last);
  return { ...answer, lines: answer.lines.filter(({ number }) => isAsked(number)) };
}

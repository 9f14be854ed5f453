import { type Contribution, contributorOf } from '../model/contributors.ts';
import type { Verdict } from '../model/verdict.ts';
import { groupBy, maxBy, unique } from '../util/collections.ts';
import { purposeOf, type Words } from './reasons.ts';

/** Most lines first. `verdicts` has one item for each line. */
export function contributorsOf(words: Words, verdicts: readonly Verdict[]): Contribution[] {
  const keys = new Map(unique(verdicts).map((verdict) => [verdict, contributorOf(verdict).key]));
  const contributors = [...groupBy(verdicts, (verdict) => keys.get(verdict)).values()].map((group): Contribution => {
    const verdict = maxBy(group, ({ time }) => time) as Verdict;
    const turn = largestGroup(group, ({ edit, shared }) => edit?.prompt ?? shared?.prompt);
    const [typical = verdict] = largestGroup(turn, ({ edit }) => edit?.id);
    return { verdict, lines: group.length, prompt: purposeOf(words, typical) };
  });
  return contributors.sort((a, b) => b.lines - a.lines || b.verdict.time - a.verdict.time);
}

function largestGroup(verdicts: readonly Verdict[], keyOf: (verdict: Verdict) => unknown): Verdict[] {
  return maxBy(groupBy(verdicts, keyOf).values(), ({ length }) => length) ?? [];
}

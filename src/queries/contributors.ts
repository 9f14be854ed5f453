import { type Contribution, contributorOf, sessionKey } from '../model/contributors.ts';
import type { Verdict } from '../model/verdict.ts';
import { groupBy, maxBy, unique } from '../util/collections.ts';
import { findPurposes, type Words } from './reasons.ts';

/**
 * Groups verdicts by contributor, most lines first. `verdicts` has one item for each line. Only the first `purposes`
 * contributors get a purpose, which takes reading their prompts. With `bySession`, a session's guessed and mixed lines
 * count with its proven ones.
 */
export function rankContributors(
  words: Words,
  verdicts: readonly Verdict[],
  { purposes = Number.POSITIVE_INFINITY, bySession = false } = {},
): Contribution[] {
  const keys = new Map(unique(verdicts).map((one) => [one, bySession ? sessionKey(one) : contributorOf(one).key]));
  const groups = [...groupBy(verdicts, (verdict) => keys.get(verdict)).values()].map((group) => {
    const proven = bySession ? group.filter(({ confidence }) => confidence === 'certain') : [];
    return { group, verdict: maxBy(proven.length ? proven : group, ({ time }) => time) as Verdict };
  });
  groups.sort((a, b) => b.group.length - a.group.length || b.verdict.time - a.verdict.time);
  const typical = groups.slice(0, purposes).map(({ group, verdict }) => {
    const turn = findLargestGroup(group, ({ edit, shared }) => edit?.prompt ?? shared?.prompt);
    return findLargestGroup(turn, ({ edit }) => edit?.id)[0] ?? verdict;
  });
  const found = findPurposes(words, typical);
  return groups.map(({ group, verdict }, index) => ({
    verdict,
    lines: group.length,
    prompt: found.get(typical[index] as Verdict) ?? null,
  }));
}

function findLargestGroup(verdicts: readonly Verdict[], keyOf: (verdict: Verdict) => unknown): Verdict[] {
  return maxBy(groupBy(verdicts, keyOf).values(), ({ length }) => length) ?? [];
}

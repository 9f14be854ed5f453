import { agentName } from '../model/agent.ts';
import {
  countVerdicts,
  listAgentVerdicts,
  listDistinctVerdicts,
  type TouchedFile,
  verdictsOf,
} from '../model/contributors.ts';
import { isGuess, isUnrecorded, splitGenerated, type Tally, tally, tallyAmounts } from '../model/tally.ts';
import type { Verdict } from '../model/verdict.ts';
import { groupBy, unique } from '../util/collections.ts';
import { count, grouped } from '../util/numbers.ts';
import { describeGenerated, listShares, type Share } from './shares.ts';
import { oneLine } from './text.ts';

export type CountedFiles = readonly { generated: boolean; lines: readonly { verdict: Verdict }[] }[];

export function tallyFiles(files: CountedFiles): Tally {
  return tallyAmounts(files.flatMap(({ lines }) => [...countVerdicts(lines)]));
}

/** Tallies the lines that a headline counts, which leaves generated files out. */
export function tallyForHeadline(files: CountedFiles): Tally {
  return tallyFiles(splitGenerated(files).counted);
}

/** Describes the generated files that a headline leaves out. Returns null if there are none. */
export function describeLeftOut(files: CountedFiles, noun?: string): string | null {
  return describeGenerated(
    splitGenerated(files).apart.map((file) => tallyFiles([file])),
    noun,
  );
}

/**
 * Lists the shares of those who added or removed lines of these files, or changed a file that has no lines to count.
 */
export function listSharesOfChanges(files: readonly TouchedFile[]): Share[] {
  const others = files.flatMap(({ lines, removed = [], wholeChanges = [], lastTouched }) =>
    lines.length + removed.length ? removed : [...wholeChanges, lastTouched],
  );
  return listShares(tally([...verdictsOf(files), ...others]));
}

/**
 * Returns a text such as "Claude touched 3 of 5 files and probably 1 more, Codex 2". The text never rules out that an
 * agent touched a file with unrecorded lines.
 */
export function describeTouches(files: readonly TouchedFile[], noun = 'file'): string {
  const touches = files.flatMap((file) => [...groupBy(listAgentVerdicts(file), (one) => oneLine(agentName(one)))]);
  const mayBeMore = listDistinctVerdicts(files.filter((file) => listAgentVerdicts(file).length === 0)).some(
    isUnrecorded,
  );
  const all = count(files.length, noun);
  if (touches.length === 0)
    return mayBeMore ? `${all}, with too little evidence to say what Claude touched` : `Claude touched 0 of ${all}`;
  const clauses = unique(touches.map(([name]) => name))
    .sort()
    .map((name, index) => {
      const own = touches.filter(([other]) => other === name);
      const guessed = own.filter(([, verdicts]) => verdicts.every(isGuess)).length;
      const proven = own.length - guessed;
      const amount = grouped(proven || guessed);
      const what = index ? amount : `touched ${mayBeMore && !guessed ? 'at least ' : ''}${amount} of ${all}`;
      return `${name} ${proven ? '' : 'probably '}${what}${proven && guessed ? ` and probably ${grouped(guessed)} more` : ''}`;
    });
  return clauses.join(', ');
}

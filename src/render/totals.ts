import { agentName, isOtherAgent } from '../model/agent.ts';
import { agentVerdicts, type TouchedFile, verdictsOf } from '../model/contributors.ts';
import { isGuess, type Party, splitGenerated, type Tally, tally } from '../model/tally.ts';
import type { Verdict } from '../model/verdict.ts';
import { groupBy, unique } from '../util/collections.ts';
import { describeLimits, partiesIn } from './shares.ts';
import { count, grouped, oneLine } from './text.ts';

export type CountedFiles = readonly { generated: boolean; lines: readonly { verdict: Verdict }[] }[];

export function tallyFiles(files: CountedFiles): Tally {
  return tally(verdictsOf(files));
}

/** The tally behind a headline, which leaves generated files out. */
export function headlineTally(files: CountedFiles): Tally {
  return tallyFiles(splitGenerated(files).counted);
}

/** Sentences on what a headline's shares rest on and leave out. */
export function caveats(files: CountedFiles, noun?: string): string[] {
  const generated = splitGenerated(files).apart.map((file) => tallyFiles([file]));
  return describeLimits(headlineTally(files), generated, noun);
}

/** Those that added or removed lines of these files, and the agents that touched one in any way. */
export function partiesOfChanges(files: readonly TouchedFile[]): Party[] {
  const others = files.flatMap((file) => [...(file.removed ?? []), ...agentVerdicts(file).filter(isOtherAgent)]);
  return partiesIn(tally([...verdictsOf(files), ...others]));
}

/** "Claude touched 3 of 5 files (1 guessed), Codex 2". */
export function touchedFiles(files: readonly TouchedFile[], noun = 'file'): string {
  const touches = files.flatMap((file) => [...groupBy(agentVerdicts(file), (one) => oneLine(agentName(one)))]);
  const names = unique(touches.map(([name]) => name)).sort();
  return (names.length ? names : ['Claude'])
    .map((name, index) => {
      const own = touches.filter(([other]) => other === name);
      const guessed = own.filter(([, verdicts]) => verdicts.every(isGuess)).length;
      const amount = index ? grouped(own.length) : `touched ${grouped(own.length)} of ${count(files.length, noun)}`;
      return `${name} ${amount}${guessed ? ` (${grouped(guessed)} guessed)` : ''}`;
    })
    .join(', ');
}

import { claudeVerdicts, verdictsOf } from '../model/contributors.ts';
import { isGuess, splitGenerated, type Tally, tally } from '../model/tally.ts';
import { ACTORS, type Actor, type Verdict } from '../model/verdict.ts';
import { sum } from '../util/collections.ts';
import { percent, percents } from './percent.ts';
import { count, grouped } from './text.ts';
import { ACTOR_WORDS } from './who.ts';

type Files = Parameters<typeof splitGenerated>[0];

/** The tally behind a headline, which leaves generated files out. */
export function headlineTally(files: Files): Tally {
  return tally(verdictsOf(splitGenerated(files).counted));
}

/** "Claude 17% + 22%? · people 61%", leaving out actors with no lines. */
export function shares(counts: Tally): string {
  return ACTORS.filter((actor) => counts.lines[actor] > 0)
    .map((actor) => `${ACTOR_WORDS[actor]} ${shareOf(counts, [actor])}`)
    .join(' · ');
}

/** "17% + 22%?": the part that is proven to be these actors', and the part that is guessed. */
export function shareOf({ total, lines, guessed }: Tally, actors: readonly Actor[]): string {
  const guesses = sum(actors, (actor) => guessed[actor]);
  return percents(sum(actors, (actor) => lines[actor]) - guesses, guesses, total);
}

/** "+5 +2? −3": the lines that these actors added and removed, with guesses apart. */
export function plusAndMinus(added: readonly Verdict[], removed: readonly Verdict[], actors: readonly Actor[]): string {
  const signed = (sign: string, verdicts: readonly Verdict[]): (string | 0)[] => {
    const { lines, guessed } = tally(verdicts);
    const guesses = sum(actors, (actor) => guessed[actor]);
    const proven = sum(actors, (actor) => lines[actor]) - guesses;
    return [proven && sign + grouped(proven), guesses && `${sign}${grouped(guesses)}?`];
  };
  return [...signed('+', added), ...signed('−', removed)].filter(Boolean).join(' ');
}

/** "Claude touched 3 of 5 files (1 guessed)". */
export function touchedFiles(files: readonly Parameters<typeof claudeVerdicts>[0][], noun = 'file'): string {
  const touched = files.map(claudeVerdicts).filter((verdicts) => verdicts.length);
  const guessed = touched.filter((verdicts) => verdicts.every(isGuess)).length;
  const note = guessed ? ` (${grouped(guessed)} guessed)` : '';
  return `Claude touched ${grouped(touched.length)} of ${count(files.length, noun)}${note}`;
}

/** Sentences on what a headline's shares rest on and leave out. */
export function caveats(files: Files, noun = 'line'): string[] {
  const { uncovered, lines } = headlineTally(files);
  const { apart } = splitGenerated(files);
  const generated = tally(verdictsOf(apart));
  const notes = [
    uncovered > 0 &&
      `No evidence covers ${grouped(uncovered)} of people's ${count(lines.human, noun)} (${percent(uncovered, lines.human)}).`,
    generated.total > 0 &&
      `Left out of the shares: ${count(generated.total, noun)} in ${count(apart.length, 'generated file')} (${shares(generated)}).`,
  ];
  return notes.filter((note) => note !== false);
}

export function totalsJson(files: Files): Record<string, unknown> {
  const countsOf = (generated: boolean): Omit<Tally, 'total'> => {
    const { lines, guessed, uncovered } = tally(verdictsOf(files.filter((file) => file.generated === generated)));
    return { lines, guessed, uncovered };
  };
  return { ...countsOf(false), generated: countsOf(true) };
}

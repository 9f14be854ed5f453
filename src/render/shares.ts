// The names and figures of shares, for the terminal, Markdown, the editors and the page's script alike.
import { linesIn, type Party, type Tally } from '../model/tally.ts';
import { ACTORS, type Actor } from '../model/verdict.ts';
import { unique } from '../util/collections.ts';
import { count, grouped, percent } from './numbers.ts';

/** Each actor's name inside a sentence, and above a column. */
const NAMES: Record<Actor, { word: string; title: string }> = {
  claude: { word: 'Claude', title: 'Claude' },
  mixed: { word: 'mixed', title: 'Mixed' },
  human: { word: 'people', title: 'People' },
  bot: { word: 'bots', title: 'Bots' },
  unknown: { word: 'unknown', title: 'Unknown' },
};

export function partyName(party: Party, form: 'word' | 'title' = 'word'): string {
  return NAMES[party as Actor]?.[form] ?? party.replace('agent:', '');
}

export function otherAgentsIn(counts: Tally): Party[] {
  return unique(counts.flatMap(({ actor, party }) => (party === actor ? [] : party))).sort();
}

/** The parties that have lines, and those that are `always` shown, in the order of their columns. */
export function partiesIn(counts: Tally, always: readonly Party[] = ['claude', 'human']): Party[] {
  return ACTORS.flatMap((actor) => (actor === 'human' ? [...otherAgentsIn(counts), actor] : actor)).filter(
    (party) => always.includes(party) || counts.some((part) => part.party === party),
  );
}

export function only(counts: Tally, ...parties: Party[]): Tally {
  return counts.filter(({ party }) => parties.includes(party));
}

/** The lines that are proven and those that are guessed, as ["12", "30?"]. An amount of none is left out. */
export function amounts(counts: Tally, spell: (lines: number) => string = grouped): string[] {
  const guessed = linesIn(counts, ({ isGuess }) => isGuess);
  const proven = linesIn(counts) - guessed;
  return [...(proven ? [spell(proven)] : []), ...(guessed ? [`${spell(guessed)}?`] : [])];
}

/** "17% + 22%?": how much of `all` is proven to be among `some`, and how much is guessed. */
export function shareOf(some: Tally, all: Tally): string {
  return amounts(some, (lines) => percent(lines, linesIn(all))).join(' + ');
}

/** "Claude 17% + 22%? · Codex 11% · people 50%", leaving out parties with no lines. */
export function shares(counts: Tally): string {
  return partiesIn(counts, [])
    .map((party) => `${partyName(party)} ${shareOf(only(counts, party), counts)}`)
    .join(' · ');
}

/** "+5 +2? −3": the lines that a party added and removed. */
export function linesBy(party: Party, added: Tally, removed: Tally): string {
  const signed = (sign: string, counts: Tally): string[] => amounts(only(counts, party)).map((lines) => sign + lines);
  return [...signed('+', added), ...signed('−', removed)].join(' ');
}

/** How many of people's lines are theirs for want of evidence, as a sentence without its full stop. */
export function uncoveredNote(counts: Tally, noun = 'line'): string | null {
  const [uncovered, all] = [linesIn(counts, ({ isUncovered }) => isUncovered), linesIn(only(counts, 'human'))];
  if (uncovered === 0) return null;
  return `No evidence covers ${grouped(uncovered)} of people's ${count(all, noun)} (${percent(uncovered, all)})`;
}

/** Sentences on what the shares of `counted` rest on, and on the generated files that they leave out. */
export function describeLimits(counted: Tally, generated: Tally[], noun = 'line'): string[] {
  const apart = generated.flat();
  const notes = [
    uncoveredNote(counted, noun),
    apart.length > 0 &&
      `Left out of the shares: ${count(linesIn(apart), noun)} in ${count(generated.length, 'generated file')} (${shares(apart)})`,
  ];
  return notes.flatMap((note) => (note ? `${note}.` : []));
}

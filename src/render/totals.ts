import { agentName, isOtherAgent } from '../model/agent.ts';
import { agentVerdicts, verdictsOf } from '../model/contributors.ts';
import { isGuess, splitGenerated, type Tally, tally } from '../model/tally.ts';
import { ACTORS, type Actor, isClaude, type Verdict } from '../model/verdict.ts';
import { groupBy, sum, unique } from '../util/collections.ts';
import { percent, percents } from './percent.ts';
import { count, grouped, oneLine } from './text.ts';
import { ACTOR_WORDS } from './who.ts';

type Files = Parameters<typeof splitGenerated>[0];

/** The tally behind a headline, which leaves generated files out. */
export function headlineTally(files: Files): Tally {
  return tally(verdictsOf(splitGenerated(files).counted));
}

/** "Claude 17% + 22%? · Codex 11% · people 50%", leaving out actors with no lines. */
export function shares(counts: Tally): string {
  return partiesIn(counts, [])
    .map((party) => `${party.word} ${party.share(counts)}`)
    .join(' · ');
}

/** Who has a column or a share: an actor, or another agent, which is then not among the bots. */
export interface Party {
  actor: Actor;
  /** For inside a sentence. */
  word: string;
  /** For above a column. */
  title: string;
  share(counts: Tally): string;
  owns(verdict: Verdict): boolean;
}

/** Those that have lines, and the actors that are `always` shown. */
export function partiesIn(present: Tally, always: readonly Actor[] = ['claude', 'human']): Party[] {
  const ofAgent = (name: string): Party => ({
    actor: 'bot',
    word: oneLine(name),
    title: oneLine(name),
    share: ({ total, agents }) => {
      const { lines = 0, guessed = 0 } = agents.get(name) ?? {};
      return percents(lines - guessed, guessed, total);
    },
    owns: (verdict) => isOtherAgent(verdict) && agentName(verdict) === name,
  });
  const ofActor = (actor: Actor): Party => ({
    actor,
    word: ACTOR_WORDS[actor],
    title: ACTOR_WORDS[actor].replace(/^./, (letter) => letter.toUpperCase()),
    share: (counts) => shareOf(withoutAgents(counts), [actor]),
    owns: (verdict) => verdict.actor === actor && !isOtherAgent(verdict),
  });
  const { lines } = withoutAgents(present);
  return ACTORS.flatMap((actor) => [
    ...(actor === 'human' ? [...present.agents.keys()].sort().map(ofAgent) : []),
    ...(lines[actor] > 0 || always.includes(actor) ? [ofActor(actor)] : []),
  ]);
}

/** Those that added or removed lines of these files, and the agents that touched one in any way. */
export function partiesOfChanges(files: readonly Parameters<typeof agentVerdicts>[0][]): Party[] {
  const others = files.flatMap((file) => agentVerdicts(file).filter(isOtherAgent));
  return partiesIn(tally(unique([...verdictsOf(files), ...files.flatMap((file) => file.removed), ...others])));
}

/** Like `plusAndMinus`, for one party. */
export function linesBy({ actor, owns }: Party, added: readonly Verdict[], removed: readonly Verdict[]): string {
  return plusAndMinus(added.filter(owns), removed.filter(owns), [actor]);
}

export function withoutAgents(counts: Tally): Tally {
  const less = (field: 'lines' | 'guessed'): Tally['lines'] => ({
    ...counts[field],
    bot: counts[field].bot - sum([...counts.agents.values()], (own) => own[field]),
  });
  return { ...counts, lines: less('lines'), guessed: less('guessed') };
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

/** "Claude touched 3 of 5 files (1 guessed), Codex 2". */
export function touchedFiles(files: readonly Parameters<typeof agentVerdicts>[0][], noun = 'file'): string {
  const nameOf = (verdict: Verdict): string => (isClaude(verdict) ? ACTOR_WORDS.claude : oneLine(agentName(verdict)));
  const touches = files.flatMap((file) => [...groupBy(agentVerdicts(file), nameOf)]);
  const names = unique(touches.map(([name]) => name)).sort();
  return (names.length ? names : [ACTOR_WORDS.claude])
    .map((name, index) => {
      const own = touches.filter(([other]) => other === name);
      const guessed = own.filter(([, verdicts]) => verdicts.every(isGuess)).length;
      const amount = index ? grouped(own.length) : `touched ${grouped(own.length)} of ${count(files.length, noun)}`;
      return `${name} ${amount}${guessed ? ` (${grouped(guessed)} guessed)` : ''}`;
    })
    .join(', ');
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
  const countsOf = (generated: boolean): Omit<Tally, 'total' | 'agents'> => {
    const { lines, guessed, uncovered } = tally(verdictsOf(files.filter((file) => file.generated === generated)));
    return { lines, guessed, uncovered };
  };
  return { ...countsOf(false), generated: countsOf(true) };
}

// The names and figures of shares, for the terminal, Markdown, the editors and the page's script alike.
import { linesIn, type Part, type Party, type Tally } from '../model/tally.ts';
import type { Actor } from '../model/verdict.ts';
import { groupBy, sum, unique } from '../util/collections.ts';
import { count, grouped, spellPercent } from '../util/numbers.ts';

/** The lines that have a figure of their own in a headline, and a column in a table. */
export interface Share {
  /** The share's name inside a sentence. */
  name: string;
  /** The share's name above a column. */
  title: string;
  /** The actor is null when the share joins several. */
  actor: Actor | null;
  isAgents: boolean;
  isGuess: boolean;
  includes: (part: Part) => boolean;
}

type Kind = Pick<Part, 'party' | 'isGuess' | 'isUnrecorded'>;

const NAMES: Record<Actor, string> = {
  claude: 'Claude',
  mixed: 'Claude then hand-edited',
  bot: 'bots',
  unknown: 'agent or person',
  human: 'people',
};
/** The order of the shares. Other agents come after Claude and before the bots. */
const ORDER: Actor[] = ['claude', 'mixed', 'bot', 'unknown', 'human'];

export function nameShare({ party, isGuess, isUnrecorded }: Kind): string {
  if (isUnrecorded) return 'unrecorded';
  // A bot's own commit is never a guess, so these are tools such as Copilot that a commit's message or a note credits.
  if (party === 'bot' && isGuess) return 'probably other coding tools';
  return (isGuess ? 'probably ' : '') + (NAMES[party as Actor] ?? party.replace('agent:', ''));
}

export function titleShare(kind: Kind): string {
  const name = nameShare(kind);
  // An agent's name keeps its own spelling.
  return kind.party.startsWith('agent:') && !kind.isGuess ? name : capitalize(name);
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function listOtherAgents(counts: Tally): Party[] {
  return unique(counts.flatMap(({ actor, party }) => (party === actor ? [] : party))).sort();
}

/** Orders parts from the agents to the people, with what is known before what is not. */
export function compareParts(a: Part, b: Part): number {
  const doubt = ({ isGuess, isUnrecorded }: Part): number => Number(isGuess || isUnrecorded);
  // `localeCompare` is avoided here, because its first call takes some ten milliseconds.
  const [one, other] = [a.party.toLowerCase(), b.party.toLowerCase()];
  return (
    ORDER.indexOf(a.actor) - ORDER.indexOf(b.actor) || Number(one > other) - Number(one < other) || doubt(a) - doubt(b)
  );
}

/** Lists the shares that have lines, in the order of their columns. */
export function listShares(counts: Tally): Share[] {
  const kinds = [...groupBy(counts, nameShare).values()].map(([part]) => part as Part);
  return kinds.sort(compareParts).map((kind) => ({
    name: nameShare(kind),
    title: titleShare(kind),
    actor: kind.actor,
    isAgents: kind.actor === 'claude' || kind.party !== kind.actor,
    isGuess: kind.isGuess,
    includes: ({ party, isGuess, isUnrecorded }) =>
      party === kind.party && isGuess === kind.isGuess && isUnrecorded === kind.isUnrecorded,
  }));
}

/** Keeps the agents' shares and joins all the rest into one, for a table with little room. */
export function joinOthers(all: Share[]): Share[] {
  const agents = all.filter(({ isAgents }) => isAgents);
  if (agents.length === 0 || all.length - agents.length < 2) return all;
  const includes = (part: Part): boolean => !agents.some((share) => share.includes(part));
  return [
    ...agents,
    { name: 'all other lines', title: 'All other lines', actor: null, isAgents: false, isGuess: false, includes },
  ];
}

/**
 * Computes the percentage of each share, by its name. They add up to 100, because the largest remainders are rounded
 * up.
 */
export function computePercentages(counts: Tally): Map<string, string> {
  const total = linesIn(counts);
  const parts = listShares(counts).map(({ name, includes }) => {
    const lines = linesIn(counts, includes);
    return { name, lines, rounded: Math.floor((100 * lines) / total), remainder: (100 * lines) % total };
  });
  const missing = 100 - sum(parts, ({ rounded }) => rounded);
  for (const part of parts.toSorted((a, b) => b.remainder - a.remainder).slice(0, missing)) part.rounded++;
  return new Map(parts.map(({ name, lines, rounded }) => [name, spellPercent(rounded, lines, total)]));
}

/** Returns a text such as "Claude 17% · probably Claude 22% · people 11% · unrecorded 50%". */
export function describeShares(counts: Tally): string {
  return [...computePercentages(counts)].map((share) => share.join(' ')).join(' · ');
}

/** Formats the lines of a share that were added and removed, as in "+5 −3". */
export function formatAddedAndRemoved({ includes }: Pick<Share, 'includes'>, added: Tally, removed: Tally): string {
  const signed = (sign: string, lines: number): string[] => (lines ? [sign + grouped(lines)] : []);
  return [...signed('+', linesIn(added, includes)), ...signed('−', linesIn(removed, includes))].join(' ');
}

/** Returns a text such as "12 lines, and probably 30 more". */
export function describeAmount(counts: Tally): string {
  const guessed = linesIn(counts, ({ isGuess }) => isGuess);
  const proven = linesIn(counts) - guessed;
  if (guessed === 0) return count(proven, 'line');
  return proven
    ? `${count(proven, 'line')}, and probably ${grouped(guessed)} more`
    : `probably ${count(guessed, 'line')}`;
}

/** Describes the generated files that the shares leave out. Returns null if they have no lines. */
export function describeGenerated(generated: Tally[], noun = 'line'): string | null {
  const apart = generated.flat();
  if (apart.length === 0) return null;
  return `Left out of the shares: ${count(linesIn(apart), noun)} in ${count(generated.length, 'generated file')} (${describeShares(apart)}).`;
}

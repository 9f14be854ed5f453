import { entry } from '../util/collections.ts';
import { agentName, isOtherAgent } from './agent.ts';
import { ACTORS, type Actor, type Verdict } from './verdict.ts';

export type ActorCounts = Record<Actor, number>;

/** How many lines are whose, and how well that is known. */
export interface Tally {
  total: number;
  /** Guesses included. */
  lines: ActorCounts;
  guessed: ActorCounts;
  /** People's lines that no evidence covers. */
  uncovered: number;
  /** The part of `bot` that is other agents' by their own logs, under their names. */
  agents: Map<string, { lines: number; guessed: number }>;
}

interface CountedFile {
  generated: boolean;
  lines: readonly { verdict: Verdict }[];
}

/** `verdicts` has one item for each line. */
export function tally(verdicts: Iterable<Verdict>): Tally {
  const none = (): ActorCounts => Object.fromEntries(ACTORS.map((actor) => [actor, 0])) as ActorCounts;
  const counted: Tally = { total: 0, lines: none(), guessed: none(), uncovered: 0, agents: new Map() };
  for (const verdict of verdicts) {
    counted.total++;
    counted.lines[verdict.actor]++;
    if (isGuess(verdict)) counted.guessed[verdict.actor]++;
    if (verdict.actor === 'human' && !verdict.covered) counted.uncovered++;
    if (!isOtherAgent(verdict)) continue;
    const own = entry(counted.agents, agentName(verdict), () => ({ lines: 0, guessed: 0 }));
    own.lines++;
    if (isGuess(verdict)) own.guessed++;
  }
  return counted;
}

/**
 * Whether a tool gets the line without proof. A person's hand is never proven, so `human` and `mixed` need no mark, and
 * neither does a bot that is the commit's own author.
 */
export function isGuess({ actor, confidence, basis, author, tool }: Verdict): boolean {
  if (confidence === 'certain') return false;
  return actor === 'claude' || (actor === 'bot' && !(basis === 'commit' && author.name.includes(tool ?? '')));
}

/** The files that shares are taken of, and the generated ones that stand apart. Where all are generated, none does. */
export function splitGenerated<File extends CountedFile>(files: readonly File[]): { counted: File[]; apart: File[] } {
  const counted = files.filter((file) => !file.generated);
  return counted.length
    ? { counted, apart: files.filter((file) => file.generated) }
    : { counted: [...files], apart: [] };
}

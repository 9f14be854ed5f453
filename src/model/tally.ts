import { getOrInsert, groupBy, sum } from '../util/collections.ts';
import { agentName, isOtherAgent } from './agent.ts';
import type { Actor, Verdict } from './verdict.ts';

/**
 * A party is anyone who gets a share of the lines: an actor, or a named agent other than Claude. Such an agent is not
 * counted among the bots.
 */
export type Party = Actor | `agent:${string}`;

/** How a line counts in every share and total. */
export interface Part {
  actor: Actor;
  party: Party;
  isGuess: boolean;
  /** The line is a person's only because no evidence covers it. */
  isUncovered: boolean;
  /**
   * The line is uncovered, and new enough for Claude Code to have written it. Such a line is not shown among people's
   * lines.
   */
  isUnrecorded: boolean;
}

const FIRST_RELEASE_OF_CLAUDE_CODE = Date.UTC(2025, 1, 24);

/** How many lines are whose. A part may occur more than once. */
export type Tally<Kind extends Part = Part> = (Kind & { lines: number })[];

export function partOf(verdict: Verdict): Part {
  const { actor, covered } = verdict;
  const party: Party = isOtherAgent(verdict) ? `agent:${agentName(verdict)}` : actor;
  const isUncovered = actor === 'human' && !covered;
  return { actor, party, isGuess: isGuess(verdict), isUncovered, isUnrecorded: isUnrecorded(verdict) };
}

export function isUnrecorded({ actor, covered, time }: Verdict): boolean {
  return actor === 'human' && !covered && time >= FIRST_RELEASE_OF_CLAUDE_CODE;
}

/** Counts lines by their verdicts. `verdicts` must have one item for each line. */
export function tally(verdicts: Iterable<Verdict>): Tally {
  return tallyAmounts([...groupBy(verdicts, (one) => one)].map(([verdict, { length }]) => [verdict, length]));
}

/**
 * Adds up the lines of verdicts that count in the same way. That keeps a tally short, which matters because each share
 * is summed from the whole tally.
 */
export function tallyAmounts(amounts: [verdict: Verdict, lines: number][]): Tally {
  const parts = new Map<string, Tally[number]>();
  for (const [verdict, lines] of amounts) {
    const part = partOf(verdict);
    getOrInsert(parts, Object.values(part).join(), () => ({ ...part, lines: 0 })).lines += lines;
  }
  return [...parts.values()];
}

export function linesIn(counts: Tally, isCounted: (part: Part) => boolean = () => true): number {
  return sum(counts, (part) => (isCounted(part) ? part.lines : 0));
}

/**
 * Whether a tool gets the line without proof. A person's hand is never proven, so `human` and `mixed` need no mark, and
 * neither does a bot that is the commit's own author.
 */
export function isGuess({ actor, confidence, basis, author, tool }: Verdict): boolean {
  if (confidence === 'certain') return false;
  return actor === 'claude' || (actor === 'bot' && !(basis === 'commit' && author.name.includes(tool ?? '')));
}

/** Separates the files that count in shares from the generated ones. If all the files are generated, they all count. */
export function splitGenerated<File extends { generated: boolean }>(
  files: readonly File[],
): { counted: File[]; apart: File[] } {
  const counted = files.filter((file) => !file.generated);
  return counted.length
    ? { counted, apart: files.filter((file) => file.generated) }
    : { counted: [...files], apart: [] };
}

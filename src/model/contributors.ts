import { concat, unique } from '../util/collections.ts';
import { isAgent } from './agent.ts';
import { isGuess } from './tally.ts';
import { isClaude, type Verdict } from './verdict.ts';

/** A person, a session or a tool. Guesses are kept apart from what is proven. */
export interface Contributor {
  /** Their latest. */
  verdict: Verdict;
  lines: number;
  /** For a session: the purpose of the turn with most of its lines. Null when no words of it are known. */
  prompt: string | null;
}

/** The same for verdicts that name the same contributor. */
export function contributorKey(verdict: Verdict): string {
  const { actor, confidence, mine, author, session, edit, tool, shared } = verdict;
  if (actor === 'human') return mine ? 'you' : `human ${author.name}`;
  if (!isAgent(verdict)) return `${actor} ${tool} ${isGuess(verdict)}`;
  return `${actor} ${tool} ${confidence} ${session ?? edit?.inferredSession ?? author.name} ${shared?.by.name}`;
}

export function verdictsOf(files: readonly { lines: readonly { verdict: Verdict }[] }[]): Verdict[] {
  return concat(files.map((file) => file.lines.map((line) => line.verdict)));
}

/** Each verdict that an answer about these files rests on, once. */
export function verdictsIn(
  files: readonly { lines: readonly { verdict: Verdict }[]; removed?: Verdict[]; lastTouched: Verdict }[],
): Verdict[] {
  return unique([...verdictsOf(files), ...files.flatMap(({ removed = [], lastTouched }) => [...removed, lastTouched])]);
}

/** The verdicts that put an agent's hand on the file: on added lines, on removed ones, or on the file as a whole. */
export function agentVerdicts({
  lines,
  removed,
  lastTouched,
  wholeChanges = [],
}: {
  lines: { verdict: Verdict }[];
  removed: Verdict[];
  lastTouched: Verdict;
  wholeChanges?: Verdict[];
}): Verdict[] {
  return [...lines.map((line) => line.verdict), ...removed, ...wholeChanges, lastTouched].filter(isAgent);
}

export function claudeVerdicts(file: Parameters<typeof agentVerdicts>[0]): Verdict[] {
  return agentVerdicts(file).filter(isClaude);
}

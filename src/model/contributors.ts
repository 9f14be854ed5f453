import { concat, splitIntoRuns, unique } from '../util/collections.ts';
import { agentName, isAgent } from './agent.ts';
import { sessionOf } from './session.ts';
import { type Part, partOf } from './tally.ts';
import { isClaude, type Person, type Verdict } from './verdict.ts';

/** The person or tool that a verdict names. It is worked out only here, and each output format just prints it. */
export interface Contributor extends Part {
  /** The agent or the bot that is credited or suspected. */
  tool: string;
  /** The person who ran the agent, or null when that is the user or the line is not an agent's. */
  owner: Person | null;
  /** The git author, or null for the user. */
  person: Person | null;
  /**
   * The key is equal for all verdicts that name one person, session or tool. Guesses are kept apart from what is
   * proven.
   */
  key: string;
}

/** The lines of one contributor. */
export interface Contribution {
  /** The contributor's latest verdict. */
  verdict: Verdict;
  lines: number;
  /** The purpose of the turn that wrote most of a session's lines. It is null when no words of that turn are known. */
  prompt: string | null;
}

/** How many contributors have a row above a file's code. */
export const MAX_CONTRIBUTORS = 5;

const contributors = new WeakMap<Verdict, Contributor>();

/** Returns whom a verdict names. The result is cached, because one screen needs it several times for each verdict. */
export function contributorOf(verdict: Verdict): Contributor {
  const contributor = contributors.get(verdict) ?? describeContributor(verdict);
  contributors.set(verdict, contributor);
  return contributor;
}

function describeContributor(verdict: Verdict): Contributor {
  const { actor, confidence, mine, author, shared, source, tool } = verdict;
  const part = partOf(verdict);
  const isCreditedByAuthor = source === 'commit' && !mine && !/^claude\b/i.test(author.name);
  const identity = isAgent(verdict)
    ? [tool, confidence, sessionOf(verdict) ?? author.name, shared?.by.name]
    : [tool, part.isGuess, actor === 'human' && (mine || author.name)];
  return {
    ...part,
    tool: part.party === 'bot' ? (tool ?? author.name) : agentName(verdict),
    owner: isAgent(verdict) ? (shared?.by ?? (isCreditedByAuthor ? author : null)) : null,
    person: mine ? null : author,
    key: JSON.stringify([actor, ...identity]),
  };
}

/** Returns a key that is equal for all verdicts of one session, whether they are proven, guessed or mixed. */
export function sessionKey(verdict: Verdict): string {
  return sessionOf(verdict) ?? contributorOf(verdict).key;
}

/** Neighbouring lines that are alike. Their numbers count from 1, and both ends are included. */
export interface Run<Line> {
  start: number;
  end: number;
  /** The verdict of the first line. */
  verdict: Verdict;
  lines: Line[];
}

/** Joins neighbouring lines that have the same key. By default, a line's key is its verdict. */
export function groupIntoRuns<Line extends { number: number; verdict: Verdict }>(
  lines: readonly Line[],
  keyOf: (line: Line) => unknown = ({ verdict }) => verdict,
): Run<Line>[] {
  const continues = (previous: Line, next: Line): boolean =>
    next.number === previous.number + 1 && keyOf(previous) === keyOf(next);
  return splitIntoRuns(lines, continues).map((run) => {
    const [{ number, verdict }] = run;
    return { start: number, end: number + run.length - 1, verdict, lines: run };
  });
}

export function verdictsOf(files: readonly { lines: readonly { verdict: Verdict }[] }[]): Verdict[] {
  return concat(files.map((file) => file.lines.map((line) => line.verdict)));
}

/** How many lines each verdict has, in the order of their first lines. */
export function countVerdicts(lines: readonly { verdict: Verdict }[]): Map<Verdict, number> {
  const counts = new Map<Verdict, number>();
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const { verdict } = lines[start] as { verdict: Verdict };
    while (end < lines.length && lines[end]?.verdict === verdict) end++;
    counts.set(verdict, (counts.get(verdict) ?? 0) + end - start);
  }
  return counts;
}

/** Returns each distinct verdict that an answer about these files rests on. */
export function listDistinctVerdicts(files: readonly TouchedFile[]): Verdict[] {
  const onLines = concat(files.map(({ lines }) => [...countVerdicts(lines).keys()]));
  return unique([...onLines, ...files.flatMap(({ removed = [], lastTouched }) => [...removed, lastTouched])]);
}

/** A file with the verdicts on what was done to it. */
export interface TouchedFile {
  lines: readonly { verdict: Verdict }[];
  removed?: Verdict[];
  lastTouched: Verdict;
  wholeChanges?: Verdict[];
}

/**
 * Returns the file's verdicts that name an agent: those on added lines, on removed lines, and on the file as a whole.
 */
export function listAgentVerdicts({ lines, removed = [], lastTouched, wholeChanges = [] }: TouchedFile): Verdict[] {
  return [...lines.map((line) => line.verdict), ...removed, ...wholeChanges, lastTouched].filter(isAgent);
}

export function listClaudeVerdicts(file: TouchedFile): Verdict[] {
  return listAgentVerdicts(file).filter(isClaude);
}

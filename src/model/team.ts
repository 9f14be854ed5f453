import { maxBy } from '../util/collections.ts';
import type { Subagent } from './event.ts';
import type { Commit, Confidence, Verdict } from './verdict.ts';

/** Stand among fingerprints for the two ends of a file, and for a line that holds a secret. */
export const FILE_START = '^';
export const FILE_END = '$';
export const WITHHELD = '?';

/** What a publisher says about the lines of one edit. */
export interface TeamEdit {
  agent: string;
  /** Claude is never `bot`, and another agent is `bot` or `unknown`. */
  actor: 'claude' | 'mixed' | 'bot' | 'unknown';
  confidence: Confidence;
  session: string | null;
  subagent: Subagent | null;
  model: string | null;
  /** Null when the source has no times. */
  time: number | null;
  prompt: string | null;
}

/** One stretch of a diff, each line as its fingerprint. */
export interface TeamHunk {
  /** The index of the first added line in the text after the change, from 0. */
  start: number;
  /** The neighbours in that text, in reading order. */
  above: string[];
  below: string[];
  removed: string[];
  added: string[];
  /** For each added line, its edit. Null for one that nothing ties to an agent. */
  edits: (TeamEdit | null)[];
  /** The same for each removed line. */
  removers: (TeamEdit | null)[];
}

/** What one commit did to one file. */
export interface TeamChange {
  commit: string;
  authored: number;
  /** The file's former name, if the commit renamed it. */
  from: string | null;
  hunks: TeamHunk[];
  /** The edit that had the last hand in it, or null for a person. Earlier versions did not say. */
  last?: TeamEdit | null;
}

export interface TeamFile {
  path: string;
  /** Oldest first. */
  changes: TeamChange[];
}

/** What the publisher's machine made of a commit that names a tool. */
export interface TeamTrailer {
  commit: string;
  authored: number;
  /** False when the guess stands for all of its files, as it would with no evidence. */
  clearsAny: boolean;
  /** By agent: the fingerprints of the paths that are guessed to be its work. */
  stands: Map<string, string[]>;
}

/** The author times of the first and the last commit that a publisher has looked at. */
export interface Period {
  from: number;
  to: number;
}

/** Each once, in order of appearance. */
export function editsOf(changes: readonly TeamChange[]): TeamEdit[] {
  const edits = changes.flatMap(({ hunks, last }) => [
    ...hunks.flatMap((hunk) => [...hunk.edits, ...hunk.removers]),
    last ?? null,
  ]);
  return [...new Set(edits)].filter((edit) => edit !== null);
}

/** What others' evidence says about a line. */
export type TeamMatch = Pick<Verdict, 'actor' | 'confidence' | 'session' | 'subagent' | 'model' | 'tool' | 'shared'> & {
  time: number | null;
};

/** Who others' evidence says is behind a change to a file. */
export interface TeamMatches<Match = TeamMatch> {
  /** By index in the text after it. */
  added: ReadonlyMap<number, Match>;
  /** By index in the text before it. A diff decides which lines count as removed; ask about any of them. */
  removed: ReadonlyMap<number, Match>;
  /** Who had the last hand in it, unless a person may have. */
  last: Match | undefined;
}

export const NO_MATCHES: TeamMatches<never> = {
  added: new Map<number, never>(),
  removed: new Map<number, never>(),
  last: undefined,
};

export function hasMatches({ added, removed, last }: TeamMatches<unknown>): boolean {
  return added.size + removed.size > 0 || last !== undefined;
}

export function newestOf<Match extends { time: number | null }>(matches: Iterable<Match>): Match | undefined {
  return maxBy(matches, ({ time }) => time ?? 0);
}

/** Evidence that reached this repository through git. */
export interface TeamEvidence {
  /** For a commit's change to the file at `path`. */
  matchesIn(change: { commit: Commit; path: string; before: string; after: string }): TeamMatches;
  /** Whether it holds a record of the commit's author from that time. */
  coversAuthor(commit: Commit): boolean;
  /** Whether it shows that the commit's trailer for this agent does not stand for this file. */
  clears(commit: Commit, path: string, agent: string): boolean;
}

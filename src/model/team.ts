import { maxBy } from '../util/collections.ts';
import type { Subagent } from './event.ts';
import type { Commit, Confidence, Verdict } from './verdict.ts';

/** In a list of fingerprints, these marks stand for the two ends of a file, and for a line that holds a secret. */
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
  /** The time is null when the source has no times. */
  time: number | null;
  prompt: string | null;
}

/** One stretch of a diff, each line as its fingerprint. */
export interface TeamHunk<Edit = TeamEdit> {
  /** The index of the first added line in the text after the change, from 0. */
  start: number;
  /** The lines above and below the hunk in that text, in reading order. */
  above: string[];
  below: string[];
  removed: string[];
  added: string[];
  /** The edit behind each added line, or null for a line that nothing ties to an agent. */
  edits: (Edit | null)[];
  /** The edit behind each removed line, or null likewise. */
  removers: (Edit | null)[];
}

/** What one commit did to one file. */
export interface TeamChange<Edit = TeamEdit> {
  commit: string;
  authored: number;
  /** The file's former name, if the commit renamed it. */
  from: string | null;
  hunks: TeamHunk<Edit>[];
  /**
   * The edit that changed the file last in this commit, or null if a person did. Refs from earlier versions leave it
   * out.
   */
  last?: Edit | null;
}

export interface TeamFile {
  path: string;
  /** The changes are oldest first. */
  changes: TeamChange[];
}

/** What the publisher's own evidence says about a commit whose trailer names a tool. */
export interface TeamTrailer {
  commit: string;
  authored: number;
  /** False when the trailer applies to all of the commit's files, as it would with no evidence. */
  clearsAny: boolean;
  /** For each agent, the fingerprints of the paths that are guessed to be its work. */
  stands: Map<string, string[]>;
}

/** The author times of the first and the last commit that a publisher has looked at. */
export interface Period {
  from: number;
  to: number;
}

/** Returns each distinct edit behind these changes, in order of appearance. */
export function listTeamEdits(changes: readonly TeamChange[]): TeamEdit[] {
  const edits = new Set<TeamEdit | null | undefined>();
  for (const { hunks, last } of changes) {
    for (const hunk of hunks) for (const side of [hunk.edits, hunk.removers]) for (const edit of side) edits.add(edit);
    edits.add(last);
  }
  return [...edits].flatMap((edit) => edit ?? []);
}

/** Returns a copy of a change in which `replace` has been applied to each mention of an edit. */
export function withEdits<From, To>(
  change: TeamChange<From>,
  replace: (edit: From) => To | undefined | null,
): TeamChange<To> {
  const swap = (edit: From | null): To | null => (edit === null ? null : (replace(edit) ?? null));
  return {
    ...change,
    last: change.last === undefined ? undefined : swap(change.last),
    hunks: change.hunks.map((hunk) => ({ ...hunk, edits: hunk.edits.map(swap), removers: hunk.removers.map(swap) })),
  };
}

/** What others' evidence says about a line. */
export type TeamMatch = Pick<Verdict, 'actor' | 'confidence' | 'session' | 'subagent' | 'model' | 'tool' | 'shared'> & {
  time: number | null;
};

/** Who others' evidence says is behind a change to a file. */
export interface TeamMatches<Match = TeamMatch> {
  /** The added lines, by their index in the text after the change. */
  added: ReadonlyMap<number, Match>;
  /**
   * The removed lines, by their index in the text before the change. Diffs differ in which lines they call removed, so
   * a caller may ask about any line.
   */
  removed: ReadonlyMap<number, Match>;
  /** Who changed the file last in this commit. It is undefined if that may have been a person. */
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
  /** Returns what the evidence says about a commit's change to the file at `path`. */
  matchesIn: (change: { commit: Commit; path: string; before: string; after: string }) => TeamMatches;
  /** Whether the evidence holds a record of the commit's author from that time. */
  coversAuthor: (commit: Commit) => boolean;
  /** Whether the evidence shows that the commit's trailer for this agent does not apply to this file. */
  clears: (commit: Commit, path: string, agent: string) => boolean;
}

import type { Basis } from './basis.ts';
import type { Edit, EditRow } from './edit.ts';
import type { EventSource, Subagent } from './event.ts';

export const ACTORS = ['claude', 'mixed', 'human', 'bot', 'unknown'] as const;

export type Actor = (typeof ACTORS)[number];
export type Confidence = 'certain' | 'likely';

export interface Person {
  name: string;
  email: string;
}

export interface Commit {
  id: string;
  parents: string[];
  author: Person;
  committer: Person;
  /** The times are milliseconds since 1970, but git keeps only whole seconds. */
  authored: number;
  committed: number;
  subject: string;
  /** The co-authors and tools that the commit's message credits. */
  trailers: string[];
  /** The ids of Entire's checkpoints that the message names, if it names any. */
  checkpoints?: string[];
  /**
   * If the commit is a squash with trailers, this has the trailers of each commit that its message lists. Otherwise it
   * is empty.
   */
  squashed: string[][];
  /** The subjects of the commits that a squash's message lists. */
  squashedSubjects?: string[];
}

/** Who made a line, or a whole change, and how we know. */
export interface Verdict {
  actor: Actor;
  confidence: Confidence;
  source: EventSource | 'shared' | 'commit' | 'git';
  basis: Basis;
  /** False when the git author stands only because there is no record of that person's agents from that time. */
  covered: boolean;
  /** The commit is null for a line that is not committed. */
  commit: Commit | null;
  /** The git author, or the current user for what is not committed. */
  author: Person;
  /** Whether `author` is the current user. */
  mine: boolean;
  /** The time of the edit if there is one, else that of the commit, else the file's modification time. */
  time: number;
  /** Layout is all that this change did to the line. */
  reformatted: boolean;
  /** The commit that had added the text, if it was restored from an earlier version. */
  restoredFrom?: Commit | null;
  /** The edit behind the verdict, if that is in this user's store or in a checkpoint. */
  edit: Edit | null;
  session: string | null;
  subagent: Subagent | null;
  model: string | null;
  /** The tool's name, when the actor is `bot`. */
  tool: string | null;
  /** Where the evidence came from, when the source is `shared`. */
  shared: SharedEvidence | null;
}

export interface SharedEvidence {
  /** The person who shared the evidence. */
  by: Person;
  /** Nothing shows who shared the evidence, and `by` holds a placeholder that says so. */
  isAnonymous?: true;
  /** The prompt, if its author chose to publish it. A checkpoint's words are kept with its edit instead. */
  prompt: string | null;
  /** The evidence is a git-ai note. */
  isNote?: true;
  /** The evidence is this checkpoint of Entire's. The store with its edit and words is in `folder`. */
  checkpoint?: { id: string; folder: string };
}

export function isClaude({ actor }: Verdict): boolean {
  return actor === 'claude' || actor === 'mixed';
}

export interface BlamedLine {
  /** Line numbers count from 1. */
  number: number;
  text: string;
  verdict: Verdict;
  /** The line's place in `verdict.edit`. It is null when there is no edit, or when the edit does not show the line. */
  editRow: EditRow | null;
  /** The file's name and the line's number in the change that introduced it. */
  origin: { path: string; number: number };
}

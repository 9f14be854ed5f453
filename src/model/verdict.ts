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
  /** Milliseconds since 1970, in whole seconds. */
  authored: number;
  committed: number;
  subject: string;
  /** The co-authors and tools that its message credits. */
  trailers: string[];
  /** The ids of the checkpoints of Entire's that its message names, if it names any. */
  checkpoints?: string[];
  /** For a squash with trailers: those of each commit that its message lists. Otherwise empty. */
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
  /** Null when not committed. */
  commit: Commit | null;
  /** The git author, or the current user for what is not committed. */
  author: Person;
  /** Whether `author` is the current user. */
  mine: boolean;
  /** Of the edit, else of the commit, else the file's modification time. */
  time: number;
  /** Layout is all that this change did to the line. */
  reformatted: boolean;
  /** For text restored from an earlier version: the commit that had added it. */
  restoredFrom?: Commit | null;
  /** The edit behind it, if that is in this user's store or in a checkpoint. */
  edit: Edit | null;
  session: string | null;
  subagent: Subagent | null;
  model: string | null;
  /** For `bot`: the tool's name. */
  tool: string | null;
  /** For source `shared`. */
  shared: SharedEvidence | null;
}

export interface SharedEvidence {
  /** Whose evidence it is. */
  by: Person;
  /** Nothing shows whose it is, and `by` only says so. */
  isAnonymous?: true;
  /** The prompt, if they chose to publish it. A checkpoint's words are kept with its edit instead. */
  prompt: string | null;
  /** It is a note of git-ai's. */
  isNote?: true;
  /** It is this checkpoint of Entire's. The store with its edit and words is in `folder`. */
  checkpoint?: { id: string; folder: string };
}

export function isClaude({ actor }: Verdict): boolean {
  return actor === 'claude' || actor === 'mixed';
}

export interface BlamedLine {
  /** From 1. */
  number: number;
  text: string;
  verdict: Verdict;
  /** Its place in `verdict.edit`. Null when there is no edit, or that does not show the line. */
  editRow: EditRow | null;
  /** The file's name and the line's number in the change that introduced it. */
  origin: { path: string; number: number };
}

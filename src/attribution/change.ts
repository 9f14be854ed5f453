import type { Edit } from '../model/edit.ts';
import type { Confidence, EditBasis } from '../model/verdict.ts';
import { UNMISTAKABLE } from './thresholds.ts';

/** What one commit, the index or the working tree did to one file. */
export interface Change {
  /** Two changes with the same print have the same texts and times. */
  readonly print: number;
  /** The texts on both sides: '' for a file that is not there, or is binary. `Inputs` says whose will be read. */
  readonly before: string;
  readonly after: string;
  /** `unversioned` is the whole life of a file that git does not know. */
  kind: 'commit' | 'merge' | 'index' | 'worktree' | 'unversioned';
  deletesFile: boolean;
  renamesFile: boolean;
  /** Milliseconds since 1970. For what is not committed, both are the present. */
  authored: number;
  committed: number;
  /** The file's modification time, for what is not committed. */
  modified: number | null;
  /** The author's address. */
  author: string;
  byUser: boolean;
  /** The user amended, rebased or applied it. */
  committedByUser: boolean;
  /** The same for all rewritten copies of one commit. */
  identity: string;
  /** Bit n is set when the change at index n of the file's history is an ancestor. */
  ancestors: bigint;
}

/** An edit that may have touched the file. */
export interface Candidate extends Edit {
  /** For an edit from a log that git tracks: the addresses of the people whose log it may be, instead of the user's. */
  logOwners?: string[];
  /** It moved the file from elsewhere in the same checkout. */
  isRename?: boolean;
  /** It was made in another checkout that is still there. */
  isElsewhere?: boolean;
}

/** A line's tie to an edit. */
export interface LineMatch {
  actor: 'claude' | 'mixed' | 'unknown';
  confidence: Confidence;
  basis: EditBasis;
  edit: Edit;
}

/** What a change took over from one edit. */
export interface EditUsage {
  /** Nothing of the edit is left for a later change. */
  whole: boolean;
  /** How many of its added lines landed, by the line's print. */
  lines: Map<number, number>;
}

export interface EditMatches {
  /** By index in the text after the change. Git decides which lines count as added; ask about any of them. */
  added: Map<number, LineMatch>;
  /** By index in the text before it. */
  removed: Map<number, LineMatch>;
  /** Set when edits explain the whole change: the claim on any other line that git counts as changed. */
  rest: LineMatch | undefined;
  /** The newest edit that had a part in the change. */
  latest: LineMatch | undefined;
  /** Some of the change is not explained by any edit, and may have been made after `latest`. */
  personMayBeLast: boolean;
  usage: Map<Edit, EditUsage>;
  /** The weight of the new lines that content ties to an edit. */
  matchedWeight: number;
}

/** Git keeps whole seconds, so an edit in a commit's own second counts as before it. */
export function precedes(edit: Edit, time: number): boolean {
  return !edit.timed || edit.time < time + 1000;
}

/** Whether the change at `index` of the file's history is an ancestor of `change`. */
export function descends(change: Change, index: number): boolean {
  return ((change.ancestors >> BigInt(index)) & 1n) === 1n;
}

/** The ancestors of a change among those of its file's history. A rewritten copy of itself does not count. */
export function ancestorsOf(change: Change, history: readonly Change[]): Change[] {
  const bits = change.ancestors.toString(2);
  const ancestors: Change[] = [];
  for (let index = 0; index < bits.length; index++) {
    const other = history[index] as Change;
    if (bits[bits.length - 1 - index] === '1' && other.identity !== change.identity) ancestors.push(other);
  }
  return ancestors;
}

/** Whether an edit shows any text that can be looked for. */
export function hasText({ content }: Edit): boolean {
  if (content.form === 'command') return content.texts.length > 0;
  return content.form === 'patch' || content.form === 'replace' || content.form === 'write';
}

/** Someone else's commit is theirs unless content proves that it carries the user's edit. */
export function isProven({ byUser, author }: Change, { matchedWeight, latest }: EditMatches): boolean {
  const logOwners = (latest?.edit as Candidate | undefined)?.logOwners;
  return byUser || matchedWeight >= UNMISTAKABLE || Boolean(logOwners?.includes(author));
}

import type { EditBasis } from '../model/basis.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import type { Edit, EditRow } from '../model/edit.ts';
import type { Commit, Confidence } from '../model/verdict.ts';
import { endOfSecond } from '../util/git-time.ts';

/** What one commit, the index or the working tree did to one file, without the texts. */
export interface ChangeInfo {
  ref: ChangeRef;
  commit: Commit | null;
  /** `unversioned` is the whole life of a file that git does not know. */
  kind: 'commit' | 'merge' | 'index' | 'worktree' | 'unversioned';
  deletesFile: boolean;
  renamesFile: boolean;
  /** Both times are in milliseconds since 1970. For uncommitted work, both are the present. */
  authored: number;
  committed: number;
  /** The file's modification time, for what is not committed. */
  modified: number | null;
  /** The author's address. */
  author: string;
  byUser: boolean;
  /** The user amended, rebased or applied the commit. */
  committedByUser: boolean;
  /** An id that all rewritten copies of one commit share. */
  identity: string;
  /** The change's index in the list of its file's changes, where ancestors come first. */
  index: number;
  /** Bit n is set when the change at index n is an ancestor. */
  ancestors: bigint;
}

/** A file's text before and after a change. A text is '' when the file is missing or binary. */
export interface ChangeTexts {
  before: string;
  after: string;
}

export type Change = ChangeInfo & ChangeTexts;

/** Attribution reads nothing itself: it yields the changes whose texts it lacks, and is resumed with those, in order. */
export type NeedsTexts<Result> = Generator<ChangeInfo[], Result, ChangeTexts[]>;

/** An edit that may have touched the file. */
export interface Candidate extends Edit {
  /** For an edit from a log that git tracks: the addresses of the people whose log it may be, instead of the user's. */
  logOwners?: string[];
  /** The edit moved the file from elsewhere in the same checkout. */
  isRename?: boolean;
  /** The edit was made in another checkout that still exists. */
  isElsewhere?: boolean;
  /** Set for an edit to another file whose text was moved here: the `keyOf` of the one change that may use the edit. */
  movedInto?: string;
}

/** Ties a line to the edit that wrote or removed it. */
export interface LineMatch {
  actor: 'claude' | 'mixed' | 'unknown';
  confidence: Confidence;
  basis: EditBasis;
  edit: Edit;
}

/** What a change used of one edit. */
export interface EditUsage {
  /** Nothing of the edit is left for a later change. */
  whole: boolean;
  /** How many of the edit's added lines were used, by the line's hash. */
  lines: Map<number, number>;
}

export interface EditMatches {
  /**
   * Who wrote each line, by index in the text after the change. This may include lines that git does not call added.
   */
  added: Map<number, LineMatch>;
  /** Each line's place in the edit that it matches, if the edit shows its text. The index is that of `added`. */
  editRows: Map<number, EditRow>;
  /** Who removed each line, by index in the text before the change. */
  removed: Map<number, LineMatch>;
  /** If edits explain the whole change, this is the match for the lines that git calls removed and `removed` lacks. */
  wholeChangeMatch: LineMatch | undefined;
  /** The newest edit that had a part in the change. */
  latest: LineMatch | undefined;
  /** Some of the change is not explained by any edit, and may have been made after `latest`. */
  personMayBeLast: boolean;
  usage: Map<Edit, EditUsage>;
  /** The weight of the new lines that content ties to an edit. */
  matchedWeight: number;
}

/** Everything that attribution works out from the texts of one change. */
export interface ChangeAttribution {
  matches: EditMatches;
  /** For each line whose layout is all that changed, the index of the line that it was before. */
  reformatted: Map<number, number>;
  /**
   * The user added the file and edits do not explain all of it, so the file may have been written under another name.
   */
  mayBeRenamed: boolean;
  /** The change is the user's and has much text that no edit explains, which may have been moved from another file. */
  mayHoldMovedText: boolean;
}

export interface AttributedChange extends ChangeAttribution {
  change: ChangeInfo;
}

/** Whether the edit can have been made before a commit dated `time`. */
export function precedes(edit: Edit, time: number): boolean {
  return !edit.timed || edit.time < endOfSecond(time);
}

/** Returns the time after which no edit can be part of the change. */
export function latestTimeOf({ authored, committed, modified }: ChangeInfo): number {
  return Math.max(authored, committed, modified ?? 0);
}

export function descends(change: ChangeInfo, ancestor: ChangeInfo): boolean {
  return ((change.ancestors >> BigInt(ancestor.index)) & 1n) === 1n;
}

/** Returns a change's ancestors among all of its file's `changes`. A rewritten copy of the change does not count. */
export function ancestorsOf(change: ChangeInfo, changes: readonly ChangeInfo[]): ChangeInfo[] {
  const bits = change.ancestors.toString(2);
  return changes.filter((other) => bits[bits.length - 1 - other.index] === '1' && other.identity !== change.identity);
}

/** Whether an edit shows any text that can be looked for. */
export function hasText({ content }: Edit): boolean {
  if (content.form === 'command') return content.texts.length > 0;
  return content.form === 'patch' || content.form === 'replace' || content.form === 'write';
}

/** Whether an edit can have changed lines that its own text does not show. */
export function reachesUnseen({ content }: Edit): boolean {
  if (content.form === 'command') return content.reach !== 'texts' || content.texts.length === 0;
  return content.form === 'touch' || content.form === 'copy' || content.form === 'delete';
}

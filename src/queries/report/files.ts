import type { FileStatus } from '../../git/changes/deltas.ts';
import type { Range } from '../../git/changes/diff.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { BlamedLine } from '../../pipeline/blame-files.ts';

export interface ReportedFile {
  path: string;
  /** Differs from `path` for a rename. */
  oldPath: string;
  status: FileStatus;
  binary: boolean;
  /** A lock file, or one that git's attributes call generated or vendored. */
  generated: boolean;
  /** A git filter hides its text, so it counts as binary. */
  filtered: boolean;
  /** For a binary file in a range: a verdict on each commit's change to it. */
  wholeChanges?: Verdict[];
  /** The added lines, numbered as in the new text. */
  lines: BlamedLine[];
  /** One verdict for each removed line. */
  removed: Verdict[];
  /** Those lines, numbered as in the old text. */
  removedLines: { number: number; text: string }[];
  /** Every line of the new text. */
  newText: string[];
  lastTouched: Verdict;
}

export interface Report {
  scope: 'staged' | 'worktree' | 'range';
  range: (Range & { name: string }) | null;
  /** In git's order. */
  files: ReportedFile[];
}

import { rangesOfIndexes, type UnifiedHunk, unifiedHunks } from '../../diff/unified.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { ReportedFile } from './files.ts';

export interface ReportedRow {
  sign: ' ' | '-' | '+';
  text: string;
  /** Who added or removed it. Null for context. */
  verdict: Verdict | null;
}

export interface ReportedHunk extends Omit<UnifiedHunk, 'rows'> {
  rows: ReportedRow[];
}

/** A file's change as git's diff shows it. */
export function hunksOf({ lines, removed, removedLines, newText }: ReportedFile): ReportedHunk[] {
  const added = new Map(lines.map(({ number, verdict }) => [number - 1, verdict]));
  const gone = new Map(
    removedLines.map(({ number, text }, at) => [number - 1, { text, verdict: removed[at] ?? null }]),
  );
  return unifiedHunks(rangesOfIndexes([...gone.keys()], [...added.keys()]), newText.length).map((hunk) => ({
    ...hunk,
    rows: hunk.rows.map(({ sign, index }) => ({
      sign,
      ...((sign === '-' && gone.get(index)) || { text: newText[index] ?? '', verdict: added.get(index) ?? null }),
    })),
  }));
}

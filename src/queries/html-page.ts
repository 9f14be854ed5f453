import path from 'node:path';
import { editRows } from '../diff/edit-hunks.ts';
import type { Snapshot } from '../pipeline/snapshot.ts';
import { redact } from '../sources/secrets/redact.ts';
import { isSensitivePath } from '../sources/secrets/sensitive.ts';
import { sum } from '../util/collections.ts';
import { canonicalPath } from '../util/paths.ts';
import type { BlamedFile } from './blame.ts';
import { type Explanation, explainLines, type Why } from './why.ts';

/** A blamed file, with all that a page may show of it. */
export interface ExplainedPageFile {
  file: BlamedFile;
  /** Its lines, with secrets redacted; or why they are left out. */
  text: string[] | 'secret' | 'large';
  /** Of every line. Its evidence has all of an edit's hunks, or none if the text is left out. */
  why: Why;
}

const MAX_SHOWN_CHARS = 2_000_000;

export async function explainForPage(snapshot: Snapshot, file: BlamedFile): Promise<ExplainedPageFile> {
  const text = textOf(snapshot, file);
  const why = await explainLines(snapshot, file);
  const withWholeEdit = (range: Explanation): Explanation => {
    const { verdict, evidence } = range;
    const shown =
      Array.isArray(text) && verdict.edit ? { hunks: editRows(verdict.edit.content) } : { hunks: [], command: null };
    return { ...range, evidence: evidence && { ...evidence, ...shown, rows: range.lines.map((line) => line.editRow) } };
  };
  return { file, text, why: { ...why, ranges: why.ranges.map(withWholeEdit) } };
}

function textOf({ repository }: Snapshot, file: BlamedFile): ExplainedPageFile['text'] {
  if (isSensitivePath(canonicalPath(path.resolve(repository?.root ?? '', file.path)))) return 'secret';
  if (sum(file.lines, (line) => line.text.length + 1) > MAX_SHOWN_CHARS) return 'large';
  return file.lines.length ? redact(file.lines.map((line) => line.text).join('\n')).split('\n') : [];
}

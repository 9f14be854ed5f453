import { isUtf8 } from 'node:buffer';
import { editRows } from '../diff/edit-hunks.ts';
import type { BlameOptions } from '../git/blame.ts';
import type { Person } from '../model/verdict.ts';
import type { Snapshot } from '../pipeline/snapshot.ts';
import type { TextTarget } from '../pipeline/targets.ts';
import { entry } from '../util/collections.ts';
import { isUtf16 } from '../util/text.ts';
import { type BlamedFile, type BlamedLine, blameTargets } from './blame.ts';
import { type Explanation, explainLines } from './why.ts';

export interface AnnotatedLine extends BlamedLine {
  /** Of the run of lines that it is in. Its evidence lists neither hunks nor reads. */
  explanation: Explanation;
  /** All of the edit behind it, which `editRow` points into. */
  hunks: string[][];
  /** When the user's evidence begins. */
  evidenceSince: number | null;
}

/** A file with so much about each line that showing one needs no further question. */
export interface Annotation {
  lines: AnnotatedLine[];
  versioned: boolean;
  isUnicode: boolean;
  user: Person;
}

export async function annotateFile(snapshot: Snapshot, target: TextTarget, options: BlameOptions): Promise<Annotation> {
  const [file] = (await blameTargets(snapshot, [target], options)) as [BlamedFile];
  const { ranges, evidenceSince } = await explainLines(snapshot, file);
  const hunksByEdit = new Map<number, string[][]>();
  const lines = ranges.flatMap((range) => {
    const { edit } = range.verdict;
    const hunks = edit ? entry(hunksByEdit, edit.id, () => editRows(edit.content)) : [];
    const evidence = range.evidence && { ...range.evidence, hunks: [], reads: null, earlierReads: [] };
    const explanation = { ...range, evidence };
    return range.lines.map((line) => ({ ...line, explanation, hunks, evidenceSince }));
  });
  const isUnicode = isUtf8(target.bytes) || isUtf16(target.bytes);
  return { lines, versioned: file.versioned, isUnicode, user: snapshot.user };
}

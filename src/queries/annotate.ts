import { isUtf8 } from 'node:buffer';
import { editRows } from '../diff/edit-hunks.ts';
import { userGate } from '../gate/gate.ts';
import type { Person } from '../model/verdict.ts';
import { type BlamedFile, type BlamedLine, blameTargets } from '../pipeline/blame-files.ts';
import { UserError } from '../util/errors.ts';
import { isUtf16 } from '../util/text.ts';
import type { Context } from './context.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import { blameOptionsOf, type FileRequest, selectFile } from './selection.ts';
import { stampOf } from './watch.ts';
import { type Background, backgroundOf, type Explanation, explainRun, inDetail } from './why.ts';

/** A file's verdicts, for an editor to hold on to. */
export interface Annotation extends BlamedFile {
  /** Null outside any repository. */
  root: string | null;
  isUnicode: boolean;
  user: Person;
  evidence: EvidenceSummary;
  /** For `explain`. */
  background: Background;
  /** The store is on disk, so that any engine can `explain` the lines. */
  isStored: boolean;
  /** The answer holds while `watch` yields this, and the file is not saved again. */
  stamp: string;
}

export interface ExplainedLine extends Explanation, Pick<Background, 'evidenceSince'> {
  /** All of the edit behind it, which its `editRow` points into. */
  hunks: string[][];
}

export async function annotate(context: Context, request: FileRequest & { path: string }): Promise<Annotation> {
  const { snapshot, target } = await selectFile(context, request);
  const stamp = stampOf(snapshot);
  const [file] = (await blameTargets(snapshot, [target], await blameOptionsOf(snapshot, request))) as [BlamedFile];
  const { bytes } = target;
  if (!bytes || file.kind !== 'text')
    throw new UserError(`${file.path} is ${file.kind}`, '`cc-blame history FILE` shows who changed it.');
  return {
    ...file,
    root: snapshot.repository?.root ?? null,
    isUnicode: isUtf8(bytes) || isUtf16(bytes),
    user: snapshot.user,
    evidence: summarizeEvidence(snapshot),
    background: await backgroundOf(snapshot, file),
    isStored: snapshot.store.persistent,
    stamp,
  };
}

/** What `why` says of one annotated line, but for the commit's message. It ingests nothing and runs no git. */
export async function explain(
  context: Context,
  { line, background }: { line: BlamedLine; background: Background },
): Promise<ExplainedLine> {
  const words = { store: context.storage().store, gate: userGate(context.reader) };
  const { evidenceSince } = background;
  const why = { path: line.origin.path, evidenceSince, ranges: [explainRun(words, background, [line])] };
  const [explanation] = (await inDetail({ ...words, repository: null }, why)).ranges as [Explanation];
  const { edit } = line.verdict;
  return { ...explanation, evidenceSince, hunks: edit ? editRows(edit.content) : [] };
}

import { isUtf8 } from 'node:buffer';
import { userGate } from '../gate/gate.ts';
import { resolveCommit } from '../git/repository.ts';
import { readStage } from '../git/stages.ts';
import { readIndexEntries } from '../git/working-tree/files.ts';
import type { EditRow } from '../model/edit.ts';
import type { BlamedLine, Person } from '../model/verdict.ts';
import { type BlamedFile, blameFiles } from '../pipeline/blame-files.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Target } from '../snapshot/targets.ts';
import { maxBy } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { isUtf16 } from '../util/text.ts';
import type { Context } from './context.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import { type FileRequest, resolveBlameOptions, selectFile } from './selection.ts';
import { readStateStamp } from './watch.ts';
import { type Background, type Explanation, explainRun, loadBackground, quoteLines } from './why.ts';

export interface AnnotateRequest extends FileRequest {
  path: string;
  /** Read the file from this stage of the index. */
  stage?: number;
  /** The text of an editor's buffer, to be judged as if it had been saved. The file must be in UTF-8. */
  unsaved?: string;
}

/** A file's verdicts, for an editor to hold on to. */
export interface Annotation extends BlamedFile {
  /** Null outside any repository. */
  root: string | null;
  isUtf8: boolean;
  isUnicode: boolean;
  user: Person;
  evidence: EvidenceSummary;
  /** What `explain` needs to know about the file. */
  background: Background;
  /** Whether the store is on disk and not in memory. Only then can another engine `explain` the lines. */
  isStored: boolean;
  /** The answer is current while `watch` yields this stamp and the file is not saved again. */
  stamp: string;
}

export interface ExplainedLine extends Explanation, Pick<Background, 'evidenceSince'> {
  /** The line's place in `hunks`. */
  place: EditRow;
}

export async function annotate(context: Context, request: AnnotateRequest): Promise<Annotation> {
  const { snapshot, target: named } = await selectFile(context, request);
  const stamp = readStateStamp(snapshot);
  const target = await chooseVersion(snapshot, named, request);
  const [file] = (await blameFiles(snapshot, [target], await resolveBlameOptions(snapshot, request))) as [BlamedFile];
  const { bytes } = target;
  if (!bytes || file.kind !== 'text')
    throw new UserError(`${file.path} is ${file.kind}`, '`cc-blame history FILE` shows who changed it.');
  return {
    ...file,
    root: snapshot.repository?.root ?? null,
    isUtf8: isUtf8(bytes),
    isUnicode: isUtf8(bytes) || isUtf16(bytes),
    user: snapshot.user,
    evidence: summarizeEvidence(snapshot),
    background: await loadBackground(snapshot, file),
    isStored: snapshot.store.persistent,
    stamp,
  };
}

/** Explains one annotated line as `why` does, but without the commit's message. It ingests nothing and runs no git. */
export async function explain(
  context: Context,
  { line, background }: { line: BlamedLine; background: Background },
): Promise<ExplainedLine> {
  const words = { store: context.storage().store, gate: userGate(context.reader) };
  const explanation = quoteLines(explainRun(words, background, [line]));
  const place = explanation.lines[0]?.editRow ?? findRow(explanation.hunks, line.text);
  return { ...explanation, evidenceSince: background.evidenceSince, place };
}

async function chooseVersion({ repository }: Snapshot, target: Target, request: AnnotateRequest): Promise<Target> {
  if (target.filtered) return target;
  if (request.unsaved !== undefined) {
    // Saving puts back the byte order mark and the line endings that an editor hides.
    const saved = String(target.bytes);
    const text = request.unsaved
      .replace(/^\uFEFF?/, saved.startsWith('\uFEFF') ? '\uFEFF' : '')
      .replace(/\r?\n/g, /\r?\n/.exec(saved)?.[0] ?? '\n');
    return { ...target, bytes: Buffer.from(text), modified: Date.now(), isUnsaved: true };
  }
  if (request.stage === undefined || !repository) return target;
  const { bytes, revision } = await readStage(repository, target.path, request.stage);
  if (revision) return { ...target, bytes, modified: null, commit: await resolveCommit(repository, revision) };
  const modified = (await readIndexEntries(repository, [target.path])).get(target.path)?.modified ?? target.modified;
  return { ...target, bytes, modified, commit: null, isUnsaved: true, isStaged: true };
}

/**
 * Finds the row of an edit that best shows a line. Git may count a line as added that the edit shows as context. When
 * no row has the line's text, a row at or beside an addition is chosen.
 */
function findRow(hunks: string[][], line: string): EditRow {
  const rows = hunks.flatMap((texts, hunk) =>
    texts.map((text, row) => {
      const isSame = text[0] !== '-' && text.slice(1).trim() === line.trim();
      const isNearAdded = texts.slice(Math.max(0, row - 1), row + 2).some((near) => near[0] === '+');
      return { hunk, row, score: 2 * Number(isSame) + Number(isNearAdded) };
    }),
  );
  return maxBy(rows, ({ score }) => score) ?? { hunk: 0, row: 0 };
}

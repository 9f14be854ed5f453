import { type Annotation, annotateFile } from '../../queries/annotation.ts';
import { stampOf } from '../../queries/changes.ts';
import { type EvidenceSummary, evidenceSummary } from '../../store/coverage.ts';
import { UserError } from '../../util/errors.ts';
import { isText } from '../../util/text.ts';
import type { Context } from '../context.ts';
import { blameOptionsOf, type FileRequest, selectFile } from '../selection.ts';

export interface AnnotateResult extends Annotation {
  /** Null outside any repository. */
  root: string | null;
  evidence: EvidenceSummary;
  /** The answer holds while `watch` yields this, and the file is not saved again. */
  stamp: string;
}

/** All that an editor shows of one file. */
export async function annotate(context: Context, request: FileRequest & { path: string }): Promise<AnnotateResult> {
  const { snapshot, target } = await selectFile(context, request);
  const stamp = stampOf(snapshot);
  const { bytes } = target;
  if (!bytes || !isText(bytes))
    throw new UserError(
      `${target.path} ${bytes ? 'is binary' : 'was deleted'}`,
      '`cc-blame history FILE` shows who changed it.',
    );
  return {
    ...(await annotateFile(snapshot, { ...target, bytes }, await blameOptionsOf(snapshot, request))),
    root: snapshot.repository?.root ?? null,
    evidence: evidenceSummary(snapshot.store, snapshot.environment),
    stamp,
  };
}

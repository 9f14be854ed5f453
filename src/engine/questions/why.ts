import { type BlamedFile, blameTargets } from '../../queries/blame.ts';
import { explainLines, inDetail, type Why } from '../../queries/why.ts';
import { UserError } from '../../util/errors.ts';
import { decodeText, splitLines } from '../../util/text.ts';
import type { Context } from '../context.ts';
import { type EvidenceSummary, evidenceOf } from '../evidence.ts';
import { type BlameSettings, blameOptionsOf, selectFile } from '../selection.ts';

/** `start` and `end` count from 1, and both are included. */
export async function why(
  context: Context,
  request: Omit<BlameSettings, 'ranges'> & { path: string; start: number; end: number },
): Promise<Why & { root: string | null; evidence: EvidenceSummary }> {
  const { snapshot, target } = await selectFile(context, request);
  const text = target.bytes && decodeText(target.bytes);
  if (text === null) {
    const kind = target.filtered ? 'is stored through a git filter and judged as a whole' : 'is binary';
    throw new UserError(
      `${target.path} ${target.bytes ? kind : 'was deleted'}, so it has no lines`,
      '`cc-blame history FILE` shows who changed it.',
    );
  }
  const { length } = splitLines(text);
  if (request.start > length) {
    const lines = `${length.toLocaleString('en-US')} line${length === 1 ? '' : 's'}`;
    throw new UserError(`${target.path} has only ${lines}`, 'Name a line inside the file.');
  }
  const ranges = [`${request.start},${Math.min(request.end, length)}`];
  const [file] = await blameTargets(snapshot, [target], await blameOptionsOf(snapshot, { ...request, ranges }));
  const explained = await inDetail(snapshot, await explainLines(snapshot, file as BlamedFile));
  return {
    ...explained,
    root: snapshot.repository?.root ?? null,
    evidence: evidenceOf(snapshot),
  };
}

import { absolutePath } from '../../snapshot/targets.ts';
import { UserError } from '../../util/errors.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';
import type { Context } from '../context.ts';
import { type EvidenceSummary, summarizeEvidence } from '../evidence.ts';
import { type FileRequest, selectFiles } from '../selection.ts';
import { type History, historyOf } from './entries.ts';

/** With `search`, only who added and who removed that text, and `path` may be a folder. */
export async function history(
  context: Context,
  request: FileRequest & { path: string; search?: string },
): Promise<{ history: History; evidence: EvidenceSummary }> {
  const { path, search = null } = request;
  const [{ snapshot, targets, commit }] = await selectFiles(context, request, [path]);
  const evidence = summarizeEvidence(snapshot);
  const [target] = targets;
  if (target?.folder === null) return { history: await historyOf(snapshot, target, search), evidence };
  if (search === null)
    throw new UserError(`${path} is a folder`, 'Name one file in it, or give --grep TEXT to search all of them.');
  const { folderHistory } = await import('./folder.ts');
  const absolute = absolutePath(path, canonicalPath(request.folder));
  const folder = (snapshot.repository && pathWithin(snapshot.repository.root, absolute)) ?? absolute;
  return {
    history: await folderHistory(snapshot, { folder: target?.folder ?? folder, targets, commit }, search),
    evidence,
  };
}

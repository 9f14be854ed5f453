import { type History, historyOf } from '../../queries/history.ts';
import { type EvidenceSummary, evidenceSummary } from '../../store/coverage.ts';
import type { Context } from '../context.ts';
import { type FileRequest, selectFile } from '../selection.ts';

/** With `search`, only who added and who removed that text. */
export async function history(
  context: Context,
  request: FileRequest & { path: string; search?: string },
): Promise<{ history: History; evidence: EvidenceSummary }> {
  const { snapshot, target } = await selectFile(context, request);
  const history = await historyOf(snapshot, target, request.search ?? null);
  return { history, evidence: evidenceSummary(snapshot.store, snapshot.environment) };
}

import type { Person } from '../../model/verdict.ts';
import { blameTargets } from '../../queries/blame.ts';
import { type ExplainedPageFile, explainForPage } from '../../queries/html-page.ts';
import { UserError } from '../../util/errors.ts';
import type { Context } from '../context.ts';
import { type EvidenceSummary, evidenceOf } from '../evidence.ts';
import { blameOptionsOf, selectFiles } from '../selection.ts';
import type { BlameRequest } from './blame.ts';

export interface PageResult {
  files: ExplainedPageFile[];
  /** The repository's, or else the request's folder. */
  root: string;
  head: string | null;
  /** Null for the working tree. */
  commit: string | null;
  user: Person;
  evidence: EvidenceSummary;
}

export async function page(
  context: Context,
  request: BlameRequest & { exclude(bytes: Buffer | null): boolean },
): Promise<PageResult> {
  const [{ snapshot, targets, commit }, ...others] = await selectFiles(context, request, request.paths);
  if (others.length) throw new UserError('the paths lie in more than one repository', 'Make one page for each.');
  const { repository, user } = snapshot;
  const wanted = targets.filter((target) => !request.exclude(target.bytes));
  const files: ExplainedPageFile[] = [];
  for (const file of await blameTargets(snapshot, wanted, await blameOptionsOf(snapshot, request)))
    files.push(await explainForPage(snapshot, file));
  const { root = request.folder, head = null } = repository ?? {};
  return { files, root, head, commit, user, evidence: evidenceOf(snapshot) };
}

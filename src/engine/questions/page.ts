import type { Person } from '../../model/verdict.ts';
import { absolutePath } from '../../pipeline/targets.ts';
import { blameTargets } from '../../queries/blame.ts';
import { type ExplainedPageFile, explainForPage, findStrayFiles } from '../../queries/html-page.ts';
import { UserError } from '../../util/errors.ts';
import { pathWithin } from '../../util/paths.ts';
import type { Context } from '../context.ts';
import { type EvidenceSummary, evidenceOf } from '../evidence.ts';
import { blameOptionsOf, selectFiles } from '../selection.ts';
import type { BlameRequest } from './blame.ts';

export interface PageResult {
  files: ExplainedPageFile[];
  /** How many untracked files are left out because no agent touched them. */
  strays: number;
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
  const { root = request.folder, head = null } = repository ?? {};
  const wanted = targets.filter((target) => !request.exclude(target.bytes));
  const blamed = await blameTargets(snapshot, wanted, await blameOptionsOf(snapshot, request));
  const named = new Set(request.paths.map((name) => pathWithin(root, absolutePath(name, request.folder))));
  const unnamed = blamed.filter(({ path }) => !named.has(path));
  const strays = commit ? new Set() : await findStrayFiles(snapshot, unnamed);
  const files: ExplainedPageFile[] = [];
  for (const file of blamed) if (!strays.has(file)) files.push(await explainForPage(snapshot, file));
  return { files, strays: strays.size, root, head, commit, user, evidence: evidenceOf(snapshot) };
}

import { editRows } from '../diff/edit-hunks.ts';
import { listWorkingFiles } from '../git/working-tree/files.ts';
import { agentVerdicts } from '../model/contributors.ts';
import type { Edit } from '../model/edit.ts';
import type { Person } from '../model/verdict.ts';
import type { BlamedFile } from '../pipeline/blame-files.ts';
import { blameTargets } from '../pipeline/blame-files.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { absolutePath } from '../snapshot/targets.ts';
import { entry, sum, unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { isAbsolute, pathWithin } from '../util/paths.ts';
import type { BlameRequest } from './blame.ts';
import type { Context } from './context.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import { blameOptionsOf, selectFiles } from './selection.ts';
import { type Explanation, explainLines, type Why } from './why.ts';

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
  return { files, strays: strays.size, root, head, commit, user, evidence: summarizeEvidence(snapshot) };
}

/** A blamed file, with all that a page shows of it. */
export interface ExplainedPageFile {
  file: BlamedFile;
  /** Why the text of its lines is left out, if it is. */
  absence: 'secret' | 'large' | null;
  /** Of every line. Its evidence has all of an edit's hunks, or none if the text is left out. */
  why: Why;
}

const MAX_SHOWN_CHARS = 2_000_000;

export async function explainForPage(snapshot: Snapshot, file: BlamedFile): Promise<ExplainedPageFile> {
  const isLarge = sum(file.lines, (line) => line.text.length + 1) > MAX_SHOWN_CHARS;
  const absence = snapshot.gate.withholds(file.path) ? 'secret' : isLarge ? 'large' : null;
  const why = await explainLines(snapshot, file);
  const hunksOf = new Map<Edit, string[][]>();
  const withWholeEdit = (range: Explanation): Explanation => {
    const { edit } = range.verdict;
    const shown =
      edit && !isLarge ? { hunks: entry(hunksOf, edit, () => editRows(edit.content)) } : { hunks: [], command: null };
    const rows = range.lines.map((line) => line.editRow);
    return { ...range, evidence: range.evidence && { ...range.evidence, ...shown, rows } };
  };
  return { file, absence, why: { ...why, ranges: why.ranges.map(withWholeEdit) } };
}

/** Finds the files that merely lie in a folder: git does not track them, and no agent touched them. */
export async function findStrayFiles({ repository }: Snapshot, files: BlamedFile[]): Promise<Set<BlamedFile>> {
  const untouched = files.filter((file) => agentVerdicts({ ...file, removed: [] }).length === 0);
  const folders = unique(untouched.flatMap(({ folder }) => (folder === null || isAbsolute(folder) ? [] : folder)));
  if (!repository || folders.length === 0) return new Set();
  const untracked = await listWorkingFiles(repository, folders, { untrackedOnly: true });
  return new Set(untouched.filter(({ path }) => untracked.has(path)));
}

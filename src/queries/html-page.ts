import { listWorkingFiles } from '../git/working-tree/files.ts';
import { listAgentVerdicts } from '../model/contributors.ts';
import type { Person } from '../model/verdict.ts';
import { type BlamedFile, blameFiles } from '../pipeline/blame-files.ts';
import type { Conversation } from '../reasons/exchange.ts';
import { narrowConversation, type Story } from '../reasons/quote.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { absolutePath } from '../snapshot/targets.ts';
import { getOrInsert, groupBy, sum, unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { isAbsolute, pathWithin } from '../util/paths.ts';
import type { BlameRequest } from './blame.ts';
import type { Context } from './context.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import { resolveBlameOptions, selectFiles } from './selection.ts';
import { type Account, explainLines, readMessages, type Why } from './why.ts';

export interface PageResult {
  files: ExplainedPageFile[];
  /** How many untracked files are left out because no agent touched them. */
  strays: number;
  /** The repository's root, or else the request's folder. */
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
  const blamed = await blameFiles(snapshot, wanted, await resolveBlameOptions(snapshot, request));
  const named = new Set(request.paths.map((name) => pathWithin(root, absolutePath(name, request.folder))));
  const unnamed = blamed.filter(({ path }) => !named.has(path));
  const strays = commit ? new Set() : await findStrayFiles(snapshot, unnamed);
  const messages = await readMessages(snapshot, blamed);
  const files: ExplainedPageFile[] = [];
  // Thousands of edits share a few hundred turns.
  await snapshot.store.rememberReads(async () => {
    for (const file of blamed) if (!strays.has(file)) files.push(await explainForPage(snapshot, file, messages));
  });
  return { files, strays: strays.size, root, head, commit, user, evidence: summarizeEvidence(snapshot) };
}

/** A blamed file, with all that a page shows of it. */
export interface ExplainedPageFile {
  file: BlamedFile;
  /** Why the text of its lines is left out, if it is. */
  absence: 'secret' | 'large' | null;
  /** The account of every line. The page's script picks the quotations for the selected line. */
  why: Why<Account>;
}

const MAX_SHOWN_CHARS = 2_000_000;
const NO_STORY: Story = {
  conversation: { turns: [], plan: null, earlier: [] },
  editPath: '',
  hunks: [],
  message: null,
};

async function explainForPage(
  snapshot: Snapshot,
  file: BlamedFile,
  messages: Map<string, string>,
): Promise<ExplainedPageFile> {
  const isLarge = sum(file.lines, (line) => line.text.length + 1) > MAX_SHOWN_CHARS;
  const absence = snapshot.gate.withholds(file.path) ? 'secret' : isLarge ? 'large' : null;
  const why = await explainLines(snapshot, file, messages, { withReads: false });
  const stories = groupBy(why.ranges, ({ conversation }) => conversation);
  const narrowed = new Map<Conversation, Conversation>();
  const forPage = (range: Account): Account => {
    const { conversation, evidence } = range;
    // No line of an absent text can be selected, so the page needs nothing that was said or done about one.
    if (absence) return { ...range, ...NO_STORY, evidence: evidence && { ...evidence, command: null, task: null } };
    const allLines = (): Account['lines'] => stories.get(conversation)?.flatMap(({ lines }) => lines) ?? [];
    return { ...range, conversation: getOrInsert(narrowed, conversation, () => narrowConversation(range, allLines())) };
  };
  return { file, absence, why: { ...why, ranges: why.ranges.map(forPage) } };
}

/** Finds the files that merely lie in a folder: git does not track them, and no agent touched them. */
export async function findStrayFiles({ repository }: Snapshot, files: BlamedFile[]): Promise<Set<BlamedFile>> {
  const untouched = files.filter((file) => listAgentVerdicts(file).length === 0);
  const folders = unique(untouched.flatMap(({ folder }) => (folder === null || isAbsolute(folder) ? [] : folder)));
  if (!repository || folders.length === 0) return new Set();
  const untracked = await listWorkingFiles(repository, folders, { untrackedOnly: true });
  return new Set(untouched.filter(({ path }) => untracked.has(path)));
}

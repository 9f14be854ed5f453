import { listWorkingFiles } from '../git/working-tree/files.ts';
import { groupIntoRuns, listAgentVerdicts, type Run } from '../model/contributors.ts';
import type { EditContent } from '../model/edit.ts';
import type { BlamedLine, Person, Verdict } from '../model/verdict.ts';
import { type BlamedFile, blameFiles } from '../pipeline/blame-files.ts';
import { markNeededReasons, narrowConversation, type Story } from '../reasons/quote.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { absolutePath } from '../snapshot/targets.ts';
import { withRememberedChoices } from '../store/purposes.ts';
import { concat, groupBy, splitIntoRuns, sum, unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { hashOf } from '../util/hash.ts';
import { isAbsolute, pathWithin } from '../util/paths.ts';
import type { BlameRequest } from './blame.ts';
import type { Context } from './context.ts';
import { type CallWords, readCallWords } from './edit-evidence.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import { openWordsBehind, rememberChoice, type Words } from './reasons.ts';
import { resolveBlameOptions, selectFiles } from './selection.ts';
import { type Account, type Background, listPieces, loadBackground, readMessages, tellStory } from './why.ts';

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
  request: BlameRequest & { exclude: (bytes: Buffer) => boolean },
): Promise<PageResult> {
  const [{ snapshot, targets, commit }, ...others] = await selectFiles(context, request, request.paths);
  if (others.length) throw new UserError('the paths lie in more than one repository', 'Make one page for each.');
  const { repository, user } = snapshot;
  const { root = request.folder, head = null } = repository ?? {};
  const wanted = targets.filter(({ bytes }) => !bytes || !request.exclude(bytes));
  const blamed = await blameFiles(snapshot, wanted, await resolveBlameOptions(snapshot, request));
  const named = new Set(request.paths.map((name) => pathWithin(root, absolutePath(name, request.folder))));
  const unnamed = blamed.filter(({ path }) => !named.has(path));
  const strays = commit ? new Set() : await findStrayFiles(snapshot, unnamed);
  const files = await explainFiles(
    snapshot,
    blamed.filter((file) => !strays.has(file)),
  );
  return { files, strays: strays.size, root, head, commit, user, evidence: summarizeEvidence(snapshot) };
}

/** The account of a verdict, from which the page's script picks the quotations for the selected line. */
type PageAccount = Omit<Account, 'lines' | 'prompt' | 'evidence'> & { evidence: CallWords | null };

/** A blamed file, with all that a page shows of it. A large page has too many lines to give each an object. */
export interface ExplainedPageFile extends Omit<BlamedFile, 'lines'> {
  /** Why the text of its lines is left out, if it is. */
  absence: 'secret' | 'large' | null;
  texts: string[];
  /**
   * The runs cover every line of the file, in order. A run's lines are also consecutive rows of their edit, starting at
   * `editRow`.
   */
  runs: { count: number; account: PageAccount; editRow: BlamedLine['editRow'] }[];
  evidenceSince: Background['evidenceSince'];
}

/** A file while its accounts are being gathered. */
interface Draft extends Pick<ExplainedPageFile, 'absence'> {
  file: BlamedFile;
  background: Background;
  runs: Run<BlamedLine>[];
  accounts: Map<Verdict, PageAccount>;
}

const MAX_SHOWN_CHARS = 2_000_000;
const NO_STORY: Story = {
  conversation: { turns: [], plan: null, earlier: [] },
  editPath: '',
  hunks: [],
  pieces: [],
  message: null,
};

async function explainFiles(snapshot: Snapshot, files: BlamedFile[]): Promise<ExplainedPageFile[]> {
  const [messages, drafts] = await Promise.all([
    readMessages(snapshot, files),
    Promise.all(files.map((file) => startDraft(snapshot, file))),
  ]);
  const stories = drafts.flatMap((draft) =>
    [...groupBy(draft.runs, keyOfStory).values()].map((runs) => ({ draft, runs, time: runs[0]?.verdict.time ?? 0 })),
  );
  // Thousands of edits share a few hundred turns. In order of time, the words of each turn are read and indexed once.
  stories.sort((a, b) => a.time - b.time);
  const { store, gate } = snapshot;
  withRememberedChoices(store, (remember) => {
    for (const { draft, runs } of stories) addAccounts({ store, gate, remember }, draft, runs, messages);
  });
  return drafts.map(finishDraft);
}

async function startDraft(snapshot: Snapshot, file: BlamedFile): Promise<Draft> {
  const isLarge = sum(file.lines, (line) => line.text.length + 1) > MAX_SHOWN_CHARS;
  const absence = snapshot.gate.withholds(file.path) ? 'secret' : isLarge ? 'large' : null;
  const background = await loadBackground(snapshot, file);
  return { file, absence, background, runs: groupIntoRuns(file.lines), accounts: new Map() };
}

/** One edit's lines in one commit can have several verdicts, which share a story. */
function keyOfStory({ verdict }: Run<BlamedLine>): Verdict | string {
  const { edit, commit, actor, shared } = verdict;
  return edit && !shared ? `${edit.id} ${commit?.id} ${actor}` : verdict;
}

/** Adds to the draft an account for each verdict of these runs, which share a story. */
function addAccounts(
  words: Words,
  { absence, background, accounts }: Draft,
  runs: Run<BlamedLine>[],
  messages: Map<string, string>,
): void {
  const lines = concat(runs.map((run) => run.lines));
  const story = tellStory(words, background, (lines[0] as BlamedLine).verdict);
  const behind = openWordsBehind(words, story.verdict);
  const evidence = story.verdict.edit && readCallWords(behind, story.verdict.edit);
  const topic = `page ${hashOf(lines.map(({ text }) => text).join('\n'))}`;
  const marks = rememberChoice(behind, story.verdict, topic, () => markNeededReasons(story, lines));
  const conversation = narrowConversation(story.conversation, marks ?? '');
  // When a file's text is left out, none of its lines can be selected, so the page needs no words or hunks for them.
  const hidden = absence && {
    ...NO_STORY,
    evidence: evidence && { ...evidence, command: null, task: null },
  };
  for (const verdict of unique(runs.map((run) => run.verdict))) {
    const message = messages.get(verdict.commit?.id ?? '') || null;
    const own = { verdict: withoutEditText(verdict), message, pieces: listPieces(verdict) };
    accounts.set(verdict, { ...story, conversation, evidence, ...own, ...hidden });
  }
}

/** An account has its edit's hunks, so the edit's own copy of that text need not pass the gate as well. */
function withoutEditText(verdict: Verdict): Verdict {
  const { edit } = verdict;
  if (!edit) return verdict;
  const content: EditContent = edit.content.form === 'patch' ? { form: 'patch', hunks: [] } : { form: 'touch' };
  return { ...verdict, edit: { ...edit, content } };
}

function finishDraft({ file: { lines, ...file }, absence, background, accounts }: Draft): ExplainedPageFile {
  const continues = (above: BlamedLine, { number, verdict, editRow }: BlamedLine): boolean =>
    number === above.number + 1 &&
    verdict === above.verdict &&
    editRow?.hunk === above.editRow?.hunk &&
    (!editRow || editRow.row - 1 === above.editRow?.row);
  const runs = splitIntoRuns(lines, continues).map((run) => ({
    count: run.length,
    account: accounts.get(run[0].verdict) as PageAccount,
    editRow: run[0].editRow,
  }));
  const texts = absence ? [] : lines.map(({ text }) => text);
  return { ...file, absence, texts, runs, evidenceSince: background.evidenceSince };
}

/** Finds the files that merely lie in a folder: git does not track them, and no agent touched them. */
async function findStrayFiles({ repository }: Snapshot, files: BlamedFile[]): Promise<Set<BlamedFile>> {
  const untouched = files.filter((file) => listAgentVerdicts(file).length === 0);
  const folders = unique(untouched.flatMap(({ folder }) => (folder === null || isAbsolute(folder) ? [] : folder)));
  if (!repository || folders.length === 0) return new Set();
  const untracked = await listWorkingFiles(repository, folders, { untrackedOnly: true });
  return new Set(untouched.filter(({ path }) => untracked.has(path)));
}

import { relative } from 'node:path';
import { precedes } from '../attribution/change.ts';
import { readMessageBodies } from '../git/messages.ts';
import { groupIntoRuns, listDistinctVerdicts } from '../model/contributors.ts';
import type { Edit } from '../model/edit.ts';
import type { BlamedLine, Commit, Verdict } from '../model/verdict.ts';
import { type BlamedFile, blameFiles } from '../pipeline/blame-files.ts';
import { findWholeLine, type Quotes, quoteStory, type Story } from '../reasons/quote.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { knownCheckouts } from '../snapshot/evidence/checkouts.ts';
import { evidenceSince } from '../snapshot/evidence/own-context.ts';
import { findUnversionedEdits } from '../snapshot/evidence/unversioned-edits.ts';
import { isInRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { groupBy, maxBy, unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import type { Context } from './context.ts';
import { describeEdit, type EditEvidence } from './edit-evidence.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import { type LocatedFrame, selectPlaces, selectTrace } from './places.ts';
import { loadStory, openWordsBehind, readPrompt, type Words } from './reasons.ts';
import { type BlameSettings, resolveBlameOptions } from './selection.ts';

export interface WhyRequest extends Omit<BlameSettings, 'ranges'> {
  /** As people write them: `cart.js:8`, `cart.js:8-20`, with a column, as an address, or with another machine's path. */
  places?: string[];
  /** A stack trace or a compiler's output, in place of `places`. */
  trace?: string;
}

export interface WhyResult {
  /** `root` is that of the file's repository. */
  files: (Why & { root: string | null })[];
  /** The frames of a trace in their order, or null when no trace was given. */
  frames: TracedFrame[] | null;
  evidence: EvidenceSummary;
}

export interface TracedFrame extends LocatedFrame {
  /** No other frame's line was written later. */
  isNewest: boolean;
  /** The frame's `path`, relative to the request's folder. */
  fromFolder: string | null;
}

export async function why(context: Context, request: WhyRequest): Promise<WhyResult> {
  const { places = [], trace, folder } = request;
  if (places.length === 0 && trace === undefined)
    throw new UserError('no line was named', 'Write it as FILE:12 or FILE:12-20, counting from 1.');
  const traced = trace === undefined ? null : await selectTrace(context, request, trace);
  const asked = traced?.files ?? (await selectPlaces(context, request, places));
  const files: WhyResult['files'] = [];
  for (const { snapshot, target, ranges } of asked) {
    const settings = { ...request, ranges: ranges.map(({ start, end }) => `${start},${end}`) };
    const blamed = await blameFiles(snapshot, [target], await resolveBlameOptions(snapshot, settings));
    const file = blamed[0] as BlamedFile;
    const [messages, background] = await Promise.all([readMessages(snapshot, blamed), loadBackground(snapshot, file)]);
    const explained = groupIntoRuns(file.lines).map(({ lines, verdict }) =>
      quoteLines({
        ...explainRun(snapshot, background, lines),
        message: messages.get(verdict.commit?.id ?? '') || null,
      }),
    );
    const root = snapshot.repository?.root ?? null;
    files.push({ path: file.path, evidenceSince: background.evidenceSince, ranges: explained, root });
  }
  const evidence = summarizeEvidence(asked[0]?.snapshot ?? (await context.snapshot(request)));
  return { files, frames: traced && markNewest(traced.frames, files, folder), evidence };
}

function markNewest(frames: LocatedFrame[], files: WhyResult['files'], folder: string): TracedFrame[] {
  const times = new Map(
    files.flatMap(({ path, ranges }) =>
      ranges.flatMap(({ lines }) => lines.map(({ number, verdict }) => [`${path}:${number}`, verdict.time])),
    ),
  );
  const latest = maxBy(times.values(), (time) => time);
  const root = files[0]?.root;
  return frames.map((frame) => ({
    ...frame,
    isNewest: frame.status === 'found' && times.get(`${frame.path}:${frame.line}`) === latest,
    fromFolder: root && frame.path ? relative(folder, `${root}/${frame.path}`) : null,
  }));
}

/** Neighbouring lines with one verdict, and all that is known of how they came to be. */
export interface Account extends Story {
  lines: BlamedLine[];
  verdict: Verdict;
  /** One line that says what the lines are for. */
  purpose: string | null;
  /** The turn's first prompt as it was typed, also when a subagent made the edit. */
  prompt: string | null;
  evidence: EditEvidence | null;
  /** How many edits to the file came before the change, and the ids of the agents that made them. */
  editsBefore: { amount: number; agents: string[] };
}

/** An account with only the words that are about its lines. */
export type Explanation = Omit<Account, 'conversation' | 'pieces'> & Quotes;

export interface Why {
  path: string;
  /** When the user's evidence begins; null when there is none. */
  evidenceSince: number | null;
  ranges: Explanation[];
}

/** What it takes to explain a file's lines, besides the store. */
export interface Background extends Pick<Why, 'evidenceSince'> {
  /** The edits that came before each change, by commit id. The key null stands for what is not committed. */
  editsBefore: Map<string | null, Explanation['editsBefore']>;
  checkouts: string[];
}

/** Reads the bodies of the messages of these files' commits, by commit id. */
export async function readMessages({ repository, gate }: Snapshot, files: BlamedFile[]): Promise<Map<string, string>> {
  const commits = unique(listDistinctVerdicts(files).flatMap(({ commit }) => commit?.id ?? []));
  const bodies = repository && commits.length ? await readMessageBodies(repository, commits) : [];
  return new Map([...bodies].map(([id, body]) => [id, gate.redactProse(body)]));
}

/**
 * Narrows an account down to the words about its lines. When the edit recorded only a piece of a line, a hunk with the
 * whole line is added.
 */
export function quoteLines(account: Account): Explanation {
  const { conversation, pieces, ...shown } = account;
  const hunks = [...account.hunks];
  const lines = account.lines.map((line) => {
    const whole = findWholeLine(account, line);
    return whole ? { ...line, editRow: { hunk: hunks.push(whole) - 1, row: 1 } } : line;
  });
  return { ...shown, ...quoteStory(account, account.lines), hunks, lines };
}

/** Lists the replacements behind a verdict that lie within one line, and so may have recorded only a piece of it. */
export function listPieces({ basis, edit }: Verdict): Story['pieces'] {
  if (basis !== 'undone' || edit?.content.form !== 'replace') return [];
  return edit.content.replacements.filter(({ oldText, newText }) => !oldText.includes('\n') && !newText.includes('\n'));
}

export async function loadBackground(snapshot: Snapshot, file: BlamedFile): Promise<Background> {
  const names = unique([file.path, ...file.lines.map((line) => line.origin.path)]);
  const edits =
    file.versioned && isInRepository(snapshot)
      ? await findCandidates(snapshot, names)
      : findUnversionedEdits(snapshot, file.path);
  const byCommit = groupBy(unique(file.lines.map(({ verdict }) => verdict)), ({ commit }) => commit);
  const countBefore = (commit: Commit | null): Explanation['editsBefore'] => {
    // A rebase changes a commit's date but not its content, so the author date is used. A later edit counts only if an
    // amend has put the edit's text into the commit.
    const amended = new Set(byCommit.get(commit)?.map(({ edit }) => edit?.id));
    const isEarlier = (edit: Edit): boolean => precedes(edit, commit?.authored ?? Date.now()) || amended.has(edit.id);
    const earlier = edits.filter((edit) => edit.content.form !== 'restore' && isEarlier(edit));
    return { amount: earlier.length, agents: unique(earlier.map(({ agent }) => agent)) };
  };
  return {
    editsBefore: new Map([...byCommit.keys()].map((commit) => [commit?.id ?? null, countBefore(commit)])),
    checkouts: isInRepository(snapshot) ? [...snapshot.worktrees, ...knownCheckouts(snapshot)] : [],
    evidenceSince: Number.isFinite(evidenceSince(snapshot)) ? evidenceSince(snapshot) : null,
  };
}

/**
 * Explains neighbouring lines that share a verdict. It reads only the store, so the result lacks the commit's message.
 */
export function explainRun(words: Words, background: Background, lines: BlamedLine[]): Account {
  const { verdict } = lines[0] as BlamedLine;
  return {
    ...tellStory(words, background, verdict),
    lines,
    prompt: readPrompt(words, verdict),
    evidence: verdict.edit && describeEdit(openWordsBehind(words, verdict), verdict.edit, background.checkouts),
  };
}

/** Loads the part of an account that a page shows too. */
export function tellStory(
  words: Words,
  { editsBefore }: Background,
  verdict: Verdict,
): Omit<Account, 'lines' | 'prompt' | 'evidence'> {
  const { commit } = verdict;
  const story = loadStory(words, verdict);
  return {
    ...story,
    pieces: listPieces(verdict),
    verdict,
    purpose: story.purpose ?? (commit && words.gate.redactProse(commit.subject)),
    message: null,
    editsBefore: editsBefore.get(commit?.id ?? null) ?? { amount: 0, agents: [] },
  };
}

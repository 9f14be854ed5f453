import { precedes } from '../attribution/change.ts';
import { readMessageBodies } from '../git/messages.ts';
import type { Verdict } from '../model/verdict.ts';
import type { BlamedFile, BlamedLine } from '../pipeline/blame-files.ts';
import { blameTargets } from '../pipeline/blame-files.ts';
import { editsOfUnversioned } from '../pipeline/unversioned.ts';
import { excerpt } from '../reasons/excerpt.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { knownCheckouts } from '../snapshot/evidence/checkouts.ts';
import { isInRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { evidenceSummary } from '../store/coverage.ts';
import { entry, unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { decodeText, splitLines } from '../util/text.ts';
import type { Context } from './context.ts';
import { type EditEvidence, evidenceOf, hunksWith } from './edit-evidence.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import {
  focusOf,
  promptOf,
  purposeAndReasons,
  type QuotedReason,
  reasonsOf,
  type Spot,
  type Words,
} from './reasons.ts';
import { type BlameSettings, blameOptionsOf, selectFile } from './selection.ts';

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
    evidence: summarizeEvidence(snapshot),
  };
}

/** Neighbouring lines with one verdict, and all that is known of how they came to be. */
export interface Explanation {
  lines: BlamedLine[];
  verdict: Verdict;
  /** One line that says what they are for. */
  purpose: string | null;
  reasons: QuotedReason[];
  /** The turn's first prompt as it was typed, also when a subagent made the edit. */
  prompt: string | null;
  /** The part of the commit's message, below its subject, that is about these lines. Only `inDetail` sets it. */
  message: string | null;
  evidence: EditEvidence | null;
  /** How many edits to the file came before the change, and the ids of the agents that made them. */
  editsBefore: { amount: number; agents: string[] };
}

export interface Why {
  path: string;
  /** When the user's evidence begins; null when there is none. */
  evidenceSince: number | null;
  ranges: Explanation[];
}

/** What it takes to explain a file's lines, besides the store. */
export interface Background extends Pick<Why, 'evidenceSince'> {
  /** By commit id, or null for what is not committed. */
  editsBefore: Map<string | null, Explanation['editsBefore']>;
  checkouts: string[];
}

/** How many rows of an edit, on each side of a line, help to tell what that line is about. */
const NEAR_ROWS = 5;
const MESSAGE_CHARS = 650;

/** The evidence for each run of a blamed file's lines. */
export async function explainLines(snapshot: Snapshot, file: BlamedFile): Promise<Why> {
  const runs: BlamedLine[][] = [];
  for (const line of file.lines) {
    const last = runs.at(-1)?.at(-1);
    if (last?.verdict === line.verdict && last.number === line.number - 1) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  const background = await backgroundOf(snapshot, file);
  // The lines of one edit are often many runs.
  const explained = new Map<string, Explanation>();
  const ranges = runs.map((lines) => {
    const { verdict } = lines[0] as BlamedLine;
    const { edit, commit, actor } = verdict;
    if (!edit || verdict.shared) return explainRun(snapshot, background, lines);
    const first = entry(explained, `${edit.id} ${commit?.id} ${actor}`, () => explainRun(snapshot, background, lines));
    return { ...first, lines, verdict, evidence: first.evidence && { ...first.evidence, ...hunksWith(edit, lines) } };
  });
  return { path: file.path, evidenceSince: background.evidenceSince, ranges };
}

export async function backgroundOf(snapshot: Snapshot, file: BlamedFile): Promise<Background> {
  const names = unique([file.path, ...file.lines.map((line) => line.origin.path)]);
  const edits =
    file.versioned && isInRepository(snapshot)
      ? await findCandidates(snapshot, names)
      : editsOfUnversioned(snapshot, file.path);
  const firsts = Object.values(evidenceSummary(snapshot.store, snapshot.environment).periods).flatMap(
    (period) => period?.first ?? [],
  );
  const commits = unique(file.lines.map(({ verdict }) => verdict.commit));
  const countBefore = (time: number): Explanation['editsBefore'] => {
    const earlier = edits.filter((edit) => edit.content.form !== 'restore' && precedes(edit, time));
    return { amount: earlier.length, agents: unique(earlier.map(({ agent }) => agent)) };
  };
  return {
    editsBefore: new Map(commits.map((commit) => [commit?.id ?? null, countBefore(commit?.committed ?? Date.now())])),
    checkouts: isInRepository(snapshot) ? [...snapshot.worktrees, ...knownCheckouts(snapshot)] : [],
    evidenceSince: firsts.length ? Math.min(...firsts) : null,
  };
}

/** For neighbouring lines with one verdict. It reads only the store. */
export function explainRun(words: Words, { editsBefore, checkouts }: Background, lines: BlamedLine[]): Explanation {
  const { verdict } = lines[0] as BlamedLine;
  const { edit, commit } = verdict;
  const { purpose, reasons } = purposeAndReasons(words, verdict);
  return {
    lines,
    verdict,
    purpose: purpose ?? (commit && words.gate.redactProse(commit.subject)),
    reasons,
    prompt: promptOf(words, verdict),
    message: null,
    evidence: edit && evidenceOf(words, edit, lines, checkouts),
    editsBefore: editsBefore.get(commit?.id ?? null) ?? { amount: 0, agents: [] },
  };
}

/** Narrows the reasons from the whole edit to the very lines, and adds what their commits' messages say of them. */
export async function inDetail(snapshot: Words & Pick<Snapshot, 'repository'>, why: Why): Promise<Why> {
  const { repository, gate } = snapshot;
  const commits = unique(why.ranges.flatMap(({ verdict }) => verdict.commit?.id ?? []));
  const bodies = repository && commits.length ? await readMessageBodies(repository, commits) : null;
  const ranges = why.ranges.map((range) => {
    const { verdict } = range;
    const [spot, body] = [spotOf(range), bodies?.get(verdict.commit?.id ?? '')];
    const message = body ? excerpt(gate.redactProse(body), focusOf(verdict.edit, spot), MESSAGE_CHARS) : null;
    return { ...range, reasons: reasonsOf(snapshot, verdict, spot), message };
  });
  return { ...why, ranges };
}

function spotOf({ lines, evidence }: Explanation): Spot {
  const { hunk = 0, row = 0 } = evidence?.rows.find(Boolean) ?? {};
  const near = evidence?.hunks[hunk]?.slice(Math.max(0, row - NEAR_ROWS), row + NEAR_ROWS + 1) ?? [];
  return { lines: lines.map(({ text }) => text).join('\n'), near: near.join('\n') };
}

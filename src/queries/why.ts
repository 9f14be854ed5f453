import { precedes } from '../attribution/change.ts';
import { readMessageBodies } from '../git/messages.ts';
import type { Edit } from '../model/edit.ts';
import type { Verdict } from '../model/verdict.ts';
import { findCandidates } from '../pipeline/evidence/candidates.ts';
import { isInRepository, type Snapshot } from '../pipeline/snapshot.ts';
import { editsOfUnversioned } from '../pipeline/unversioned.ts';
import { excerpt } from '../reasons/excerpt.ts';
import { evidenceSummary } from '../store/coverage.ts';
import { eventById } from '../store/events.ts';
import { unique } from '../util/collections.ts';
import type { BlamedFile, BlamedLine } from './blame.ts';
import { type EditEvidence, evidenceOf } from './edit-evidence.ts';
import { focusOf, purposeOf, type QuotedReason, reasonsOf, type Spot } from './reasons.ts';

/** Neighbouring lines with one verdict, and all that is known of how they came to be. */
export interface Explanation {
  lines: BlamedLine[];
  verdict: Verdict;
  /** One line that says what they are for. */
  purpose: string | null;
  reasons: QuotedReason[];
  /** The turn's first prompt as it was typed, also when a subagent made the edit. */
  prompt: string | null;
  /** The part of the commit's message, below its subject, that is about these lines. Only `withMessages` sets it. */
  message: string | null;
  evidence: EditEvidence | null;
  /** How many of Claude's edits to the file came before the change. */
  editsBefore: number;
}

export interface Why {
  path: string;
  /** When the user's evidence begins; null when there is none. */
  evidenceSince: number | null;
  ranges: Explanation[];
}

/** How many rows of an edit, on each side of a line, help to tell what that line is about. */
const NEAR_ROWS = 5;
const MESSAGE_CHARS = 450;

/** The evidence for each run of a blamed file's lines. */
export async function explainLines(snapshot: Snapshot, file: BlamedFile): Promise<Why> {
  const { store } = snapshot;
  const runs: BlamedLine[][] = [];
  for (const line of file.lines) {
    const last = runs.at(-1)?.at(-1);
    if (last?.verdict === line.verdict && last.number === line.number - 1) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  const names = unique([file.path, ...file.lines.map((line) => line.origin.path)]);
  const edits =
    file.versioned && isInRepository(snapshot)
      ? await findCandidates(snapshot, names)
      : editsOfUnversioned(snapshot, file.path);
  const ranges = runs.map((lines): Explanation => {
    const { verdict } = lines[0] as BlamedLine;
    const { edit, commit, shared } = verdict;
    const isBefore = (one: Edit): boolean =>
      one.content.form !== 'restore' && precedes(one, commit?.committed ?? Date.now());
    const evidence = edit && evidenceOf(store, edit, lines);
    return {
      lines,
      verdict,
      purpose: purposeOf(store, verdict) ?? commit?.subject ?? null,
      reasons: reasonsOf(store, verdict, spotOf({ lines, evidence })),
      prompt: (edit?.prompt && eventById(store, edit.prompt)?.text) || (shared?.prompt ?? null),
      message: null,
      evidence,
      editsBefore: edits.filter(isBefore).length,
    };
  });
  const firsts = Object.values(evidenceSummary(store, snapshot.environment).periods).flatMap(
    (period) => period?.first ?? [],
  );
  return { path: file.path, evidenceSince: firsts.length ? Math.min(...firsts) : null, ranges };
}

export async function withMessages({ repository }: Snapshot, why: Why): Promise<Why> {
  const commits = unique(why.ranges.flatMap(({ verdict }) => verdict.commit?.id ?? []));
  if (!repository || commits.length === 0) return why;
  const bodies = await readMessageBodies(repository, commits);
  const ranges = why.ranges.map((range) => {
    const body = bodies.get(range.verdict.commit?.id ?? '');
    return {
      ...range,
      message: body ? excerpt(body, focusOf(range.verdict.edit, spotOf(range)), MESSAGE_CHARS) : null,
    };
  });
  return { ...why, ranges };
}

/** Without the words of the user and the agent, session titles or commands. */
export function withoutWords(why: Why): Why {
  const ranges = why.ranges.map((range) => ({
    ...range,
    purpose: range.verdict.commit?.subject ?? null,
    reasons: [],
    prompt: null,
    evidence: range.evidence && { ...range.evidence, task: null, title: null, command: null },
  }));
  return { ...why, ranges };
}

function spotOf({ lines, evidence }: Pick<Explanation, 'lines' | 'evidence'>): Spot {
  const { hunk = 0, row = 0 } = evidence?.rows.find(Boolean) ?? {};
  const near = evidence?.hunks[hunk]?.slice(Math.max(0, row - NEAR_ROWS), row + NEAR_ROWS + 1) ?? [];
  return { lines: lines.map(({ text }) => text).join('\n'), near: near.join('\n') };
}

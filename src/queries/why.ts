import fs from 'node:fs';
import { precedes } from '../attribution/change.ts';
import { editRows } from '../diff/edit-hunks.ts';
import type { Edit, EditRow } from '../model/edit.ts';
import type { Verdict } from '../model/verdict.ts';
import { findCandidates } from '../pipeline/evidence/candidates.ts';
import { isInRepository, type Snapshot } from '../pipeline/snapshot.ts';
import { editsOfUnversioned } from '../pipeline/unversioned.ts';
import { evidenceSummary } from '../store/coverage.ts';
import { eventById, findEvents } from '../store/events.ts';
import { sessionById, subagentById } from '../store/sessions.ts';
import type { Store } from '../store/store.ts';
import { unique } from '../util/collections.ts';
import type { BlamedFile, BlamedLine } from './blame.ts';

/** The story of the call behind a verdict. */
export interface EditEvidence {
  tool: string | null;
  /** The user's own, also when a subagent made the edit. */
  prompt: string | null;
  /** What the subagent was told to do. */
  task: string | null;
  title: string | null;
  permissionMode: string | null;
  command: string | null;
  /** The hunks that hold the lines asked about, or else all. Each row begins with ' ', '-' or '+'. */
  hunks: string[][];
  /** For each of the lines asked about, its place in `hunks`. */
  rows: (EditRow | null)[];
  /** Absolute paths read in that turn before the edit, in order. Null when the source does not tell turns apart. */
  reads: string[] | null;
  /** Set while the transcript exists. Claude Code finds a session only from the folder it was started in. */
  resume: { session: string; folder: string | null } | null;
  /** The audit log that it came from. */
  log: string | null;
}

/** Neighbouring lines with one verdict. */
export interface Reason {
  lines: BlamedLine[];
  verdict: Verdict;
  evidence: EditEvidence | null;
  /** How many of Claude's edits to the file came before the change. */
  editsBefore: number;
}

export interface Why {
  path: string;
  /** When the user's evidence begins; null when there is none. */
  evidenceSince: number | null;
  reasons: Reason[];
}

/** The evidence for each stretch of a blamed file's lines. */
export async function explainLines(snapshot: Snapshot, file: BlamedFile): Promise<Why> {
  const stretches: BlamedLine[][] = [];
  for (const line of file.lines) {
    const last = stretches.at(-1)?.at(-1);
    if (last?.verdict === line.verdict && last.number === line.number - 1) stretches.at(-1)?.push(line);
    else stretches.push([line]);
  }
  const names = unique([file.path, ...file.lines.map((line) => line.origin.path)]);
  const edits =
    file.versioned && isInRepository(snapshot)
      ? await findCandidates(snapshot, names)
      : editsOfUnversioned(snapshot, file.path);
  const reasons = stretches.map((lines): Reason => {
    const { verdict } = lines[0] as BlamedLine;
    const isBefore = (edit: Edit): boolean =>
      edit.content.form !== 'restore' && precedes(edit, verdict.commit?.committed ?? Date.now());
    return {
      lines,
      verdict,
      evidence: verdict.edit && evidenceOf(snapshot.store, verdict.edit, lines),
      editsBefore: edits.filter(isBefore).length,
    };
  });
  const firsts = Object.values(evidenceSummary(snapshot.store, snapshot.environment).periods).flatMap(
    (period) => period?.first ?? [],
  );
  return { path: file.path, evidenceSince: firsts.length ? Math.min(...firsts) : null, reasons };
}

export function evidenceOf(store: Store, edit: Edit, lines: readonly Pick<BlamedLine, 'editRow'>[]): EditEvidence {
  const event = eventById(store, edit.event);
  const session = edit.session ? sessionById(store, edit.session) : undefined;
  const reads = edit.prompt ? findEvents(store, { prompt: edit.prompt, kinds: ['read'], until: edit.time }) : null;
  const hunks = editRows(edit.content);
  const holding = unique(lines.flatMap(({ editRow }) => editRow?.hunk ?? [])).sort((a, b) => a - b);
  const canResume = session?.transcript && fs.existsSync(session.transcript);
  return {
    tool: edit.tool,
    prompt: (edit.prompt && eventById(store, edit.prompt)?.text) || null,
    task: (edit.subagent && subagentById(store, edit.subagent.id)?.task) || null,
    title: session?.title ?? null,
    permissionMode:
      event?.permissionMode ?? (edit.prompt ? (eventById(store, edit.prompt)?.permissionMode ?? null) : null),
    command: event?.kind === 'shell' ? event.text : null,
    hunks: holding.length ? holding.map((hunk) => hunks[hunk] ?? []) : hunks,
    rows: lines.map(({ editRow }) => editRow && { ...editRow, hunk: holding.indexOf(editRow.hunk) }),
    reads:
      reads &&
      unique(
        reads.flatMap((read) => (read.outcome === 'failed' || read.outcome === 'denied' ? [] : (read.path ?? []))),
      ),
    resume: canResume
      ? { session: session.id, folder: findEvents(store, { session: session.id, kinds: ['prompt'] })[0]?.cwd ?? null }
      : null,
    log: edit.log,
  };
}

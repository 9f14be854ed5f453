import { redact } from '../gate/secrets.ts';
import { FILE_END, FILE_START, type TeamChange, type TeamEdit, WITHHELD } from '../model/team.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import type { JudgedChange } from '../pipeline/load-changes.ts';
import { indexesBetween } from '../snapshot/history/diffs.ts';
import { makeFingerprinter } from '../sources/team/fingerprint.ts';
import { MAX_NAME_CHARS } from '../sources/team/format.ts';
import { getOrInsert } from '../util/collections.ts';

const NEIGHBOURS = 3;

/** Gives the fingerprints of those of a version's lines that lie from `start` up to `end`. */
type LineFingerprinter = (lines: string[], start: number, end: number) => string[];

/** A commit's change to a file as it is published: fingerprints, and the user's own verdict on each changed line. */
export function describeChange(diff: JudgedChange, fingerprintLines: LineFingerprinter): TeamChange {
  const { ref, ranges, verdicts, before, after } = diff;
  const commit = verdicts.change.commit as Commit;
  const edits = new Map<Verdict, TeamEdit | null>();
  const publish = (verdict: Verdict): TeamEdit | null => getOrInsert(edits, verdict, () => toTeamEdit(verdict));
  return {
    commit: commit.id,
    authored: Math.max(0, commit.authored),
    from: ref.oldPath === ref.path ? null : ref.oldPath,
    last: publish(verdicts.last()),
    hunks: ranges.map(([oldStart, oldEnd, start, end]) => ({
      start,
      above: [...(start < NEIGHBOURS ? [FILE_START] : []), ...fingerprintLines(after, start - NEIGHBOURS, start)],
      below: [
        ...fingerprintLines(after, end, end + NEIGHBOURS),
        ...(end + NEIGHBOURS > after.length ? [FILE_END] : []),
      ],
      removed: fingerprintLines(before, oldStart, oldEnd),
      added: fingerprintLines(after, start, end),
      edits: indexesBetween(start, end).map((index) => publish(verdicts.added(index))),
      removers: indexesBetween(oldStart, oldEnd).map((index) => publish(verdicts.removed(index))),
    })),
  };
}

/**
 * Makes a function that fingerprints lines and withholds those with secrets. A short secret could be guessed from its
 * fingerprint, even after its commit has been taken off the remote.
 */
export function makeLineFingerprinter(): LineFingerprinter {
  const fingerprint = makeFingerprinter();
  // The text after one change is the text before the next.
  const versions = new WeakMap<string[], readonly string[]>();
  return (lines, start, end) =>
    indexesBetween(Math.max(0, start), Math.min(lines.length, end)).map((index) => {
      if (!versions.has(lines)) versions.set(lines, redactVersion(lines));
      return lines[index] === versions.get(lines)?.[index] ? fingerprint(lines[index] as string) : WITHHELD;
    });
}

function redactVersion(lines: string[]): string[] {
  const text = lines.join('\n');
  const redacted = redact(text);
  return redacted === text ? lines : redacted.split('\n');
}

function toTeamEdit({ edit, actor, confidence, session, subagent, model }: Verdict): TeamEdit | null {
  if (!edit || actor === 'human') return null;
  const short = (name: string | null): string | null => name?.slice(0, MAX_NAME_CHARS) ?? null;
  return {
    agent: edit.agent,
    actor,
    confidence,
    session: short(session),
    subagent: subagent && { id: subagent.id.slice(0, MAX_NAME_CHARS), type: short(subagent.type) },
    // A cloud provider's name for a model can hold the number of the user's account.
    model: short(model?.replace(/^arn:.*\//, '') ?? null),
    time: edit.timed ? Math.max(0, Math.round(edit.time)) : null,
    prompt: null,
  };
}

import { redact } from '../gate/secrets.ts';
import { FILE_END, FILE_START, type TeamChange, type TeamEdit, WITHHELD } from '../model/team.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import type { JudgedChange } from '../pipeline/load-changes.ts';
import { indexesBetween } from '../snapshot/history/diffs.ts';
import { makeFingerprinter } from '../sources/team/fingerprint.ts';
import { MAX_NAME_CHARS } from '../sources/team/format.ts';
import { entry } from '../util/collections.ts';

const NEIGHBOURS = 3;

/** Gives the fingerprints of those of a version's lines that lie from `start` up to `end`. */
type Printer = (lines: string[], start: number, end: number) => string[];

/** A commit's change to a file as it is published: fingerprints, and the user's own verdict on each changed line. */
export function describeChange(diff: JudgedChange, printsOf: Printer): TeamChange {
  const { ref, ranges, verdicts, before, after } = diff;
  const commit = verdicts.change.commit as Commit;
  const edits = new Map<Verdict, TeamEdit | null>();
  const publish = (verdict: Verdict): TeamEdit | null => entry(edits, verdict, () => editOf(verdict));
  return {
    commit: commit.id,
    authored: Math.max(0, commit.authored),
    from: ref.oldPath === ref.path ? null : ref.oldPath,
    last: publish(verdicts.last()),
    hunks: ranges.map(([oldStart, oldEnd, start, end]) => ({
      start,
      above: [...(start < NEIGHBOURS ? [FILE_START] : []), ...printsOf(after, start - NEIGHBOURS, start)],
      below: [...printsOf(after, end, end + NEIGHBOURS), ...(end + NEIGHBOURS > after.length ? [FILE_END] : [])],
      removed: printsOf(before, oldStart, oldEnd),
      added: printsOf(after, start, end),
      edits: indexesBetween(start, end).map((index) => publish(verdicts.added(index))),
      removers: indexesBetween(oldStart, oldEnd).map((index) => publish(verdicts.removed(index))),
    })),
  };
}

/** A short secret could be found from its fingerprint by trying, even after its commit has been taken off the remote. */
export function makePrinter(): Printer {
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

function editOf({ edit, actor, confidence, session, subagent, model }: Verdict): TeamEdit | null {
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

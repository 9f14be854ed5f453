import { redact } from '../gate/secrets.ts';
import { FILE_END, FILE_START, type TeamChange, type TeamEdit, WITHHELD } from '../model/team.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import type { FileChange } from '../pipeline/load-changes.ts';
import { indexesBetween } from '../snapshot/history/diffs.ts';
import { MAX_NAME_CHARS } from '../sources/team/format.ts';
import { entry } from '../util/collections.ts';

const NEIGHBOURS = 3;

/** A commit's change to a file as it is published: fingerprints, and the user's own verdict on each changed line. */
export function describeChange(diff: FileChange, fingerprint: (line: string) => string): TeamChange {
  const { ref, ranges, verdicts } = diff;
  const commit = verdicts.change.commit as Commit;
  const [before, after] = [printsOf(diff.before, fingerprint), printsOf(diff.after, fingerprint)];
  const bounded = [FILE_START, ...after, FILE_END];
  const edits = new Map<Verdict, TeamEdit | null>();
  const publish = (verdict: Verdict): TeamEdit | null => entry(edits, verdict, () => editOf(verdict));
  return {
    commit: commit.id,
    authored: Math.max(0, commit.authored),
    from: ref.oldPath === ref.path ? null : ref.oldPath,
    last: publish(verdicts.last()),
    hunks: ranges.map(([oldStart, oldEnd, start, end]) => ({
      start,
      above: bounded.slice(Math.max(0, start + 1 - NEIGHBOURS), start + 1),
      below: bounded.slice(end + 1, end + 1 + NEIGHBOURS),
      removed: before.slice(oldStart, oldEnd),
      added: after.slice(start, end),
      edits: indexesBetween(start, end).map((index) => publish(verdicts.added(index))),
      removers: indexesBetween(oldStart, oldEnd).map((index) => publish(verdicts.removed(index))),
    })),
  };
}

/** A short secret could be found from its fingerprint by trying, even after its commit has been taken off the remote. */
function printsOf(lines: string[], fingerprint: (line: string) => string): string[] {
  const redacted = redact(lines.join('\n')).split('\n');
  return lines.map((line, index) => (line === redacted[index] ? fingerprint(line) : WITHHELD));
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

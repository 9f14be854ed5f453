import { makeVersionRedactor, withoutAccount } from '../gate/secrets.ts';
import { FILE_END, FILE_START, type TeamChange, type TeamEdit, WITHHELD } from '../model/team.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import type { BlamedChange } from '../pipeline/load-changes.ts';
import { makeFingerprinter } from '../sources/team/fingerprint.ts';
import { MAX_NAME_CHARS } from '../sources/team/format.ts';
import { getOrInsert } from '../util/collections.ts';

const NEIGHBOURS = 3;

/** Gives the fingerprints of those of a version's lines that lie from `start` up to `end`. */
type LineFingerprinter = (lines: string[], start: number, end: number) => string[];

/**
 * Describes a commit's change to a file as it is published: fingerprints, and the user's own verdict on each changed
 * line. The change names edits by their indexes in `edits`, so that it can be cached.
 */
export function describeChange(
  diff: BlamedChange,
  fingerprintLines: LineFingerprinter,
): { change: TeamChange<number>; edits: (TeamEdit | null)[] } {
  const { ref, ranges, verdicts, before, after, lines, removedLines } = diff;
  const commit = verdicts.change.commit as Commit;
  const indexes = new Map<Verdict, number>();
  const indexOf = ({ verdict }: { verdict: Verdict }): number => getOrInsert(indexes, verdict, () => indexes.size);
  // The changed lines are listed in the order of the ranges, so each hunk takes the next few.
  const [added, removed] = [lines.map(indexOf), removedLines.map(indexOf)];
  const change = {
    commit: commit.id,
    authored: Math.max(0, commit.authored),
    from: ref.oldPath === ref.path ? null : ref.oldPath,
    last: indexOf({ verdict: verdicts.last() }),
    hunks: ranges.map(([oldStart, oldEnd, start, end]) => ({
      start,
      above: [...(start < NEIGHBOURS ? [FILE_START] : []), ...fingerprintLines(after, start - NEIGHBOURS, start)],
      below: [
        ...fingerprintLines(after, end, end + NEIGHBOURS),
        ...(end + NEIGHBOURS > after.length ? [FILE_END] : []),
      ],
      removed: fingerprintLines(before, oldStart, oldEnd),
      added: fingerprintLines(after, start, end),
      edits: added.splice(0, end - start),
      removers: removed.splice(0, oldEnd - oldStart),
    })),
  };
  return { change, edits: [...indexes.keys()].map(toTeamEdit) };
}

/**
 * Makes a function that fingerprints lines and withholds those with secrets. A short secret could be guessed from its
 * fingerprint, even after its commit has been taken off the remote.
 */
export function makeLineFingerprinter(): LineFingerprinter {
  const fingerprint = makeFingerprinter();
  const redactVersion = makeVersionRedactor();
  return (lines, start, end) => {
    const from = Math.max(0, start);
    return lines
      .slice(from, end)
      .map((line, step) => (line === redactVersion(lines)[from + step] ? fingerprint(line) : WITHHELD));
  };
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
    model: short(model && withoutAccount(model)),
    time: edit.timed ? Math.max(0, Math.round(edit.time)) : null,
    prompt: null,
  };
}

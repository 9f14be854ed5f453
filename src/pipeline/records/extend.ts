// For a file that has changed, git blame stops at the recorded commit, and only the new lines are attributed.
import type { BlameOptions } from '../../git/blame/blame.ts';
import { type ChangeRef, keyOf } from '../../model/change-ref.ts';
import type { BlamedLine } from '../../model/verdict.ts';
import { type Trace, type TracedLine, traceLines } from '../../snapshot/history/line-origins.ts';
import type { Target } from '../../snapshot/targets.ts';
import { getOrInsert, groupBy } from '../../util/collections.ts';
import type { Blaming, Earlier, RecordedChange } from './file-records.ts';

/** A file's lines as a whole blame would trace them. */
export interface ExtendedTrace extends Trace {
  /** The lines that keep their recorded verdicts. */
  kept: Map<TracedLine, { line: BlamedLine; change: RecordedChange }>;
  /** For each line: its index in the file at the commit where blame stopped, or -1. */
  indexesAtBase: number[];
}

/** Returns options with which git blame stops at `commit` and attributes every older line to it. */
export function stopAt(commit: string, options: BlameOptions): BlameOptions {
  return { ...options, flags: [...options.flags, `^${commit}`] };
}

/**
 * Traces a file's lines back to the recorded commit, and keeps the recorded verdicts of older lines. Returns null when
 * a line reaches an old commit by another way, such as a merge, or is missing from the record.
 */
export async function traceSince(
  { snapshot, options }: Blaming,
  target: Target,
  earlier: Earlier,
): Promise<ExtendedTrace | null> {
  const trace = await traceLines(snapshot, target, stopAt(earlier.base, options));
  if (!trace) return null;
  const indexesAtBase = trace.lines.map(({ ref, originIndex }) => (ref.commit === earlier.base ? originIndex : -1));
  const refs = new Map<RecordedChange, ChangeRef>();
  const kept: ExtendedTrace['kept'] = new Map();
  for (const line of trace.lines) {
    const { commit, path } = line.ref;
    if (commit === null || earlier.newCommits.has(commit)) continue;
    const old = commit === earlier.base && path === target.path ? earlier.lines.get(line.originIndex) : undefined;
    if (!old?.change.commit) return null;
    line.ref = getOrInsert(refs, old.change, () => refOf(old.change));
    line.originIndex = old.line.origin.number - 1;
    kept.set(line, old);
  }
  const counts = groupBy(earlier.lines.values(), ({ change }) => change);
  const paths = new Set<string>();
  for (const [change, lines] of groupBy(kept.keys(), (line) => kept.get(line)?.change as RecordedChange)) {
    const ref = refs.get(change) as ChangeRef;
    ref.added = lines.map(({ originIndex }) => originIndex);
    // The changes that gave the file its other names and edits are asked about again, so that the new ones get those too.
    const widensScope =
      ref.oldPath !== ref.path ||
      (ref.path !== target.path && !paths.has(ref.path)) ||
      earlier.inputs.finders.includes(keyOf(ref));
    paths.add(ref.path);
    if (widensScope || (change.restores && lines.length !== counts.get(change)?.length))
      for (const line of lines) kept.delete(line);
  }
  return { ...trace, kept, indexesAtBase };
}

function refOf({ commit, path, oldPath, before }: RecordedChange): ChangeRef {
  return { commit, path, oldPath, before, after: `${commit}:${path}` };
}

import { onlyLines, PLAIN_BLAME } from '../git/blame/blame.ts';
import { refOfDelta, refsOfCommits } from '../git/changes/change-refs.ts';
import type { Range } from '../git/changes/diff.ts';
import { logPaths } from '../git/log.ts';
import { readMergeHeads } from '../git/working-tree/files.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { identify, loadRangeDiff, readChangedLines, throughDiffCache } from '../snapshot/history/cached-diffs.ts';
import { cachedLog } from '../snapshot/history/cached-log.ts';
import { type ChangeDiff, describeDiff, diffAddedLines, diffChanges, withoutLines } from '../snapshot/history/diffs.ts';
import { type TracedLine, traceCommitted, traceLines, withRefs } from '../snapshot/history/line-origins.ts';
import { makeStraightTracer } from '../snapshot/history/straight-history.ts';
import {
  diffWithHead,
  listStagedPatches,
  type UncommittedDiff,
  type UncommittedScope,
} from '../snapshot/history/uncommitted.ts';
import { findFiltered } from '../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import type { Inputs } from '../snapshot/stamps/inputs.ts';
import { groupBy, unique } from '../util/collections.ts';

/** Which changes to load. The result lists them in the order of these fields. */
export interface ChangeSource {
  /** Changes that are each judged on their own, with the verdicts that blame would give right after them. */
  changes?: readonly ChangeRef[];
  uncommitted?: UncommittedScope;
  /** The net change to each file from the base to the end, each line judged in the commit that made it. */
  range?: Range;
  /** Keeps only some of the files of `uncommitted` and `range`. */
  includes?: (ref: ChangeRef) => boolean;
  /** The commits whose history counts. The default is those of `changes`, and those behind what is not committed. */
  tips?: readonly string[];
  /** Gives the same name for changes to one file under several names. The default is each change's path. */
  fileOf?: (ref: ChangeRef) => string;
  /**
   * Avoids reading whole texts. Of `changes`, 'added' reads only added lines (see `diffAddedLines`), 'numbers' lists
   * lines without their text, and 'none' lists no lines. Of staged files, 'changed' may read only the changed lines.
   */
  lines?: 'added' | 'numbers' | 'none' | 'changed';
  /** For one of `changes`: the indexes of further lines to list as added, such as those that blame gives to a merge. */
  alsoAdded?: (ref: ChangeRef) => Iterable<number>;
  /** Caches each file's answer under this name, and reuses it for as long as nothing new bears on it. */
  record?: string;
  /** For `throughRecord`: what the verdicts depend on is added to this. */
  inputs?: Inputs;
}

/** A diff, and the changes that it takes its verdicts from. */
export interface TracedDiff {
  diff: ChangeDiff;
  /** Newest first. */
  steps: [ChangeRef, ...ChangeRef[]];
  /**
   * Returns the added lines that git blame traces to commits. It is set only when the diff is not simply one change.
   */
  traceOrigins?: () => Promise<TracedLine[]>;
  /** Is set when the diff is only enough for a recorded answer, and returns one that can be judged. */
  readWhole?: () => Promise<TracedDiff>;
}

/** Lists the diffs of a source in its order. All of its `changes` have to be to files that git knows. */
export async function listDiffs(snapshot: RepoSnapshot, source: ChangeSource): Promise<TracedDiff[]> {
  const { changes = [], uncommitted, range, includes = () => true, alsoAdded } = source;
  const [separate, pending, net] = await Promise.all([
    diffEach(snapshot, changes, source.lines),
    uncommitted ? diffPending(snapshot, uncommitted, source.lines) : [],
    range ? traceRange(snapshot, range, includes) : [],
  ]);
  const own = separate.map((diff) => asOneStep(diff, diff.ref));
  if (alsoAdded) for (const diff of separate) diff.added = unique([...diff.added, ...alsoAdded(diff.ref)]);
  return [...own, ...pending.filter(({ diff }) => includes(diff.ref)), ...net];
}

async function diffPending(
  snapshot: RepoSnapshot,
  scope: UncommittedScope,
  lines: ChangeSource['lines'],
): Promise<TracedDiff[]> {
  const trace = (diff: UncommittedDiff): TracedDiff => traceUncommitted(snapshot, diff);
  if (lines !== 'changed' || scope.kind !== 'index') return (await diffWithHead(snapshot, scope)).map(trace);
  return (await listStagedPatches(snapshot, scope)).map(({ readWhole, ...diff }) => ({
    ...asOneStep(diff, diff.ref),
    readWhole: () => readWhole().then(trace),
  }));
}

async function diffEach(
  snapshot: RepoSnapshot,
  refs: readonly ChangeRef[],
  lines: ChangeSource['lines'],
): Promise<ChangeDiff[]> {
  if (lines === 'none' || refs.length === 0) return refs.map((ref) => withoutLines(ref));
  if (lines === 'numbers') return diffNumbers(snapshot, refs);
  if (lines === 'added') return diffAddedLines(snapshot.repository, refs);
  return diffUnlessFiltered(snapshot, refs);
}

/** Works like `diffChanges`, but gives no lines for a file whose text a git filter hides. */
async function diffUnlessFiltered(
  snapshot: RepoSnapshot,
  refs: readonly ChangeRef[],
  findChanged?: typeof readChangedLines,
): Promise<ChangeDiff[]> {
  const paths = refs.map(({ path }) => path);
  return diffChanges(snapshot, refs, await findFiltered(snapshot, paths), findChanged);
}

/** The line ranges of a commit never change, so they are cached and the texts are read only the first time. */
async function diffNumbers(snapshot: RepoSnapshot, refs: readonly ChangeRef[]): Promise<ChangeDiff[]> {
  const outlines = await throughDiffCache(snapshot, ['numbers', refs.map(identify)], async () => {
    const diffs = await diffUnlessFiltered(snapshot, refs, readChangedLines);
    return diffs.map(({ ref: { path, oldPath }, binary, ranges }) => ({ path, oldPath, binary, ranges }));
  });
  return outlines.map(({ binary, ranges }, index) => ({
    ...describeDiff(refs[index] as ChangeRef, [], [], ranges),
    binary,
  }));
}

function asOneStep(diff: ChangeDiff, ref: ChangeRef): TracedDiff {
  ref.added ??= diff.added;
  return { diff, steps: [ref] };
}

/** While a merge is in progress, most new lines come from the other side's commits, so git blame has to trace them. */
function traceUncommitted(snapshot: RepoSnapshot, { bytes, ...diff }: UncommittedDiff): TracedDiff {
  const traced = asOneStep(diff, diff.ref);
  if (diff.added.length === 0 || readMergeHeads(snapshot.repository).length === 0) return traced;
  const target = { path: diff.ref.path, bytes, modified: null, commit: null, mayBeInGit: true, folder: null };
  const traceOrigins = async (): Promise<TracedLine[]> => {
    const trace = await traceLines(snapshot, { ...target, isUnsaved: true }, PLAIN_BLAME);
    return trace?.lines.filter(({ ref }) => ref.commit) ?? [];
  };
  return { ...traced, traceOrigins };
}

async function traceRange(
  snapshot: RepoSnapshot,
  range: Range,
  includes: (ref: ChangeRef) => boolean,
): Promise<TracedDiff[]> {
  const { repository } = snapshot;
  const { base, end } = range;
  const [all, commits] = await Promise.all([
    loadRangeDiff(snapshot, range),
    cachedLog(snapshot, logPaths, base ? `${base}..${end}` : end, [''], ['-M', '--date-order']),
  ]);
  const files = all.filter((file) => includes(refOfDelta(end, file)));
  const refsByPath = groupBy(refsOfCommits(commits), ({ path }) => path);
  const diffs = await diffUnlessFiltered(
    snapshot,
    files.map((file) => refOfDelta(end, file)),
    async () => files,
  );
  const traceStraight = makeStraightTracer(repository, commits.toReversed());
  return diffs.map((diff): TracedDiff => {
    const { path, before, after } = diff.ref;
    const names = new Set([path]);
    for (const name of names) for (const { oldPath } of refsByPath.get(name) ?? []) names.add(oldPath);
    // A merge that takes one side's file whole shows no change of its own.
    const [last = { ...diff.ref, isMerge: true }, ...earlier] = [...names].flatMap(
      (name) => refsByPath.get(name) ?? [],
    );
    if (!earlier.length && !last.isMerge && last.before === before && last.after === after)
      return asOneStep(diff, last);
    const traceOrigins = async (): Promise<TracedLine[]> => {
      if (diff.added.length === 0) return [];
      const origins = await traceStraight(path, after);
      const lines = diff.added.flatMap((index) => {
        const { ref, originIndex = 0 } = origins?.[index] ?? {};
        return ref ? { index, bytes: '', origin: ref, originIndex } : [];
      });
      // The net diff can call an older line added, and only blame finds where that one came from.
      if (lines.length < diff.added.length) return traceCommitted(repository, end, path, onlyLines(diff.added));
      return withRefs(lines, (ref) => ({ ...ref }));
    };
    return { diff, steps: [last, ...earlier], traceOrigins };
  });
}

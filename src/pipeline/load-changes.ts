import type { ChangeTexts } from '../attribution/change.ts';
import { type ChangeVerdicts, removersOf } from '../attribution/change-verdicts.ts';
import { onlyLines, PLAIN_BLAME } from '../git/blame/blame.ts';
import { refOfDelta, refsOfCommits } from '../git/changes/change-refs.ts';
import { diffRange, type Range } from '../git/changes/diff.ts';
import { logPaths } from '../git/log.ts';
import { readMergeHeads } from '../git/working-tree/files.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import type { BlamedLine, Verdict } from '../model/verdict.ts';
import { readChangeTexts } from '../snapshot/history/change-loader.ts';
import { type ChangeDiff, diffAddedLines, diffChanges, withoutLines } from '../snapshot/history/diffs.ts';
import { tipsOf } from '../snapshot/history/file-log.ts';
import { type TracedLine, traceCommitted, traceLines } from '../snapshot/history/line-origins.ts';
import { diffWithHead, type UncommittedDiff, type UncommittedScope } from '../snapshot/history/uncommitted.ts';
import { findFiltered } from '../snapshot/path-traits.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import { groupBy, unique } from '../util/collections.ts';
import { attributeChanges, blameLine } from './attribute-changes.ts';
import { attributeUnversioned } from './unversioned.ts';

/** Which changes to load. The result lists them in the order of these fields. */
export interface ChangeSource {
  /** Changes that are each judged on their own, with the verdicts that blame would give right after them. */
  changes?: readonly ChangeRef[];
  uncommitted?: UncommittedScope;
  /** The net change to each file from the base to the end, each line judged in the commit that made it. */
  range?: Range;
  /** Keeps only some of the files of `uncommitted` and `range`. */
  includes?(ref: ChangeRef): boolean;
  /** The commits whose history counts. The default is those of `changes`, and those behind what is not committed. */
  tips?: readonly string[];
  /** Gives the same name for changes to one file under several names. The default is each change's path. */
  fileOf?(ref: ChangeRef): string;
  /** Saves reading the texts of `changes`. See `diffAddedLines` for 'added'. */
  lines?: 'added' | 'none';
}

export interface FileChange extends ChangeDiff {
  /** The added lines, numbered as in the text after the change. */
  lines: BlamedLine[];
  /** Numbered as in the text before it. */
  removedLines: Pick<BlamedLine, 'number' | 'text' | 'verdict'>[];
  /** For a range: those on its latest commit to the file. */
  verdicts: ChangeVerdicts;
  /** For a range: those on each of its commits to the file, newest first. */
  steps: ChangeVerdicts[];
}

/** A diff, and the changes that it takes its verdicts from. */
interface TracedDiff {
  diff: ChangeDiff;
  /** Newest first. */
  steps: [ChangeRef, ...ChangeRef[]];
  /** Set when the diff is more than its one step: the added lines that blame finds in commits. */
  origins?: TracedLine[];
}

/** The pipeline's entry point for changes: their texts, git's changed lines, and a verdict on each of those. */
export async function loadChanges(snapshot: Snapshot, source: ChangeSource): Promise<FileChange[]> {
  const { changes = [], uncommitted, range, includes = () => true, fileOf = ({ path }) => path } = source;
  if (!isInRepository(snapshot)) return changes.map((ref) => loadUnversioned(snapshot, ref));
  const inGit = changes.filter((ref) => ref.uncommitted?.kind !== 'unversioned');
  const [separate, pending, net] = await Promise.all([
    diffEach(snapshot, inGit, source.lines),
    uncommitted ? diffWithHead(snapshot, uncommitted) : [],
    range ? traceRange(snapshot, range, includes) : [],
  ]);
  const traced = [
    ...separate.map((diff) => asOneStep(diff, diff.ref)),
    ...(await Promise.all(pending.filter(({ ref }) => includes(ref)).map((diff) => traceUncommitted(snapshot, diff)))),
    ...net,
  ];
  const tips = source.tips ?? unique(traced.flatMap(({ diff }) => tipsOf(snapshot, diff.ref.commit)));
  const files = [...groupBy(traced, ({ diff }) => fileOf(diff.ref)).values()].map((file) =>
    unique(file.flatMap(({ steps, origins = [] }) => [...steps, ...origins.map(({ ref }) => ref)])),
  );
  const removing = net.flatMap(({ diff, steps, origins }) => (origins && diff.removed.length ? steps : []));
  const [verdictsOf, textsOf] = await Promise.all([
    attributeChanges(snapshot, tips, files),
    readChangeTexts(
      snapshot.repository,
      removing.map((ref) => ({ ref })),
    ),
  ]);
  const loaded = traced.map(({ diff, steps: refs, origins }): FileChange => {
    const [ref] = refs;
    const [verdicts, steps] = [verdictsOf(ref), refs.map(verdictsOf)];
    const byIndex = new Map(origins?.map((line) => [line.index, line]));
    const removers = origins && ref.commit ? findRemovers(diff, steps, textsOf) : null;
    const lines = diff.added.map((index) =>
      blameLine({ ref, originIndex: index, ...byIndex.get(index), index, text: diff.after[index] ?? '' }, verdictsOf),
    );
    const removedLines = diff.removed.map((index, at) => ({
      number: index + 1,
      text: diff.before[index] ?? '',
      verdict: removers?.[at] ?? verdicts.removed(index),
    }));
    return { ...diff, lines, removedLines, verdicts, steps };
  });
  const byRef = new Map(loaded.map((change) => [change.ref, change]));
  return [...changes.map((ref) => byRef.get(ref) ?? loadUnversioned(snapshot, ref)), ...loaded.slice(inGit.length)];
}

function loadUnversioned(snapshot: Snapshot, ref: ChangeRef): FileChange {
  const verdicts = attributeUnversioned(snapshot, ref);
  return { ...withoutLines(ref), lines: [], removedLines: [], verdicts, steps: [verdicts] };
}

async function diffEach(
  snapshot: RepoSnapshot,
  refs: ChangeRef[],
  lines: ChangeSource['lines'],
): Promise<ChangeDiff[]> {
  if (lines === 'none' || refs.length === 0) return refs.map((ref) => withoutLines(ref));
  if (lines === 'added') return diffAddedLines(snapshot.repository, refs);
  return diffChanges(
    snapshot.repository,
    refs,
    await findFiltered(
      snapshot,
      refs.map(({ path }) => path),
    ),
  );
}

function asOneStep(diff: ChangeDiff, ref: ChangeRef): TracedDiff {
  ref.added ??= diff.added;
  return { diff, steps: [ref] };
}

/** While a merge waits, most new lines come from the other side's commits. */
async function traceUncommitted(snapshot: RepoSnapshot, { bytes, ...diff }: UncommittedDiff): Promise<TracedDiff> {
  const traced = asOneStep(diff, diff.ref);
  if (diff.added.length === 0 || readMergeHeads(snapshot.repository).length === 0) return traced;
  const target = { path: diff.ref.path, bytes, modified: null, commit: null, mayBeInGit: true, folder: null };
  const trace = await traceLines(snapshot, { ...target, isUnsaved: true }, PLAIN_BLAME);
  return { ...traced, origins: trace?.lines.filter(({ ref }) => ref.commit) };
}

async function traceRange(
  snapshot: RepoSnapshot,
  range: Range,
  includes: (ref: ChangeRef) => boolean,
): Promise<TracedDiff[]> {
  const { repository } = snapshot;
  const { base, end } = range;
  const [all, commits] = await Promise.all([
    diffRange(repository, range),
    logPaths(repository, base ? `${base}..${end}` : end, [''], ['-M', '--date-order']),
  ]);
  const files = all.filter((file) => includes(refOfDelta(end, file)));
  const refsByPath = groupBy(refsOfCommits(commits), ({ path }) => path);
  const diffs = await diffChanges(
    repository,
    files.map((file) => refOfDelta(end, file)),
    await findFiltered(
      snapshot,
      files.map(({ path }) => path),
    ),
    files.map(({ patch }) => patch),
  );
  const tracing = diffs.map(async (diff): Promise<TracedDiff> => {
    const { path, before, after } = diff.ref;
    const names = new Set([path]);
    for (const name of names) for (const { oldPath } of refsByPath.get(name) ?? []) names.add(oldPath);
    // A merge that takes one side's file whole shows no change of its own.
    const [last = { ...diff.ref, isMerge: true }, ...earlier] = [...names].flatMap(
      (name) => refsByPath.get(name) ?? [],
    );
    if (!earlier.length && !last.isMerge && last.before === before && last.after === after)
      return asOneStep(diff, last);
    const origins = diff.added.length ? await traceCommitted(repository, end, path, onlyLines(diff.added)) : [];
    return { diff, steps: [last, ...earlier], origins };
  });
  return Promise.all(tracing);
}

/** Blame cannot trace a line that is gone, so the steps of a range are searched for its text. */
function findRemovers(
  { before, removed }: ChangeDiff,
  steps: ChangeVerdicts[],
  textsOf: (change: { ref: ChangeRef }) => ChangeTexts,
): Verdict[] {
  const texts = removed.map((index) => before[index] ?? '');
  const removers = removersOf(texts, steps, textsOf);
  const merge = (steps.find(({ change }) => change.kind === 'merge') ?? steps[0]) as ChangeVerdicts;
  return texts.map((text, at) => removers[at] ?? merge.removedFromOtherSide(text));
}

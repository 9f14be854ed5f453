import { setImmediate } from 'node:timers/promises';
import { MAX_REFORMAT_DEPTH } from '../attribution/thresholds.ts';
import { findOnlyFit } from '../diff/only-fit.ts';
import { type BlameOptions, blameLines, onlyLines } from '../git/blame/blame.ts';
import { readTexts } from '../git/blobs.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import type { BlamedLine } from '../model/verdict.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { FileLog, tipsOf } from '../snapshot/history/file-log.ts';
import { type TracedLine, traceCommitted, traceLines } from '../snapshot/history/line-origins.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { addInputs, type Inputs, noInputs } from '../snapshot/stamps/inputs.ts';
import { keepsRecords } from '../snapshot/stamps/stamp.ts';
import type { Target } from '../snapshot/targets.ts';
import { getOrInsert, groupBy, unique } from '../util/collections.ts';
import { isText, splitLines } from '../util/text.ts';
import { attributeChanges, blameLine, type VerdictsOf } from './attribute-changes.ts';
import { findLastChanges, findLastCommits, type Traced } from './last-change.ts';
import { findNamingChanges } from './naming-changes.ts';
import { type ExtendedTrace, stopAt, traceSince } from './records/extend.ts';
import {
  type Blaming,
  type Earlier,
  type FileAnswer,
  isWhole,
  mayRecord,
  type RecordedChange,
  writeRecord,
} from './records/file-records.ts';
import { pickByNumbers } from './records/line-ranges.ts';

interface TracedFile extends Traced, ExtendedTrace {
  /** The record that `kept` is from. */
  earlier?: Earlier;
  /** The lines that need a verdict. */
  open: TracedLine[];
  /** Changes that are attributed besides those of `open`, since they can show the file's other names. */
  naming: ChangeRef[];
  inputs: Inputs;
}

/** Works out and records the answers for targets, each from its earlier record if it has one, and adds them to `answers`. */
export async function blameAnew(
  blaming: Blaming,
  records: ReadonlyMap<Target, Earlier | undefined>,
  answers: Map<Target, FileAnswer>,
): Promise<void> {
  const { snapshot, commit, options } = blaming;
  const targets = [...records.keys()];
  const tips = tipsOf(snapshot, commit);
  const [lastCommits, traces] = await Promise.all([
    findLastCommits(
      snapshot,
      commit ?? snapshot.repository.head,
      targets.filter(({ indexes }) => !indexes),
    ),
    Promise.all(targets.map((target) => trace(blaming, target, records.get(target)))),
    setImmediate().then(() => readAhead(snapshot, tips, targets)),
  ]);
  const files = traces.filter((file) => file !== null);
  const lastChanges = await findLastChanges(snapshot.repository, files, lastCommits);
  const [verdictsOf, indexesAtTip] = await Promise.all([
    attributeChanges(
      snapshot,
      tips,
      files.map(({ target, open, naming }) =>
        unique([lastChanges.get(target) ?? [], open.map((line) => line.ref), naming].flat()),
      ),
      files.map(({ inputs }) => inputs),
    ),
    Promise.all(files.map((file) => findIndexesAtTip(blaming, file, lastChanges.get(file.target)))),
  ]);

  const again = new Map<Target, undefined>();
  const finishing = files.map(async (file, at) => {
    const { target, earlier, kept, open, inputs } = file;
    const last = lastChanges.get(target);
    if (!last) return;
    // The uncommitted change competes with the commits for the edits that are known only by their time.
    const contests = ({ contestedUntil }: Inputs): boolean => !last.commit && (target.modified ?? 0) <= contestedUntil;
    if (earlier && (!inputs.isExtendable || inputs.scope !== earlier.inputs.scope || contests(earlier.inputs)))
      return void again.set(target, undefined);
    if (earlier) addInputs(inputs, earlier.inputs);
    const fresh = (await lookThroughLayout(snapshot, tips, open, verdictsOf, options, inputs)).values();
    const lines = file.lines.map((line): BlamedLine => {
      const old = kept.get(line)?.line;
      return old ? { ...old, number: line.index + 1, text: line.text } : (fresh.next().value as BlamedLine);
    });
    const answer = { lines, lastTouched: verdictsOf(last).last() };
    answers.set(target, answer);
    const indexes = indexesAtTip[at];
    if (!indexes) return;
    if (contests(inputs) || !isWhole(blaming, target)) inputs.isExtendable = false;
    await record(blaming, file, answer, verdictsOf, indexes);
  });
  await Promise.all(finishing);
  if (again.size) await blameAnew(blaming, again, answers);
}

/** Reads the edits and the history that attribution needs next, while git is still blaming. */
async function readAhead(snapshot: RepoSnapshot, tips: string[], targets: readonly Target[]): Promise<void> {
  const files = await Promise.all(
    targets.map(async ({ path }) => ({ names: [path], edits: await findCandidates(snapshot, [path]) })),
  );
  // History that cannot be cached would have to be read a second time.
  if (keepsRecords(snapshot)) await new FileLog(snapshot, tips).loadFor(files);
}

async function trace(blaming: Blaming, target: Target, earlier: Earlier | undefined): Promise<TracedFile | null> {
  const { snapshot, options } = blaming;
  const extended = earlier && (await traceSince(blaming, target, earlier));
  const ranges = target.indexes ? onlyLines(target.indexes).ranges : [];
  const traced = extended ?? (await traceLines(snapshot, target, { ...options, ranges }));
  if (!traced) return null;
  const isNarrowed = options.ranges.length > 0;
  const lines = isNarrowed
    ? (pickByNumbers(traced.lines, options.ranges) ?? (await traceLines(snapshot, target, options))?.lines ?? [])
    : traced.lines;
  const inputs = noInputs();
  const kept = extended?.kept ?? new Map();
  const open = kept.size ? lines.filter((line) => !kept.has(line)) : lines;
  return {
    indexesAtBase: [],
    ...traced,
    lines,
    naming: isNarrowed
      ? await findNamingChanges(snapshot, { path: target.path, all: traced.lines, asked: lines }, inputs)
      : [],
    target,
    earlier: extended ? earlier : undefined,
    kept,
    open,
    inputs,
  };
}

/**
 * Returns each line's index in the file at HEAD, or -1 for a new line. Returns null when the answer must not be
 * recorded.
 */
async function findIndexesAtTip(
  blaming: Blaming,
  { target, lines, earlier, indexesAtBase }: TracedFile,
  last: ChangeRef | undefined,
): Promise<number[] | null> {
  const { snapshot, options } = blaming;
  const { head } = snapshot.repository;
  if (!last || !mayRecord(blaming, target)) return null;
  // A line can be uncommitted in a file that git calls unchanged, as when its line endings are converted.
  if (last.commit) return lines.every(({ ref }) => ref.commit) ? lines.map(({ index }) => index) : null;
  // A new or renamed file gets no record, since its former name depends on the index and on every deleted file.
  const isEdited = last.oldPath === last.path && lines.some(({ ref }) => ref.commit);
  if (!head || !isEdited || target.isUnsaved || !target.bytes) return null;
  if (earlier?.isSameAtTip) return indexesAtBase;
  const committed = lines.filter(({ ref }) => ref.commit);
  const [atHead = ''] = (await readTexts(snapshot.repository, [`${head}:${target.path}`])).values();
  // Lines that fit into HEAD's text in only one way need no git process. With `-w`, git also pairs lines that differ.
  const places =
    options.flags.length === 0 &&
    findOnlyFit(
      committed.map(({ text }) => text),
      splitLines(atHead),
    )?.values();
  if (places) return lines.map(({ ref }) => (ref.commit ? (places.next().value as number) : -1));
  const blamed = await blameLines(snapshot.repository, target.path, { contents: target.bytes }, stopAt(head, options));
  const indexes = new Map(blamed?.map(({ index, origin, originIndex }) => [index, origin.commit ? originIndex : -1]));
  return lines.map(({ index }) => indexes.get(index) ?? -1);
}

async function record(
  blaming: Blaming,
  { target, lines, kept, inputs }: TracedFile,
  answer: FileAnswer,
  verdictsOf: VerdictsOf,
  indexesAtTip: readonly number[],
): Promise<void> {
  // Only git's index shows whether a binary file is tracked, so the record depends on the index.
  if (target.bytes && !isText(target.bytes)) inputs.files.push(`${blaming.snapshot.repository.gitFolder}/index`);
  const changes = new Map<ChangeRef, RecordedChange>();
  const sources = lines.map((line, at) => {
    const { ref } = line;
    const { commit, path, oldPath, before } = ref;
    const make = (): RecordedChange => ({ commit, path, oldPath, before, restores: verdictsOf(ref).restored.size > 0 });
    const change = kept.get(line)?.change ?? getOrInsert(changes, ref, make);
    // A line that was looked through may be from a time when the file had another name.
    const origin = answer.lines[at]?.origin.path ?? path;
    return { change: origin === path ? change : { ...change, path: origin }, indexAtTip: indexesAtTip[at] ?? -1 };
  });
  await writeRecord(blaming, target, answer, sources, inputs);
}

/** Returns the verdicts on traced lines, looking through changes of layout where the options ask for that. */
async function lookThroughLayout(
  snapshot: RepoSnapshot,
  tips: string[],
  lines: TracedLine[],
  verdictsOf: VerdictsOf,
  options: BlameOptions,
  inputs: Inputs,
  depth = 0,
): Promise<BlamedLine[]> {
  const blamed = lines.map((line) => blameLine(line, verdictsOf));
  if (depth === MAX_REFORMAT_DEPTH || !(options.flags.includes('-w') || options.ignored.length)) return blamed;
  const isLookedThrough = ({ ref }: TracedLine): boolean =>
    options.flags.includes('-w') || options.ignored.includes(ref.commit ?? '');
  // Git itself sees through white space within a line, but not through quotes or wrapping.
  const reformatted = [...lines.entries()].filter(
    ([index, line]) => blamed[index]?.verdict.reformatted && isLookedThrough(line),
  );
  for (const [ref, group] of groupBy(reformatted, ([, line]) => line.ref)) {
    const [commit] = ref.before?.split(':', 1) ?? [];
    const traced = commit
      ? await traceCommitted(snapshot.repository, commit, ref.oldPath, { ...options, ranges: [] })
      : [];
    const more = { ...noInputs(), isExtendable: false };
    const verdictsBefore = await attributeChanges(snapshot, tips, [unique(traced.map((line) => line.ref))], [more]);
    addInputs(inputs, more);
    const earlier = await lookThroughLayout(snapshot, tips, traced, verdictsBefore, options, inputs, depth + 1);
    for (const [index, line] of group) {
      const source = earlier[verdictsOf(ref).reformatted.get(line.originIndex) ?? -1];
      if (source) blamed[index] = { ...source, number: line.index + 1, text: line.text };
    }
  }
  return blamed;
}

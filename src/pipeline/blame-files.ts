import { setImmediate } from 'node:timers/promises';
import { MAX_REFORMAT_DEPTH } from '../attribution/thresholds.ts';
import { type BlameOptions, PLAIN_BLAME } from '../git/blame/blame.ts';
import { readBlobs } from '../git/blobs.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import type { EditRow } from '../model/edit.ts';
import type { Verdict } from '../model/verdict.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { tipsOf } from '../snapshot/history/file-log.ts';
import { traitsOf } from '../snapshot/path-traits.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import { isUnversioned, type Target } from '../snapshot/targets.ts';
import { groupBy, unique } from '../util/collections.ts';
import { isText, splitLines } from '../util/text.ts';
import { attributeChanges, type VerdictsOf } from './attribute-changes.ts';
import { findLastChanges, findLastCommits, type Traced } from './last-change.ts';
import { pickLines, type TracedLine, traceLines } from './line-origins.ts';
import { attributeUnversioned } from './unversioned.ts';

export interface BlamedLine {
  /** From 1. */
  number: number;
  text: string;
  verdict: Verdict;
  /** Its place in `verdict.edit`. Null when there is no edit, or that does not show the line. */
  editRow: EditRow | null;
  /** The file's name and the line's number in the change that introduced it. */
  origin: { path: string; number: number };
}

export interface BlamedFile {
  /** From the repository's root; absolute for a file outside any. */
  path: string;
  kind: 'text' | 'binary' | 'deleted';
  /** False when git does not know the file, and the answer comes from events alone. */
  versioned: boolean;
  /** A lock file, or one that git's attributes call generated or vendored. */
  generated: boolean;
  /** A git filter hides its text, so it counts as binary. */
  filtered: boolean;
  /** The folder it was found in, if it was not named itself. */
  folder: string | null;
  /** Ascending. With `-L`, only the lines asked for. */
  lines: BlamedLine[];
  lastTouched: Verdict;
}

type Answer = Omit<BlamedFile, 'generated'>;

/** A verdict on every line of each target. */
export async function blameTargets(
  snapshot: Snapshot,
  targets: readonly Target[],
  options: BlameOptions = PLAIN_BLAME,
): Promise<BlamedFile[]> {
  const inGit = targets.filter((target) => target.mayBeInGit);
  const [traits, answers] = await Promise.all([
    traitsOf(
      snapshot,
      targets.map((target) => target.path),
    ),
    isInRepository(snapshot) ? blameInGit(snapshot, inGit, options) : undefined,
  ]);
  return targets.map((target) => ({
    ...(answers?.get(target) ?? blameUnversioned(snapshot, target, options)),
    generated: traits(target.path).generated,
  }));
}

export function blameLine({ index, text, ref, originIndex }: TracedLine, verdictsOf: VerdictsOf): BlamedLine {
  const origin = { path: ref.path, number: originIndex + 1 };
  const verdicts = verdictsOf(ref);
  return {
    number: index + 1,
    text,
    verdict: verdicts.added(originIndex),
    editRow: verdicts.editRowOf(originIndex),
    origin,
  };
}

async function blameInGit(
  snapshot: RepoSnapshot,
  targets: readonly Target[],
  options: BlameOptions,
): Promise<Map<Target, Answer>> {
  const commit = targets.every((target) => target.commit) ? (targets[0]?.commit ?? null) : null;
  const tips = tipsOf(snapshot, commit);
  const [lastCommits, traces] = await Promise.all([
    findLastCommits(snapshot, commit ?? snapshot.repository.head, targets),
    Promise.all(targets.map((target) => trace(snapshot, target, options))),
    // The edits are needed next, and can be read while git works.
    setImmediate().then(() => Promise.all(targets.map(({ path }) => findCandidates(snapshot, [path])))),
  ]);
  const files = traces.filter((file) => file !== null);
  const lastChanges = await findLastChanges(snapshot.repository, files, lastCommits);
  const verdictsOf = await attributeChanges(
    snapshot,
    tips,
    files.map(({ target, lines }) => unique([lastChanges.get(target) ?? [], lines.map((line) => line.ref)].flat())),
  );

  const answers = new Map<Target, Answer>();
  const finishing = files.map(async ({ target, lines: traced }) => {
    const last = lastChanges.get(target);
    if (!last) return;
    const lines = await lookThroughLayout(snapshot, tips, traced, verdictsOf, options);
    answers.set(target, { ...describe(target), versioned: true, lines, lastTouched: verdictsOf(last).last() });
  });
  await Promise.all(finishing);
  return answers;
}

async function trace(snapshot: RepoSnapshot, target: Target, options: BlameOptions): Promise<Traced | null> {
  const { path, bytes, modified, commit } = target;
  if (bytes && kindOf(target) === 'text') {
    const traced = await traceLines(snapshot, target, bytes, options);
    return traced && { ...traced, target };
  }
  if (commit) return { target, lines: [], uncommitted: null };
  if (bytes && (await isUnversioned(snapshot, target))) return null;
  const { head } = snapshot.repository;
  const uncommitted = { kind: 'worktree', text: bytes && '', modified } as const;
  return {
    target,
    lines: [],
    uncommitted: { commit: null, path, oldPath: path, before: head && `${head}:${path}`, after: null, uncommitted },
  };
}

/** The verdicts on traced lines, looking through changes of layout where the options ask for that. */
async function lookThroughLayout(
  snapshot: RepoSnapshot,
  tips: string[],
  lines: TracedLine[],
  verdictsOf: VerdictsOf,
  options: BlameOptions,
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
    const traced = await traceBefore(snapshot, ref, options);
    const verdictsBefore = await attributeChanges(snapshot, tips, [unique(traced.map((line) => line.ref))]);
    const earlier = await lookThroughLayout(snapshot, tips, traced, verdictsBefore, options, depth + 1);
    for (const [index, line] of group) {
      const source = earlier[verdictsOf(ref).reformatted.get(line.originIndex) ?? -1];
      if (source) blamed[index] = { ...source, number: line.index + 1, text: line.text };
    }
  }
  return blamed;
}

async function traceBefore(snapshot: RepoSnapshot, ref: ChangeRef, options: BlameOptions): Promise<TracedLine[]> {
  const bytes = ref.before && (await readBlobs(snapshot.repository, [ref.before])).get(ref.before);
  if (!bytes) return [];
  const commit = ref.before?.slice(0, ref.before.indexOf(':')) ?? null;
  const target = { path: ref.oldPath, bytes, modified: null, commit, mayBeInGit: true, folder: null };
  return (await traceLines(snapshot, target, bytes, { ...options, ranges: [] }))?.lines ?? [];
}

function blameUnversioned(snapshot: Snapshot, target: Target, { ranges }: BlameOptions): Answer {
  const verdicts = attributeUnversioned(snapshot, target);
  const { ref } = verdicts.change;
  const texts = splitLines(ref.uncommitted?.text ?? '');
  const lines = pickLines(texts, texts.length ? ranges : []).map((index) =>
    blameLine({ index, text: texts[index] ?? '', ref, originIndex: index }, () => verdicts),
  );
  return { ...describe(target), versioned: false, lines, lastTouched: verdicts.last() };
}

function describe(target: Target): Pick<BlamedFile, 'path' | 'kind' | 'folder' | 'filtered'> {
  return { path: target.path, folder: target.folder, kind: kindOf(target), filtered: target.filtered ?? false };
}

function kindOf({ bytes }: Target): BlamedFile['kind'] {
  return !bytes ? 'deleted' : isText(bytes) ? 'text' : 'binary';
}

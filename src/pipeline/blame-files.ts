import { setImmediate } from 'node:timers/promises';
import { MAX_REFORMAT_DEPTH } from '../attribution/thresholds.ts';
import { type BlameOptions, onlyLines, PLAIN_BLAME } from '../git/blame/blame.ts';
import type { BlamedLine, Verdict } from '../model/verdict.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { tipsOf } from '../snapshot/history/file-log.ts';
import { pickLines, type TracedLine, traceCommitted, traceLines } from '../snapshot/history/line-origins.ts';
import { traitsOf } from '../snapshot/path-traits.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import type { Target } from '../snapshot/targets.ts';
import { refOfTarget } from '../snapshot/targets.ts';
import { groupBy, unique } from '../util/collections.ts';
import { isText } from '../util/text.ts';
import { attributeChanges, blameLine, type VerdictsOf } from './attribute-changes.ts';
import { findLastChanges, findLastCommits, type Traced } from './last-change.ts';
import { attributeUnversioned } from './unversioned.ts';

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

/** The pipeline's entry point for files: a verdict on every line of each target. */
export async function blameFiles(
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

async function blameInGit(
  snapshot: RepoSnapshot,
  targets: readonly Target[],
  options: BlameOptions,
): Promise<Map<Target, Answer>> {
  const commit = targets.every((target) => target.commit) ? (targets[0]?.commit ?? null) : null;
  const tips = tipsOf(snapshot, commit);
  const [lastCommits, traces] = await Promise.all([
    findLastCommits(
      snapshot,
      commit ?? snapshot.repository.head,
      targets.filter(({ indexes }) => !indexes),
    ),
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
  const traced = await traceLines(
    snapshot,
    target,
    target.indexes ? { ...options, ranges: onlyLines(target.indexes).ranges } : options,
  );
  return traced && { ...traced, target };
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
    const [commit] = ref.before?.split(':', 1) ?? [];
    const traced = commit
      ? await traceCommitted(snapshot.repository, commit, ref.oldPath, { ...options, ranges: [] })
      : [];
    const verdictsBefore = await attributeChanges(snapshot, tips, [unique(traced.map((line) => line.ref))]);
    const earlier = await lookThroughLayout(snapshot, tips, traced, verdictsBefore, options, depth + 1);
    for (const [index, line] of group) {
      const source = earlier[verdictsOf(ref).reformatted.get(line.originIndex) ?? -1];
      if (source) blamed[index] = { ...source, number: line.index + 1, text: line.text };
    }
  }
  return blamed;
}

function blameUnversioned(snapshot: Snapshot, target: Target, { ranges }: BlameOptions): Answer {
  const ref = refOfTarget(target, null, 'unversioned');
  const verdicts = attributeUnversioned(snapshot, ref);
  const lines = pickLines(ref, ref.uncommitted?.text ? ranges : []).map((line) => blameLine(line, () => verdicts));
  return { ...describe(target), versioned: false, lines, lastTouched: verdicts.last() };
}

function describe(target: Target): Pick<BlamedFile, 'path' | 'kind' | 'folder' | 'filtered'> {
  return { path: target.path, folder: target.folder, kind: kindOf(target), filtered: target.filtered ?? false };
}

function kindOf({ bytes }: Target): BlamedFile['kind'] {
  return !bytes ? 'deleted' : isText(bytes) ? 'text' : 'binary';
}

import { type BlameOptions, PLAIN_BLAME, startBlames } from '../git/blame.ts';
import { readBlobs } from '../git/blobs.ts';
import { readMergeHeads } from '../git/files.ts';
import { whileGitWorks } from '../git/run.ts';
import type { Verdict } from '../model/verdict.ts';
import { type ExplainedFile, Explainer } from '../pipeline/attribute-changes.ts';
import { type ChangeRef, keyOf } from '../pipeline/change-ref.ts';
import { pickLines, type TracedLine, traceLines } from '../pipeline/history/line-origins.ts';
import { findLastChanges, type Traced } from '../pipeline/last-change.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../pipeline/snapshot.ts';
import { isUnversioned, type Target } from '../pipeline/targets.ts';
import { explainUnversioned } from '../pipeline/unversioned.ts';
import type { ChangeVerdicts } from '../pipeline/verdicts.ts';
import { chunks, groupBy, unique } from '../util/collections.ts';
import { limiter } from '../util/limiter.ts';
import { isText, splitLines } from '../util/text.ts';

export interface BlamedLine {
  /** From 1. */
  number: number;
  text: string;
  verdict: Verdict;
  /** The file's name and the line's number in the change that introduced it. */
  origin: { path: string; number: number };
}

export interface BlamedFile {
  /** From the repository's root; absolute for a file outside any. */
  path: string;
  kind: 'text' | 'binary' | 'deleted';
  /** False when git does not know the file, and the answer comes from events alone. */
  versioned: boolean;
  /** The folder it was found in, if it was not named itself. */
  folder: string | null;
  /** Ascending. With `-L`, only the lines asked for. */
  lines: BlamedLine[];
  lastTouched: Verdict;
}

/** How many reformatting commits in a row `-w` looks through. */
const DEEPEST_LOOK = 5;
const FILES_AT_ONCE = 24;

/** A verdict on every line of each target. */
export async function blameTargets(
  snapshot: Snapshot,
  targets: readonly Target[],
  options: BlameOptions = PLAIN_BLAME,
): Promise<BlamedFile[]> {
  const answers = isInRepository(snapshot)
    ? await blameInGit(
        snapshot,
        targets.filter((target) => target.mayBeInGit),
        options,
      )
    : undefined;
  return targets.map((target) => answers?.get(target) ?? blameUnversioned(snapshot, target, options));
}

/** The commits whose history the targets are part of. */
export function tipsOf({ repository }: RepoSnapshot, commit: string | null): string[] {
  return commit ? [commit] : [...(repository.head ? [repository.head] : []), ...readMergeHeads(repository)];
}

async function blameInGit(
  snapshot: RepoSnapshot,
  targets: readonly Target[],
  options: BlameOptions,
): Promise<Map<Target, BlamedFile>> {
  const { repository } = snapshot;
  const commit = targets.every((target) => target.commit) ? (targets[0]?.commit ?? null) : null;
  const explainer = new Explainer(snapshot, tipsOf(snapshot, commit));
  const isMany = targets.length > FILES_AT_ONCE && options.ranges.length === 0;
  if (isMany && (commit || repository.head)) {
    const texts = targets.filter((target) => target.commit === commit && kindOf(target) === 'text');
    startBlames(
      repository.root,
      texts.map((target) => target.path),
      commit,
      options,
    );
  }
  const traces = targets.map((target) => trace(snapshot, target, options));
  const tracing = Promise.all(traces).then((all) => all.filter((file) => file !== null));
  const [files, lastChanges] = await Promise.all([
    tracing,
    findLastChanges(repository, commit ?? repository.head, targets, tracing),
    whileGitWorks(async () => {
      await explainer.readAhead(targets.map((target) => target.path));
      if (isMany) await followTraces(explainer, traces);
    }),
  ]);
  const explained = await explainer.explain(
    files.map(({ target, lines }) => {
      const last = lastChanges.get(target);
      return unique([...(last ? [last] : []), ...lines.map((line) => line.ref)]);
    }),
  );
  const answers = new Map<Target, BlamedFile>();
  const judging = files.map(async ({ target, lines: traced }, index) => {
    const changes = explained[index] as ExplainedFile;
    const last = lastChanges.get(target);
    const lastTouched = last && changes.get(keyOf(last))?.last();
    if (!lastTouched) return;
    const lines = await judge(snapshot, explainer, traced, changes, options);
    answers.set(target, { ...describe(target), versioned: true, lines, lastTouched });
  });
  await Promise.all(judging);
  return answers;
}

/** Works on the files that git has traced while it traces the rest. */
async function followTraces(explainer: Explainer, traces: Promise<Traced | null>[]): Promise<void> {
  // One group waits for its texts while the other is worked on.
  const limited = limiter(2);
  const follow = async (group: Promise<Traced | null>[]): Promise<void> => {
    const asked = (await Promise.all(group)).map((file) => unique(file?.lines.map((line) => line.ref) ?? []));
    await limited(() => explainer.workAhead(asked));
  };
  await Promise.all(chunks(traces, FILES_AT_ONCE).map(follow));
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
async function judge(
  snapshot: RepoSnapshot,
  explainer: Explainer,
  lines: TracedLine[],
  changes: ExplainedFile,
  options: BlameOptions,
  depth = 0,
): Promise<BlamedLine[]> {
  const byRef = new Map(unique(lines.map(({ ref }) => ref)).map((ref) => [ref, changes.get(keyOf(ref))]));
  const changeOf = ({ ref }: TracedLine): ChangeVerdicts => byRef.get(ref) as ChangeVerdicts;
  const blamed = lines.map((line) => ({
    number: line.index + 1,
    text: line.text,
    verdict: changeOf(line).added(line.originIndex),
    origin: { path: line.ref.path, number: line.originIndex + 1 },
  }));
  if (depth === DEEPEST_LOOK || !(options.flags.includes('-w') || options.ignored.length)) return blamed;
  const isLookedThrough = ({ ref }: TracedLine): boolean =>
    options.flags.includes('-w') || options.ignored.includes(ref.commit ?? '');
  // Git itself sees through white space within a line, but not through quotes or wrapping.
  const relaid = [...lines.entries()].filter(
    ([place, line]) => blamed[place]?.verdict.reformatted && isLookedThrough(line),
  );
  for (const [ref, group] of groupBy(relaid, ([, line]) => line.ref)) {
    const earlier = await blameBefore(snapshot, explainer, ref, options, depth);
    for (const [place, line] of group) {
      const source = earlier[changeOf(line).findings.reformatted.get(line.originIndex) ?? -1];
      if (source) blamed[place] = { ...source, number: line.index + 1, text: line.text };
    }
  }
  return blamed;
}

async function blameBefore(
  snapshot: RepoSnapshot,
  explainer: Explainer,
  ref: ChangeRef,
  options: BlameOptions,
  depth: number,
): Promise<BlamedLine[]> {
  const bytes = ref.before && (await readBlobs(snapshot.repository, [ref.before])).get(ref.before);
  if (!bytes) return [];
  const commit = ref.before?.slice(0, ref.before.indexOf(':')) ?? null;
  const target = { path: ref.oldPath, bytes, modified: null, commit, mayBeInGit: true, folder: null };
  const lines = (await traceLines(snapshot, target, bytes, { ...options, ranges: [] }))?.lines ?? [];
  const [changes] = await explainer.explain([unique(lines.map((line) => line.ref))]);
  return judge(snapshot, explainer, lines, changes as ExplainedFile, options, depth + 1);
}

function blameUnversioned(snapshot: Snapshot, target: Target, { ranges }: BlameOptions): BlamedFile {
  const change = explainUnversioned(snapshot, target);
  const texts = splitLines(change.findings.texts?.after ?? '');
  const lines = pickLines(texts, texts.length ? ranges : []).map((index) => ({
    number: index + 1,
    text: texts[index] ?? '',
    verdict: change.added(index),
    origin: { path: target.path, number: index + 1 },
  }));
  return { ...describe(target), versioned: false, lines, lastTouched: change.last() };
}

function describe(target: Target): Pick<BlamedFile, 'path' | 'kind' | 'folder'> {
  return { path: target.path, folder: target.folder, kind: kindOf(target) };
}

function kindOf({ bytes }: Target): BlamedFile['kind'] {
  return !bytes ? 'deleted' : isText(bytes) ? 'text' : 'binary';
}

import { groupCopies, type WrittenLine } from '../../attribution/copies.ts';
import type { BlameOptions } from '../../git/blame/blame.ts';
import { refsOfCommits } from '../../git/changes/change-refs.ts';
import type { Range } from '../../git/changes/diff.ts';
import { type LoggedCommit, logPaths, maxAge } from '../../git/log.ts';
import { listTree } from '../../git/working-tree/files.ts';
import { type ChangeRef, keyOf } from '../../model/change-ref.ts';
import type { Verdict } from '../../model/verdict.ts';
import { type BlamedChange, loadChanges } from '../../pipeline/load-changes.ts';
import { loadTraits } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import type { Inputs } from '../../snapshot/stamps/inputs.ts';
import { throughRecord } from '../../snapshot/stamps/through-record.ts';
import { chunks, getOrInsert, groupBy, unique } from '../../util/collections.ts';
import { earliestCommitAfter } from '../../util/git-time.ts';
import { findStandingLines } from './standing-lines.ts';

export interface Period {
  /** Both ends count. Null leaves that side open. */
  since: number | null;
  until: number | null;
}

/** One verdict for each line. */
export interface Lines {
  written: Verdict[];
  /** The written lines that the last commit still has. */
  surviving: Verdict[];
}

export type Progress = (what: string, done: number, total: number) => void;

interface DatedLine extends WrittenLine {
  stands: boolean;
}

/** The commits of a period, oldest first, and their changes to the chosen files. */
interface Work {
  range: Range;
  commits: LoggedCommit[];
  files: { path: string; refs: ChangeRef[]; isGenerated: boolean }[];
  options: BlameOptions;
}

/** How many lines have one verdict. Lines in generated files are counted apart. */
type Count = [verdict: number, isGenerated: boolean, written: number, surviving: number];

/** A batch has few enough files for git to take their paths as arguments, and for their lines to fit in memory. */
const FILES_AT_ONCE = 100;

/**
 * Finds the committed lines whose verdicts are dated within a period. A line in a copied commit, such as a cherry-pick,
 * counts once.
 */
export async function findLinesOfPeriod(
  snapshot: RepoSnapshot,
  range: Range,
  { since, until }: Period,
  options: BlameOptions,
  progress: Progress,
  isChosen: (path: string) => boolean,
): Promise<{ counted: Lines; generated: Lines }> {
  const { repository } = snapshot;
  const { base, end } = range;
  const age = since === null ? [] : [maxAge(earliestCommitAfter(since))];
  const commits = await logPaths(
    repository,
    base ? `${base}..${end}` : end,
    [''],
    ['-M', '--date-order', '--reverse', ...age],
  );
  const refs = refsOfCommits(commits).filter(({ after, path }) => after && isChosen(path));
  const paths = unique(refs.map(({ path }) => path));
  const traits = await loadTraits(snapshot, paths);
  const files = [...groupBy(refs, ({ path }) => path)].flatMap(([path, own]) =>
    traits(path).filtered ? [] : { path, refs: own, isGenerated: traits(path).generated },
  );
  // Blame stops at the oldest commit of the period. That limit, unlike "a week ago", stays the same between runs, so
  // the cache keeps working.
  const oldest = commits.reduce((first, { committed }) => Math.min(first, committed), Infinity);
  const limited = { ...options, flags: [...options.flags, ...(since === null ? [] : [maxAge(oldest)])] };
  const question = [range, commits.map(({ id }) => id), paths, paths.map(traits), limited];
  const { verdicts, counts } = await throughRecord(
    snapshot,
    { key: ['query', 'period', repository.root], question, saves: true },
    (inputs) => countLines(snapshot, { range, commits, files, options: limited }, progress, inputs),
  );

  const result = { counted: noLines(), generated: noLines() };
  for (const [index, isGenerated, written, surviving] of counts) {
    const [verdict, lines] = [verdicts[index] as Verdict, isGenerated ? result.generated : result.counted];
    if (verdict.time < (since ?? -Infinity) || verdict.time > (until ?? Infinity)) continue;
    for (let line = 0; line < written; line++) lines.written.push(verdict);
    for (let line = 0; line < surviving; line++) lines.surviving.push(verdict);
  }
  return result;
}

/** Counts all the lines that the commits added, whatever the dates of their verdicts. */
async function countLines(
  snapshot: RepoSnapshot,
  { range, commits, files, options }: Work,
  progress: Progress,
  inputs: Inputs | undefined,
): Promise<{ verdicts: Verdict[]; counts: Count[] }> {
  const tree = await listTree(snapshot.repository, range.end);
  const present = new Map(files.flatMap(({ path }) => (tree.has(path) ? [[path, tree.get(path) as string]] : [])));
  const standing = await findStandingLines(snapshot, range, commits, present, options, progress);
  const indexes = new Map<Verdict, number>();
  const counts: Count[] = [];
  for (const [index, batch] of chunks(files, FILES_AT_ONCE).entries()) {
    progress('Judging lines', index * FILES_AT_ONCE, files.length);
    const loaded = await loadChanges(snapshot, {
      changes: batch.flatMap(({ refs }) => refs),
      tips: [range.end],
      lines: 'added',
      alsoAdded: (ref) => standing.get(keyOf(ref))?.keys() ?? [],
      record: 'period',
      inputs,
    });
    const byPath = groupBy(loaded, ({ ref }) => ref.path);
    for (const { path, isGenerated } of batch) {
      const lines = listLinesOnce(byPath.get(path) ?? [], standing, options.ignored);
      for (const [verdict, own] of groupBy(lines, (line) => line.verdict))
        counts.push([
          getOrInsert(indexes, verdict, () => indexes.size),
          isGenerated,
          own.length,
          own.filter(isStanding).length,
        ]);
    }
  }
  return { verdicts: [...indexes.keys()], counts };
}

/** Lists the lines that some changes added to one file, without their copies. */
function listLinesOnce(
  changes: readonly BlamedChange[],
  standing: ReadonlyMap<string, Map<number, string>>,
  ignored: readonly string[],
): DatedLine[] {
  const written = changes.map(({ ref, lines: all, verdicts }) => {
    const stands = standing.get(keyOf(ref)) ?? new Map<number, string>();
    // A merge, or a commit that blame looks through, counts as writing only the lines that blame attributes to it.
    const isIgnored = ignored.includes(ref.commit ?? '');
    const lines = all
      .filter(({ number }) => !isIgnored || stands.has(number - 1))
      .map(({ number, text, verdict }): DatedLine => {
        const standingText = stands.get(number - 1);
        return { text: standingText ?? text, verdict, stands: standingText !== undefined };
      });
    return { identity: verdicts.change.identity, lines };
  });
  // When a line was committed more than once, the surviving copy counts, because blame shows that copy's verdict.
  return groupCopies(written).flatMap((copies) => (copies.some(isStanding) ? copies.filter(isStanding) : copies[0]));
}

function noLines(): Lines {
  return { written: [], surviving: [] };
}

function isStanding({ stands }: DatedLine): boolean {
  return stands;
}

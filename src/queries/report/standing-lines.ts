import type { BlameOptions } from '../../git/blame/blame.ts';
import { readBlobs } from '../../git/blobs.ts';
import type { Range } from '../../git/changes/diff.ts';
import type { LoggedCommit } from '../../git/log.ts';
import { keyOf } from '../../model/change-ref.ts';
import { historyCache } from '../../snapshot/history/cached-log.ts';
import { traceCommitted } from '../../snapshot/history/line-origins.ts';
import { makeStraightTracer } from '../../snapshot/history/straight-history.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { chunks, getOrInsert } from '../../util/collections.ts';

/** Neighbouring lines that one change added together. */
type Run = [count: number, change: string, originIndex: number];

/** A batch has few enough files for their texts to fit in memory. */
const FILES_AT_ONCE = 200;

/**
 * Finds the lines that the files in `blobs` still have at the end of a range. The result is keyed first by the `keyOf`
 * the change that added a line, and then by the line's index after that change. Only the lines that `commits` added are
 * sure to be found. In the lines' texts, each character is a byte.
 */
export async function findStandingLines(
  snapshot: RepoSnapshot,
  range: Range,
  commits: readonly LoggedCommit[],
  blobs: ReadonlyMap<string, string>,
  options: BlameOptions,
  progress: (what: string, done: number, total: number) => void,
): Promise<Map<string, Map<number, string>>> {
  const standing = new Map<string, Map<number, string>>();
  const traceRuns = makeRunTracer(snapshot, range, commits, options);
  let done = 0;
  for (const batch of chunks([...blobs], FILES_AT_ONCE)) {
    const contents = await readBlobs(
      snapshot.repository,
      batch.map(([, blob]) => blob),
    );
    const tracing = batch.map(async ([path, blob]) => {
      const bytes = contents.get(blob);
      const runs = bytes && !bytes.includes(0) ? await traceRuns(path, blob) : [];
      const texts = (runs.length && bytes?.toString('latin1').split('\n')) || [];
      let index = 0;
      for (const [count, change, originIndex] of runs) {
        const lines = getOrInsert(standing, change, () => new Map());
        for (let step = 0; step < count; step++) lines.set(originIndex + step, texts[index++]);
      }
      progress('Tracing lines', ++done, blobs.size);
    });
    await Promise.all(tracing);
  }
  return standing;
}

function makeRunTracer(
  snapshot: RepoSnapshot,
  { base, end }: Range,
  commits: readonly LoggedCommit[],
  options: BlameOptions,
): (path: string, blob: string) => Promise<Run[]> {
  const { repository, config } = snapshot;
  const settings = [...config].filter(([name]) => /^(?:blame|diff)\./.test(name));
  const traceStraight = makeStraightTracer(repository, commits);
  const isPlain =
    options.flags.every((flag) => flag.startsWith('--max-age=')) &&
    !commits.some(({ id }) => options.ignored.includes(id));
  return (path, blob) =>
    historyCache(snapshot).through(['git-log', 'blame', base, end, path, options, settings], async () => {
      const lines =
        (isPlain && (await traceStraight(path, blob))) || (await traceCommitted(repository, end, path, options));
      const runs: Run[] = [];
      for (const { ref, originIndex } of lines) {
        const [run, change] = [runs.at(-1), ref ? keyOf(ref) : ''];
        if (run?.[1] === change && run[2] + run[0] === originIndex) run[0]++;
        else runs.push([1, change, originIndex]);
      }
      return runs;
    });
}

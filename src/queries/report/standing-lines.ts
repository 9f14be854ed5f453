import type { CacheKey } from '../../cache/cache.ts';
import { type BlameOptions, blameLines } from '../../git/blame/blame.ts';
import { readBlobs } from '../../git/blobs.ts';
import { keyOf } from '../../model/change-ref.ts';
import { historyCache } from '../../snapshot/history/cached-log.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { chunks, getOrInsert } from '../../util/collections.ts';

/** Neighbouring lines that one change added together. */
type Run = [count: number, change: string, originIndex: number];

/** A batch has few enough files for their texts to fit in memory. */
const FILES_AT_ONCE = 200;

/**
 * Finds the lines that some files have in a commit, by the `keyOf` the change that added them and by their index there.
 * `blobs` has the id of each file's blob. In the lines' texts, each character is a byte.
 */
export async function findStandingLines(
  snapshot: RepoSnapshot,
  commit: string,
  blobs: ReadonlyMap<string, string>,
  options: BlameOptions,
  progress: (what: string, done: number, total: number) => void,
): Promise<Map<string, Map<number, string>>> {
  const standing = new Map<string, Map<number, string>>();
  let done = 0;
  for (const batch of chunks([...blobs], FILES_AT_ONCE)) {
    const contents = await readBlobs(
      snapshot.repository,
      batch.map(([, blob]) => blob),
    );
    const tracing = batch.map(async ([path, blob]) => {
      const bytes = contents.get(blob);
      const runs = bytes && !bytes.includes(0) ? await traceRuns(snapshot, commit, path, options) : [];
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

function traceRuns(snapshot: RepoSnapshot, commit: string, path: string, options: BlameOptions): Promise<Run[]> {
  const settings = [...snapshot.config].filter(([name]) => /^(?:blame|diff)\./.test(name));
  const key: CacheKey = ['git-log', 'blame', commit, path, options, settings];
  return historyCache(snapshot).through(key, async () => {
    const runs: Run[] = [];
    for (const { origin, originIndex } of (await blameLines(snapshot.repository, path, { commit }, options)) ?? []) {
      const [run, change] = [runs.at(-1), keyOf(origin)];
      if (run?.[1] === change && run[2] + run[0] === originIndex) run[0]++;
      else runs.push([1, change, originIndex]);
    }
    return runs;
  });
}

import type { ChangeInfo } from '../attribution/change.ts';
import {
  EarlierVersions,
  findPossibleDeletions,
  type RunFromHistory,
  restoresSince,
} from '../attribution/restored/from-history.ts';
import type { CacheKey } from '../cache/cache.ts';
import { blameLines, onlyLines } from '../git/blame/blame.ts';
import { refOfOrigin } from '../git/changes/change-refs.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import type { Confidence } from '../model/verdict.ts';
import { settingsOf } from '../snapshot/history/cached-log.ts';
import { findMissingVersions, readChangeTexts } from '../snapshot/history/change-loader.ts';
import { indexesBetween } from '../snapshot/history/diffs.ts';
import type { FileLog } from '../snapshot/history/file-log.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { chunks, concat, getOrInsert, groupBy, unique } from '../util/collections.ts';
import { hashOf } from '../util/hash.ts';
import { FILES_AT_ONCE, namesIn } from './attribute-files.ts';

/** The lines that a change restored from one earlier change, as it is cached. */
export interface RestoredLines {
  /** The change that had first added the lines, according to git blame. */
  origin: ChangeRef;
  confidence: Confidence;
  /** Indexes in the text after the restoring change, and after `origin`. */
  indexes: [index: number, originIndex: number][];
}

interface Question {
  asked: ChangeInfo;
  deletions: ChangeInfo[];
  kept: readonly number[];
  key: CacheKey | null;
}

/**
 * Finds the lines that changes bring back from earlier versions. Each item of `files` has changes of one file.
 * `keptBy` has the lines that only git's diff calls added.
 */
export async function findRestoredLines(
  snapshot: RepoSnapshot,
  log: FileLog,
  files: readonly (readonly ChangeInfo[])[],
  keptBy: ReadonlyMap<ChangeInfo, readonly number[]>,
): Promise<Map<ChangeInfo, RestoredLines[]>> {
  const { cache } = snapshot;
  const namesOf = (changes: readonly ChangeInfo[]): string[] => namesIn(changes.map(({ ref }) => ref));
  const sinceOf = (changes: readonly ChangeInfo[]): number =>
    changes.reduce((since, change) => Math.min(since, restoresSince(change)), Infinity);
  await log.loadEach(files.map((changes) => ({ names: namesOf(changes), since: sinceOf(changes) })));

  const found = new Map<ChangeInfo, RestoredLines[]>();
  const histories = files.map((asked) => ({
    asked,
    changes: log.changesAround(namesOf(asked), sinceOf(asked), asked),
  }));
  const missing = await findMissingVersions(snapshot, concat(histories.map(({ changes }) => changes)));
  const uncached = histories.map(({ asked, changes }) =>
    asked.flatMap((one): Question[] => {
      const change = changes.findLast(({ ref }) => ref.commit === one.ref.commit && ref.path === one.ref.path) ?? one;
      const possible = findPossibleDeletions(change, changes);
      const deletions = change.byUser ? withoutMissing(possible, missing) : possible;
      const kept = keptBy.get(one) ?? [];
      const key = cacheKeyOf(snapshot, { asked: one, deletions, kept });
      const cached = key && cache.get<RestoredLines[]>(key);
      if (cached) found.set(one, cached);
      return cached ? [] : [{ asked: one, deletions, kept, key }];
    }),
  );
  for (const group of chunks(
    uncached.filter((questions) => questions.length),
    FILES_AT_ONCE,
  )) {
    const tracing = (await findRuns(snapshot, group)).map(async ([{ asked, key }, runs]) => {
      const restored = await traceRuns(snapshot, runs);
      found.set(asked, restored);
      if (key) cache.put(key, restored);
    });
    await Promise.all(tracing);
  }
  return found;
}

/** Answers the questions about each file. What a commit deleted is cached, so that few old versions have to be read. */
async function findRuns(
  { cache, repository }: RepoSnapshot,
  files: readonly Question[][],
): Promise<[Question, RunFromHistory[]][]> {
  const keyOf = ({ ref }: ChangeInfo): CacheKey => ['restored', 'lost lines', ref.before, ref.after];
  const all = unique(files.flat().flatMap(({ deletions }) => deletions));
  const lost = new Map(all.map((one) => [one, cache.get<number[]>(keyOf(one))]));
  const read = new Set([...files.flat().map(({ asked }) => asked), ...all.filter((one) => !lost.get(one))]);
  const textsOf = await readChangeTexts(repository, [...read]);
  const runs: [Question, RunFromHistory[]][] = [];
  for (const questions of files) {
    const versions = new EarlierVersions(questions[0]?.asked.ref.path ?? '');
    const findLost = (deletion: ChangeInfo): number[] => {
      const hashes = versions.hashLinesOnly('before', textsOf(deletion));
      cache.put(keyOf(deletion), hashes);
      return hashes;
    };
    for (const question of questions) {
      const texts = textsOf(question.asked);
      const gained = new Set(versions.hashLinesOnly('after', texts));
      const sources = question.deletions.filter((one) =>
        getOrInsert(lost, one, () => findLost(one))?.some((hash) => gained.has(hash)),
      );
      const unread = sources.filter((one) => !read.has(one));
      const moreTextsOf = await readChangeTexts(repository, unread);
      const earlier = sources.map((one) => ({ ...one, ...(read.has(one) ? textsOf : moreTextsOf)(one) }));
      runs.push([question, versions.runsIn({ ...question.asked, ...texts }, earlier, question.kept)]);
    }
  }
  return runs;
}

/**
 * Git fetches an old version into a partial clone as soon as anyone looks at it, so the user cannot have restored text
 * from a version that is still missing.
 */
function withoutMissing(changes: ChangeInfo[], missing: ReadonlySet<string | null>): ChangeInfo[] {
  // Without the text after a change, any line of the text before it may have been deleted.
  return changes
    .filter(({ ref }) => !missing.has(ref.before))
    .map((one) => (missing.has(one.ref.after) ? { ...one, ref: { ...one.ref, after: null } } : one));
}

/** Returns null for a history that can change while its commit ids stay the same, as a shallow one does. */
function cacheKeyOf(
  snapshot: RepoSnapshot,
  { asked: { ref }, deletions, kept }: Omit<Question, 'key'>,
): CacheKey | null {
  const settings = settingsOf(snapshot);
  const text = ref.commit ?? [snapshot.repository.head, hashOf(ref.uncommitted?.text ?? '')];
  const earlier = deletions.map((one) => [one.ref.commit, one.ref.oldPath]);
  return settings === null ? null : ['restored', settings, text, ref.path, ref.oldPath, earlier, kept];
}

/** Asks git where the runs' lines had come from, in the version that last had them. */
async function traceRuns({ repository }: RepoSnapshot, runs: readonly RunFromHistory[]): Promise<RestoredLines[]> {
  const restored = new Map<string, RestoredLines>();
  const taken = new Set<number>();
  for (const [{ ref }, group] of groupBy(runs, (run) => run.lostBy)) {
    const commit = ref.commit ? `${ref.commit}^` : repository.head;
    const options = onlyLines(
      group.flatMap(({ sourceStart, length }) => indexesBetween(sourceStart, sourceStart + length)),
    );
    const lines = (commit && (await blameLines(repository, ref.oldPath, { commit }, options))) || [];
    const byIndex = new Map(lines.map((line) => [line.index, line]));
    for (const { start, sourceStart, length, confidence } of group) {
      for (let step = 0; step < length; step++) {
        const line = byIndex.get(sourceStart + step);
        if (!line || taken.has(start + step)) continue;
        const { origin, originIndex } = line;
        taken.add(start + step);
        const make = (): RestoredLines => ({ origin: refOfOrigin(origin), confidence, indexes: [] });
        getOrInsert(restored, `${confidence} ${origin.commit} ${origin.path}`, make).indexes.push([
          start + step,
          originIndex,
        ]);
      }
    }
  }
  return [...restored.values()];
}

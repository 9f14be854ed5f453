import { ancestorsOf, type ChangeAttribution, type ChangeInfo, type ChangeTexts } from '../attribution/change.ts';
import { FileAttributor } from '../attribution/file-attributor.ts';
import { restoresSince } from '../attribution/restored/from-history.ts';
import { asOwnersChanges, type CheckpointMatches, trustMatches, usableEdits } from '../attribution/team/checkpoint.ts';
import { MAX_EARLIER_CHANGES_FOR_CHECKPOINT } from '../attribution/thresholds.ts';
import type { CacheKey } from '../cache/cache.ts';
import { type Packed, pack, unpack } from '../cache/codec.ts';
import { isSamePerson } from '../git/identity.ts';
import { keyOf } from '../model/change-ref.ts';
import { checkpointOf } from '../model/checkpoint.ts';
import type { Edit } from '../model/edit.ts';
import type { Commit } from '../model/verdict.ts';
import { type Checkpoint, loadCheckpoints } from '../snapshot/checkpoints/checkpoints.ts';
import { findMissingVersions, readChangeTexts } from '../snapshot/history/change-loader.ts';
import type { FileLog } from '../snapshot/history/file-log.ts';
import { findFiltered } from '../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import type { Inputs } from '../snapshot/stamps/inputs.ts';
import { editsAt, editsById } from '../store/edits.ts';
import type { Store } from '../store/store.ts';
import { chunks, unique } from '../util/collections.ts';
import { earliestCommitAfter } from '../util/git-time.ts';
import { FILES_AT_ONCE, namesIn } from './attribute-files.ts';

/** One change, and the checkpoints that its commit names. */
interface Question {
  asked: ChangeInfo;
  commit: Commit;
  checkpoints: Checkpoint[];
  /** The earliest commit time at which a change can hold one of the checkpoints' edits. */
  since: number;
}

interface Work extends Question {
  /**
   * The author's earlier changes to the file since then, and last the change itself. A checkpoint repeats its session from
   * the start, and those changes have used up the earlier edits.
   */
  changes: ChangeInfo[];
}

/** Matches changes with the edits in Entire's checkpoints. Each item of `files` has changes of one file. */
export async function findCheckpointMatches(
  snapshot: RepoSnapshot,
  log: FileLog,
  files: readonly { changes: readonly ChangeInfo[]; inputs: Inputs }[],
): Promise<Map<ChangeInfo, CheckpointMatches>> {
  const found = new Map<ChangeInfo, CheckpointMatches>();
  const all = files.flatMap(({ changes }) => changes);
  const [loaded, filtered] = await Promise.all([
    loadCheckpoints(snapshot, unique(all.flatMap(({ commit }) => commit ?? []))),
    findFiltered(snapshot, namesIn(all.map(({ ref }) => ref))),
  ]);
  for (const { changes, inputs } of files) {
    inputs.checkpoints = unique([...inputs.checkpoints, ...changes.flatMap(({ commit }) => commit?.checkpoints ?? [])]);
    inputs.isVolatile ||= loaded?.isComplete === false;
  }
  if (!loaded) return found;
  const questions = files.map(({ changes }) =>
    changes.flatMap((asked): Question[] => {
      const { commit, ref } = asked;
      const checkpoints = commit && !filtered.has(ref.path) ? loaded.of(commit) : [];
      const since = earliestCommitAfter(Math.min(...checkpoints.map(({ firstEdit }) => firstEdit ?? Infinity)));
      return commit && checkpoints.length ? [{ asked, commit, checkpoints, since }] : [];
    }),
  );
  const works = await addEarlierChanges(snapshot, log, questions);
  for (const [{ asked, commit, checkpoints }, { matches }] of await attribute(snapshot, loaded.store, works)) {
    const sourceOf = ({ event }: Edit): Checkpoint =>
      checkpoints.find(({ number }) => number === checkpointOf(event)) as Checkpoint;
    if (matches.latest)
      found.set(
        asked,
        trustMatches(matches, (edit) => loaded.describe(edit, sourceOf(edit), commit)),
      );
  }
  return found;
}

async function addEarlierChanges(snapshot: RepoSnapshot, log: FileLog, files: readonly Question[][]): Promise<Work[]> {
  const histories = files.flatMap((questions) => {
    const refs = questions.map(({ asked }) => asked.ref);
    // Restored text is looked for next, and one log serves both.
    const since = questions.reduce((first, one) => Math.min(first, one.since, restoresSince(one.asked)), Infinity);
    return questions.length ? { questions, refs, names: namesIn(refs), since } : [];
  });
  await log.loadEach(histories);
  const works = histories.flatMap(({ questions, refs, names, since: start }) => {
    const history = log.changesSince(names, start, refs);
    const byKey = new Map(history.map((change) => [keyOf(change.ref), change]));
    return questions.map((question): Work => {
      const { asked, commit, since } = question;
      const change = byKey.get(keyOf(asked.ref)) as ChangeInfo;
      const earlier = ancestorsOf(change, history).filter(
        ({ ref, kind, committed, commit: other }) =>
          kind === 'commit' &&
          committed >= since &&
          ref.path === asked.ref.oldPath &&
          isSamePerson((other as Commit).author, commit.author),
      );
      return { ...question, changes: [...earlier.slice(-MAX_EARLIER_CHANGES_FOR_CHECKPOINT), change] };
    });
  });
  const missing = await findMissingVersions(
    snapshot,
    works.flatMap(({ changes }) => changes.slice(0, -1)),
  );
  const canBeRead = ({ ref }: ChangeInfo, index: number, { length }: ChangeInfo[]): boolean =>
    index === length - 1 || !(missing.has(ref.before) || missing.has(ref.after));
  return works.map((work) => ({ ...work, changes: work.changes.filter(canBeRead) }));
}

async function attribute(snapshot: RepoSnapshot, store: Store, works: Work[]): Promise<Map<Work, ChangeAttribution>> {
  const { cache, repository } = snapshot;
  const cacheKeyOf = ({ checkpoints, changes }: Work): CacheKey | null =>
    store.files
      ? [
          'change',
          store.files.identity,
          checkpoints.map(({ number, tree }) => [number, tree]),
          changes.map(({ ref, author }) => [ref.commit, ref.path, ref.oldPath, ref.before, author]),
        ]
      : null;
  const cached = new Map(
    works.flatMap((work) => {
      const key = cacheKeyOf(work);
      const packed = key && cache.get<Packed>(key);
      return packed ? [[work, packed]] : [];
    }),
  );
  const ids = [...cached.values()].flatMap(({ distinct }) => distinct.map(([, , , id]) => id));
  const edits = new Map(editsById(store, unique(ids)).map((edit) => [edit.id, edit]));
  const results = new Map([...cached].map(([work, packed]) => [work, unpack(packed, edits)]));

  const uncached = works.filter((work) => !cached.has(work));
  for (const group of chunks(uncached, 4 * FILES_AT_ONCE)) {
    const editsOf = new Map(group.map((work) => [work, findEdits(store, work)]));
    const textsOf = await readChangeTexts(
      repository,
      group.flatMap((work) => (editsOf.get(work)?.length ? work.changes : [])),
    );
    for (const work of group) {
      const attribution = attributeLast(asOwnersChanges(work.changes), editsOf.get(work) ?? [], textsOf);
      const key = cacheKeyOf(work);
      if (key) cache.put(key, { ...pack(attribution), usage: [], reformatted: [] });
      results.set(work, attribution);
    }
  }
  return results;
}

function findEdits(store: Store, { asked: { ref }, checkpoints }: Work): Edit[] {
  const edits = checkpoints.flatMap(({ number, roots }) => {
    const paths = roots.flatMap((root) => namesIn([ref]).map((name) => (root ? `${root}/${name}` : name)));
    return editsAt(store, paths, { input: number });
  });
  return usableEdits(edits);
}

function attributeLast(
  changes: ChangeInfo[],
  edits: readonly Edit[],
  textsOf: (change: ChangeInfo) => ChangeTexts,
): ChangeAttribution {
  const last = changes.at(-1) as ChangeInfo;
  const work = new FileAttributor(last.ref.path, changes, edits).attribute([last]);
  let step = work.next();
  while (!step.done) step = work.next(step.value.map(textsOf));
  return step.value[0] as ChangeAttribution;
}

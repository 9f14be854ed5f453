import pLimit from 'p-limit';
import { sortEdits } from '../attribution/candidates.ts';
import {
  type AttributedChange,
  type Candidate,
  type ChangeAttribution,
  type ChangeInfo,
  type NeedsTexts,
  precedes,
} from '../attribution/change.ts';
import { FileAttributor } from '../attribution/file-attributor.ts';
import { withoutText } from '../attribution/filtered.ts';
import { MAX_COMMIT_DELAY_MS } from '../attribution/thresholds.ts';
import { makeChangeKeys } from '../cache/change-keys.ts';
import { type Packed, pack, unpack } from '../cache/codec.ts';
import { type ChangeRef, keyOf } from '../model/change-ref.ts';
import { takeLineTable } from '../snapshot/evidence/missing-lines.ts';
import { findSubstitutions } from '../snapshot/evidence/substitutions.ts';
import { findMissingVersions, NO_TEXTS, readChangeTexts } from '../snapshot/history/change-loader.ts';
import type { FileLog } from '../snapshot/history/file-log.ts';
import { findFiltered } from '../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { unique } from '../util/collections.ts';

/** Bounds how much text is in memory at once. */
export const FILES_AT_ONCE = 64;
/**
 * Git reads one file's texts while another file is attributed. With more files at once, their lines would survive V8's
 * cheap young-generation collections.
 */
const FILES_IN_TURN = 2;

export interface FileQuestion {
  /** Changes of one file, under any of its names. */
  asked: readonly ChangeRef[];
  /** Oldest first. */
  edits: readonly Candidate[];
}

/** Runs attribution on each file, and answers its requests for text. */
export async function attributeFiles(
  snapshot: RepoSnapshot,
  log: FileLog,
  given: readonly FileQuestion[],
): Promise<AttributedChange[][]> {
  const questions = await withSubstitutions(snapshot, log, given);
  await log.loadFor(questions.map(({ asked, edits }) => ({ names: namesIn(asked), edits })));
  await log.loadCommits(questions.flatMap(({ asked }) => asked.flatMap((ref) => ref.commit ?? [])));
  const filtered = await findFiltered(
    snapshot,
    questions.flatMap(({ asked, edits }) => (edits.length ? namesIn(asked) : [])),
  );
  const unread = new Set<ChangeInfo>();
  const hasNoText = (change: ChangeInfo): boolean => filtered.has(change.ref.path) || unread.has(change);
  const attribute = async (question: FileQuestion): Promise<AttributedChange[]> => {
    const isFiltered = namesIn(question.asked).some((name) => filtered.has(name));
    const work = attributeFile(snapshot, log, question, isFiltered, unread);
    let step = work.next([]);
    while (!step.done) {
      const wanted = step.value;
      for (const change of await findUnreadable(snapshot, wanted, questions)) unread.add(change);
      const textsOf = await readChangeTexts(
        snapshot.repository,
        wanted.filter((change) => !hasNoText(change)),
      );
      step = work.next(wanted.map((change) => (hasNoText(change) ? NO_TEXTS : textsOf(change))));
    }
    return step.value;
  };
  const limited = pLimit(FILES_IN_TURN);
  return Promise.all(questions.map((question) => limited(attribute, question)));
}

/**
 * Finds the commits of other people that nobody asked about, and whose texts a partial clone lacks. Attribution reads
 * such a commit only to rule out that it took one of the user's edits, which must not cost the user a report on their
 * own work.
 */
async function findUnreadable(
  snapshot: RepoSnapshot,
  changes: readonly ChangeInfo[],
  questions: readonly FileQuestion[],
): Promise<ChangeInfo[]> {
  const others = changes.filter(({ byUser }) => !byUser);
  const missing = await findMissingVersions(snapshot, others);
  if (missing.size === 0) return [];
  const asked = new Set(questions.flatMap((question) => question.asked.map(keyOf)));
  return others.filter(({ ref }) => !asked.has(keyOf(ref)) && (missing.has(ref.before) || missing.has(ref.after)));
}

/** Adds the substitutions that are close enough in time to a change, so that other files need no history. */
export async function withSubstitutions(
  snapshot: RepoSnapshot,
  log: FileLog,
  questions: readonly FileQuestion[],
): Promise<FileQuestion[]> {
  const found = questions.map(({ asked }) => namesIn(asked).flatMap((name) => findSubstitutions(snapshot, name)));
  const concerned = questions.flatMap(({ asked }, index) => (found[index]?.length ? asked : []));
  if (concerned.length) await log.loadCommits(concerned.flatMap((ref) => ref.commit ?? []));
  return questions.map(({ asked, edits }, index) => {
    const mayHold = ({ commit }: ChangeRef, edit: Candidate): boolean =>
      commit === null ||
      (precedes(edit, log.commit(commit).committed) && log.commit(commit).authored <= edit.time + MAX_COMMIT_DELAY_MS);
    const near = (found[index] ?? []).filter((edit) => asked.some((ref) => mayHold(ref, edit)));
    return { asked, edits: near.length ? sortEdits([...edits, ...near]) : edits };
  });
}

/** Lists every name that a file has in some of its changes. */
export function namesIn(refs: readonly ChangeRef[]): string[] {
  return unique(refs.flatMap((ref) => [ref.path, ref.oldPath]));
}

function* attributeFile(
  snapshot: RepoSnapshot,
  log: FileLog,
  { asked, edits: recorded }: FileQuestion,
  isFiltered: boolean,
  unread: ReadonlySet<ChangeInfo>,
): NeedsTexts<AttributedChange[]> {
  const { cache } = snapshot;
  const edits = isFiltered ? recorded.map(withoutText) : recorded;
  const names = namesIn(asked);
  const path = names[0] ?? '';
  const changes = log.changesFor(names, edits, asked);
  const cacheKeyOf = makeChangeKeys(path, changes, edits);
  const editsById = new Map(edits.map((edit) => [edit.id, edit]));
  const lookUp = (change: ChangeInfo): ChangeAttribution | undefined => {
    const key = cacheKeyOf(change);
    const packed = key && cache.get<Packed>(key);
    return packed && unpack(packed, editsById);
  };
  const attributor = new FileAttributor(path, changes, edits, lookUp, takeLineTable(snapshot, path));
  const wanted = new Set(asked.map(keyOf));
  const attributed = yield* attributor.attribute(changes.filter(({ ref }) => wanted.has(keyOf(ref))));
  // Results from unread versions are not cached, because a key does not say which versions the clone had.
  if (changes.some((change) => unread.has(change))) return attributed;
  for (const [change, attribution] of attributor.computed) {
    const key = cacheKeyOf(change);
    if (key) cache.put(key, pack(attribution));
  }
  return attributed;
}

import type { AttributedChange, Candidate, ChangeInfo, NeedsTexts } from '../attribution/change.ts';
import { FileAttributor } from '../attribution/file-attributor.ts';
import { withoutText } from '../attribution/filtered.ts';
import { changeKeys } from '../cache/change-keys.ts';
import { type Packed, pack, unpack } from '../cache/codec.ts';
import { type ChangeRef, keyOf } from '../model/change-ref.ts';
import { chunks, unique } from '../util/collections.ts';
import { NO_TEXTS, readChangeTexts } from './change-loader.ts';
import type { FileLog } from './history/file-log.ts';
import { findFiltered } from './path-traits.ts';
import type { RepoSnapshot } from './snapshot.ts';

/** Bounds how much text is in memory at once. */
export const FILES_AT_ONCE = 64;

export interface FileQuestion {
  /** Changes of one file, under any of its names. */
  asked: readonly ChangeRef[];
  /** Oldest first. */
  edits: readonly Candidate[];
}

/** Runs attribution on many files together, and answers each round of their requests for text with one git process. */
export async function attributeFiles(
  snapshot: RepoSnapshot,
  log: FileLog,
  questions: readonly FileQuestion[],
): Promise<AttributedChange[][]> {
  await log.loadFor(questions.map(({ asked, edits }) => ({ names: namesIn(asked), edits })));
  await log.loadCommits(questions.flatMap(({ asked }) => asked.flatMap((ref) => ref.commit ?? [])));
  const filtered = await findFiltered(
    snapshot,
    questions.flatMap(({ asked, edits }) => (edits.length ? namesIn(asked) : [])),
  );
  const results: AttributedChange[][] = [];
  for (const group of chunks([...questions.entries()], FILES_AT_ONCE)) {
    let running = group.map(([index, question]) => ({
      index,
      work: attributeFile(
        snapshot,
        log,
        question,
        namesIn(question.asked).some((name) => filtered.has(name)),
      ),
      wanted: [] as ChangeInfo[],
    }));
    while (running.length) {
      const textsOf = await readChangeTexts(
        snapshot.repository,
        running.flatMap(({ wanted }) => wanted),
      );
      running = running.flatMap(({ index, work, wanted }) => {
        const step = work.next(wanted.map((change) => (filtered.has(change.ref.path) ? NO_TEXTS : textsOf(change))));
        if (step.done) results[index] = step.value;
        return step.done ? [] : { index, work, wanted: step.value };
      });
    }
  }
  return results;
}

/** Every name that a file has in some of its changes. */
export function namesIn(refs: readonly ChangeRef[]): string[] {
  return unique(refs.flatMap((ref) => [ref.path, ref.oldPath]));
}

function* attributeFile(
  { cache }: RepoSnapshot,
  log: FileLog,
  { asked, edits: recorded }: FileQuestion,
  isFiltered: boolean,
): NeedsTexts<AttributedChange[]> {
  const edits = isFiltered ? recorded.map(withoutText) : recorded;
  const names = namesIn(asked);
  const path = names[0] ?? '';
  const changes = log.changesFor(names, edits, asked);
  const keys = changeKeys(path, changes, edits);
  const editsById = new Map(edits.map((edit) => [edit.id, edit]));
  const attributor = new FileAttributor(path, changes, edits, (change) => {
    const key = keys.get(change);
    const packed = key && cache.get<Packed>(key);
    return packed && unpack(packed, editsById);
  });
  const wanted = new Set(asked.map(keyOf));
  const attributed = yield* attributor.attribute(changes.filter(({ ref }) => wanted.has(keyOf(ref))));
  for (const [change, attribution] of attributor.computed) {
    const key = keys.get(change);
    if (key) cache.put(key, pack(attribution));
  }
  return attributed;
}

import type { AttributedChange, Candidate, ChangeInfo, ChangeTexts, NeedsTexts } from '../attribution/change.ts';
import { FileAttributor } from '../attribution/file-attributor.ts';
import { changeKeys } from '../cache/change-keys.ts';
import { type Packed, pack, unpack } from '../cache/codec.ts';
import { type ChangeRef, keyOf } from '../model/change-ref.ts';
import { chunks, unique } from '../util/collections.ts';
import { readChangeTexts } from './change-loader.ts';
import type { FileLog } from './history/file-log.ts';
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
  const results: AttributedChange[][] = [];
  for (const group of chunks([...questions.entries()], FILES_AT_ONCE)) {
    let running = group.map(([index, question]) => ({
      index,
      work: attributeFile(snapshot, log, question),
      wanted: [] as ChangeInfo[],
    }));
    while (running.length) {
      const textsOf = await readChangeTexts(
        snapshot.repository,
        running.flatMap(({ wanted }) => wanted),
      );
      running = running.flatMap(({ index, work, wanted }) => {
        const step = work.next(wanted.map((change): ChangeTexts => textsOf(change)));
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
  { asked, edits }: FileQuestion,
): NeedsTexts<AttributedChange[]> {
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

import { type Blob, readBlobs } from '../git/blobs.ts';
import { Texts } from './change-loader.ts';
import { type FileQuestion, FileWork } from './file-work.ts';
import type { FileLog } from './history/file-log.ts';
import type { RepoSnapshot } from './snapshot.ts';

/** Bounds how much text is in memory at once. */
const BLOBS_AT_ONCE = 800;

export interface Work<Question> {
  /** Called when the texts that the file needs have been read. */
  finish(question: Question, work: FileWork): void;
  /** Read those of the asked changes even where their accounts are kept. */
  withAskedTexts?: boolean;
  /** Blobs that git need not be asked for. */
  atHand?: ReadonlyMap<string, Blob>;
}

/** Works on a group of files at a time and keeps the results, while git reads the texts of the next. */
export async function workInGroups<Question extends FileQuestion>(
  snapshot: RepoSnapshot,
  fileLog: FileLog,
  questions: readonly Question[],
  { finish, withAskedTexts = false, atHand = new Map() }: Work<Question>,
): Promise<void> {
  const waiting = questions.toReversed();
  const readGroup = async (): Promise<{ works: Map<Question, FileWork>; texts: Texts }> => {
    const works = new Map<Question, FileWork>();
    const texts = new Texts();
    const blobs = new Set<string>();
    while (waiting.length && blobs.size < BLOBS_AT_ONCE) {
      const question = waiting.pop() as Question;
      const work = new FileWork(snapshot, fileLog, question, texts);
      works.set(question, work);
      for (const blob of work.blobs(withAskedTexts)) blobs.add(blob);
    }
    const missing = [...blobs].filter((blob) => !atHand.has(blob));
    texts.add(blobs, atHand).add(missing, await readBlobs(snapshot.repository, missing));
    return { works, texts };
  };
  for (let next = waiting.length ? readGroup() : null; next; ) {
    const { works, texts } = await next;
    next = waiting.length ? readGroup() : null;
    for (const [question, work] of works) {
      finish(question, work);
      // Lets git's output in.
      await new Promise(setImmediate);
    }
    snapshot.store.batch(() => {
      for (const work of works.values()) work.save();
    });
    texts.clear();
  }
}

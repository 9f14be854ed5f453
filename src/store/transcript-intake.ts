import path from 'node:path';
import { sum } from '../model/collections.ts';
import { messageOf } from '../model/errors.ts';
import { claudeFolder } from '../model/paths.ts';
import { findTranscripts, type TranscriptFile } from '../sources/transcript/find.ts';
import { PARSER_VERSION } from '../sources/transcript/version.ts';
import { HIDDEN, hiddenPath } from './inputs.ts';
import type { IntakeOptions } from './intake.ts';
import type { Store } from './store.ts';

/** The bytes taken in by one transaction. It bounds the work that a kill undoes, and how long the lock is held. */
const BATCH = 24e6;
/** A backlog that even a waiting commit can afford. */
const QUICKLY_READ = 50e6;

export async function takeInTranscripts(store: Store, options: IntakeOptions): Promise<void> {
  const complain = (place: string, error: unknown): void =>
    options.warn(`skipped ${place}, which cannot be read (${messageOf(error)}). Check its permissions.`);
  const queue = changedFiles(store, findTranscripts(path.join(claudeFolder(), 'projects'), complain));
  if (queue.length === 0) return;

  const { takeInStretch } = await import('./transcript-stretch.ts');
  const total = sum(queue, ({ size, offset }) => size - offset);
  const deadline = total > QUICKLY_READ ? options.deadline : undefined;
  // Taken from the end: an original before its copies, unless time may run out before the latest work is reached.
  queue.sort(deadline ? (a, b) => a.mtime - b.mtime : (a, b) => b.born - a.born);
  let done = 0;

  const takeInBatch = (): void => {
    const end = done + BATCH;
    for (let file = queue.at(-1); file && done < end; file = queue.at(-1)) {
      try {
        const { length, isAtEnd } = takeInStretch(store, file.path, BATCH);
        done += length;
        if (isAtEnd) queue.pop();
      } catch (error) {
        const { syscall, code } = error as NodeJS.ErrnoException;
        if (!syscall) throw error;
        if (code !== 'ENOENT') complain(file.path, error);
        queue.pop();
      }
      options.progress('transcripts', Math.min(done, total), total);
    }
  };
  while (queue.length > 0 && !(deadline && done > 0 && Date.now() > deadline)) store.transaction(takeInBatch);
  if (queue.length === 0) return;
  options.warn("older transcripts are not read yet, so Claude's part may be larger. Run `cc-blame archive`.");
}

/** The files that have not been read as they now are, with the offset where reading will probably go on. */
function changedFiles(store: Store, files: TranscriptFile[]): (TranscriptFile & { offset: number })[] {
  const rows = store.all<{ path: string; size: number; mtime: number }>(
    "SELECT path, size, mtime FROM inputs WHERE kind = 'transcript' AND parser >= ?",
    PARSER_VERSION,
  );
  const known = new Map(rows.map((row) => [row.path, row]));
  const someAreHidden = rows.some((row) => row.path.startsWith(HIDDEN));
  return files.flatMap((file) => {
    const { size = 0, mtime } = known.get(file.path) ?? (someAreHidden ? known.get(hiddenPath(file.path)) : null) ?? {};
    if (size === file.size && (size === 0 || mtime === file.mtime)) return [];
    return { ...file, offset: size <= file.size ? size : 0 };
  });
}

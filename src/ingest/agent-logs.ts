import fs from 'node:fs';
import path from 'node:path';
import { findTranscripts, type TranscriptFile } from '../sources/agents/claude-code/find.ts';
import { PARSER_VERSION } from '../sources/agents/claude-code/version.ts';
import { HIDDEN, hiddenPath, type Input, moveSourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { sum } from '../util/collections.ts';
import { messageOf } from '../util/errors.ts';
import { claudeFolder } from '../util/paths.ts';
import type { IngestOptions } from './ingest.ts';

/** The bytes taken in by one transaction. It bounds the work that a kill undoes, and how long the lock is held. */
const BATCH = 24e6;
/** A backlog that even a waiting commit can afford. */
const QUICKLY_READ = 50e6;

export async function ingestTranscripts(store: Store, options: IngestOptions): Promise<void> {
  const complain = (place: string, error: unknown): void =>
    options.warn(`skipped ${place}, which cannot be read (${messageOf(error)}). Check its permissions.`);
  const queue = changedFiles(store, findTranscripts(path.join(claudeFolder(), 'projects'), complain));
  if (queue.length === 0) return;

  const { ingestChunk } = await import('./agent-log-chunk.ts');
  const total = sum(queue, (file) => file.unread);
  const deadline = total > QUICKLY_READ ? options.deadline : undefined;
  // Taken from the end: an original before its copies, unless time may run out before the latest work is reached.
  queue.sort(deadline ? (a, b) => a.mtime - b.mtime : (a, b) => b.born - a.born);
  let done = 0;

  const ingestBatch = (): void => {
    const end = done + BATCH;
    for (let file = queue.at(-1); file && done < end; file = queue.at(-1)) {
      try {
        if (file.movedFrom) moveSourceFile(store, 'transcript', file.movedFrom, file.path);
        const { length, isAtEnd } = ingestChunk(store, file.path, BATCH);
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
  while (queue.length > 0 && !(deadline && done > 0 && Date.now() > deadline)) store.transaction(ingestBatch);
  if (queue.length === 0) return;
  options.warn("older transcripts are not read yet, so Claude's part may be larger. Run `cc-blame archive`.");
}

interface ChangedFile extends TranscriptFile {
  /** About how many bytes there are to read. */
  unread: number;
  /** Where a transcript of this name was until it vanished: entering a worktree moves it. */
  movedFrom?: string;
}

function changedFiles(store: Store, files: TranscriptFile[]): ChangedFile[] {
  // Every command comes through here, and one JSON text leaves SQLite quicker than thousands of rows.
  const [json = '[]'] = store.column<string>(
    `SELECT json_group_array(json_object('path', path, 'size', size, 'mtime', CAST(mtime AS INTEGER), 'parser', parser))
     FROM inputs WHERE kind = 'transcript'`,
  );
  const rows: Pick<Input, 'path' | 'size' | 'mtime' | 'parser'>[] = JSON.parse(json);
  const known = new Map(rows.map((row) => [row.path, row]));
  const someAreHidden = rows.some((row) => row.path.startsWith(HIDDEN));
  let pathsByName: Map<string, string> | undefined;
  return files.flatMap((file) => {
    const input = known.get(file.path) ?? (someAreHidden ? known.get(hiddenPath(file.path)) : undefined);
    if (input) {
      const isCurrent = input.parser >= PARSER_VERSION;
      if (isCurrent && input.size === file.size && input.mtime === Math.trunc(file.mtime)) return [];
      return { ...file, unread: isCurrent && input.size <= file.size ? file.size - input.size : file.size };
    }
    pathsByName ??= new Map(rows.map((row) => [path.basename(row.path), row.path]));
    const namesake = pathsByName.get(path.basename(file.path));
    return { ...file, unread: file.size, movedFrom: namesake && !fs.existsSync(namesake) ? namesake : undefined };
  });
}

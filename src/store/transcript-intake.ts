import path from 'node:path';
import { sum } from '../model/collections.ts';
import { messageOf } from '../model/errors.ts';
import { claudeFolder } from '../model/paths.ts';
import { findTranscripts, type TranscriptFile } from '../sources/transcript/find.ts';
import { PARSER_VERSION } from '../sources/transcript/version.ts';
import type { IntakeOptions } from './intake.ts';
import type { Store } from './store.ts';

export async function takeInTranscripts(store: Store, options: IntakeOptions): Promise<void> {
  const complain = (place: string, error: unknown): void =>
    options.warn(`skipped ${place}, which cannot be read (${messageOf(error)}). Check its permissions.`);
  const files = findTranscripts(path.join(claudeFolder(), 'projects'), complain);
  const pending = changedFiles(store, files);
  if (pending.length === 0) return;

  const { takeInStretch } = await import('./transcript-stretch.ts');
  const total = sum(pending, ({ size, offset }) => size - offset);
  let done = 0;
  // An original comes before its copies, and a session before its subagents.
  for (const file of pending.sort((a, b) => a.born - b.born)) {
    for (let isAtEnd = false; !isAtEnd; ) {
      try {
        const stretch = takeInStretch(store, file.path);
        isAtEnd = stretch.isAtEnd;
        options.progress('transcripts', Math.min(total, done + stretch.offset - file.offset), total);
      } catch (error) {
        const { syscall, code } = error as NodeJS.ErrnoException;
        if (!syscall) throw error;
        if (code !== 'ENOENT') complain(file.path, error);
        break;
      }
    }
    done += file.size - file.offset;
  }
}

/** The files that have not been read as they now are, with the offset where reading will probably go on. */
function changedFiles(store: Store, files: TranscriptFile[]): (TranscriptFile & { offset: number })[] {
  const rows = store.all<{ path: string; size: number; mtime: number }>(
    "SELECT path, size, mtime FROM inputs WHERE kind = 'transcript' AND parser >= ?",
    PARSER_VERSION,
  );
  const known = new Map(rows.map((row) => [row.path, row]));
  return files.flatMap((file) => {
    const { size = 0, mtime } = known.get(file.path) ?? {};
    if (size === file.size && (size === 0 || mtime === file.mtime)) return [];
    return { ...file, offset: size <= file.size ? size : 0 };
  });
}

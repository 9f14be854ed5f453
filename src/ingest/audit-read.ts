import { basename } from 'node:path';
import { adviseOnLog } from '../sources/audit/advice.ts';
import { makeEvent } from '../sources/audit/events.ts';
import { decodeLog, MAX_DECODED_BYTES } from '../sources/audit/log-file.ts';
import { findLogContext, isHookLog } from '../sources/audit/log-locations.ts';
import { IDLE_GAP_MS, newReaderState, type ReaderState, readRecords } from '../sources/audit/reader.ts';
import { findLineBreak, type Split, splitRecords } from '../sources/audit/records.ts';
import { isSyntheticId } from '../sources/audit/same-call.ts';
import { hashEnds, hasOnlyGrown, MAX_LINE_BYTES, type OpenLog, readBytes, sizeOf, withLog } from '../sources/lines.ts';
import { saveEvents } from '../store/save.ts';
import { claimSourceFile, type SourceFile, saveSourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { canonicalEventOf, withdrawLine } from './audit-dedupe.ts';
import { doubtOverwrites } from './audit-overwrites.ts';
import type { IngestOptions } from './options.ts';
import type { FoundLog } from './types.ts';

interface LogState extends ReaderState {
  /** The events of a last line with no newline. They are taken back if that line goes on. */
  provisional: string[];
}

interface Progress extends Partial<SourceFile<LogState>> {
  isAtEnd: boolean;
  /** What keeps the log from being useful. It completes "the audit log PATH …". */
  advice: string | null;
}

/** A log that is too large to decode counts as read, so that it is not tried again until it changes. */
const TOO_LARGE: Progress = {
  isAtEnd: true,
  advice: `holds over ${MAX_DECODED_BYTES / 2 ** 20} MiB: save it as plain UTF-8, which has no limit`,
};
/** Each chunk is a transaction of its own, so an interrupted ingestion resumes and other commands get their turn. */
const CHUNK_BYTES = 2 ** 19;

/** Reads a log from where it was left to its end. Returns what the user should know about the log. */
export function readLog(store: Store, log: FoundLog, options: IngestOptions, parser: number): string | null {
  return withLog(log.path, (stored) => {
    const file = decodeLog(stored);
    for (;;) {
      const input = store.transaction(() => {
        const known = claimSourceFile<LogState>(store, 'audit-log', log.path);
        const { isAtEnd, advice, ...cursor } = file
          ? readChunk(store, log, file, known.parser === parser ? known : { ...known, state: null }, options)
          : TOO_LARGE;
        const stamp = isAtEnd ? { size: log.stats.size, mtime: log.stats.mtimeMs } : { size: -1 };
        const read = {
          ...known,
          ...cursor,
          ...stamp,
          parser,
          note: advice && `the audit log ${log.spelled} ${advice}`,
        };
        saveSourceFile(store, read);
        return read;
      });
      if (!file || input.size >= 0) return input.note;
      options.progress(basename(log.spelled), input.offset, sizeOf(file));
    }
  });
}

function readChunk(
  store: Store,
  log: FoundLog,
  file: OpenLog,
  known: SourceFile<LogState>,
  options: IngestOptions,
): Progress {
  const resumed = hasOnlyGrown(file, known) ? known.state : null;
  const state = resumed ?? { ...newReaderState(), provisional: [] };
  const start = resumed ? known.offset : 0;
  const place = findLogContext(options.environment, log.spelled, log.isNamed, options.repositoryRoot);
  const context = { ...place, sessionAround: (time: number) => findInferredSession(store, time) };
  const save = (records: string[], from: ReaderState): string[] => {
    const events = readRecords(records, from, context).map((entry) => makeEvent(entry, log.stats.mtimeMs));
    const own = events.filter(({ id }) => canonicalEventOf(store, id) === undefined);
    for (const event of own) saveEvents(store, [doubtOverwrites(store, event)], known.id);
    return events.map(({ id }) => id);
  };

  for (const id of state.provisional) withdrawLine(store, id);
  const { records, used, rest, isOversized } = readNextRecords(file, start);
  save(records, state);
  if (isOversized) state.tally.damaged++;
  const ending = rest?.length ? structuredClone(state) : state;
  const unfinished = rest ? save(splitRecords(rest, true).records, ending) : [];
  // A PostToolUse line takes the id of its PreToolUse line, whose event must not be withdrawn.
  state.provisional = unfinished.filter((id) => isSyntheticId(id) && !state.open.some((open) => open.id === id));

  // A file that merely lies in a folder of logs may be about something else.
  const isAboutCalls = log.isNamed || isHookLog(basename(log.spelled)) || ending.tally.calls > 0;
  return {
    isAtEnd: rest !== undefined,
    advice: isAboutCalls ? adviseOnLog(ending.tally) : null,
    offset: start + used,
    fingerprint: hashEnds(file, start + used),
    damaged: ending.tally.calls > 0 ? ending.tally.damaged : 0,
    state,
  };
}

/**
 * Reads at least one record, unless the file ends first. At the end of the file, `rest` holds the bytes after the last
 * record.
 */
function readNextRecords(file: OpenLog, start: number): Split & { rest?: Buffer; isOversized: boolean } {
  for (let length = CHUNK_BYTES; ; length *= 2) {
    const bytes = readBytes(file, start, length);
    const split = splitRecords(bytes);
    if (bytes.length < length) return { ...split, rest: bytes.subarray(split.used), isOversized: false };
    if (split.used > 0) return { ...split, isOversized: false };
    if (length >= MAX_LINE_BYTES)
      return { records: [], used: findLineEnd(file, start + length) - start, isOversized: true };
  }
}

function findLineEnd(file: OpenLog, from: number): number {
  for (let start = from; start < sizeOf(file); start += CHUNK_BYTES) {
    const newline = findLineBreak(readBytes(file, start, CHUNK_BYTES), 0);
    if (newline !== -1) return start + newline + 1;
  }
  return sizeOf(file);
}

function findInferredSession(store: Store, time: number): string | undefined {
  return store.column<string>(
    `SELECT name FROM events JOIN names ON names.id = inferred_session
     WHERE sources & 4 AND timed AND time BETWEEN ? AND ? ORDER BY time DESC LIMIT 1`,
    time - IDLE_GAP_MS,
    time,
  )[0];
}

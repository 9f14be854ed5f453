import { adviceFor } from '../sources/audit/advice.ts';
import { makeEvent } from '../sources/audit/events.ts';
import type { LogFile } from '../sources/audit/log-file.ts';
import {
  IDLE_GAP_MS,
  type LogContext,
  newReaderState,
  type ReaderState,
  readRecords,
} from '../sources/audit/reader.ts';
import { findLineBreak, type Split, splitRecords } from '../sources/audit/records.ts';
import { isSyntheticId } from '../sources/audit/same-call.ts';
import { MAX_LINE_BYTES } from '../sources/lines.ts';
import { saveEvents } from '../store/save.ts';
import { claimSourceFile, type SourceFile, saveSourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { canonicalEventOf, withdraw } from './audit-dedupe.ts';
import { withOverwritesInDoubt } from './audit-overwrites.ts';
import type { FoundLog } from './types.ts';

export interface AuditRead {
  log: FoundLog;
  file: LogFile;
  context: Omit<LogContext, 'sessionAround'>;
  /** False for a file that merely lies in a folder of logs, and may be about something else. */
  isMeantForCalls: boolean;
  parser: number;
  progress(done: number, total: number): void;
}

interface LogState extends ReaderState {
  /** The events of a last line with no newline. They are taken back if that line goes on. */
  provisional: string[];
}

/** Each chunk is a transaction of its own, so an interrupted ingestion resumes and other commands get their turn. */
const CHUNK_BYTES = 2 ** 19;

/** Reads a log from where it was left to its end. Returns advice if something keeps the log from being useful. */
export function readToEnd(store: Store, reading: AuditRead): string | null {
  let step = store.transaction(() => readChunk(store, reading, true));
  while (!step.isLast) {
    reading.progress(step.input.offset, reading.file.length);
    step = store.transaction(() => readChunk(store, reading, false));
  }
  return step.input.note;
}

function readChunk(store: Store, reading: AuditRead, isFirst: boolean): { input: SourceFile; isLast: boolean } {
  const { log, file, parser } = reading;
  const known = claimSourceFile<LogState>(store, 'audit-log', log.path);
  const isSame = known.fingerprint === null ? !isFirst : known.fingerprint === file.fingerprint(known.offset);
  const resumed = isSame && known.parser === parser ? known.state : null;
  const state = resumed ?? { ...newReaderState(), provisional: [] };
  const start = resumed ? known.offset : 0;
  const context = { ...reading.context, sessionAround: (time: number) => findInferredSession(store, time) };
  const save = (records: string[], from: ReaderState): string[] => {
    const events = readRecords(records, from, context).map((entry) => makeEvent(entry, log.stats.mtimeMs));
    const own = events.filter(({ id }) => canonicalEventOf(store, id) === undefined);
    for (const event of own) saveEvents(store, [withOverwritesInDoubt(store, event)], known.id);
    return events.map(({ id }) => id);
  };

  for (const id of state.provisional) withdraw(store, id);
  const { records, used, rest, isOversized } = readNextRecords(file, start);
  save(records, state);
  if (isOversized) state.tally.damaged++;
  const ending = rest?.length ? structuredClone(state) : state;
  const unfinished = rest ? save(splitRecords(rest, true).records, ending) : [];
  // A PostToolUse line takes the id of its PreToolUse line, whose event must not be withdrawn.
  state.provisional = unfinished.filter((id) => isSyntheticId(id) && !state.open.some((open) => open.id === id));

  const advice = reading.isMeantForCalls || ending.tally.calls > 0 ? adviceFor(ending.tally) : null;
  const input = {
    ...known,
    ...(rest ? { size: log.stats.size, mtime: log.stats.mtimeMs } : { size: -1 }),
    parser,
    offset: start + used,
    fingerprint: file.fingerprint(start + used),
    damaged: ending.tally.calls > 0 ? ending.tally.damaged : 0,
    note: advice && `the audit log ${log.spelled} ${advice}`,
    state,
  };
  saveSourceFile(store, input);
  return { input, isLast: rest !== undefined };
}

/**
 * Reads at least one record, unless the file ends first. At the end of the file, `rest` holds the bytes after the last
 * record.
 */
function readNextRecords(file: LogFile, start: number): Split & { rest?: Buffer; isOversized: boolean } {
  for (let length = CHUNK_BYTES; ; length *= 2) {
    const bytes = file.read(start, length);
    const split = splitRecords(bytes);
    if (bytes.length < length) return { ...split, rest: bytes.subarray(split.used), isOversized: false };
    if (split.used > 0) return { ...split, isOversized: false };
    if (length >= MAX_LINE_BYTES)
      return { records: [], used: findLineEnd(file, start + length) - start, isOversized: true };
  }
}

function findLineEnd(file: LogFile, from: number): number {
  for (let start = from; start < file.length; start += CHUNK_BYTES) {
    const newline = findLineBreak(file.read(start, CHUNK_BYTES), 0);
    if (newline !== -1) return start + newline + 1;
  }
  return file.length;
}

function findInferredSession(store: Store, time: number): string | undefined {
  return store.column<string>(
    `SELECT name FROM events JOIN names ON names.id = inferred_session
     WHERE sources & 4 AND timed AND time BETWEEN ? AND ? ORDER BY time DESC LIMIT 1`,
    time - IDLE_GAP_MS,
    time,
  )[0];
}

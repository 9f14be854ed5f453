import fs from 'node:fs';
import { basename } from 'node:path';
import { attempt } from '../../../util/errors.ts';
import { readJsonOrNull } from '../../../util/small-files.ts';
import { type Fields, fieldsOf, textOf } from '../../json.ts';
import { hashEnds, hasOnlyGrown, type OpenLog, readRecordLines, readRecordsAt, withLog } from '../../lines.ts';
import { type Cursor, type EventSink, type ReadResult, UNKNOWN_FORMAT } from '../adapter.ts';
import { listCalls, makeComparer } from './past-calls.ts';
import { TranscriptReader } from './reader.ts';
import { type RecordPosition, unwrap } from './record.ts';
import { skimRecords } from './skim.ts';
import { initialState, type ReadingState } from './state.ts';

const MAX_META_BYTES = 2 ** 20;
/** Other files lie among the transcripts, such as a workflow's journal. */
const SESSIONS_FILE = /^[\da-f-]{36}\.jsonl$/;

/**
 * This is Claude Code's `LogReader`. The cursor's offset is in bytes, and holds while the transcript only grows. Tests
 * pass another `parse`, to check that skimming gives the same events.
 */
export function read(
  path: string,
  saved: Cursor<ReadingState> | null,
  sink: EventSink,
  maxBytes: number,
  bytes?: Buffer,
  parse = skimRecords,
): ReadResult<ReadingState> {
  return withLog(bytes ?? path, (file) => {
    const start =
      saved && hasOnlyGrown(file, saved) ? saved : { offset: 0, damaged: 0, unreadable: 0, state: initialState() };
    let { offset, damaged, unreadable, state } = start;
    let meta: Fields | undefined = bytes && {};
    const reader = new TranscriptReader({
      state,
      sink,
      countUnreadable: () => unreadable++,
      recordAt: makeRecordFinder(file),
      meta: () => (meta ??= readMeta(path)),
      compareWithShown: makeComparer(path, bytes),
    });
    for (const line of readRecordLines(file, offset, parse)) {
      if (line.damaged) damaged++;
      reader.readLine(line, line.start);
      offset = line.end;
      if (offset >= start.offset + maxBytes) break;
    }
    reader.pause();
    sink.session(basename(path, '.jsonl'), { transcript: path });
    if (sink.pastCall) for (const call of listCalls(path)) sink.pastCall(call);
    const note = state.session === null && isForeign(file, path) ? UNKNOWN_FORMAT : null;
    const cursor = { offset, fingerprint: hashEnds(file, offset), damaged, unreadable, note, state };
    return { cursor, bytesRead: offset - start.offset, isAtEnd: offset < start.offset + maxBytes };
  });
}

/**
 * Whether a session's file has records, but none in Claude Code's format. Each of Claude Code's records names its
 * session, or is a summary, a file history or a queue entry.
 */
function isForeign(file: OpenLog, path: string): boolean {
  if (!SESSIONS_FILE.test(basename(path))) return false;
  let hasRecords = false;
  for (const { records } of readRecordLines(file)) {
    for (const { sessionId, type } of records) {
      if (sessionId !== undefined || /^(?:summary|file-history|queue-)/.test(textOf(type) ?? '')) return false;
      hasRecords = true;
    }
  }
  return hasRecords;
}

function makeRecordFinder(file: OpenLog): (place: RecordPosition) => Fields {
  let last = { offset: -1, records: [] as Fields[] };
  return ([offset, position]) => {
    if (offset !== last.offset) last = { offset, records: readRecordsAt(file, offset).map(unwrap) };
    return last.records[position] ?? {};
  };
}

function readMeta(path: string): Fields {
  if (!/[\\/]agent-[^\\/]*$/.test(path)) return {};
  const file = path.replace(/\.jsonl$/, '.meta.json');
  // Older clients write no such file, and the parent's transcript says the same.
  return fieldsOf(attempt(() => fs.statSync(file).size <= MAX_META_BYTES && readJsonOrNull(file)));
}

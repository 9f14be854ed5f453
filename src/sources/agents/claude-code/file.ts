import fs from 'node:fs';
import { basename } from 'node:path';
import { type Fields, fieldsOf, textOf } from '../../json.ts';
import { hashEnds, hasOnlyGrown, type LineOptions, type OpenLog, readLines, withLog } from '../../lines.ts';
import { parseObject, parseRecords } from '../../records.ts';
import type { Cursor, EventSink, ReadResult } from '../adapter.ts';
import { UNKNOWN_FORMAT } from '../common/jsonl.ts';
import { listCalls, makeComparer } from './past-calls.ts';
import { TranscriptReader } from './reader.ts';
import type { RecordPosition } from './record.ts';
import { skimRecords } from './skim.ts';
import { initialState, type ReadingState, type TranscriptSink } from './state.ts';

export interface ChunkResult {
  /** The first byte that has not been read. It never lies inside a record. */
  offset: number;
  damaged: number;
  /** False when reading stopped at `until`, and there may be more. */
  isAtEnd: boolean;
}

export interface ChunkOptions extends LineOptions {
  from: number;
  /** Reading stops after the first line that ends at or past this offset. */
  until?: number;
  /** Tests pass `parseRecords` here, to check that skimming gives the same events. */
  parse?: typeof parseRecords;
}

const LINE_CHUNK_BYTES = 2 ** 16;
const MAX_META_BYTES = 2 ** 20;
/** Other files lie among the transcripts, such as a workflow's journal. */
const SESSIONS_FILE = /^[\da-f-]{36}\.jsonl$/;

/** This is Claude Code's `LogReader`. The cursor's offset is in bytes, and holds while the transcript only grows. */
export function read(
  path: string,
  saved: Cursor<ReadingState> | null,
  sink: EventSink,
  maxBytes: number,
  bytes?: Buffer,
): ReadResult<ReadingState> {
  return withLog(bytes ?? path, (file) => {
    const start =
      saved && hasOnlyGrown(file, saved) ? saved : { offset: 0, damaged: 0, unreadable: 0, state: initialState() };
    const { state } = start;
    let { unreadable } = start;
    const found: TranscriptSink = {
      event: (event) => sink.event(event),
      subagent: (facts) => sink.subagent(facts, { session: state.session, cwd: state.cwd, time: state.time ?? 0 }),
      title: (session, title, titleKind) => sink.session(session, { title, titleKind }),
      closing: (session, closing) => sink.session(session, { closing }),
      unreadable: () => unreadable++,
    };
    const range = { from: start.offset, until: start.offset + maxBytes };
    const { offset, damaged, isAtEnd } = readTranscript({ file, path }, state, found, range);
    sink.session(basename(path, '.jsonl'), { transcript: path });
    if (sink.pastCall) for (const call of listCalls(path)) sink.pastCall(call);
    const cursor = {
      offset,
      fingerprint: hashEnds(file, offset),
      damaged: start.damaged + damaged,
      unreadable,
      note: state.session === null && isForeign(file, path) ? UNKNOWN_FORMAT : null,
      state,
    };
    return { cursor, bytesRead: offset - start.offset, isAtEnd };
  });
}

/**
 * Whether a session's file has records, but none in Claude Code's format. Each of Claude Code's records names its
 * session, or is a summary, a file history or a queue entry.
 */
function isForeign(file: OpenLog, path: string): boolean {
  if (!SESSIONS_FILE.test(basename(path))) return false;
  let hasRecords = false;
  for (const { bytes } of readLines(file, 0)) {
    for (const { sessionId, type } of bytes ? parseRecords(bytes).records : []) {
      if (sessionId !== undefined || /^(?:summary|file-history|queue-)/.test(textOf(type) ?? '')) return false;
      hasRecords = true;
    }
  }
  return hasRecords;
}

/** Reads on in the transcript at `path`, which is open as `file`, and brings `state` up to date. */
export function readTranscript(
  { file, path }: { file: OpenLog; path: string },
  state: ReadingState,
  sink: TranscriptSink,
  { from, until = Number.POSITIVE_INFINITY, parse = skimRecords, ...lineOptions }: ChunkOptions,
): ChunkResult {
  const bytes = typeof file === 'number' ? undefined : file;
  let meta: Fields | undefined = bytes && {};
  const transcript = {
    recordAt: makeRecordFinder(file),
    meta: (): Fields => (meta ??= readMeta(path)),
    compareWithShown: makeComparer(path, bytes),
  };
  const reader = new TranscriptReader(state, transcript, sink);
  const chunk = { offset: from, damaged: 0, isAtEnd: true };
  for (const { bytes, start, end, complete } of readLines(file, from, lineOptions)) {
    // A last line counts as complete once it parses, with or without its newline.
    if (!complete && !(bytes && parseObject(bytes))) break;
    const { records, damaged } = bytes ? parse(bytes) : { records: [], damaged: true };
    if (damaged) chunk.damaged++;
    for (const [position, record] of records.entries()) {
      // In a damaged line, an inner object can look like a record, so only objects that name a session are read.
      if (!damaged || 'sessionId' in record) reader.read(record, [start, position]);
    }
    chunk.offset = end;
    if (end >= until) {
      chunk.isAtEnd = false;
      break;
    }
  }
  reader.pause();
  return chunk;
}

function makeRecordFinder(file: OpenLog): (place: RecordPosition) => Fields {
  let last = { offset: -1, records: [] as Fields[] };
  return ([offset, position]) => {
    if (offset !== last.offset) {
      const [line] = readLines(file, offset, { chunk: LINE_CHUNK_BYTES });
      last = { offset, records: line?.bytes ? parseRecords(line.bytes).records : [] };
    }
    return last.records[position] ?? {};
  };
}

function readMeta(path: string): Fields {
  const file = path.replace(/\.jsonl$/, '.meta.json');
  try {
    if (!/[\\/]agent-[^\\/]*$/.test(path) || fs.statSync(file).size > MAX_META_BYTES) return {};
    return fieldsOf(JSON.parse(fs.readFileSync(file, 'utf8')));
  } catch {
    // Older clients write no such file, and the parent's transcript says the same.
    return {};
  }
}

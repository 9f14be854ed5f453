import fs from 'node:fs';
import type { Fields } from '../../json.ts';
import { fingerprintOf, readLines } from '../../lines.ts';
import { parseObject, parseRecords } from '../../records.ts';
import type { PastCall } from '../../shown/shown-texts.ts';
import type { Cursor, EventSink, ReadResult } from '../adapter.ts';
import { type Context, Conversation, type ConversationSink, SILENT_SINK } from './conversation.ts';

/** A log with one JSON record a line, whose first record names the session. */
export interface LineFormat<State extends Context> {
  agent: string;
  initialState(path: string): State;
  /** The function takes the records in order. Whatever it keeps outside the context has to end with the turn. */
  follow(conversation: Conversation<State>, path: string): (record: Fields) => void;
}

/**
 * The start of the latest turn. Open calls and remarks hold text, which a cursor must not, so reading goes on by
 * passing through that turn again in silence.
 */
export interface Checkpoint<State> {
  offset: number;
  context: State;
}

export const UNKNOWN_FORMAT = 'its format is not known';

/** A `LogReader` for such a log. The cursor's offset is in bytes, and holds while the log only grows. */
export function readJsonLines<State extends Context>(
  format: LineFormat<State>,
  path: string,
  saved: Cursor<Checkpoint<State>> | null,
  sink: EventSink,
  maxBytes: number,
): ReadResult<Checkpoint<State>> {
  const file = fs.openSync(path, 'r');
  try {
    const hasOnlyGrown =
      saved && fs.fstatSync(file).size >= saved.offset && saved.fingerprint === fingerprintOf(file, saved.offset);
    const start = hasOnlyGrown
      ? saved
      : { offset: 0, damaged: 0, unreadable: 0, state: { offset: 0, context: format.initialState(path) } };
    let { offset, damaged, unreadable, state } = start;
    let isNew = false;
    const found: ConversationSink = {
      event: (event) => isNew && event.session !== null && sink.event(event),
      subagent: (facts, seen) => isNew && seen.session !== null && sink.subagent(facts, seen),
      session: (id, facts) => isNew && sink.session(id, facts),
      unreadable: () => isNew && unreadable++,
      isRepeating: () => !isNew,
      earlierCalls: () => findCallsBefore(format, path, file, start.state.offset),
    };
    const conversation = new Conversation(format.agent, { ...state.context }, found);
    const read = format.follow(conversation, path);
    let isAtEnd = true;

    for (const line of readLines(file, state.offset)) {
      // A last line is whole, newline or not, once it parses.
      if (!line.complete && !(line.bytes && parseObject(line.bytes))) break;
      isNew = line.start >= start.offset;
      const parsed = line.bytes ? parseRecords(line.bytes) : { records: [], damaged: true };
      if (parsed.damaged && isNew) damaged++;
      const [context, { cleanStarts }] = [{ ...conversation.context }, conversation];
      for (const record of parsed.records) read(record);
      offset = line.end;
      if (conversation.cleanStarts === cleanStarts || parsed.records.length > 1) continue;
      state = { offset: line.start, context };
      isAtEnd = offset < start.offset + maxBytes;
      if (!isAtEnd) break;
    }
    conversation.pause();
    const { session, subagent } = conversation.context;
    if (session !== null && subagent === null) sink.session(session, { transcript: path });
    const note = session === null && offset > 0 ? UNKNOWN_FORMAT : null;
    const cursor = { offset, fingerprint: fingerprintOf(file, offset), damaged, unreadable, note, state };
    return { cursor, bytesRead: offset - start.offset, isAtEnd };
  } finally {
    fs.closeSync(file);
  }
}

function findCallsBefore<State extends Context>(
  format: LineFormat<State>,
  path: string,
  file: number,
  end: number,
): PastCall[] {
  const conversation = new Conversation(format.agent, format.initialState(path), SILENT_SINK);
  const read = format.follow(conversation, path);
  for (const { bytes, start } of end > 0 ? readLines(file, 0) : []) {
    if (start >= end) break;
    for (const record of bytes ? parseRecords(bytes).records : []) read(record);
  }
  return conversation.pastCalls;
}

/** The result for a log that was looked at as a whole, and that is read from its start when it changes. */
export function readWhole(facts: Partial<Pick<Cursor, 'note' | 'unreadable'>>, bytesRead = 0): ReadResult<never> {
  const cursor = { offset: 0, fingerprint: null, damaged: 0, unreadable: 0, ...facts, state: null };
  return { cursor, bytesRead, isAtEnd: true };
}

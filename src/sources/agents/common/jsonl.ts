import type { Fields } from '../../json.ts';
import { hashEnds, hasOnlyGrown, type OpenLog, readRecordLines, withLog } from '../../lines.ts';
import type { PastCall } from '../../shown/shown-texts.ts';
import { type Cursor, type LogReader, type ReadResult, UNKNOWN_FORMAT } from '../adapter.ts';
import { type Context, Conversation, type ConversationSink, SILENT_SINK } from './conversation.ts';

/** A log with one JSON record a line, whose first record names the session. */
export interface LineFormat<State extends Context> {
  agent: string;
  initialState: (log: LineLog) => State;
  /**
   * Returns a function that takes the records in order. Any state that it keeps outside the context must end with the
   * turn, since reading can resume at the next turn.
   */
  follow: (conversation: Conversation<State>, log: LineLog) => (record: Fields) => void;
  /** Says why the log is of little use, going by the state at its end. It completes "skipped PATH: …". */
  findFault?: (state: State) => string | null;
}

export interface LineLog {
  path: string;
  file: OpenLog;
}

/**
 * The start of the latest turn. A cursor must hold no text, so it cannot keep open calls and remarks. Reading
 * therefore resumes by going through that turn again without reporting its events.
 */
export interface ResumePoint<State> {
  offset: number;
  context: State;
}

/** A session that nobody has typed into yet has fewer records than this. */
const MAX_SILENT_RECORDS = 30;

/**
 * Makes the `read` of a `LogReader` for such a log. The cursor's offset is in bytes, and holds while the log only
 * grows.
 */
export function makeJsonLinesReader<State extends Context>(
  format: LineFormat<State>,
): LogReader<ResumePoint<State>>['read'] {
  return (path, saved, sink, maxBytes, bytes) =>
    withLog(bytes ?? path, (file) => {
      const log = { path, file };
      const start =
        saved && hasOnlyGrown(file, saved)
          ? saved
          : { offset: 0, damaged: 0, unreadable: 0, state: { offset: 0, context: format.initialState(log) } };
      let { offset, damaged, unreadable, state } = start;
      let [isNew, isUnderstood, records] = [false, state.offset > 0, 0];
      const found: ConversationSink = {
        event: (event) => {
          isUnderstood = true;
          if (isNew && event.session !== null) sink.event(event);
        },
        subagent: (facts, seen) => isNew && seen.session !== null && sink.subagent(facts, seen),
        session: (id, facts) => isNew && sink.session(id, facts),
        retract: (id) => isNew && sink.retract?.(id),
        pastCall: sink.pastCall,
        unreadable: () => isNew && unreadable++,
        ignored: () => (isUnderstood = true),
        isRepeating: () => !isNew,
        earlierCalls: () => findCallsBefore(format, log, start.state.offset),
      };
      const conversation = new Conversation(format.agent, { ...state.context }, found);
      const read = format.follow(conversation, log);
      let isAtEnd = true;

      for (const line of readRecordLines(file, state.offset)) {
        isNew = line.start >= start.offset;
        if (line.damaged && isNew) damaged++;
        const [context, { cleanStarts }] = [{ ...conversation.context }, conversation];
        for (const record of line.records) read(record);
        records += line.records.length;
        offset = line.end;
        if (conversation.cleanStarts === cleanStarts || line.records.length > 1) continue;
        state = { offset: line.start, context };
        isAtEnd = offset < start.offset + maxBytes;
        if (!isAtEnd) break;
      }
      conversation.pause();
      const { session, subagent } = conversation.context;
      if (session !== null && subagent === null) sink.session(session, { transcript: path });
      const isForeign = session === null ? offset > 0 : !isUnderstood && records >= MAX_SILENT_RECORDS;
      const note = isForeign ? UNKNOWN_FORMAT : (isAtEnd && format.findFault?.(conversation.context)) || null;
      const cursor = { offset, fingerprint: hashEnds(file, offset), damaged, unreadable, note, state };
      return { cursor, bytesRead: offset - start.offset, isAtEnd };
    });
}

function findCallsBefore<State extends Context>(format: LineFormat<State>, log: LineLog, end: number): PastCall[] {
  if (end === 0) return [];
  const conversation = new Conversation(format.agent, format.initialState(log), SILENT_SINK);
  const read = format.follow(conversation, log);
  for (const { records, start } of readRecordLines(log.file)) {
    if (start >= end) break;
    for (const record of records) read(record);
  }
  return conversation.pastCalls;
}

/** Makes the result for a log that is read as a whole, and so is read from its start again whenever it changes. */
export function wholeLogResult(facts: Partial<Pick<Cursor, 'note' | 'unreadable'>>, bytesRead = 0): ReadResult<never> {
  const cursor = { offset: 0, fingerprint: null, damaged: 0, unreadable: 0, ...facts, state: null };
  return { cursor, bytesRead, isAtEnd: true };
}

import fs from 'node:fs';
import { type Fields, nameOf, numberOf, textOf } from '../../json.ts';
import type { PastCall } from '../../shown/shown-texts.ts';
import type { Cursor, EventSink, ReadResult } from '../adapter.ts';
import { pathIn } from '../common/actions.ts';
import { Conversation, newContext, parseTime, SILENT_SINK } from '../common/conversation.ts';
import { wholeLogResult } from '../common/jsonl.ts';
import { Database, DatabaseError, type Row } from './database.ts';
import { findLayouts, type Layout } from './layouts.ts';
import { SessionReader } from './session.ts';

/** How far a pass over the sessions got: the latest change that it met, and the last session's row. */
interface PassPosition {
  time: number;
  row: number;
}

/** Rows change in place, so each pass looks for those that are newer than the last pass. */
interface Progress {
  done: PassPosition;
  /** Set between the chunks of a pass. `after` is the row of the last session that was read. */
  pass: (PassPosition & { began: number; after: number }) | null;
}

/** The progress in each table of sessions, by the table's name. */
type State = Record<string, Progress>;

/** A row is stamped a moment before it is committed, so each pass looks back this far. */
const COMMIT_DELAY_MS = 60_000;
/**
 * Only sessions can be searched by time at little cost, and older clients stamp a session only at the start of a turn.
 * So each pass looks back by the length of the longest turn.
 */
const MAX_TURN_MS = 24 * 60 * 60_000;

export function read(path: string, saved: Cursor<State> | null, sink: EventSink, maxBytes: number): ReadResult<State> {
  const stats = fs.statSync(path);
  if (stats.isDirectory()) return wholeLogResult({ note: 'its format is older than opencode 1.2' });
  fs.accessSync(path, fs.constants.R_OK);
  const fingerprint = `${stats.ino} ${Math.trunc(stats.birthtimeMs)}`;
  const start = saved?.fingerprint === fingerprint ? saved : { offset: 0, damaged: 0, unreadable: 0, state: {} };
  const cursor: Cursor<State> = { ...start, fingerprint, note: null, state: { ...start.state } };
  const result = { cursor, bytesRead: 0, isAtEnd: true };
  noteFaults(cursor, () => {
    const database = new Database(path);
    try {
      const { layouts, unknown } = findLayouts(database);
      if (unknown) cursor.note = `the format of its table ${unknown} is not known`;
      for (const layout of layouts)
        if (result.isAtEnd) noteFaults(cursor, () => new Pass({ path, database, layout }, result, sink).run(maxBytes));
    } finally {
      database.close();
    }
  });
  return result;
}

/**
 * Turns an error of the database into the cursor's note. What could not be read is tried again when the database next
 * changes.
 */
function noteFaults(cursor: Cursor<State>, action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!(error instanceof DatabaseError)) throw error;
    cursor.note = `it is damaged, or its format is not known (${error.message})`;
  }
}

interface Source {
  path: string;
  database: Database;
  layout: Layout;
}

type Reading = ReadResult<State> & { cursor: Cursor<State> };

/** Reads what has changed in the tables of one layout, and adds it to a reading. */
class Pass {
  readonly #source: Source;
  readonly #reading: Reading;
  readonly #sink: EventSink;
  readonly #done: PassPosition;
  readonly #reach: NonNullable<Progress['pass']>;

  constructor(source: Source, reading: Reading, sink: EventSink) {
    const { done = { time: 0, row: 0 }, pass = null } = reading.cursor.state[source.layout.sessionTable] ?? {};
    this.#source = source;
    this.#reading = reading;
    this.#sink = sink;
    this.#done = done;
    this.#reach = { ...(pass ?? { ...done, began: Date.now(), after: 0 }) };
  }

  run(maxBytes: number): void {
    const [reading, done, reach] = [this.#reading, this.#done, this.#reach];
    const { database, layout } = this.#source;
    const end = reading.bytesRead + maxBytes;
    for (const session of database.sessions(layout.sessionTable, reach.after, done.time - MAX_TURN_MS, done.row)) {
      reading.isAtEnd = reading.bytesRead < end;
      if (!reading.isAtEnd) break;
      reach.after = numberOf(session.row) ?? 0;
      reach.row = Math.max(reach.row, reach.after);
      this.#readIfSound(session, reach.after > done.row ? 0 : done.time);
    }
    const reached = { time: Math.min(reach.time, reach.began), row: reach.row };
    reading.cursor.state[layout.sessionTable] = reading.isAtEnd ? { done: reached, pass: null } : { done, pass: reach };
  }

  /** A damaged page costs one session, and does not make every later pass start over. */
  #readIfSound(session: Fields, since: number): void {
    try {
      this.#readSession(session, since);
    } catch (error) {
      if (!(error instanceof DatabaseError && error.message.includes('malformed'))) throw error;
      this.#reading.cursor.damaged++;
    }
  }

  #readSession(session: Fields, since: number): void {
    const { path, database, layout } = this.#source;
    const id = nameOf(session.id);
    if (id === null) return;
    const changed = layout.changedMessages(id, since - COMMIT_DELAY_MS);
    if (changed.size === 0) return;
    const entries = layout.messages(id);
    const first = entries.findIndex((entry) => changed.has(entry.id));
    // Reading starts one turn early, so that a new prompt gets its proposal and a new call gets its prompt.
    const start = Math.max(
      0,
      entries.findLastIndex(({ isUsers }, index) => index < first && isUsers),
    );

    const root = database.rootOf(layout.sessionTable, id);
    const place = { session: root, subagent: root === id ? null : id, cwd: pathIn(session.directory, null) };
    // Faults are counted once, though their rows may be read again.
    let isNew = false;
    const earlierCalls = (): PastCall[] => {
      const earlier = new Conversation('opencode', { ...newContext(), ...place }, SILENT_SINK);
      const silent = new SessionReader(earlier, 0);
      for (const entry of entries.slice(0, start)) {
        const { message, parts } = entry.load();
        if (message) silent.read(entry.id, message, parts);
      }
      return earlier.pastCalls;
    };
    const sink = { ...this.#sink, unreadable: () => isNew && this.#reading.cursor.unreadable++, earlierCalls };
    const conversation = new Conversation('opencode', { ...newContext(), ...place }, sink);
    const reader = new SessionReader(conversation, parseTime(session.created) ?? 0);
    for (const entry of entries.slice(start)) {
      const { message, parts, rows } = entry.load();
      isNew = rows.map((row) => this.#countRow(row, since)).includes(true);
      if (message) reader.read(entry.id, message, parts);
    }
    if (root !== id) return;
    conversation.reportClosing();
    this.#sink.session(id, { transcript: path });
    // The client uses this title as a placeholder until the model has made one.
    if (!textOf(session.title)?.startsWith('New session - ')) conversation.reportTitle(textOf(session.title));
  }

  /** Adds a row to the counts of this pass, and returns whether the row is newer than the last pass. */
  #countRow({ data, bytes, updated }: Row, since: number): boolean {
    const time = parseTime(updated) ?? 0;
    this.#reading.bytesRead += bytes;
    this.#reach.time = Math.max(this.#reach.time, time);
    if (data === null && time > since) this.#reading.cursor.damaged++;
    return time > since;
  }
}

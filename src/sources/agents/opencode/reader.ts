import fs from 'node:fs';
import { type Fields, nameOf, numberOf, textOf } from '../../json.ts';
import type { PastCall } from '../../shown/shown-texts.ts';
import type { Cursor, EventSink, ReadResult } from '../adapter.ts';
import { pathIn } from '../common/actions.ts';
import { Conversation, newContext, SILENT_SINK, timeIn } from '../common/conversation.ts';
import { readWhole } from '../common/jsonl.ts';
import { Database, DatabaseError, type Row } from './database.ts';
import { SessionReader } from './session.ts';

/** How far a pass over the sessions got: the latest change that it met, and the last session's row. */
interface Reach {
  time: number;
  row: number;
}

/** Rows change in place, so each pass looks for those that are newer than the last pass. */
interface State {
  done: Reach;
  /** Set between the chunks of a pass. The cursor's offset is then the row of the last session that was read. */
  pass: (Reach & { began: number }) | null;
}

/** A row is stamped a moment before it is committed. */
const COMMIT_DELAY_MS = 60_000;
/** Only sessions can be searched by time at little cost, and older clients touch one just at the start of a turn. */
const MAX_TURN_MS = 24 * 60 * 60_000;

export function read(path: string, saved: Cursor<State> | null, sink: EventSink, maxBytes: number): ReadResult<State> {
  const stats = fs.statSync(path);
  if (stats.isDirectory()) return readWhole({ note: 'its format is older than opencode 1.2' });
  fs.accessSync(path, fs.constants.R_OK);
  const fingerprint = `${stats.ino} ${Math.trunc(stats.birthtimeMs)}`;
  const afresh = {
    offset: 0,
    fingerprint,
    damaged: 0,
    unreadable: 0,
    state: { done: { time: 0, row: 0 }, pass: null },
  };
  const pass = new Pass(path, saved?.fingerprint === fingerprint ? saved : afresh, sink);
  return pass.run(maxBytes);
}

function soundParts(parts: Row[]): Fields[] {
  return parts.map(({ data }) => data).filter((data) => data !== null);
}

class Pass {
  readonly #path: string;
  readonly #cursor: Cursor<State>;
  readonly #sink: EventSink;
  readonly #reach: NonNullable<State['pass']>;
  #bytesRead = 0;

  constructor(path: string, cursor: Cursor<State>, sink: EventSink) {
    const { done, pass } = cursor.state;
    this.#path = path;
    this.#cursor = { ...cursor, note: null };
    this.#sink = sink;
    this.#reach = { ...(pass ?? { ...done, began: Date.now() }) };
  }

  run(maxBytes: number): ReadResult<State> {
    const [cursor, reach] = [this.#cursor, this.#reach];
    const { done } = cursor.state;
    let isAtEnd = true;
    let database: Database | undefined;
    try {
      database = new Database(this.#path);
      for (const session of database.sessions(cursor.offset, done.time - MAX_TURN_MS, done.row)) {
        isAtEnd = this.#bytesRead < maxBytes;
        if (!isAtEnd) break;
        cursor.offset = numberOf(session.row) ?? 0;
        reach.row = Math.max(reach.row, cursor.offset);
        this.#readIfSound(database, session, cursor.offset > done.row ? 0 : done.time);
      }
    } catch (error) {
      if (!(error instanceof DatabaseError)) throw error;
      cursor.note = `it is damaged, or its format is not known (${error.message})`;
    } finally {
      database?.close();
    }
    // What could not be read is tried again when the database next changes.
    const reached = cursor.note ? done : { time: Math.min(reach.time, reach.began), row: reach.row };
    const rest = isAtEnd ? { offset: 0, state: { done: reached, pass: null } } : { state: { done, pass: reach } };
    return { cursor: { ...cursor, ...rest }, bytesRead: this.#bytesRead, isAtEnd };
  }

  /** A damaged page costs one session, and does not make every later pass start over. */
  #readIfSound(database: Database, session: Fields, since: number): void {
    try {
      this.#readSession(database, session, since);
    } catch (error) {
      if (!(error instanceof DatabaseError && error.message.includes('malformed'))) throw error;
      this.#cursor.damaged++;
    }
  }

  #readSession(database: Database, session: Fields, since: number): void {
    const id = nameOf(session.id);
    if (id === null) return;
    const changed = database.changedMessages(id, since - COMMIT_DELAY_MS);
    if (changed.size === 0) return;
    const messages = database.messages(id);
    const first = messages.findIndex((message) => changed.has(message.id));
    // The turn before gives a new prompt its proposal, and a call its prompt.
    const start = messages.findLastIndex(({ data }, index) => index < first && data?.role === 'user');

    const root = database.rootOf(id);
    const place = { session: root, subagent: root === id ? null : id, cwd: pathIn(session.directory, null) };
    // Faults are counted once, though their rows may be read again.
    let isNew = false;
    const earlierCalls = (): PastCall[] => {
      const earlier = new Conversation('opencode', { ...newContext(), ...place }, SILENT_SINK);
      const silent = new SessionReader(earlier, 0);
      for (const { id: key, data } of messages.slice(0, Math.max(0, start))) {
        if (data) silent.read(key, data, soundParts(database.parts(key)));
      }
      return earlier.pastCalls;
    };
    const sink = { ...this.#sink, unreadable: () => isNew && this.#cursor.unreadable++, earlierCalls };
    const conversation = new Conversation('opencode', { ...newContext(), ...place }, sink);
    const reader = new SessionReader(conversation, timeIn(session.created) ?? 0);
    for (const message of messages.slice(Math.max(0, start))) {
      const parts = database.parts(message.id);
      isNew = [message, ...parts].map((row) => this.#count(row, since)).includes(true);
      if (message.data) reader.read(message.id, message.data, soundParts(parts));
    }
    if (root !== id) return;
    this.#sink.session(id, { transcript: this.#path });
    // The client's placeholder until the model has made a title.
    if (!textOf(session.title)?.startsWith('New session - ')) conversation.titled(textOf(session.title));
  }

  /** Whether the row is newer than the last pass. */
  #count({ data, bytes, updated }: Row, since: number): boolean {
    const time = timeIn(updated) ?? 0;
    this.#bytesRead += bytes;
    this.#reach.time = Math.max(this.#reach.time, time);
    if (data === null && time > since) this.#cursor.damaged++;
    return time > since;
  }
}

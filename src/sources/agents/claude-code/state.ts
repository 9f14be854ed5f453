import type { FileEdit } from '../../../model/edit.ts';
import type { TitleKind } from '../../../model/event.ts';
import type { Fields } from '../../json.ts';
import type { EventSink } from '../adapter.ts';
import type { RecordPosition } from './record.ts';
import type { WriteHistories } from './written-text.ts';

/** What was in force when a record was written, which not every record says itself. */
export interface RecordContext {
  session: string | null;
  prompt: string | null;
  permissionMode: string | null;
  cwd: string | null;
  branch: string | null;
}

export interface OpenCall extends RecordContext {
  place: RecordPosition;
  time: number;
  /** What Claude said on the way to the call. */
  remarks?: RecordPosition[];
}

/**
 * All that reading carries from one record to the next, so that it can stop and go on anywhere. It is stored as JSON.
 * Text may hold secrets, so it keeps the positions of records instead, and reads them again.
 */
export interface ReadingState extends RecordContext {
  time: number | null;
  /** The `uuid` of the current prompt's record. */
  promptRecord: string | null;
  /**
   * A prompt that counts only once Claude answers it. That is a slash command, or a fork's copy of a prompt, since only
   * the answer shows which session the copy is from.
   */
  heldPrompt: RecordPosition | null;
  /** Whether the records are, for now, a fork's copy of earlier history. */
  inCopy: boolean;
  /** In a subagent's own file, how far the subagent has got. */
  agent: 'unstarted' | 'running' | 'stopped' | 'warm-up';
  /** Calls with no result yet, and results that came before their call, by tool-use id. */
  calls: [string, OpenCall][];
  results: [string, RecordPosition][];
  /** The last thing that Claude said in this turn, and what it has said since its last call that can write. */
  lastRemark: RecordPosition | null;
  remarks: RecordPosition[];
  /**
   * The main agent's last remark. It is cleared when a call follows it, or when it has been reported as closing its
   * turn.
   */
  closing: RecordPosition | null;
  /** This turn's prompt, if it names documents, and the records that show those since the last edit. */
  namingPrompt: RecordPosition | null;
  documents: RecordPosition[];
  /** The calls that wrote each file, from which its text can be replayed. */
  trails: WriteHistories;
  /** Hashes of the names of the files and folders that Claude deleted or moved away. */
  deleted: string[];
  titles: Partial<Record<TitleKind, RecordPosition>>;
  /**
   * Old clients file summaries of other sessions too. A summary counts only once the message that it names turns up.
   */
  summaries: [string, RecordPosition][];
}

/** One pass over a transcript: where it stands, where its findings go, and what it can look up. */
export interface Reading {
  state: ReadingState;
  sink: EventSink;
  /** Counts a record of an edit in a shape that this version does not know. */
  countUnreadable: () => void;
  /** Returns the record at a place that has been read before. It is empty when it is no longer there. */
  recordAt: (place: RecordPosition) => Fields;
  /** Returns the `.meta.json` beside a subagent's file. It is empty when there is none. */
  meta: () => Fields;
  /** Returns the edits of the call with this id, with each write of a whole file cut down to what Claude changed. */
  compareWithShown: (id: string, edits: FileEdit[]) => FileEdit[];
}

export function initialState(): ReadingState {
  return {
    session: null,
    prompt: null,
    permissionMode: null,
    cwd: null,
    branch: null,
    time: null,
    promptRecord: null,
    heldPrompt: null,
    inCopy: false,
    agent: 'unstarted',
    calls: [],
    results: [],
    lastRemark: null,
    remarks: [],
    closing: null,
    namingPrompt: null,
    documents: [],
    trails: {},
    deleted: [],
    titles: {},
    summaries: [],
  };
}

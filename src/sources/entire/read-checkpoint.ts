import { type AgentEvent, CLAUDE_CODE } from '../../model/event.ts';
import { count } from '../../util/numbers.ts';
import type { EventSink, LogReader } from '../agents/adapter.ts';
import { AGENTS } from '../agents/index.ts';
import { type Fields, fieldsOf, textOf } from '../json.ts';
import { parseObject } from '../records.ts';
import { withoutLinks } from '../shell/links.ts';
import { type CheckpointLog, joinParts } from './layout.ts';
import { readOpencodeExport } from './opencode-export.ts';
import { findRoots } from './roots.ts';

/** What a checkpoint's logs say. */
interface ReadCheckpoint {
  /** See `findRoots`. */
  roots: string[];
  /** The time of the first edit. It is null when there is none. */
  firstEdit: number | null;
  /** What could not be read. Each is a clause that names the log. */
  faults: string[];
  /** Passes all that the logs reported to a sink. */
  send: (sink: EventSink) => void;
}

/**
 * An event before this time has no real time. With neither a stamp nor a file's date, a reader counts milliseconds from
 * 1970.
 */
const UNDATED_BEFORE = Date.UTC(1971, 0);
const PLAIN_NAME = /^[A-Za-z][A-Za-z .-]{0,30}$/;
/** Older versions of Gemini CLI keep a session as one indented JSON document. */
const DOCUMENT_START = /^\{\s*\n/;

/** Reads a checkpoint's logs with the agents' own readers. `files` has their bytes by path. It opens nothing. */
export async function readCheckpoint(
  logs: readonly CheckpointLog[],
  files: ReadonlyMap<string, Buffer>,
): Promise<ReadCheckpoint> {
  const reports: ((sink: EventSink) => void)[] = [];
  const events: AgentEvent[] = [];
  const [touched, faults] = [new Set<string>(), [] as string[]];
  for (const log of logs) {
    const metadata = fieldsOf(parseObject(files.get(log.metadata ?? '') ?? Buffer.alloc(0)));
    for (const file of Array.isArray(metadata.files_touched) ? metadata.files_touched : []) touched.add(file);
    const bytes = joinParts(log.parts.flatMap((part) => files.get(part) ?? []));
    const isDocument = DOCUMENT_START.test(bytes.toString('latin1', 0, 4));
    const agent = findAgent(metadata, isDocument);
    const adapter = AGENTS.find(({ id }) => id === agent);
    if (!adapter) {
      const name = textOf(metadata.agent) ?? '';
      faults.push(`${log.name} is from ${PLAIN_NAME.test(name) ? name : 'an agent'}, whose logs are not read`);
      continue;
    }
    const sink: EventSink = {
      event: (found) => {
        const event = { ...found, agent, timed: found.timed && found.time > UNDATED_BEFORE };
        events.push(event);
        reports.push((to) => to.event(event));
      },
      subagent: (facts, seen) => reports.push((to) => to.subagent(facts, seen)),
      // A session with no transcript is never offered for resuming.
      session: (id, facts) => reports.push((to) => to.session(id, { ...facts, transcript: undefined })),
    };
    const reader: LogReader =
      agent === 'opencode' ? { read: () => readOpencodeExport(bytes, sink) } : await adapter.loadReader();
    // Some readers take the session's id or the format from the name of the file.
    const session = /[\w-]{1,100}$/.exec(textOf(metadata.session_id)?.slice(-100) ?? '')?.[0] ?? 'session';
    const fault = readLog(reader, `${session}.${isDocument && agent === 'gemini' ? 'json' : 'jsonl'}`, bytes, sink);
    if (fault) faults.push(`${log.name} ${fault}`);
  }
  const editing = events.filter(({ edits }) => edits.length > 0);
  const edited = new Set(editing.flatMap(({ edits }) => edits.map(({ path }) => path)));
  const starts = new Map(events.toReversed().flatMap(({ session, cwd }) => (cwd ? [[session, cwd]] : [])));
  return {
    roots: findRoots(edited, touched, [...starts.values()]),
    firstEdit: editing.length ? editing.reduce((first, { time }) => Math.min(first, time), Infinity) : null,
    faults,
    send: (sink) => {
      for (const report of reports) report(sink);
    },
  };
}

/**
 * Returns the id of a session's agent. Entire calls the agents `Claude Code`, `Gemini CLI` and so on. Its early
 * versions said `Agent`, or nothing.
 */
function findAgent(metadata: Fields, isDocument: boolean): string {
  const word = /^[a-z]*/.exec(textOf(metadata.agent)?.toLowerCase() ?? '')?.[0] || 'agent';
  if (word === 'agent') return isDocument ? 'gemini' : CLAUDE_CODE;
  return word === 'claude' ? CLAUDE_CODE : word;
}

/** Returns what is wrong with the log, if anything. All that was read before a fault still counts. */
function readLog(reader: LogReader, name: string, bytes: Buffer, sink: EventSink): string | null {
  try {
    const { cursor } = withoutLinks(() => reader.read(name, null, sink, Number.POSITIVE_INFINITY, bytes));
    const isCutShort = cursor.state !== null && bytes.toString('latin1', cursor.offset).trim() !== '';
    const damaged = cursor.damaged + Number(isCutShort);
    if (cursor.note) return `cannot be used, because ${cursor.note}`;
    if (damaged) return `has ${count(damaged, 'damaged record')}`;
    return cursor.unreadable ? `has ${count(cursor.unreadable, 'edit')} in an unknown format` : null;
  } catch {
    // The error's own message could quote the log.
    return 'is damaged';
  }
}

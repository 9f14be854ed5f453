import { stripVTControlCharacters } from 'node:util';
import { expandHome } from '../../util/environment.ts';
import { canonicalPath, isAbsolute } from '../../util/paths.ts';
import { sha256 } from '../../util/sha256.ts';
import { isCut, parseLoosely, uncut } from './cut-json.ts';
import type { LogEntry } from './entry.ts';
import { type Header, parseHeader, readRow } from './header.ts';
import { parseJsonEntry } from './json-entry.ts';
import { endsInsideCell, MAX_ROW_CHARS } from './records.ts';
import { SYNTHETIC_ID_PREFIX } from './same-call.ts';
import { parseCommandEntry, parseTextEntry, SESSION_ID } from './text-entry.ts';

/** A longer pause ends an inferred session. */
export const IDLE_GAP_MS = 30 * 60_000;

export interface LogContext {
  /** What `~` stands for. */
  home: string;
  /** What relative paths start from, when the log belongs to a repository. */
  base: string | null;
  /** The session that the log's folder is named after. */
  session: string | null;
  /** What the log's name says about lines that name no tool. */
  impliedTool: 'Bash' | 'Read' | 'Edit' | null;
  /** The label of an inferred session that was going on at this time in another log, such as the one rotated away. */
  sessionAround: (time: number) => string | undefined;
}

/** An entry that is worth an event, with its id, and its path made canonical. */
export interface LoggedEntry extends LogEntry {
  id: string;
  pathIsCut: boolean;
  /** For the second line of a call, the time of that line. `time` is then that of the first. */
  ended?: number;
  inferredSession?: string;
}

/** What has to be stored between two readings of a growing log. It is plain JSON, and holds none of the log's text. */
export interface ReaderState {
  /** How often each entry with no time has occurred. */
  untimed: Record<string, number>;
  /**
   * How often each entry with a time has occurred in the latest two minutes. Equal lines have equal times, so older
   * counts are not needed.
   */
  recent: { minute: number; counts: Record<string, number> }[];
  /** Calls that have had their Pre line only, oldest first. */
  open: { call: string; id: string; time: number }[];
  /** The latest run of activity among the entries that name no session. */
  stretch: { label: string; last: number } | null;
  /** True after a command or a prompt, whose text may spill over the next lines. */
  spills: boolean;
  header?: Header;
  tally: LogTally;
}

export interface LogTally {
  records: number;
  /** How many records are broken. A well-formed record that is about something else does not count. */
  damaged: number;
  calls: number;
  withPath: number;
  withTime: number;
  withContent: number;
  /** How many calls the log left something out of. A whole Read has no content to leave out. */
  abridged: number;
  /** How many stamps have no date, or an ambiguous one. */
  vagueTimes: number;
  /** How many relative paths have no folder to start from. */
  adrift: number;
}

const COMMENT = /^(?:#|\/\/|[-=*_`]{3})/;
const MAX_OPEN_CALLS = 50;
/** Scripts often cut a path at one of these widths without marking it. */
const ROUND_WIDTHS = [50, 60, 80, 100, 120];

export function newReaderState(): ReaderState {
  const tally = {
    records: 0,
    damaged: 0,
    calls: 0,
    withPath: 0,
    withTime: 0,
    withContent: 0,
    abridged: 0,
    vagueTimes: 0,
    adrift: 0,
  };
  return { untimed: {}, recent: [], open: [], stretch: null, spills: false, tally };
}

/**
 * Reads the next records of a log, and moves `state` on. An id depends on what the entry says and on how many equal
 * entries came before it in this log, so a copy of the log gives the same ids and two equal lines give two.
 */
export function readRecords(records: string[], state: ReaderState, context: LogContext): LoggedEntry[] {
  return records.flatMap((record) => {
    try {
      // A title may stand above the header, and joined logs have several. A line of a command is no header.
      const header = state.tally.withTime === 0 || !state.spills ? parseHeader(record) : null;
      if (header) state.header = header;
      return header || COMMENT.test(record) ? [] : (readRecord(withoutColours(record), state, context) ?? []);
    } catch (error) {
      // JSON that is nested thousands deep overflows the stack.
      if (!(error instanceof RangeError)) throw error;
      state.tally.damaged++;
      return [];
    }
  });
}

/** Scripts that print to a terminal and to a log at once colour both. */
function withoutColours(record: string): string {
  return record.includes('\x1b') ? stripVTControlCharacters(record) : record;
}

function readRecord(record: string, state: ReaderState, context: LogContext): LoggedEntry | null {
  const { tally } = state;
  const json = record.startsWith('{') ? parseLoosely(record) : null;
  const toRow = (text: string): ReturnType<typeof readRow> =>
    state.header && !json ? readRow(text.slice(0, MAX_ROW_CHARS), state.header) : { rest: text };
  const row = toRow(record);
  const stated = json ? parseJsonEntry(json) : parseTextEntry(row.rest);
  // In a log with stamps, text without one is no record of its own.
  const isStray = !json && stated.time === undefined && tally.withTime + tally.vagueTimes > 0;
  const entry = isStray ? null : withImpliedTool(stated, json ? null : row.rest, context);
  if (!entry && !state.spills && (isStray || json?.whole === false)) tally.damaged++;
  if (isStray) return null;
  tally.records++;
  if (!entry) return null;
  state.spills = !json && entry.text !== undefined;
  const implied = entry.session ?? context.session ?? undefined;
  const located = { ...entry, ...resolvePaths(entry, context), session: row.session ?? implied };
  // Stored ids must not change when the log is read again. So an id is made from a column's session only where that is
  // a UUID, and from only the first line of a cell's text.
  const [firstLine = ''] = record.split(/[\r\n]/, 1);
  const first = endsInsideCell(firstLine) ? toRow(firstLine.trimEnd()).rest : null;
  const { text: named } = (first !== null && withImpliedTool(parseTextEntry(first), first, context)) || entry;
  const identity = identify(
    { ...located, text: named, session: SESSION_ID.test(row.session ?? '') ? row.session : implied },
    state,
  );
  addToTally(tally, located, entry);
  const text = (entry.tool === 'Bash' && !entry.input && row.command) || entry.text;
  return { ...located, ...identity, text, inferredSession: inferSession(located, state, context) };
}

/**
 * Gives an entry the tool that the log's name implies, if it names none. Returns null for an entry that is of no use.
 * `line` is the entry's text, or null for JSON.
 */
function withImpliedTool(entry: LogEntry, line: string | null, { impliedTool }: LogContext): LogEntry | null {
  if (entry.phase === 'other') return null;
  if (entry.tool) return entry;
  if (impliedTool === 'Bash' && line !== null) return parseCommandEntry(line);
  if (isNoCall(entry)) return entry;
  // An input that could be a Read's is not taken for an Edit's.
  if (impliedTool === 'Edit' && entry.input && !holdsContent(entry)) return null;
  return impliedTool && (impliedTool === 'Bash' ? entry.text : entry.path) ? { ...entry, tool: impliedTool } : null;
}

function isNoCall({ phase }: LogEntry): boolean {
  return phase === 'prompt' || phase === 'subagent' || phase === 'subagent-stop';
}

function resolvePaths(
  { path, cwd, input }: LogEntry,
  { base, home }: LogContext,
): Pick<LoggedEntry, 'path' | 'pathIsCut' | 'cwd'> {
  const folder = cwd && isAbsolute(canonicalPath(cwd)) ? canonicalPath(cwd) : undefined;
  const spelled = uncut(path ?? '').replace(/(?<=[^.])(?:\.{3}|…)$/, '');
  const looksCut = !input && ROUND_WIDTHS.includes(spelled.length) && !/\.\w{2,}$/.test(spelled);
  const pathIsCut = path !== undefined && (isCut(path) || spelled !== path || looksCut);
  if (!spelled || /^(?:\.{3}|…)/.test(spelled)) return { path: undefined, pathIsCut: false, cwd: folder };
  // A character is added while a cut path is made canonical, since its last name may be the start of any name, '.' and
  // '' included.
  const whole = canonicalPath(`${expandHome(spelled, home)}${pathIsCut ? '_' : ''}`, folder ?? base);
  if (!isAbsolute(whole)) return { path: undefined, pathIsCut: false, cwd: folder };
  return { path: pathIsCut ? whole.slice(0, -1) : whole, pathIsCut, cwd: folder };
}

function addToTally(tally: LogTally, located: LogEntry, spelled: LogEntry): void {
  if (typeof located.time === 'number') tally.withTime++;
  if (located.time === null) tally.vagueTimes++;
  if (isNoCall(located)) return;
  tally.calls++;
  if (located.path) tally.withPath++;
  else if (spelled.path && !isCut(spelled.path)) tally.adrift++;
  if (holdsContent(located)) tally.withContent++;
  else if (!located.inputIsWhole || /Edit|Write/.test(located.tool ?? '')) tally.abridged++;
}

function holdsContent({ input }: LogEntry): boolean {
  return ['content', 'new_string', 'edits', 'new_source'].some((key) => input?.[key] !== undefined);
}

function identify(entry: LogEntry, state: ReaderState): Pick<LoggedEntry, 'id' | 'time' | 'ended'> {
  const { phase, time = null } = entry;
  const call = shortHash(entry.callId ?? [entry.session, entry.agentId, entry.tool ?? phase, entry.path, entry.text]);
  const endsCall = phase === 'post' || phase === 'failed' || phase === 'denied';
  const opened = endsCall && time !== null ? state.open.findLastIndex((open) => open.call === call) : -1;
  const [first] = opened === -1 ? [] : state.open.splice(opened, 1);
  if (first) return { id: first.id, time: first.time, ended: time ?? undefined };

  const id = entry.callId ?? ((phase === 'prompt' && entry.promptId) || makeSyntheticId(entry, call, endsCall, state));
  if (phase === 'pre' && time !== null) state.open = [...state.open.slice(-MAX_OPEN_CALLS), { call, id, time }];
  return { id, time: entry.time };
}

/**
 * Pre and Post lines are counted apart, so that the nth line of each kind gets the same id. That pairs them even with
 * no times, or in two files.
 */
function makeSyntheticId(
  { time = null, input }: LogEntry,
  call: string,
  endsCall: boolean,
  state: ReaderState,
): string {
  const name = shortHash([call, time, Object.entries(input ?? {}).sort(([a], [b]) => (a < b ? -1 : 1))]);
  const counter = endsCall ? `${name}+` : name;
  const counts = time === null ? state.untimed : getMinuteCounts(state, Math.floor(time / 60_000));
  counts[counter] = (counts[counter] ?? 0) + 1;
  return `${SYNTHETIC_ID_PREFIX}${name}:${counts[counter]}`;
}

function getMinuteCounts(state: ReaderState, minute: number): Record<string, number> {
  const known = state.recent.find((recent) => recent.minute === minute);
  if (known) return known.counts;
  const counts = {};
  state.recent = [...state.recent.slice(-1), { minute, counts }];
  return counts;
}

/** A run of activity is named after its first moment, so its label stays as the log grows. */
function inferSession({ session, time }: LogEntry, state: ReaderState, context: LogContext): string | undefined {
  if (session || typeof time !== 'number') return undefined;
  const going = state.stretch && Math.abs(time - state.stretch.last) <= IDLE_GAP_MS ? state.stretch.label : undefined;
  state.stretch = { label: going ?? context.sessionAround(time) ?? shortHash(time), last: time };
  return state.stretch.label;
}

function shortHash(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 16);
}

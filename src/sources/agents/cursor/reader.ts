import { hashOf } from '../../../util/hash.ts';
import { type Fields, fieldsOf, listOf, nameOf } from '../../json.ts';
import type { LogReader } from '../adapter.ts';
import { type Context, type Conversation, newContext, parseTime } from '../common/conversation.ts';
import { makeJsonLinesReader, type ResumePoint, wholeLogResult } from '../common/jsonl.ts';
import { contentText } from '../common/texts.ts';
import { readCall } from './calls.ts';
import { findProject, findStart, findTranscriptOwners, parseStamp } from './place.ts';

interface State extends Context {
  /**
   * Only prompts have a time, and only in newer transcripts. So this time is the earliest at which the last record can
   * have been made. It rises by a millisecond with each prompt or call, to keep their order.
   */
  time: number;
  hasStamp: boolean;
  /** No record has an id, so prompts and calls are counted. */
  steps: number;
  hasCalls: boolean;
  /** How many replies have followed a reply. Between two of them there was a call, logged or not. */
  continuations: number;
  lastRole: 'user' | 'assistant' | null;
}

const QUERY = /<user_query>([\s\S]*)<\/user_query>/;
const STAMP_PRECISION_MS = 60_000;
const MAX_CONTINUATIONS_WITHOUT_CALLS = 5;

const readLog = makeJsonLinesReader<State>({
  agent: 'cursor',
  initialState: (log) => ({
    ...newContext(),
    time: findStart(log),
    hasStamp: false,
    steps: 0,
    hasCalls: false,
    continuations: 0,
    lastRole: null,
  }),
  follow(conversation, log) {
    conversation.context.cwd ??= findProject(log);
    return (record) => readRecord(conversation, record, log.path);
  },
  findFault: ({ hasCalls, continuations }) =>
    !hasCalls && continuations > MAX_CONTINUATIONS_WITHOUT_CALLS ? 'it leaves out the calls of tools' : null,
});

export const read: LogReader<ResumePoint<State>>['read'] = (path, ...rest) =>
  path.endsWith('.txt') ? wholeLogResult({ note: 'its format, plain text, is not read' }) : readLog(path, ...rest);

function readRecord(conversation: Conversation<State>, record: Fields, path: string): void {
  const state = conversation.context;
  const { role } = record;
  if (record.type === 'turn_ended') conversation.reportStop(state.time);
  const { content } = fieldsOf(record.message);
  if ((role !== 'user' && role !== 'assistant') || content === undefined) return;
  Object.assign(state, findTranscriptOwners(path));
  if (role === 'assistant' && state.lastRole === role) state.continuations++;
  state.lastRole = role;
  const calls = listOf(content).filter((block) => block.type === 'tool_use');
  if (role === 'user') readPrompt(conversation, contentText(content, 'text'));
  else readReply(conversation, contentText(content, 'text'), calls);
}

function readPrompt(conversation: Conversation<State>, sent: string): void {
  const state = conversation.context;
  const [envelope = ''] = sent.split('<user_query>', 1);
  const stamp = parseTime(parseStamp(envelope));
  if (stamp !== null) {
    // Until the first stamp, the time comes from the file's date. That is more exact than a stamp, but wrong if the
    // file is a copy.
    const isFilesWrong = !state.hasStamp && state.time > stamp + STAMP_PRECISION_MS;
    state.time = isFilesWrong ? stamp : Math.max(state.time, stamp);
    state.hasStamp = true;
  }
  // Other tags hold attached files, or the client's own notices.
  const text = (QUERY.exec(sent)?.[1] ?? (sent.trimStart().startsWith('<') ? '' : sent)).trim();
  if (text === '') conversation.ignore();
  else if (state.subagent === null) conversation.reportPrompt(takeNextId(state, text), state.time, text);
  else conversation.reportStart(state.time, null, text);
}

function readReply(conversation: Conversation<State>, text: string, calls: Fields[]): void {
  const state = conversation.context;
  // The model's thinking follows its words in the same text, with no mark between them.
  conversation.noteRemark(
    state.time,
    text
      .trim()
      .split('\n\n', 1)[0]
      ?.replace(/^\[REDACTED\]$/, '') ?? null,
  );
  for (const { name, input } of calls) {
    const call = readCall(nameOf(name) ?? 'tool', input, state.cwd);
    state.hasCalls = true;
    conversation.record(
      { id: takeNextId(state, JSON.stringify(call.action)), time: state.time, ...call },
      { outcome: 'unknown', ended: null, isAssumed: true },
    );
  }
}

/**
 * Makes the id of the next prompt or call. The id holds a hash of the content, because a chat can be taken back to an
 * earlier prompt and then repeats its numbers.
 */
function takeNextId(state: State, content: string): string {
  state.time++;
  return `${state.subagent ?? state.session}:${++state.steps}:${hashOf(content).toString(36)}`;
}

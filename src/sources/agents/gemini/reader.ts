import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readTextOrNull } from '../../../util/small-files.ts';
import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../../json.ts';
import { parseObject } from '../../records.ts';
import { type EventSink, type LogReader, type ReadResult, UNKNOWN_FORMAT } from '../adapter.ts';
import { pathIn } from '../common/actions.ts';
import { type Context, Conversation, newContext, parseTime } from '../common/conversation.ts';
import { type LineFormat, makeJsonLinesReader, type ResumePoint, wholeLogResult } from '../common/jsonl.ts';
import { outcomeOf, outputOf, readAction, readShownText, toolOf } from './calls.ts';

const MAX_DOCUMENT_BYTES = 2 ** 28;
/**
 * The client logs these messages in the user's name: its context, the editor's context, a summary of the chat, and a
 * warning of a loop.
 */
const SENT_BY_CLIENT =
  /^(?:<session_context>|<state_snapshot>|Here is (?:the user's editor context|a summary of changes in the user's editor context)|System: (?:Potential loop detected|Please continue))|<\/state_snapshot>[\s`]{0,20}$/;
/** The client logs this message in the model's name, after a summary. */
const THANKS_FOR_SUMMARY = 'Got it. Thanks for the additional context!';

const FORMAT: LineFormat<Context> = {
  agent: 'gemini',
  initialState: ({ path, file }) => ({ ...newContext(), cwd: typeof file === 'number' ? readProjectRoot(path) : null }),
  follow(conversation, { path }) {
    const chat = new Chat(conversation, path);
    return (record) => chat.read(record);
  },
};

const readLog = makeJsonLinesReader(FORMAT);

export const read: LogReader<ResumePoint<Context>>['read'] = (path, saved, sink, maxBytes, bytes) =>
  path.endsWith('.jsonl') ? readLog(path, saved, sink, maxBytes, bytes) : readDocument(path, sink, bytes);

/** Older clients keep a session as one JSON document: the header, with the messages in it. */
function readDocument(path: string, sink: EventSink, bytes?: Buffer): ReadResult<never> {
  const size = bytes?.length ?? fs.statSync(path).size;
  const document = size > MAX_DOCUMENT_BYTES ? null : parseObject(bytes ?? fs.readFileSync(path));
  if (!document) return wholeLogResult({ note: 'it is damaged or too large' }, size);
  let unreadable = 0;
  const context = { ...newContext(), cwd: bytes ? null : readProjectRoot(path) };
  const conversation = new Conversation('gemini', context, {
    ...sink,
    unreadable: () => unreadable++,
  });
  new Chat(conversation, path).read(document);
  const { session, subagent } = conversation.context;
  if (session === null) return wholeLogResult({ note: UNKNOWN_FORMAT }, size);
  conversation.pause();
  if (subagent === null) sink.session(session, { transcript: path });
  return wholeLogResult({ unreadable }, size);
}

/**
 * Reads one chat. The client logs a message again whenever it changes. A rewind of the chat is ignored, since the edits
 * to files may have stayed.
 */
class Chat {
  readonly #conversation: Conversation;
  readonly #path: string;
  /** The prompts, remarks and finished calls that have been passed on. */
  readonly #seen = new Set<string>();

  constructor(conversation: Conversation, path: string) {
    this.#conversation = conversation;
    this.#path = path;
  }

  read(record: Fields): void {
    const { context } = this.#conversation;
    if (context.session === null) this.#readHeader(record);
    if (context.session === null) return;
    const facts = { ...record, ...fieldsOf(record.$set) };
    for (const message of [record, ...listOf(facts.messages)]) this.#readMessage(message);
    this.#conversation.reportTitle(textOf(facts.summary));
  }

  #readHeader(header: Fields): void {
    const { context } = this.#conversation;
    const [id, folder] = [nameOf(header.sessionId), basename(dirname(this.#path))];
    const isSubagent = id !== null && folder !== 'chats' && basename(dirname(dirname(this.#path))) === 'chats';
    context.session = isSubagent ? folder : id;
    context.subagent = isSubagent ? id : null;
  }

  #readMessage(message: Fields): void {
    const conversation = this.#conversation;
    const { context } = conversation;
    const [id, time] = [nameOf(message.id), parseTime(message.timestamp)];
    if (id === null || time === null) return;
    const text =
      message.type === 'user'
        ? extractPrompt(message)
        : listTextParts(message.displayContent ?? message.content).join('');
    if (text === THANKS_FOR_SUMMARY) return;
    const isClients = message.type === 'user' && text === '' && listTextParts(message.content).join('') !== '';
    if (isClients && !this.#seen.has(id)) conversation.retractPrompt(id);
    const isFirstSight = text !== '' && !this.#seen.has(id);
    if (isFirstSight) this.#seen.add(id);
    if (message.type === 'user' && isFirstSight) {
      if (context.subagent === null) conversation.reportPrompt(id, time, text);
      else conversation.reportStart(time, null, text);
    }
    if (message.type !== 'gemini') return;
    context.model = nameOf(message.model) ?? context.model;
    if (isFirstSight) conversation.noteRemark(time, text);
    for (const call of listOf(message.toolCalls)) this.#readCall(call, time);
    // A message may gain calls later, and the last stop of a turn is the one that counts.
    if (isFirstSight && message.toolCalls === undefined) conversation.reportStop(time);
  }

  #readCall(call: Fields, time: number): void {
    const conversation = this.#conversation;
    const { session, subagent, cwd } = conversation.context;
    const [key, tool, outcome] = [nameOf(call.id), toolOf(call), outcomeOf(call)];
    if (key === null || tool === null || this.#seen.has(key)) return;
    const action = readAction(call, cwd);
    // A call's own id is little more than its time, so the session goes in front of it.
    const id = `${subagent ?? session}:${key}`;
    if (!conversation.openCall(key)) conversation.open(key, { id, tool, time, action });
    if (outcome === null) return;
    this.#seen.add(key);
    const [open, started] = [conversation.openCall(key), nameOf(call.agentId)];
    if (open && started !== null) conversation.reportLaunch(started, nameOf(fieldsOf(call.args).agent_name), open);
    const ended = parseTime(call.timestamp);
    const words = action.kind === 'question' ? outputOf(call) : null;
    conversation.close(key, { outcome, ended, action, words, ...readShownText(call, action) });
    if (tool === 'complete_task') conversation.reportStop(ended ?? time);
  }
}

/** With files mentioned by `@`, `content` holds their text too, and `displayContent` what was typed. */
function extractPrompt({ content, displayContent }: Fields): string {
  const sent = listTextParts(content)
    .filter((part) => !SENT_BY_CLIENT.test(part))
    .join('');
  if (displayContent === undefined || displayContent === null) return sent;
  // When the client nudges the model on, it displays the last prompt again.
  return sent === '' || sent === 'Please continue.' ? '' : listTextParts(displayContent).join('');
}

/**
 * Returns the texts of a message, without the model's thoughts. A message that carries the results of calls has none.
 */
function listTextParts(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  const parts = listOf(content);
  if (parts.some((part) => 'functionResponse' in part)) return [];
  return parts.flatMap((part) => (part.thought ? [] : (textOf(part.text) ?? [])));
}

/**
 * Reads the project's folder from the `.project_root` file, since a log does not say where it was made. Older clients
 * left no such file, and then only absolute paths count.
 */
function readProjectRoot(log: string): string | null {
  const chats = basename(dirname(log)) === 'chats' ? dirname(log) : dirname(dirname(log));
  const root = readTextOrNull(join(chats, '../.project_root'));
  return root === null ? null : pathIn(root.trim(), null);
}

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { textOrNull } from '../../../util/small-files.ts';
import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../../json.ts';
import { parseObject } from '../../records.ts';
import type { EventSink, LogReader, ReadResult } from '../adapter.ts';
import { pathIn } from '../common/actions.ts';
import { type Context, Conversation, newContext, timeIn } from '../common/conversation.ts';
import { type Checkpoint, type LineFormat, readJsonLines, readWhole, UNKNOWN_FORMAT } from '../common/jsonl.ts';
import { actionOf, outcomeOf, outputOf, shownBy } from './calls.ts';

const MAX_DOCUMENT_BYTES = 2 ** 28;

const FORMAT: LineFormat<Context> = {
  agent: 'gemini',
  initialState: (path) => ({ ...newContext(), cwd: projectOf(path) }),
  follow(conversation, path) {
    const chat = new Chat(conversation, path);
    return (record) => chat.read(record);
  },
};

export const read: LogReader<Checkpoint<Context>>['read'] = (path, saved, sink, maxBytes) =>
  path.endsWith('.jsonl') ? readJsonLines(FORMAT, path, saved, sink, maxBytes) : readDocument(path, sink);

/** Older clients keep a session as one JSON document: the header, with the messages in it. */
function readDocument(path: string, sink: EventSink): ReadResult<never> {
  const { size } = fs.statSync(path);
  const document = size > MAX_DOCUMENT_BYTES ? null : parseObject(fs.readFileSync(path));
  if (!document) return readWhole({ note: 'it is damaged or too large' }, size);
  let unreadable = 0;
  const conversation = new Conversation('gemini', FORMAT.initialState(path), {
    ...sink,
    unreadable: () => unreadable++,
  });
  new Chat(conversation, path).read(document);
  const { session, subagent } = conversation.context;
  if (session === null) return readWhole({ note: UNKNOWN_FORMAT }, size);
  conversation.pause();
  if (subagent === null) sink.session(session, { transcript: path });
  return readWhole({ unreadable }, size);
}

/** A message is written again whenever it changes. Rewinding is not followed, since the files may have stayed. */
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
    this.#conversation.titled(textOf(facts.summary));
  }

  #readHeader(header: Fields): void {
    const { context } = this.#conversation;
    const [id, folder] = [nameOf(header.sessionId), basename(dirname(this.#path))];
    const isSubagent = id !== null && folder !== 'chats';
    context.session = isSubagent ? folder : id;
    context.subagent = isSubagent ? id : null;
  }

  #readMessage(message: Fields): void {
    const conversation = this.#conversation;
    const { context } = conversation;
    const [id, time] = [nameOf(message.id), timeIn(message.timestamp)];
    if (id === null || time === null) return;
    // With files mentioned by `@`, `content` holds their text too.
    const text = spokenIn(message.displayContent ?? message.content);
    const isFirstSight = text !== '' && !this.#seen.has(id);
    if (isFirstSight) this.#seen.add(id);
    if (message.type === 'user' && isFirstSight && !text.startsWith('<session_context>')) {
      if (context.subagent === null) conversation.prompt(id, time, text);
      else conversation.started(time, null, text);
    }
    if (message.type !== 'gemini') return;
    context.model = nameOf(message.model) ?? context.model;
    if (isFirstSight) conversation.said(time, text);
    for (const call of listOf(message.toolCalls)) this.#readCall(call, time);
    // A message may gain calls later, and the last stop of a turn is the one that counts.
    if (isFirstSight && message.toolCalls === undefined) conversation.stopped(time);
  }

  #readCall(call: Fields, time: number): void {
    const conversation = this.#conversation;
    const { session, subagent, cwd } = conversation.context;
    const [key, tool, outcome] = [nameOf(call.id), nameOf(call.name), outcomeOf(call)];
    if (key === null || tool === null || this.#seen.has(key)) return;
    const action = actionOf(call, cwd);
    // Its id is little more than the time.
    const id = `${subagent ?? session}:${key}`;
    if (!conversation.openCall(key)) conversation.open(key, { id, tool, time, action });
    if (outcome === null) return;
    this.#seen.add(key);
    const [open, started] = [conversation.openCall(key), nameOf(call.agentId)];
    if (open && started !== null) conversation.launched(started, nameOf(fieldsOf(call.args).agent_name), open);
    const ended = timeIn(call.timestamp);
    const words = action.kind === 'question' ? outputOf(call) : null;
    conversation.close(key, { outcome, ended, action, words, ...shownBy(call, action) });
    if (tool === 'complete_task') conversation.stopped(ended ?? time);
  }
}

/** Without thoughts. A message that carries the results of calls says nothing. */
function spokenIn(content: unknown): string {
  const parts = listOf(content);
  if (parts.some((part) => 'functionResponse' in part)) return '';
  return textOf(content) ?? parts.flatMap((part) => (part.thought ? [] : (textOf(part.text) ?? []))).join('');
}

/** A log does not say where it was made. Older clients left no marker either, and then only absolute paths count. */
function projectOf(log: string): string | null {
  const chats = basename(dirname(log)) === 'chats' ? dirname(log) : dirname(dirname(log));
  const root = textOrNull(join(chats, '../.project_root'));
  return root === null ? null : pathIn(root.trim(), null);
}

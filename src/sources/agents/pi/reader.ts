import { type Fields, fieldsOf, listOf, nameOf, numberOf, textOf } from '../../json.ts';
import { pathIn } from '../common/actions.ts';
import { type Context, type Conversation, newContext, parseTime } from '../common/conversation.ts';
import { makeJsonLinesReader } from '../common/jsonl.ts';
import { contentText } from '../common/texts.ts';
import { readAction, readToolResult } from './calls.ts';

interface State extends Context {
  /** When the session began. A fork copies the entries so far, with their earlier times. */
  began: number;
  version: number;
}

const LATEST_VERSION = 3;
/** The client puts the text of a skill, and of files given with `@`, before the user's words. */
const SKILL = /^<skill name="([^"\n]+)" location="[^"\n]*">\n[\s\S]*?\n<\/skill>\s*/;
const ATTACHED_FILES = /^(?:<file name="[^"\n]*">[\s\S]*?<\/file>\n)+/;

export const read = makeJsonLinesReader<State>({
  agent: 'pi',
  initialState: () => ({ ...newContext(), began: 0, version: 1 }),
  follow: (conversation) => (entry) => readEntry(conversation, entry),
  findFault: ({ version }) =>
    version > LATEST_VERSION ? `its format, version ${version}, is not known, so some of it may be missed` : null,
});

/** Entries form a tree, but leaving a branch does not undo its edits, so they are all read in order. */
function readEntry(conversation: Conversation<State>, entry: Fields): void {
  const state = conversation.context;
  const [message, time] = [fieldsOf(entry.message), parseTime(entry.timestamp)];
  if (time === null) return;
  if (entry.type === 'session' && state.session === null) {
    state.session = nameOf(entry.id);
    state.cwd = pathIn(entry.cwd, null);
    state.version = numberOf(entry.version) ?? 1;
    state.began = entry.parentSession || entry.branchedFrom ? time : 0;
  }
  state.copied = time < state.began;
  if (entry.type === 'session_info') conversation.reportTitle(textOf(entry.name));
  if (entry.type !== 'message') return;
  // An entry's id has only eight digits, so the time is added to keep it unique.
  const id = `${time}:${nameOf(entry.id) ?? ''}`;
  if (message.role === 'user') conversation.reportPrompt(id, time, extractPrompt(message.content));
  else if (message.role === 'assistant') readReply(conversation, time, message);
  else if (message.role === 'toolResult') readResult(conversation, time, message);
  // Other messages are not the agent's work. Among them are the commands that the user runs with `!`.
  else conversation.ignore();
}

function extractPrompt(content: unknown): string {
  return contentText(content, 'text').replace(SKILL, '/skill:$1 ').replace(ATTACHED_FILES, '').trim();
}

function readReply(conversation: Conversation<State>, time: number, message: Fields): void {
  const state = conversation.context;
  state.model = nameOf(message.model) ?? state.model;
  conversation.noteRemark(time, contentText(message.content, 'text'));
  // The calls of a reply that broke off are never run.
  const hasBrokenOff = message.stopReason === 'aborted' || message.stopReason === 'error';
  const calls = hasBrokenOff ? [] : listOf(message.content).filter((block) => block.type === 'toolCall');
  for (const call of calls) {
    const [key, tool] = [nameOf(call.id), nameOf(call.name)];
    if (key === null || tool === null) continue;
    // Some providers number their calls anew in each reply.
    conversation.open(key, { id: `${time}:${key}`, tool, time, action: readAction(tool, call.arguments, state.cwd) });
  }
  if (calls.length === 0) conversation.reportStop(time);
}

function readResult(conversation: Conversation<State>, time: number, message: Fields): void {
  const key = nameOf(message.toolCallId) ?? '';
  const call = conversation.openCall(key);
  if (!call) return;
  conversation.close(key, { ...readToolResult(call.action, message), ended: time });
  // A script's calls have no entries of their own. What they printed is not kept, and nor are long arguments.
  for (const [index, inner] of listOf(fieldsOf(message.nestedCalls).calls).entries()) {
    const tool = nameOf(inner.name);
    if (tool === null) continue;
    const action = readAction(tool, inner.arguments, conversation.context.cwd);
    const outcome = inner.status === 'ok' ? 'ok' : inner.status === 'error' ? 'failed' : 'unknown';
    conversation.record({ id: `${call.id}/${index}`, tool, time: call.time, action }, { outcome, ended: time });
  }
}

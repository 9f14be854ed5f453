import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../../json.ts';
import { mcpName, pathIn } from '../common/actions.ts';
import { type Conversation, parseTime } from '../common/conversation.ts';
import { readAction, readResult } from './calls.ts';

/** This text stands in place of a prompt before a command that the user ran with `!`. */
const USERS_COMMAND = 'The following tool was executed by the user';

/** Reads the messages of one session, in order. */
export class SessionReader {
  readonly #conversation: Conversation;
  readonly #created: number;
  readonly #folder: string | null;
  readonly #usersCommands = new Set<unknown>();

  constructor(conversation: Conversation, created: number) {
    this.#conversation = conversation;
    this.#created = created;
    this.#folder = conversation.context.cwd;
  }

  read(id: string, message: Fields, parts: Fields[]): void {
    const { context } = this.#conversation;
    const time = parseTime(fieldsOf(message.time).created);
    if (time === null) return;
    // A fork copies the messages so far under new ids, with their times.
    context.copied = time < this.#created;
    context.cwd = pathIn(fieldsOf(message.path).cwd, null) ?? this.#folder;
    if (message.role === 'user') this.#readUser(id, time, parts);
    else if (!this.#usersCommands.has(message.parentID)) this.#readAssistant(message, time, parts);
  }

  #readUser(id: string, time: number, parts: Fields[]): void {
    const conversation = this.#conversation;
    const texts = parts.filter((part) => part.type === 'text');
    if (texts.some((part) => part.synthetic && part.text === USERS_COMMAND)) this.#usersCommands.add(id);
    const text = texts.flatMap((part) => (part.synthetic ? [] : (textOf(part.text) ?? []))).join('\n');
    if (text === '' || conversation.context.copied) return;
    if (conversation.context.subagent === null) conversation.reportPrompt(id, time, unquote(text));
    else conversation.reportStart(time, null, null);
  }

  #readAssistant(message: Fields, time: number, parts: Fields[]): void {
    const conversation = this.#conversation;
    const { context } = conversation;
    context.model = nameOf(message.modelID);
    // A summary of the conversation is for the model itself.
    if (message.mode === 'compaction') return;
    for (const part of parts) {
      if (part.type === 'tool') this.#readCall(part, time);
      else if (part.type === 'text' && !part.synthetic && !context.copied)
        conversation.noteRemark(time, textOf(part.text));
    }
    if (message.finish === 'stop') conversation.reportStop(parseTime(fieldsOf(message.time).completed) ?? time);
  }

  #readCall(part: Fields, notBefore: number): void {
    const conversation = this.#conversation;
    const [state, tool, key] = [fieldsOf(part.state), nameOf(part.tool), nameOf(part.callID)];
    // A pending call has no input yet.
    if (tool === null || key === null || state.status === 'pending' || state.status === 'streaming') return;
    // Some providers number their calls anew in each reply. The id also holds the message's time, which stays the same
    // in a fork.
    const id = `${notBefore}:${key}`;
    const time = parseTime(fieldsOf(state.time).start) ?? notBefore;
    const action = readAction(tool, state, conversation.context.cwd);
    conversation.open(id, { id, tool, time, action });
    const [input, metadata] = [fieldsOf(state.input), fieldsOf(state.metadata)];
    const [call, subagent] = [conversation.openCall(id), nameOf(metadata.sessionId ?? metadata.sessionID)];
    if (call?.action.kind === 'subagent' && subagent !== null && !call.context.copied)
      conversation.reportLaunch(subagent, nameOf(input.subagent_type ?? input.agent), call);
    conversation.close(id, readResult(state, action));
    // A script names the tools of an MCP server `SERVER.TOOL`.
    for (const [index, inner] of listOf(metadata.toolCalls).entries()) {
      const [first = '', second] = (nameOf(inner.tool) ?? '').split('.');
      const name = second === undefined ? first : mcpName(first, second);
      const made = readAction(name, inner, conversation.context.cwd);
      const result = readResult({ ...inner, time: state.time }, made);
      if (name && result) conversation.record({ id: `${id}/${index}`, tool: name, time, action: made }, result);
    }
  }
}

/** `opencode run` puts quotes around an argument with spaces. */
function unquote(prompt: string): string {
  const inner = prompt.slice(1, -1);
  return prompt === `"${inner}"` && inner.includes(' ') && !/(?<!\\)"/.test(inner)
    ? inner.replaceAll('\\"', '"')
    : prompt;
}

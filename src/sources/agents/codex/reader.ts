import { type Fields, fieldsOf, nameOf, numberOf, textOf } from '../../json.ts';
import { type LogReader, UNKNOWN_FORMAT } from '../adapter.ts';
import { type Action, mcpName, pathIn } from '../common/actions.ts';
import { type Context, type Conversation, newContext, parseTime, type Result } from '../common/conversation.ts';
import { type LineFormat, makeJsonLinesReader, type ResumePoint, wholeLogResult } from '../common/jsonl.ts';
import { contentText } from '../common/texts.ts';
import {
  decodeObject,
  extractPrinted,
  readAction,
  readCommandResult,
  readMcpResult,
  readOutput,
  readPatchResult,
} from './calls.ts';
import { unpack } from './compressed.ts';

interface State extends Context {
  /** The log's own thread, which for a subagent is not the session. */
  thread: string | null;
  turn: string | null;
  /** A subagent's log opens with a copy of its parent's records, up to this ordinal. */
  firstOwn: number;
  /** The thread belongs to the model that approves calls in the user's place. Such a thread does none of the work. */
  isApprover: boolean;
}

/** These tools only run scripts or wait for commands. What they cause has records of its own. */
const WRAPPERS = new Set(['exec', 'wait', 'write_stdin']);
/** Only an id that looks random is unique, because some providers number their calls anew in each reply. */
const IS_RANDOM = /[A-Za-z\d]{16}|[\da-f]{12}/;
/** An editor puts the open files and the selection above this heading, and the user's words below it. */
const EDITOR_CONTEXT = /^\s*# [\s\S]*\n## My request(?: for Codex)?:\s*/;

const FORMAT: LineFormat<State> = {
  agent: 'codex',
  initialState: () => ({ ...newContext(), thread: null, turn: null, firstOwn: 0, isApprover: false }),
  follow(conversation) {
    const rollout = new Rollout(conversation);
    return (record) => rollout.read(record);
  },
};

const readLog = makeJsonLinesReader(FORMAT);

export const read: LogReader<ResumePoint<State>>['read'] = (path, saved, sink, maxBytes, bytes) => {
  if (path.endsWith('.jsonl')) return readLog(path, saved, sink, maxBytes, bytes);
  if (!path.endsWith('.jsonl.zst')) return wholeLogResult({ note: UNKNOWN_FORMAT });
  const unpacked = unpack(bytes ?? path);
  // A compressed log is read in one go, because each chunk would have to be unpacked from the start.
  const result = readLog(path, saved, sink, Number.POSITIVE_INFINITY, unpacked.bytes);
  return { ...result, cursor: { ...result.cursor, note: unpacked.fault ?? result.cursor.note } };
};

/**
 * Reads one thread. A call's best record is its item (`item_completed`), then the older `…_end` event, then the
 * output that the model saw. They come in that order, so the first one closes the call.
 */
class Rollout {
  readonly #conversation: Conversation<State>;
  readonly #state: State;
  /**
   * The call that started each command that is still running. The keys are the command's process, and the calls that
   * wait for it.
   */
  readonly #running = new Map<string, string>();
  #time = 0;

  constructor(conversation: Conversation<State>) {
    this.#conversation = conversation;
    this.#state = conversation.context;
  }

  read(record: Fields): void {
    const [state, payload, time] = [this.#state, fieldsOf(record.payload), parseTime(record.timestamp)];
    if (time === null) return;
    this.#time = time;
    if (state.isApprover) this.#conversation.ignore();
    else if ((numberOf(record.ordinal) ?? state.firstOwn) < state.firstOwn) this.#readInherited(payload);
    else if (record.type === 'session_meta' && state.thread === null) this.#readHeader(payload);
    else if (record.type === 'turn_context' || payload.type === 'task_started') this.#readSettings(payload);
    // A conversation that was imported from another agent is not Codex's work.
    else if (state.turn?.startsWith('external-import')) this.#conversation.ignore();
    else if (record.type === 'event_msg') this.#readEvent(payload);
    else if (record.type === 'response_item') this.#readResponse(payload);
  }

  #readHeader(header: Fields): void {
    const state = this.#state;
    const spawn = fieldsOf(fieldsOf(fieldsOf(header.source).subagent).thread_spawn);
    const parent = nameOf(header.parent_thread_id ?? spawn.parent_thread_id);
    state.thread = nameOf(header.id);
    state.session = parent === null ? state.thread : (nameOf(header.session_id) ?? parent);
    state.subagent = parent === null ? null : state.thread;
    state.cwd = pathIn(header.cwd, null);
    state.branch = nameOf(fieldsOf(header.git).branch);
    state.firstOwn = numberOf(header.subagent_history_start_ordinal) ?? 0;
    // An older fork repeats its parent's records, and nothing marks where they end.
    state.copied = Boolean(header.forked_from_id) && header.history_mode !== 'paginated';
    const role = fieldsOf(fieldsOf(header.source).subagent).other;
    state.isApprover = header.thread_source === 'guardian_review' || role === 'guardian';
    if (!state.isApprover) this.#conversation.reportStart(this.#time, nameOf(spawn.agent_role), null);
    else if (state.subagent !== null) this.#conversation.retractSubagent(state.subagent);
  }

  #readSettings(settings: Fields): void {
    const state = this.#state;
    state.turn = nameOf(settings.turn_id) ?? state.turn;
    state.cwd = pathIn(settings.cwd, null) ?? state.cwd;
    state.model = nameOf(settings.model) ?? state.model;
    state.permissionMode = nameOf(settings.approval_policy) ?? state.permissionMode;
    if (state.subagent !== null) state.prompt = nameOf(settings.root_turn_id) ?? state.prompt;
  }

  #readEvent(event: Fields): void {
    const conversation = this.#conversation;
    const item = event.type === 'item_completed' ? fieldsOf(event.item) : event;
    const id = nameOf(item.call_id ?? item.id);
    const text = (): string => textOf(item.message ?? item.text) ?? contentText(item.content);
    const started = parseTime(event.started_at_ms) ?? this.#time;
    switch (item.type) {
      case 'UserMessage':
      case 'user_message':
        this.#readPrompt(withoutEditorContext(text()));
        break;
      case 'AgentMessage':
      case 'agent_message':
      case 'Plan':
        conversation.noteRemark(this.#time, text());
        break;
      case 'FileChange':
      case 'patch_apply_end':
        this.#finish(id, 'apply_patch', started, readPatchResult(item, this.#state.cwd));
        break;
      case 'CommandExecution':
      case 'exec_command_end':
        // The user can run commands too, with `!`.
        if (item.source === 'user_shell' || item.source === 'unified_exec_interaction') break;
        this.#finish(id, 'exec_command', started, readCommandResult(item, this.#state.cwd));
        break;
      case 'McpToolCall':
      case 'mcp_tool_call_end': {
        const call = fieldsOf(item.invocation ?? item);
        const tool = mcpName(call.server, call.tool);
        this.#finish(id, tool, started, readMcpResult(tool, call, item, this.#state.cwd));
        break;
      }
      case 'SubAgentActivity':
        if (item.kind === 'started') this.#launch(id, item.agent_thread_id);
        break;
      case 'task_complete':
        conversation.reportStop(this.#time);
        break;
      case 'thread_name_updated':
        conversation.reportTitle(textOf(item.thread_name));
    }
  }

  #readPrompt(text: string): void {
    const { subagent, turn, prompt } = this.#state;
    // What a subagent is told comes from its parent.
    if (subagent !== null) return;
    const id = this.#eventId(turn ?? 'prompt');
    if (id !== prompt) this.#conversation.reportPrompt(id, this.#time, text);
    else this.#conversation.reportInterjection(`${id}:${this.#time}`, this.#time, text);
  }

  #readResponse(item: Fields): void {
    const key = nameOf(item.call_id);
    if (key === null) return;
    const tool = item.type === 'local_shell_call' ? 'local_shell' : nameOf(item.name);
    const input = item.input ?? item.arguments ?? item.action;
    if (textOf(item.type)?.endsWith('_output')) this.#readOutput(key, item.output);
    else if (tool === 'write_stdin') {
      const starter = this.#running.get(`process ${numberOf(decodeObject(input).session_id)}`);
      if (starter) this.#running.set(key, starter);
    } else if (tool !== null && !WRAPPERS.has(tool)) {
      const namespace = nameOf(item.namespace);
      const name = namespace?.startsWith('mcp__') ? `${namespace}__${tool}` : tool;
      const action = readAction(name, input, this.#state.cwd);
      this.#conversation.open(key, { id: this.#eventId(key), tool: name, time: this.#time, action });
    }
  }

  /** Reads a subagent's copy of its parent's records. Only what the commands printed is needed from that copy. */
  #readInherited(item: Fields): void {
    const [key, tool] = [nameOf(item.call_id), nameOf(item.name)];
    if (key === null) return;
    const action = tool === null ? null : readAction(tool, item.input ?? item.arguments, this.#state.cwd);
    if (textOf(item.type)?.endsWith('_output')) this.#readOutput(key, item.output);
    else if (tool !== null && action?.kind === 'shell' && action.command !== null)
      this.#conversation.open(key, { id: key, tool, time: this.#time, action, isInherited: true });
  }

  #readOutput(own: string, output: unknown): void {
    const key = this.#running.get(own) ?? own;
    this.#running.delete(own);
    const call = this.#conversation.openCall(key);
    if (!call) return;
    const { kind } = call.action;
    const { outcome, text, process } = readOutput(output);
    if (process !== undefined) {
      this.#running.set(`process ${process}`, key);
      return;
    }
    if (kind === 'subagent') this.#launch(key, decodeObject(text).agent_id);
    // Success is always stated for a patch. Other tools have no status at all.
    const isPatch = kind === 'edit' && !call.tool.includes('__');
    const unstated = isPatch ? 'failed' : kind === 'shell' || kind === 'edit' ? 'unknown' : 'ok';
    const isStated = outcome !== 'unknown' && (kind === 'edit' || kind === 'shell');
    const words = kind === 'question' ? formatAnswers(text) : null;
    // A command that was waited for printed its start in an earlier record.
    const printed = kind === 'tool' ? text : key === own ? extractPrinted(text) : null;
    this.#conversation.close(key, {
      outcome: isStated ? outcome : unstated,
      ended: this.#time,
      words,
      output: printed,
    });
  }

  /** Closes a call, and first opens it if need be, because a call that a script makes has no record of its start. */
  #finish(key: string | null, tool: string, time: number, result: Omit<Result, 'ended'>): void {
    if (key === null) return;
    const action: Action = result.action ?? { kind: 'edit', files: [] };
    if (!this.#conversation.openCall(key)) this.#conversation.open(key, { id: this.#eventId(key), tool, time, action });
    this.#conversation.close(key, { ...result, ended: this.#time });
  }

  #launch(key: string | null, thread: unknown): void {
    const [call, id] = [this.#conversation.openCall(key ?? ''), nameOf(thread)];
    if (call && id !== null) this.#conversation.reportLaunch(id, null, call);
  }

  #eventId(id: string): string {
    return IS_RANDOM.test(id) ? id : `${this.#state.thread}:${this.#time}:${id}`;
  }
}

function withoutEditorContext(prompt: string): string {
  return EDITOR_CONTEXT.test(prompt) ? prompt.replace(EDITOR_CONTEXT, '').trimEnd() : prompt;
}

function formatAnswers(output: string): string {
  const chosen = (answer: unknown): string[] => [fieldsOf(answer).answers].flat().flatMap((one) => textOf(one) ?? []);
  return Object.entries(fieldsOf(decodeObject(output).answers))
    .map(([question, answer]) => `${question} → ${chosen(answer).join(', ')}`)
    .join('\n');
}

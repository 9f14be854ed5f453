import type { TitleKind } from '../../../model/event.ts';
import {
  type AgentEvent,
  type EventKind,
  instructionsId,
  newEvent,
  stopId,
  subagentStartId,
  subagentStopId,
} from '../../../model/event.ts';
import { canonicalPath } from '../../../util/paths.ts';
import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../../json.ts';
import type { Records } from '../../records.ts';
import { contentText } from '../common/texts.ts';
import { Calls } from './calls.ts';
import { extractPrompt, findFinishedAgent, isMachineMade } from './prompt.ts';
import { Reasons } from './reasons.ts';
import { blocksOf, originOf, type RecordPosition, timeOf, unwrap } from './record.ts';
import type { OpenCall, Reading, ReadingState } from './state.ts';
import { forgetWrites } from './written-text.ts';

const MAX_SUMMARIES = 50;
const TITLE_FIELDS: Record<TitleKind, string> = { custom: 'customTitle', generated: 'aiTitle', summary: 'summary' };

/**
 * Turns a transcript's records, given in file order, into events. Types and fields that it does not know are ignored.
 */
export class TranscriptReader {
  private readonly calls: Calls;
  private readonly reasons: Reasons;
  private readonly state: ReadingState;
  private readonly reading: Reading;
  private readonly seen: unknown[] = [];
  private readonly nestedAgents = new Set<string>();
  /** Several records tell of one stop, so the stop is held here and reported after the last of them. */
  private stop: AgentEvent | null = null;
  private lastCwd: unknown;

  constructor(reading: Reading) {
    this.state = reading.state;
    this.reading = reading;
    this.reasons = new Reasons(reading);
    this.calls = new Calls(reading, this.reasons);
  }

  readLine({ records, damaged }: Records, offset: number): void {
    for (const [position, record] of records.entries()) {
      // In a damaged line, an inner object can look like a record, so only objects that name a session are read.
      if (!damaged || 'sessionId' in record) this.read(record, [offset, position]);
    }
  }

  private read(raw: Fields, place: RecordPosition): void {
    const record = unwrap(raw);
    const { state } = this;
    switch (record.type) {
      case 'assistant':
        this.readAssistant(record, place);
        break;
      case 'user':
        this.readUser(record, place);
        break;
      case 'call-started':
        this.readAnnouncement(record, place);
        break;
      case 'attachment':
        this.readAttachment(record, place);
        break;
      case 'system':
        if (record.subtype !== 'turn_duration' && record.subtype !== 'stop_hook_summary') break;
        this.follow(record);
        this.reportStop(record);
        break;
      case 'permission-mode':
        state.permissionMode = nameOf(record.permissionMode) ?? state.permissionMode;
        break;
      case 'custom-title':
        state.titles.custom = place;
        break;
      case 'ai-title':
        state.titles.generated = place;
        break;
      case 'summary':
        state.summaries = [...state.summaries.slice(-MAX_SUMMARIES), [nameOf(record.leafUuid) ?? '', place]];
        break;
      case 'declined-call':
        // This record repeats a call that the user turned down, which has its own records.
        break;
      default:
        if (holdsEdit(record)) this.reading.countUnreadable();
    }
    this.seen.push(raw.uuid);
  }

  /** Reports all that is unfinished. The state can then be stored, and another reader can resume from it. */
  pause(): void {
    const { state } = this;
    this.calls.pause();
    if (this.stop) this.reading.sink.event(this.stop);
    // Older clients write no record of a turn's end.
    this.reportClosing();
    const own = state.summaries.findLast(([leaf]) => leaf === '' || this.seen.includes(leaf));
    if (own) state.titles.summary = own[1];
    for (const [kind, place] of Object.entries(state.titles) as [TitleKind, RecordPosition][]) {
      const record = this.reading.recordAt(place);
      const title = textOf(record[TITLE_FIELDS[kind]]);
      const session = nameOf(record.sessionId) ?? state.session;
      if (title && session) this.reading.sink.session(session, { title, titleKind: kind });
    }
  }

  /** Updates the state with the record's session, time, branch and working folder. */
  private follow(record: Fields): void {
    const { state } = this;
    state.session = nameOf(record.sessionId) ?? state.session;
    state.time = timeOf(record) ?? state.time;
    state.branch = nameOf(record.gitBranch) ?? state.branch;
    if (record.cwd === this.lastCwd) return;
    this.lastCwd = record.cwd;
    const cwd = nameOf(record.cwd);
    if (cwd !== null) state.cwd = canonicalPath(cwd);
  }

  private readAssistant(record: Fields, place: RecordPosition): void {
    const { state } = this;
    // The client's own notices are filed as Claude's messages.
    if (fieldsOf(record.message).model === '<synthetic>' && blocksOf(record, 'tool_use').length === 0) return;
    this.follow(record);
    const origin = originOf(record);
    if (!isFromSubagent(record)) {
      state.inCopy = origin !== null;
      if (state.heldPrompt) this.reportPrompt(state.heldPrompt, origin);
    }
    this.reasons.noteRemark(record, place);
    for (const block of blocksOf(record, 'tool_use')) {
      const [id, name] = [nameOf(block.id), nameOf(block.name)];
      const call = this.openCall(record, place);
      // A subagent that inherits the conversation repeats the call that started it.
      const isRepeated = state.agent === 'unstarted' && id === this.reading.meta().toolUseId;
      if (id === null || call === null || name === null) this.reading.countUnreadable();
      else if (!isRepeated)
        this.calls.addCall(id, record, Object.assign(call, { remarks: this.reasons.takeRemarks(name, record) }));
    }
    if (fieldsOf(record.message).stop_reason === 'end_turn') this.reportStop(record);
  }

  private readAnnouncement(record: Fields, place: RecordPosition): void {
    this.follow(record);
    const id = nameOf(record.toolUseId);
    const call = this.openCall(record, place);
    if (id === null || call === null) return;
    // This line can reach the file before its prompt does.
    const isUnderPrompt = record.promptUuid === this.state.promptRecord;
    this.calls.addCall(id, record, isUnderPrompt ? call : { ...call, prompt: null });
  }

  private openCall(record: Fields, place: RecordPosition): OpenCall | null {
    const { time, session, prompt, permissionMode, cwd, branch } = this.state;
    if (time === null) return null;
    // The store gives a subagent's calls the prompt under which it was started.
    const ownPrompt = record.isNested && record.agentId ? null : prompt;
    return { place, time, session: originOf(record) ?? session, prompt: ownPrompt, permissionMode, cwd, branch };
  }

  private readUser(record: Fields, place: RecordPosition): void {
    const { state } = this;
    this.follow(record);
    if (isFromSubagent(record)) this.readSubagentsUser(record);
    const results = blocksOf(record, 'tool_result');
    for (const result of results) {
      const id = nameOf(result.tool_use_id);
      if (id !== null) this.calls.addResult(id, { record, place });
    }
    if (results.length === 0 && holdsEdit(record)) this.reading.countUnreadable();
    if (results.length > 0 || isFromSubagent(record)) return;

    state.permissionMode = nameOf(record.permissionMode) ?? state.permissionMode;
    const { content } = fieldsOf(record.message);
    this.readNotification(record, content);
    const text = isMachineMade(record) ? null : extractPrompt(content);
    if (text === null) return;
    state.inCopy = originOf(record) !== null || (record.turnPromptId ?? record.promptId) !== record.promptId;
    // Commands such as /model are the client's own business, and Claude never answers them.
    if (state.inCopy || contentText(content).startsWith('<command-')) state.heldPrompt = place;
    else this.reportPrompt(place, null, record);
  }

  private reportPrompt(place: RecordPosition, origin: string | null, record = this.reading.recordAt(place)): void {
    const { state } = this;
    this.reportClosing();
    state.heldPrompt = null;
    state.promptRecord = nameOf(record.uuid);
    state.prompt = nameOf(record.turnPromptId) ?? nameOf(record.promptId) ?? state.promptRecord;
    if (state.prompt === null) return;
    const text = extractPrompt(fieldsOf(record.message).content);
    const [session, reasons] = [origin ?? state.session, this.reasons.startTurn(text, place)];
    this.report(record, state.prompt, 'prompt', { text, session, copied: origin !== null, reasons });
  }

  private readSubagentsUser(record: Fields): void {
    const { state } = this;
    const id = nameOf(record.agentId);
    if (id === null) return;
    const { session, cwd } = state;
    const seen = { session, cwd, time: state.time ?? 0 };
    if (record.isNested) {
      if (!this.nestedAgents.has(id))
        this.reading.sink.subagent({ id, session, call: nameOf(record.parentToolUseID) }, seen);
      this.nestedAgents.add(id);
    } else if (state.agent === 'unstarted') {
      const task = contentText(fieldsOf(record.message).content);
      // Older clients start idle subagents to fill the model's cache.
      state.agent = task === 'Warmup' ? 'warm-up' : 'running';
      if (state.agent === 'warm-up') return;
      const meta = this.reading.meta();
      const type = nameOf(meta.agentType);
      this.reading.sink.subagent(
        { id, type, session, call: nameOf(meta.toolUseId), parent: nameOf(meta.parentAgentId) },
        seen,
      );
      this.reading.sink.subagent({ id, prompt: nameOf(record.promptId) }, seen);
      this.report(record, subagentStartId(id), 'subagent', { text: textOf(meta.description) || task || null });
    } else if (state.agent === 'stopped') {
      // The subagent has been sent a further message, maybe under a later prompt.
      state.agent = 'running';
      state.prompt = nameOf(record.promptId);
    }
  }

  private readAttachment(record: Fields, place: RecordPosition): void {
    const attachment = fieldsOf(record.attachment);
    const { type } = attachment;
    const changed = type === 'edited_text_file' ? nameOf(attachment.filename) : null;
    if (changed !== null) forgetWrites(this.state.trails, canonicalPath(changed, this.state.cwd));
    if (type === 'file') this.reasons.noteShownFile(nameOf(attachment.filename) ?? '', place);
    if (this.state.inCopy || (type !== 'instructions' && type !== 'nested_memory' && type !== 'queued_command')) return;
    this.follow(record);
    if (type === 'queued_command') {
      // A prompt that was typed while Claude was working joins the turn under way.
      this.readNotification(record, attachment.prompt);
      const text = (attachment.commandMode ?? 'prompt') === 'prompt' ? extractPrompt(attachment.prompt) : null;
      const id = nameOf(record.uuid);
      if (text !== null && id !== null && !isFromSubagent(record)) this.report(record, id, 'prompt', { text });
      return;
    }
    // A slash command that loads instructions is one that Claude will answer.
    if (this.state.heldPrompt) this.reportPrompt(this.state.heldPrompt, null);
    for (const file of type === 'instructions' ? listOf(attachment.files) : [attachment]) {
      const named = nameOf(file.path);
      if (named === null) continue;
      const path = canonicalPath(named, this.state.cwd);
      this.report(record, instructionsId(this.state.session, nameOf(record.agentId), path), 'instructions', { path });
    }
  }

  private readNotification(record: Fields, content: unknown): void {
    const id = nameOf(findFinishedAgent(content));
    if (id === null || this.state.inCopy) return;
    const fields = { subagent: { id, type: null }, prompt: null, ended: this.state.time };
    this.report(record, subagentStopId(id), 'subagent-stop', fields);
  }

  /**
   * A turn or a subagent that is woken again stops more than once. The event's `time` is then the first stop, and its
   * `ended` the last.
   */
  private reportStop(record: Fields): void {
    const { state } = this;
    const agent = nameOf(record.agentId);
    if (state.inCopy || record.isNested) return;
    if (agent !== null && state.agent !== 'warm-up') {
      state.agent = 'stopped';
      this.report(record, subagentStopId(agent), 'subagent-stop', { ended: state.time });
    } else if (!isFromSubagent(record) && state.prompt !== null) {
      this.report(record, stopId(state.prompt), 'stop', { ended: state.time });
      this.reportClosing();
    }
  }

  private reportClosing(): void {
    const { session, prompt } = this.state;
    const remark = this.reasons.takeClosing();
    if (remark && session !== null && prompt !== null)
      this.reading.sink.session(session, { closing: { ...remark, prompt } });
  }

  private report(record: Fields, id: string, kind: EventKind, fields: Partial<AgentEvent>): void {
    const { session, prompt, permissionMode, cwd, branch } = this.state;
    const time = timeOf(record) ?? this.state.time;
    if (time === null) return;
    const agent = nameOf(record.agentId);
    const subagent = agent === null ? null : { id: agent, type: null };
    const event = newEvent({ id, kind, source: 'transcript', time, outcome: 'ok', subagent });
    Object.assign(event, { session, prompt, permissionMode, cwd, branch }, fields);
    if (kind !== 'stop') this.reading.sink.event(event);
    else if (this.stop?.id !== id) {
      if (this.stop) this.reading.sink.event(this.stop);
      this.stop = event;
    } else
      Object.assign(this.stop, event, {
        time: Math.min(this.stop.time, time),
        ended: Math.max(this.stop.ended ?? time, time),
      });
  }
}

function isFromSubagent(record: Fields): boolean {
  return record.isSidechain === true || typeof record.agentId === 'string';
}

/** Whether a record that gave us nothing looks like a call that writes a file, or its result. */
function holdsEdit(record: Fields): boolean {
  if (textOf(record.type)?.startsWith('api-')) return false;
  const isEdit = (value: Fields): boolean =>
    'structuredPatch' in value || ('input' in value && /^(?:Edit|MultiEdit|Write)$/.test(textOf(value.name) ?? ''));
  const parts = [record, ...Object.values(record).map(fieldsOf), ...listOf(fieldsOf(record.message).content)];
  return parts.some(isEdit);
}

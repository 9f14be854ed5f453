import type { FileEdit } from '../../../model/edit.ts';
import { type AgentEvent, newEvent, subagentStopId } from '../../../model/event.ts';
import { baseName } from '../../../util/paths.ts';
import { type Fields, fieldsOf, nameOf } from '../../json.ts';
import { mayOverwrite } from '../../shown/shown-texts.ts';
import { contentText } from '../common/texts.ts';
import type { Reasons } from './reasons.ts';
import { blocksOf, callIn, originOf, outcomeOf, type RecordPosition, resultIn, timeOf } from './record.ts';
import type { OpenCall, Reading, ReadingState } from './state.ts';
import { describeCall } from './tool-call.ts';
import { addShellWrite, addToolCall, forgetWrites, hashPath, replayWrites } from './written-text.ts';

/**
 * The most calls without a result, and the most results without a call, that are kept. Past this limit, the oldest is
 * given up.
 */
const MAX_OPEN_CALLS = 500;

interface Result {
  record: Fields;
  place: RecordPosition;
}

/** Joins each tool call to its result, in whichever order they come. */
export class Calls {
  private readonly state: ReadingState;
  private readonly reading: Reading;
  private readonly reasons: Reasons;
  private readonly open: Map<string, OpenCall>;
  private readonly early: Map<string, RecordPosition>;
  /** The records of the open calls that have not been reported yet. */
  private readonly unreported = new Map<string, Fields>();

  constructor(reading: Reading, reasons: Reasons) {
    this.state = reading.state;
    this.reading = reading;
    this.reasons = reasons;
    this.open = new Map(this.state.calls);
    this.early = new Map(this.state.results);
  }

  addCall(id: string, record: Fields, call: OpenCall): void {
    const isAnnouncement = record.type === 'call-started';
    if (isAnnouncement && this.open.has(id)) return;
    // A call whose record is written twice keeps the remarks that it took the first time, since none are left by now.
    if (!call.remarks?.length) call.remarks = this.open.get(id)?.remarks;
    const place = this.early.get(id);
    if (place && !isAnnouncement) {
      this.early.delete(id);
      this.report(id, record, call, { record: this.reading.recordAt(place), place });
      return;
    }
    this.open.set(id, call);
    this.unreported.set(id, record);
    if (this.open.size > MAX_OPEN_CALLS) this.giveUp(this.open.keys().next().value as string);
  }

  addResult(id: string, result: Result): void {
    const call = this.open.get(id);
    const record = call && (this.unreported.get(id) ?? this.reading.recordAt(call.place));
    if (record?.type !== 'assistant') this.early.set(id, result.place);
    if (this.early.size > MAX_OPEN_CALLS) this.early.delete(this.early.keys().next().value as string);
    if (!call || !record) return;
    this.open.delete(id);
    this.unreported.delete(id);
    const event = this.report(id, record, call, result);
    // The calls of one message are written down together, but each starts where the command before it ended.
    if (event?.kind !== 'shell' || record.isNested || this.state.cwd === call.cwd) return;
    for (const later of this.open.values()) if (later.time >= call.time) later.cwd = this.state.cwd;
  }

  /** Reports the calls that still have no result, and puts what is open into the state. */
  pause(): void {
    for (const [id, record] of this.unreported) this.report(id, record, this.open.get(id) as OpenCall, null);
    this.unreported.clear();
    this.state.calls = [...this.open];
    this.state.results = [...this.early];
  }

  private giveUp(id: string): void {
    const record = this.unreported.get(id);
    if (record) this.report(id, record, this.open.get(id) as OpenCall, null);
    this.unreported.delete(id);
    this.open.delete(id);
  }

  private report(id: string, record: Fields, call: OpenCall, result: Result | null): AgentEvent | null {
    const use = callIn(record, id);
    const name = nameOf(use?.name);
    if (!use || name === null) return null;
    const block = result && resultIn(result.record, id);
    const outcome = block ? outcomeOf(result.record, block) : 'unknown';
    // A record has one `toolUseResult`, so that field is used only when the record holds one result.
    const details = result && blocksOf(result.record, 'tool_result').length === 1 ? result.record.toolUseResult : null;
    const { trails } = this.state;
    const { kind, tool, path, text, edits, observed, unreadable } = describeCall({
      name,
      input: use.input,
      details,
      outcome,
      cwd: call.cwd,
      resultText: block ? contentText(block.content) : undefined,
      writeKind: result?.record.toolResultWriteKind,
      written: replayWrites(trails, this.reading.recordAt),
    });
    const agent = nameOf(record.agentId);
    const model = nameOf(fieldsOf(record.message).model);
    const event = newEvent({
      id,
      kind,
      source: 'transcript',
      time: call.time,
      ended: result && timeOf(result.record),
      session: call.session,
      copied: originOf(record) !== null,
      subagent: agent === null ? null : { id: agent, type: null },
      prompt: call.prompt,
      model,
      permissionMode: call.permissionMode,
      cwd: call.cwd,
      branch: call.branch,
      outcome,
      tool,
      path,
      text,
      edits:
        outcome !== 'denied' && edits.some((edit) => this.needsComparing(edit))
          ? this.reading.compareWithShown(id, edits)
          : edits,
      observed,
    });
    event.reasons = this.reasons.collectForCall(event, fieldsOf(use.input), call.remarks ?? [], result?.place);
    if (unreadable) this.reading.countUnreadable();
    if (event.kind === 'subagent') this.reportLaunch(event, fieldsOf(use.input), fieldsOf(details));
    else this.reading.sink.event(event);
    // The transcript does not say which mode the user chose along with the plan.
    if (name === 'ExitPlanMode' && outcome === 'ok' && this.state.permissionMode === 'plan')
      this.state.permissionMode = null;

    if (event.kind === 'shell') {
      if (!result || outcome === 'denied') return event;
      for (const { path: file, content } of edits) {
        if (content.form === 'delete') this.noteDeletion(file);
        const putsText = name === 'Bash' && /^(?:write|command|patch)$/.test(content.form);
        if (putsText) addShellWrite(trails, file, [id, call.place]);
        else forgetWrites(trails, file);
      }
    } else if (event.kind === 'edit' && name.startsWith('mcp__')) {
      for (const edit of outcome === 'ok' ? event.edits : []) forgetWrites(trails, edit.path);
    } else if (result && outcome === 'ok' && event.path !== null && event.kind !== 'tool') {
      // A repeated Read of an unchanged file shows nothing.
      if (fieldsOf(details).type === 'file_unchanged') return event;
      addToolCall(trails, event.path, name, [id, call.place]);
    }
    return event;
  }

  /**
   * Whether an edit has to be compared with what Claude was shown. Most Writes make a new file, and then the earlier
   * calls need not be read again.
   */
  private needsComparing(edit: FileEdit): boolean {
    const { path, content } = edit;
    if (content.form !== 'write' || !content.created) return mayOverwrite(edit);
    return path.split('/').some((name) => this.state.deleted.includes(hashPath(name)));
  }

  private noteDeletion(path: string): void {
    const key = hashPath(baseName(path));
    if (!this.state.deleted.includes(key)) this.state.deleted.push(key);
  }

  private reportLaunch(event: AgentEvent, input: Fields, details: Fields): void {
    const id = nameOf(details.agentId);
    const isInBackground = details.status === 'async_launched';
    const { session, prompt, copied, cwd, branch, ended } = event;
    if (id !== null) {
      const type = nameOf(details.agentType) ?? nameOf(input.subagent_type);
      this.reading.sink.subagent({ id, type, session, prompt, call: event.id, parent: event.subagent?.id }, event);
    }
    this.reading.sink.event(Object.assign(event, { subagent: null, ended: isInBackground ? null : ended }));
    if (id === null || isInBackground || ended === null) return;
    const stop = { id: subagentStopId(id), kind: 'subagent-stop', source: 'transcript', outcome: 'ok' } as const;
    const subagent = { id, type: null };
    this.reading.sink.event(newEvent({ ...stop, time: ended, ended, session, copied, subagent, prompt, cwd, branch }));
  }
}

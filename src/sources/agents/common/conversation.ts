import type { FileEdit } from '../../../model/edit.ts';
import {
  type AgentEvent,
  newEvent,
  type Outcome,
  stopId,
  subagentStartId,
  subagentStopId,
} from '../../../model/event.ts';
import { mayBeReply, type Reason } from '../../../model/reason.ts';
import { getOrInsert } from '../../../util/collections.ts';
import { isSensitivePath } from '../../secrets/sensitive.ts';
import { findShellEdits } from '../../shell/edits.ts';
import { translatePowerShell } from '../../shell/powershell.ts';
import { makeCommandViewer, viewOfToolOutput } from '../../shown/command-views.ts';
import { mayOverwrite, type PastCall, ShownTexts } from '../../shown/shown-texts.ts';
import type { View } from '../../shown/view.ts';
import type { EventSink } from '../adapter.ts';
import type { Action } from './actions.ts';
import { stripThinking, summaryOf } from './texts.ts';

/** What is in force at a point of a log. It is stored with the cursor, so it holds no text. */
export interface Context
  extends Pick<AgentEvent, 'session' | 'prompt' | 'model' | 'permissionMode' | 'cwd' | 'branch'> {
  /** The subagent that is acting, or null for the main agent. */
  subagent: string | null;
  copied: boolean;
}

export interface Call {
  /** The id is unique among the agent's events, and the same in a copy of the log. */
  id: string;
  tool: string;
  time: number;
  action: Action;
  /** The call is the parent's, and this subagent only saw it. The parent's own log reports it. */
  isInherited?: boolean;
}

export interface Result {
  outcome: Outcome;
  ended: number | null;
  /** The log has no result for any call, so an unknown outcome is no sign that this one failed. */
  isAssumed?: boolean;
  /** This action replaces the call's own where the result shows better than the input what was done. */
  action?: Action;
  /** What the user typed: the answer to a question, or the reason for a refusal. */
  words?: string | null;
  /** What a command or another tool printed, without the client's own remarks. */
  output?: string | null;
  /** What a read or an edit showed of a file. */
  viewOf?: (path: string) => View | null;
}

export interface ConversationSink extends EventSink {
  /** Reports that a call which succeeded and may have written has a shape that this version does not know. */
  unreadable: () => void;
  /** Reports that the reader knows a record, and leaves it out on purpose. */
  ignored?: () => void;
  /** True while the reader passes through records whose events it has reported before. */
  isRepeating?: () => boolean;
  /**
   * Returns the calls before the place where reading resumed. They are asked for once, and only if a file is written
   * whole.
   */
  earlierCalls?: () => PastCall[];
}

export interface OpenCall extends Call {
  context: Context;
  narration: Reason[];
  turn: number;
}

/** At most this many of the agent's remarks are kept on the way to one call. */
const MAX_REMARKS = 3;
const MAX_TIME = Date.UTC(9999, 0);

/** This sink is for a conversation that is gone through only to learn its past calls. */
export const SILENT_SINK: ConversationSink = {
  event: () => {},
  subagent: () => {},
  session: () => {},
  unreadable: () => {},
  isRepeating: () => true,
};

export function newContext(): Context {
  const unknown = { session: null, prompt: null, model: null, permissionMode: null, cwd: null, branch: null };
  return { ...unknown, subagent: null, copied: false };
}

/** Reads a time that is given in milliseconds or in ISO form. Returns null for one that is missing or impossible. */
export function parseTime(value: unknown): number | null {
  const time = typeof value === 'string' ? Date.parse(value) : value;
  return typeof time === 'number' && time > 0 && time < MAX_TIME ? time : null;
}

/**
 * Makes events of what a reader finds in a log, given in order: it joins calls to their results, and gives each event
 * the words that led to it. The agent's id goes in front of each prompt's and call's id, so that agents share no ids.
 */
export class Conversation<State extends Context = Context> {
  readonly context: State;
  /** How many turns have begun with no call open. Reading can start afresh at such a turn. */
  cleanStarts = 0;
  /** The finished calls that can have shown or changed a file. */
  pastCalls: PastCall[] = [];
  #shown: ShownTexts | undefined;
  readonly #agent: string;
  readonly #sink: ConversationSink;
  readonly #open = new Map<string, OpenCall>();
  /**
   * What each speaker has said since its last call that can write. The key is a subagent's id, or null for the main
   * agent.
   */
  readonly #remarks = new Map<string | null, Reason[]>();
  /** The files that the agent wrote whole in this turn, for a command that runs or copies from them. */
  readonly #written = new Map<string, string>();
  #lastRemark: Reason | undefined;
  /** The main agent's last remark, while no call has followed it. */
  #closing: Reason | undefined;
  #turn = 0;

  constructor(agent: string, context: State, sink: ConversationSink) {
    this.#agent = agent;
    this.context = context;
    this.#sink = sink;
  }

  /** Reports the user's message, which starts a turn. */
  reportPrompt(id: string, time: number, text: string): void {
    this.#turn++;
    for (const [key, call] of this.#open) if (call.turn < this.#turn - 1) this.close(key, null);
    this.reportClosing();
    if (this.#open.size === 0) this.cleanStarts++;
    const proposal = mayBeReply(text) ? this.#lastRemark : undefined;
    this.#lastRemark = undefined;
    this.#remarks.delete(null);
    this.#written.clear();
    this.context.prompt = id;
    const reasons: Reason[] = proposal ? [{ ...proposal, kind: 'proposal' }] : [];
    this.#report({ id: this.#qualifyId(id), kind: 'prompt', time, text, reasons });
  }

  /** Reports what the user typed while the agent was at work. */
  reportInterjection(id: string, time: number, text: string): void {
    this.#report({ id: this.#qualifyId(id), kind: 'prompt', time, text });
  }

  /** Notes what the agent wrote for the user to read. */
  noteRemark(time: number, words: string | null): void {
    const text = stripThinking(words ?? '');
    const remarks = getOrInsert(this.#remarks, this.context.subagent, () => []);
    if (text === '' || remarks.at(-1)?.text === text) return;
    // The shortest remark is dropped first, since findings are long and "Let me look at that" is short.
    if (remarks.length === MAX_REMARKS) remarks.sort((a, b) => b.text.length - a.text.length).pop();
    remarks.push({ kind: 'narration', text, time });
    if (this.context.subagent === null) this.#lastRemark = this.#closing = remarks.at(-1);
  }

  /**
   * Starts a call. `key` is the id that its result will name. The first call that can write takes what was said so far.
   */
  open(key: string, call: Call): void {
    this.close(key, null);
    if (this.context.subagent === null) this.#closing = undefined;
    const mayWrite = ['edit', 'shell', 'subagent'].includes(call.action.kind);
    const narration = (mayWrite && this.#remarks.get(this.context.subagent)?.splice(0)) || [];
    this.#open.set(key, { ...call, context: { ...this.context }, narration, turn: this.#turn });
  }

  openCall(key: string): Readonly<OpenCall> | undefined {
    return this.#open.get(key);
  }

  /** Ends a call and reports it. With a null result, the call's outcome stays unknown. */
  close(key: string, result: Result | null): void {
    const call = this.#open.get(key);
    this.#open.delete(key);
    if (call) this.#reportCall(call, result);
  }

  /** Drops a call that turns out not to be the agent's. */
  discard(key: string): void {
    this.#open.delete(key);
  }

  /** Notes a record that is understood, but is not the agent's work. */
  ignore(): void {
    this.#sink.ignored?.();
  }

  /** Withdraws the prompt that was made of a message that the client sent in the user's name. */
  retractPrompt(id: string): void {
    this.#sink.retract?.(this.#qualifyId(id));
  }

  /** Withdraws the events of a thread that looks like a subagent, but does none of the work. */
  retractSubagent(id: string): void {
    for (const event of [subagentStartId(id), subagentStopId(id)]) this.#sink.retract?.(event);
  }

  /** Reports a call that a script or another tool made, of which the log has only the end. */
  record(call: Call, result: Result): void {
    this.open(call.id, call);
    this.close(call.id, result);
  }

  /** Reports the calls that have no result yet. */
  pause(): void {
    for (const call of this.#open.values()) this.#reportCall(call, null);
    this.reportClosing();
  }

  /** Reports the message that closes the turn so far. */
  reportClosing(): void {
    const [{ session, prompt }, remark] = [this.context, this.#closing];
    this.#closing = undefined;
    if (remark && session !== null && prompt !== null)
      this.#sink.session(session, {
        closing: { prompt: this.#qualifyId(prompt), text: remark.text, time: remark.time },
      });
  }

  /** Ties a subagent to the call that started it. */
  reportLaunch(id: string, type: string | null, call: Pick<OpenCall, 'id' | 'time' | 'context'>): void {
    const { session, prompt, cwd, subagent } = call.context;
    const facts = { id, type, session, prompt: prompt && this.#qualifyId(prompt), call: this.#qualifyId(call.id) };
    this.#sink.subagent({ ...facts, parent: subagent }, { session, cwd, time: call.time });
  }

  /** Reports that the acting subagent has begun. */
  reportStart(time: number, type: string | null, task: string | null): void {
    const id = this.context.subagent;
    if (id === null) return;
    this.#report({ id: subagentStartId(id), kind: 'subagent', time, text: task, subagent: { id, type } });
  }

  /** Reports that the acting agent or subagent has finished its turn. */
  reportStop(time: number): void {
    const { subagent, prompt } = this.context;
    if (subagent !== null) this.#report({ id: subagentStopId(subagent), kind: 'subagent-stop', time, ended: time });
    else if (prompt !== null) this.#report({ id: stopId(this.#qualifyId(prompt)), kind: 'stop', time, ended: time });
  }

  reportTitle(title: string | null): void {
    const { session, subagent } = this.context;
    if (title && session !== null && subagent === null) this.#sink.session(session, { title, titleKind: 'generated' });
  }

  #reportCall(call: OpenCall, result: Result | null): void {
    const { outcome = 'unknown', ended = null, action = call.action, words, output = null } = result ?? {};
    const hasWorked = outcome === 'ok' || result?.isAssumed === true;
    const reasons = [...call.narration];
    const typed = outcome === 'denied' ? 'feedback' : outcome === 'ok' && action.kind === 'question' ? 'answer' : null;
    if (typed && words?.trim()) reasons.push({ kind: typed, text: words.trim(), time: ended ?? call.time });
    const common = { id: this.#qualifyId(call.id), time: call.time, tool: call.tool, outcome, ended, reasons };
    const report = (fields: Pick<AgentEvent, 'kind'> & Partial<AgentEvent>): void => {
      if (call.isInherited) return;
      const edits = outcome === 'denied' ? fields.edits : this.#compareWithShown(fields.edits ?? []);
      this.#report({ ...common, ...fields, edits: edits ?? [] }, call.context);
      for (const { path, content } of fields.edits ?? []) {
        if (hasWorked && content.form === 'write') this.#written.set(path, content.text);
        else this.#written.delete(path);
      }
    };

    const remember = (past: PastCall): void => {
      this.pastCalls.push(past);
      this.#sink.pastCall?.({ time: call.time, call: past, session: call.context.session });
    };

    switch (action.kind) {
      case 'edit': {
        if (action.files.length === 0) report({ kind: 'edit' });
        if (action.files.length === 0 && hasWorked) this.#sink.unreadable();
        // An event has one path, so each file gets its own. The files are sorted so that the ids do not depend on the
        // order in a record.
        const files = action.files.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
        for (const [index, { path, edits, before }] of files.entries()) {
          const further = index > 0 && { id: `${common.id}:${index}`, reasons: [] };
          // Writing takes no time, so a call with no result is waiting for approval.
          report({ kind: 'edit', path, edits: result ? edits : [], observed: action.observed ?? false, ...further });
          if (hasWorked) remember((file) => ({ before: file === path ? before : null, edits }));
        }
        break;
      }
      case 'shell': {
        const { command, cwd, isPosix } = action;
        if (command === null && hasWorked) this.#sink.unreadable();
        const written = (path: string): string | null =>
          isSensitivePath(path) ? null : (this.#written.get(path) ?? null);
        const succeeded = outcome !== 'failed';
        const asBash = command === null || isPosix ? command : translatePowerShell(command);
        const edits = asBash === null ? [] : findShellEdits(asBash, cwd, { succeeded, written });
        // Whoever reads the stored command later knows its language by the tool's name.
        report({ kind: 'shell', text: command, cwd, edits, ...(!isPosix && { tool: 'PowerShell' }) });
        if (!result || outcome === 'denied' || asBash === null) break;
        const viewsOf = makeCommandViewer({ command: asBash, cwd, output, succeeded });
        remember((file) => ({ edits, views: viewsOf(file) }));
        break;
      }
      case 'read':
        report({ kind: 'read', path: action.path });
        // The agent has seen the file, though the log does not have what it saw.
        if (hasWorked && !result?.viewOf)
          remember((file) => ({ views: file === action.path ? [{ extent: 'cut', lines: [] }] : [] }));
        break;
      case 'subagent':
        if (action.task) reasons.push({ kind: 'task', text: action.task, time: call.time });
        report({ kind: 'subagent', text: action.title ?? action.task, subagent: null });
        break;
      default:
        report({ kind: 'tool', text: action.kind === 'tool' ? summaryOf(action.input) : null });
    }
    const viewOf =
      action.kind === 'tool' && output !== null
        ? (file: string) => viewOfToolOutput(action.input, output, file, call.context.cwd)
        : result?.viewOf;
    if (outcome !== 'ok' || !viewOf) return;
    remember((file) => {
      const view = action.kind !== 'read' || action.path === file ? viewOf(file) : null;
      return { views: view?.lines.length ? [view] : [] };
    });
  }

  #compareWithShown(edits: FileEdit[]): FileEdit[] {
    if (!edits.some(mayOverwrite) || this.#sink.isRepeating?.()) return edits;
    if (!this.#shown) {
      this.pastCalls = (this.#sink.earlierCalls?.() ?? []).concat(this.pastCalls);
      this.#shown = new ShownTexts(this.pastCalls);
    }
    return this.#shown.compare(edits);
  }

  #report(fields: Pick<AgentEvent, 'id' | 'kind' | 'time'> & Partial<AgentEvent>, at: Context = this.context): void {
    const { session, prompt, model, permissionMode, cwd, branch, subagent, copied } = at;
    const place = { agent: this.#agent, session, model, permissionMode, cwd, branch, copied };
    const cause = {
      prompt: prompt && this.#qualifyId(prompt),
      subagent: subagent ? { id: subagent, type: null } : null,
    };
    this.#sink.event(newEvent({ source: 'transcript', outcome: 'ok', ...place, ...cause, ...fields }));
  }

  #qualifyId(id: string): string {
    return `${this.#agent}:${id}`;
  }
}

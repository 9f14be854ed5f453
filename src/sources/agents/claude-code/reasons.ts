import type { AgentEvent } from '../../../model/event.ts';
import { mayBeReply, type Reason } from '../../../model/reason.ts';
import { maxBy } from '../../../util/collections.ts';
import { baseName } from '../../../util/paths.ts';
import { type Fields, fieldsOf, listOf, textOf } from '../../json.ts';
import { contentText, stripThinking } from '../common/texts.ts';
import { findCallReasons, mayHaveReasons } from './call-reasons.ts';
import { findDocumentNames, isNamed, readDocument } from './documents.ts';
import { extractPrompt } from './prompt.ts';
import { type RecordPosition, resultIn, timeOf } from './record.ts';
import type { Reading, ReadingState } from './state.ts';

/** At most this many of Claude's remarks are kept on the way to one call. */
const MAX_REMARKS = 3;
const MAX_DOCUMENTS = 4;
const MAY_WRITE = /^(?:Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|Agent|Task|mcp__.*)$/;

type Remark = Omit<Reason, 'kind'>;

/** Follows the conversation around the calls, and gives each event the words that belong to it. */
export class Reasons {
  private readonly state: ReadingState;
  private readonly recordAt: Reading['recordAt'];
  /** The remarks that this run has met are kept, so that their records need not be read again. */
  private readonly remarks = new WeakMap<RecordPosition, Remark>();

  constructor({ state, recordAt }: Reading) {
    this.state = state;
    this.recordAt = recordAt;
  }

  /** Notes what Claude said in a record. Call this before `takeRemarks` for the calls in the same record. */
  noteRemark(record: Fields, position: RecordPosition): void {
    const remark = readRemark(record);
    if (remark === null || record.isNested) return;
    this.remarks.set(position, remark);
    this.state.lastRemark = position;
    const isOnTheWay = record.isSidechain === true || fieldsOf(record.message).stop_reason === 'tool_use';
    if (!isOnTheWay) this.state.closing = position;
    const { remarks } = this.state;
    // The shortest remark is dropped first, since findings are long and "Let me look at that" is short.
    const shortest = maxBy(
      remarks.keys(),
      (index) => -(this.remarkAt(remarks[index] as RecordPosition)?.text.length ?? 0),
    );
    if (remarks.length >= MAX_REMARKS) remarks.splice(shortest ?? 0, 1);
    remarks.push(position);
  }

  /** The first call that can write takes what was said so far, so that each remark is stored once. */
  takeRemarks(tool: string, record: Fields): RecordPosition[] {
    if (!record.isNested && record.isSidechain !== true) this.state.closing = null;
    return MAY_WRITE.test(tool) && !record.isNested ? this.state.remarks.splice(0) : [];
  }

  /** Returns the message that closes the turn so far, and forgets it so that it is reported only once. */
  takeClosing(): Remark | null {
    const { closing } = this.state;
    this.state.closing = null;
    return closing ? this.remarkAt(closing) : null;
  }

  /** Starts a turn, and gives the proposal that its prompt may be a reply to. */
  startTurn(text: string | null, position: RecordPosition): Reason[] {
    const { state } = this;
    const proposal = state.lastRemark && text !== null && mayBeReply(text) ? this.remarkAt(state.lastRemark) : null;
    state.lastRemark = null;
    state.remarks = [];
    state.namingPrompt = findDocumentNames(text ?? '').length ? position : null;
    state.documents = [];
    return proposal ? [{ kind: 'proposal', ...proposal }] : [];
  }

  /** Notes a record that shows a file's text to Claude, if the prompt named that file as a document. */
  noteShownFile(file: string, position: RecordPosition): void {
    const { namingPrompt, documents } = this.state;
    if (!namingPrompt || documents.length >= MAX_DOCUMENTS || findDocumentNames(file).length === 0) return;
    const prompt = extractPrompt(fieldsOf(this.recordAt(namingPrompt).message).content);
    if (isNamed(file, findDocumentNames(prompt ?? ''))) documents.push(position);
  }

  /** Returns the words that explain a call. */
  collectForCall(event: AgentEvent, input: Fields, remarks: RecordPosition[], result?: RecordPosition): Reason[] {
    const narration = remarks.flatMap((position): Reason[] => {
      const remark = this.remarkAt(position);
      return remark ? [{ kind: 'narration', ...remark }] : [];
    });
    if (result && event.kind === 'read' && event.path) this.noteShownFile(event.path, result);
    if (result && event.kind === 'edit' && event.outcome === 'ok') return [...this.takeDocuments(event), ...narration];
    if (!mayHaveReasons(event)) return narration;
    // The result is read again, because its long texts were cut short.
    const record = result && event.kind !== 'subagent' ? this.recordAt(result) : {};
    const resultText = contentText(resultIn(record, event.id)?.content);
    const [details, feedback] = [fieldsOf(record.toolUseResult), textOf(record.userFeedback)];
    return [...narration, ...findCallReasons({ ...event, input, details, resultText, feedback })];
  }

  /** A document is kept only once it has led to an edit of another file. */
  private takeDocuments({ path, time }: AgentEvent): Reason[] {
    const { state } = this;
    const taken: Reason[] = [];
    state.documents = state.documents.filter((position) => {
      const record = this.recordAt(position);
      const document = readDocument(record);
      if (document && baseName(document.path) === baseName(path ?? '')) return true;
      if (document) taken.push({ kind: 'document', text: document.text, time: timeOf(record) ?? time });
      return false;
    });
    return taken;
  }

  private remarkAt(position: RecordPosition): Remark | null {
    return this.remarks.get(position) ?? readRemark(this.recordAt(position));
  }
}

function readRemark(record: Fields): Remark | null {
  const text = stripThinking(contentText(listOf(fieldsOf(record.message).content), 'text'));
  const time = text === '' ? null : timeOf(record);
  return time === null ? null : { text, time };
}

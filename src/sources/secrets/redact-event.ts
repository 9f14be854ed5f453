import { type FileEdit, mapTexts, REDACTED } from '../../model/edit.ts';
import type { AgentEvent } from '../../model/event.ts';
import type { Reason, ReasonKind } from '../../model/reason.ts';
import { baseName } from '../../util/paths.ts';
import { redact, redactProse } from './redact.ts';
import { isSensitivePath } from './sensitive.ts';

/**
 * The most characters that are stored of a prompt, a command or a task. What a command writes is kept whole, with its
 * edits.
 */
const MAX_TEXT_CHARS = 10_000;

const MAX_REASON_CHARS: Record<ReasonKind, number> = {
  prompt: 2000,
  feedback: 2000,
  answer: 2000,
  proposal: 4000,
  plan: 6000,
  narration: 1500,
  task: 2000,
  document: 1200,
  summary: 2000,
};

const WRITTEN_FILE = /(?:>|\btee(?: -\w+)? ) ?("[^"\n]{1,500}"[^\s<>|;&]*|[^\s<>|;&]+)/g;

/** Returns the event as it may be stored, with no secrets, and no text of a sensitive file. */
export function redactEvent(whole: AgentEvent): AgentEvent {
  const event = whole.reasons.length ? { ...whole, reasons: whole.reasons.map(redactReason) } : whole;
  const { kind, text } = event;
  if (text === null && event.edits.length === 0) return event;
  const edits = event.edits.map(redactEdit);
  const sensitive = kind === 'shell' ? findSensitiveTarget(event) : undefined;
  if (sensitive === undefined) return { ...event, text: text && redactAndCut(text), edits };
  // The pieces of text taken from this command are not sorted by file, so none of them is safe.
  const emptied = (edit: FileEdit): FileEdit =>
    edit.content.form === 'command' ? { ...edit, content: { ...edit.content, texts: [] } } : edit;
  return { ...event, text: `${REDACTED} # writes ${baseName(sensitive)}`, edits: edits.map(emptied) };
}

/** A reply's question and conclusion stand at its end, so a long one loses its middle. A document loses its end. */
export function redactReason(reason: Reason): Reason {
  const limit = MAX_REASON_CHARS[reason.kind];
  // Cutting first could part a secret from its name.
  const text = redactProse(reason.text).replaceAll('\0', '\ufffd');
  if (text.length <= limit) return { ...reason, text };
  const [start, end] = [text.slice(0, limit * 0.75), text.slice(3 - limit * 0.25)];
  // The cuts fall between words and between characters, since half a word misleads and half a surrogate pair is no
  // text.
  const parts = [start.replace(/\s\S{0,40}$|[\ud800-\udbff]$/, ''), end.replace(/^\S{0,40}\s|^[\udc00-\udfff]/, '')];
  return { ...reason, text: reason.kind === 'document' ? `${parts[0]}…` : parts.join('\n…\n') };
}

function redactAndCut(text: string): string {
  // A secret that straddles the cut has to be seen whole, and SQLite ends a text at a NUL.
  const kept = redactProse(text.slice(0, 2 * MAX_TEXT_CHARS)).replaceAll('\0', '\ufffd');
  return kept.length > MAX_TEXT_CHARS ? `${kept.slice(0, MAX_TEXT_CHARS)}…` : kept;
}

/**
 * Returns a sensitive file that a command puts text into. The command's text is searched too, because a path with an
 * unknown variable in it gives no edit.
 */
function findSensitiveTarget({ text, edits }: AgentEvent): string | undefined {
  const redirected =
    text && />|tee /.test(text)
      ? [...text.matchAll(WRITTEN_FILE)].map(([, file = '']) => file.replace(/["']/g, ''))
      : [];
  return [...edits.filter(holdsText).map((edit) => edit.path), ...redirected].find(isSensitivePath);
}

function holdsText({ content: { form } }: FileEdit): boolean {
  return form !== 'copy' && form !== 'delete' && form !== 'restore';
}

export function redactEdit(edit: FileEdit): FileEdit {
  if (!holdsText(edit)) return edit;
  return { ...edit, content: isSensitivePath(edit.path) ? { form: 'touch' } : mapTexts(edit.content, redact) };
}

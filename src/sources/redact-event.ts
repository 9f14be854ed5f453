import { type EditContent, type FileEdit, type Hunk, REDACTED } from '../model/edit.ts';
import type { ClaudeEvent } from '../model/event.ts';
import { redact } from './redact.ts';
import { isSensitivePath } from './sensitive.ts';

/** Of a prompt, a command or a task. What a command writes is kept whole, with its edits. */
export const LONGEST_TEXT = 10_000;

/** The event as it may be stored: no secrets, and no text of a sensitive file. */
export function redactEvent(event: ClaudeEvent): ClaudeEvent {
  return { ...event, text: keptText(event), edits: event.edits.map(redactEdit) };
}

function keptText({ kind, text, edits }: ClaudeEvent): string | null {
  if (text === null) return null;
  if (kind === 'shell' && edits.some((edit) => isSensitivePath(edit.path))) return REDACTED;
  const kept = redact(text);
  return kept.length > LONGEST_TEXT ? `${kept.slice(0, LONGEST_TEXT)}…` : kept;
}

function redactEdit(edit: FileEdit): FileEdit {
  const holdsText = !['copy', 'delete', 'restore'].includes(edit.content.form);
  if (!holdsText) return edit;
  return { ...edit, content: isSensitivePath(edit.path) ? { form: 'touch' } : redactContent(edit.content) };
}

function redactContent(content: EditContent): EditContent {
  switch (content.form) {
    case 'patch':
      return { ...content, hunks: content.hunks.map(redactHunk) };
    case 'replace':
      return {
        ...content,
        replacements: content.replacements.map(({ oldText, newText, all }) => ({
          oldText: redact(oldText),
          newText: redact(newText),
          all,
        })),
      };
    case 'write':
      return { ...content, text: redact(content.text) };
    case 'command':
      return { ...content, texts: content.texts.map(redact) };
    case 'touch':
      return {
        ...content,
        oldStart: content.oldStart && redact(content.oldStart),
        newStart: content.newStart && redact(content.newStart),
      };
    default:
      return content;
  }
}

function redactHunk(hunk: Hunk): Hunk {
  const text = hunk.lines.map((line) => line.slice(1)).join('\n');
  const kept = redact(text);
  if (kept === text) return hunk;
  return { ...hunk, lines: kept.split('\n').map((line, index) => (hunk.lines[index]?.[0] ?? ' ') + line) };
}

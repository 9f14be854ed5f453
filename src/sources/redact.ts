import { REDACTED } from '../model/edit.ts';

const TOKENS = /\b(?:sk-[\w-]{20,}|gh[pousr]_\w{20,}|AKIA[0-9A-Z]{16})/g;

/** The text with each secret replaced by `REDACTED`. It has as many lines as before. */
export function redact(text: string): string {
  return text.replace(TOKENS, REDACTED);
}

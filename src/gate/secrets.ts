import { redact } from '../sources/secrets/redact.ts';

export { redact, redactProse } from '../sources/secrets/redact.ts';
export { isSensitivePath } from '../sources/secrets/sensitive.ts';

/** Redacts lines as one text, because a private key spans many. */
export function redactLines(lines: readonly string[]): readonly string[] {
  const text = lines.join('\n');
  const redacted = redact(text);
  if (redacted === text) return lines;
  const kept = redacted.split('\n');
  return kept.length === lines.length ? kept : lines.map(redact);
}

import { redact } from '../sources/secrets/redact.ts';
import { getOrInsert } from '../util/collections.ts';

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

/**
 * Makes a `redactLines` that redacts each version of a file once. In a file's history, the text after one change is the
 * text before the next.
 */
export function makeVersionRedactor(): typeof redactLines {
  const versions = new Map<readonly string[], readonly string[]>();
  return (lines) => getOrInsert(versions, lines, () => redactLines(lines));
}

/** A cloud provider's name for a model holds the number of the user's account. */
export function withoutAccount(model: string): string {
  return model.replace(/^arn:\S*:(?:bedrock|sagemaker)\S*\//, '');
}

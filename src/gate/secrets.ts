import { redact } from '../sources/secrets/redact.ts';
import { isSensitivePath } from '../sources/secrets/sensitive.ts';
import { canonicalPath } from '../util/paths.ts';

export { redact, redactProse } from '../sources/secrets/redact.ts';

/** Whether a file exists to hold secrets. `root` is the folder that a relative path starts from. */
export function isSecretFile(path: string, root: string): boolean {
  return isSensitivePath(canonicalPath(path, root || '/'));
}

/** Redacts lines as one text, because a private key spans many. */
export function redactLines(lines: readonly string[]): readonly string[] {
  const text = lines.join('\n');
  const redacted = redact(text);
  if (redacted === text) return lines;
  const kept = redacted.split('\n');
  return kept.length === lines.length ? kept : lines.map(redact);
}

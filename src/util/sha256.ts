/**
 * Returns SHA-256 in hex. `node:crypto` is loaded only here, because most runs need no hash and should not pay for
 * loading it.
 */
export function sha256(...parts: (string | Uint8Array)[]): string {
  const hash = (require('node:crypto') as typeof import('node:crypto')).createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest('hex');
}

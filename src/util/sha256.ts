/** SHA-256 in hex. Most runs need none, so they do not pay for loading `node:crypto`. */
export function sha256(...parts: (string | Uint8Array)[]): string {
  const hash = (require('node:crypto') as typeof import('node:crypto')).createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest('hex');
}

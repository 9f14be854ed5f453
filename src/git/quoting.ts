const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** A path as git prints it, read as Latin-1 so that each character is a byte, turned back into text. */
export function unquotePath(printed: string): string {
  const bytes = printed.startsWith('"')
    ? printed
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
        )
    : printed;
  return Buffer.from(bytes, 'latin1').toString();
}

export function splitAtNul(output: Buffer): string[] {
  return output.toString().split('\0').filter(Boolean);
}

/** Past this many paths, git is quicker with no limit at all. */
const MAX_PATHSPECS = 200;
/** Windows allows a command line 32,767 characters. */
const MAX_PATHSPEC_CHARS = 30_000;

/**
 * Returns the arguments that limit a command to these paths, taken literally. With too many paths there is no limit, so
 * the command may report on others too.
 */
export function limitTo(paths: readonly string[]): string[] {
  if (paths.length > MAX_PATHSPECS || paths.includes('')) return ['--'];
  const pathspecs = paths.map((path) => `:(literal)${path}`);
  return pathspecs.join('" "').length > MAX_PATHSPEC_CHARS ? ['--'] : ['--', ...pathspecs];
}

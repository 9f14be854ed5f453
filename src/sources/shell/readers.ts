/** Programs that change no file, whatever their arguments, unless their output is redirected. */
export const READERS = new Set(
  `[ : basename cat cd cmp column comm cut date df diff dirname du echo egrep false fgrep file grep head hostname id jq ls
  md5sum nl od printenv printf ps pwd readlink realpath rg seq sha1sum sha256sum shasum stat tac tail test tr true type
  uname wc which whoami`.split(/\s+/),
);

/** Git commands that leave the working tree alone and run no hook. */
export const GIT_READERS = new Set(
  `add blame branch cat-file check-ignore config describe diff diff-tree for-each-ref grep log ls-files ls-remote ls-tree
  merge-base reflog remote rev-list rev-parse shortlog show show-ref status tag`.split(/\s+/),
);

/** Whether a command may start something with `&` and not wait for it. It takes no parser to tell. */
export function mayLeaveRunning(command: string): boolean {
  return /(?<![&>|])&(?![&>])/.test(command) && !/(?:^|[;\n&])\s*(?:wait|kill)\b[^&]*$/.test(command);
}

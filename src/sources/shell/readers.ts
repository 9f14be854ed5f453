/** Programs that change no file, whatever their arguments, unless their output is redirected. */
export const READERS = new Set(
  `[ : basename cat cd cmp column comm cut date df diff dirname du echo egrep false fgrep file grep head hostname id jq ls
  md5sum nl od printenv printf ps pwd readlink realpath rg seq sha1sum sha256sum shasum stat tac tail test tr true type
  uname wc which whoami`.split(/\s+/),
);

const GIT_READERS = new Set(
  `add blame branch cat-file check-ignore config describe diff diff-tree for-each-ref grep log ls-files ls-remote ls-tree
  merge-base reflog remote rev-list rev-parse shortlog show show-ref status tag`.split(/\s+/),
);

/** Whether a call of git leaves the working tree alone. `words` are the words after git's own options. */
export function isGitReader([action = '', ...rest]: readonly string[]): boolean {
  const has = (option: RegExp): boolean => rest.some((word) => option.test(word));
  // `git config --file` can set a value in any file, such as `.gitmodules`.
  const setsInFile = action === 'config' && has(/^(?:-f|--file)/) && !has(/^(?:--get|-l$|--list$)/);
  return GIT_READERS.has(action) && !setsInFile;
}

/** Whether a command may start something with `&` and not wait for it. It takes no parser to tell. */
export function mayLeaveRunning(command: string): boolean {
  return /(?<![&>|])&(?![&>])/.test(command) && !/(?:^|[;\n&])\s*(?:wait|kill)\b[^&]*$/.test(command);
}

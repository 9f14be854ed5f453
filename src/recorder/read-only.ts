import { isGitReader, READERS } from '../sources/shell/readers.ts';

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;
const HARMLESS_REDIRECT = /[\d&]?>>?\s*\/dev\/null(?![\w/.])|\d?>&\d\b/g;
const SED_WRITES = /\bsed\b[^|\n]{0,2000}?[\s'"/;{$\dgp][wW] +\S/;
const CAN_WRITE: Record<string, RegExp> = {
  find: /\s-(?:exec|ok|delete|fprint|fls)/,
  sort: /\s-(?:\w*o|-output)/,
  sed: /\s-(?:\w*[if]|-in-place|-file)/,
};

/**
 * True when a command surely changes no file. A shell parser would double the hook's start-up time, so this knows only
 * plain lists and pipelines; anything else is watched.
 */
export function onlyReads(command: string): boolean {
  if (command.length > 10_000 || /\$\(|`/.test(command)) return false;
  // A script of sed's can write a file with `w`, and the script is hidden once its quotes are masked.
  if (SED_WRITES.test(command)) return false;
  // Options count even when they are quoted.
  const bare = command.replace(QUOTED, (quoted) => /^.(-[\w-]+).$/.exec(quoted)?.[1] ?? '_');
  const plain = bare.replace(HARMLESS_REDIRECT, '');
  if (/[<>(){}#'"]/.test(plain)) return false;
  return plain.split(/[;&|\n]+/).every((step) => {
    const [program = '', ...words] = step.trim().split(/\s+/);
    if (program === 'git') return isGitReader(words) && !step.includes('--output');
    if (Object.hasOwn(CAN_WRITE, program)) return !CAN_WRITE[program]?.test(step);
    return program === '' || READERS.has(program);
  });
}

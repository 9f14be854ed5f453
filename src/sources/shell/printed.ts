import { someLinesOf } from './file-text.ts';
import { readSedCall } from './in-place.ts';
import { readAwkCall } from './scripts/awk.ts';
import { isSpacePattern } from './sought.ts';
import { HOLE, listOperands, MAX_VALUE_CHARS, resolveEscapes } from './words.ts';

/** This mark stands for output that is text from git's history, which nobody authors by writing it to a file. */
export const FROM_GIT = `${HOLE}git${HOLE}`;

const MAX_FILES = 20;
const SILENT = /^(?:|:|true|cd|mkdir|set|export)$/;
const PRINTS_HISTORY = /^(?:show|cat-file|diff|diff-tree|format-patch|stash show)(?: |$)/;
const CONVERSION = /%(?:%|[-+ #\d.]*[a-zA-Z])/g;

/**
 * Returns what a program prints, as far as its arguments and its input show. `read` gives the text of a file that it
 * names.
 */
export function modelOutput(program: string, args: string[], input: string, read: (file: string) => string): string {
  const textOf = (files: string[]): string =>
    files.length ? files.map((file) => (file === '-' ? input : read(file))).join('') : input;
  if (program === 'echo') return echo(args);
  if (program === 'printf') return printf(args[0] === '--' ? args.slice(1) : args);
  if (program === 'tee') return input;
  if (program === 'cat') return args.length > MAX_FILES || args.some((word) => /^-./.test(word)) ? HOLE : textOf(args);
  if (program === 'git' && PRINTS_HISTORY.test(listOperands(args, /^-[cC]$/).join(' '))) return FROM_GIT;
  if (program === 'jj' && /^(?:file show|cat)\b/.test(listOperands(args).join(' '))) return FROM_GIT;
  if (args.length > MAX_FILES) return HOLE;
  if (program === 'head' || program === 'tail') {
    return input === FROM_GIT ? input : someLinesOf(textOf(listOperands(args, /^-[nc]$/)));
  }
  if (program === 'grep' && /^-[EFiwx]*v[EFiwx]*$/.test(args[0] ?? '')) return someLinesOf(textOf(args.slice(2)));
  if (/^g?sed$/.test(program)) {
    const { files, content, inPlace } = readSedCall(args, read);
    if (!inPlace && content.reach !== 'any')
      return someLinesOf(textOf(files), content.texts, content.reach === 'marked');
  }
  if (/^(?:(?:un)?expand|dos2unix|unix2dos)$/.test(program)) return someLinesOf(textOf(listOperands(args, /^-t$/)));
  if (program === 'tr' && listOperands(args).every(isSpacePattern) && !args.some((word) => /^-\w*c/i.test(word)))
    return someLinesOf(input);
  const awk = /^[gm]?awk$/.test(program) ? readAwkCall(args, read) : null;
  if (awk && !awk.inPlace) return someLinesOf(textOf(awk.files), awk.texts, true);
  return SILENT.test(program) ? '' : HOLE;
}

function echo(args: string[]): string {
  const start = args.findIndex((argument) => !/^-[neE]+$/.test(argument));
  const options = (start < 0 ? args : args.slice(0, start)).join('');
  const text = start < 0 ? '' : args.slice(start).join(' ');
  return (options.includes('e') ? resolveEscapes(text) : text) + (options.includes('n') ? '' : '\n');
}

function printf([format = '', ...values]: string[]): string {
  if (format === '-v') return '';
  const template = resolveEscapes(format);
  let text = '';
  let used = 0;
  // The format is used again until the values run out.
  do {
    text += template.replace(CONVERSION, (conversion) => {
      if (conversion === '%%') return '%';
      const value = values[used++] ?? '';
      if (conversion === '%b') return resolveEscapes(value);
      return conversion === '%s' || conversion === '%d' ? value : HOLE;
    });
    if (text.length > MAX_VALUE_CHARS) return HOLE;
  } while (used > 0 && used < values.length);
  return text;
}

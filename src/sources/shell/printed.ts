import { HOLE, MAX_VALUE_CHARS, operands, resolveEscapes } from './words.ts';

/** Stands for output that is text from git's history, which nobody authors by writing it to a file. */
export const FROM_GIT = `${HOLE}git${HOLE}`;

const SILENT = /^(?:|:|true|cd|mkdir|set|export)$/;
const CONVERSION = /%(?:%|[-+ #\d.]*[a-zA-Z])/g;

/** What a program prints, as far as its arguments and its input show. */
export function printedBy(program: string, args: string[], input: string): string {
  if (program === 'echo') return echo(args);
  if (program === 'printf') return printf(args[0] === '--' ? args.slice(1) : args);
  if (program === 'tee' || (program === 'cat' && args.every((argument) => argument === '-'))) return input;
  if (program === 'git' && /^(?:show|cat-file)$/.test(operands(args, /^-[cC]$/)[0] ?? '')) return FROM_GIT;
  if (input === FROM_GIT && /^(?:head|tail)$/.test(program)) return input;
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

// This file works out which parts of which files a command prints. The output is modelled as text with a marker for
// each such part.
import { parseJson } from '../../util/json.ts';
import { followCommand, type Printer } from './commands.ts';
import { withoutSources } from './file-text.ts';
import { modelOutput } from './printed.ts';
import { HOLE, isLiteral, listOperands } from './words.ts';

/** A part of a file in a command's output. */
export interface PrintedFile {
  /** The path may have holes and wildcards. */
  path: string;
  /** The first line, from 1, and the most lines that are printed. `start` is null when it is not known which they are. */
  start: number | null;
  limit: number | null;
  /** The part is the file's last `limit` lines. */
  isTail?: boolean;
  isNumbered?: boolean;
  /** A search prints lines only where it finds something, and may put their numbers in front. */
  isSearch?: boolean;
}

/** Literal text, a hole for output that is not known, or a part of a file. */
export type OutputPiece = string | PrintedFile;

const FENCE = '\x03';
const MAX_FILES = 50;
const PAGERS = /^(?:cat|bat|batcat|less|more|nl)$/;
const SEARCHES = /^(?:[ef]?grep|rg|ag|ack)$/;
const SEARCH_OPTION = /^(?:-[efmABCgtT]|--(?:regexp|file|glob|type|include|exclude|max-count|context))$/;
/** With these options a search prints none of the lines. */
const QUIET_SEARCH = /^(?:-[a-zA-Z]*[clLq][a-zA-Z]*|--(?:count|quiet|files\S*))$/;
/** These programs print their input changed, or a part of it that their arguments do not show. */
const FILTERS = /^(?:cut|tr|sort|uniq|tac|rev|fold|fmt|expand|column|paste|pr|od|xxd|hexdump|strings|base64|diff)$/;
const SCRIPTED_FILTERS = /^(?:[gm]?awk|jq|yq)$/;
const SILENT = /^(?:pushd|popd|sleep|touch|chmod|rm|mv|cp|test|\[)$/;

const mark = (file: PrintedFile): string => FENCE + JSON.stringify(file) + FENCE;
const wholeOf = (path: string): string => mark({ path, start: 1, limit: null });

const PRINTER: Printer = { print, read: wholeOf, perhaps: (outputs) => [HOLE, ...outputs, HOLE].join(HOLE) };

/** Returns what a command prints, in order, as far as its text shows. */
export function predictOutput(command: string, cwd: string | null): OutputPiece[] {
  return command.includes(FENCE) ? [HOLE] : splitPieces(followCommand(command, cwd, undefined, PRINTER).output);
}

function splitPieces(printed: string): OutputPiece[] {
  const texts = printed.split(FENCE);
  return texts.flatMap((text, index): OutputPiece[] => {
    if (index % 2 === 0) return text ? [text] : [];
    // A fence that the command printed itself, by an escape, holds no JSON.
    return [(parseJson(text) as OutputPiece | null) ?? HOLE];
  });
}

function print(program: string, args: string[], input: string, read: (file: string) => string): string {
  if (args.length > MAX_FILES) return HOLE;
  const textOf = (files: string[]): string =>
    files.length ? files.map((file) => (file === '-' ? input : read(file))).join('') : input;
  if (PAGERS.test(program)) {
    const options = args.filter((argument) => /^-./.test(argument));
    const text = textOf(listOperands(args, program === 'nl' ? /^-[bnsvw]$/ : undefined));
    if (options.length === 0 && program !== 'nl') return text;
    const isNumbered = options.every((option) => /^-(?:n|b[at]?|-number|w\d*)$/.test(option));
    return isNumbered ? mapFiles(text, (file) => ({ ...file, isNumbered })) : markRangeUnknown(text);
  }
  if (program === 'head' || program === 'tail') return printEnds(program, args, input, read);
  if (/^g?sed$/.test(program)) {
    if (args.some((argument) => /^-[nErsuz]*i|^--in-place/.test(argument))) return '';
    const [script = '', ...files] = listOperands(args);
    const [, first, last = first] = (args.includes('-n') && /^(\d+)(?:, ?(\d+|\$))? ?p;?$/.exec(script)) || [];
    if (first === undefined) return script === '' ? textOf(files) : markRangeUnknown(textOf(files));
    return selectLines(textOf(files), Number(first), last === '$' ? null : Number(last) - Number(first) + 1);
  }
  if (SEARCHES.test(program)) {
    const files = listOperands(args, SEARCH_OPTION).slice(args.includes('-e') ? 0 : 1);
    // With several files, each line that is found starts with the name of its file.
    if (files.length > 1 || !files.every(isLiteral) || args.some((word) => QUIET_SEARCH.test(word))) return HOLE;
    return mapFiles(markRangeUnknown(textOf(files)), (file) => ({ ...file, isSearch: true }));
  }
  if (FILTERS.test(program)) return markRangeUnknown(textOf(program === 'tr' ? [] : listOperands(args, /^-[dfcktw]$/)));
  if (SCRIPTED_FILTERS.test(program)) return markRangeUnknown(textOf(listOperands(args, /^-[Fv]$/).slice(1)));
  if (SILENT.test(program)) return '';
  return withoutSources(modelOutput(program, args, program === 'tee' ? input : HOLE, () => HOLE));
}

function printEnds(program: string, args: string[], input: string, read: (file: string) => string): string {
  const options = args.filter((word, index) => /^-./.test(word) || /^-[nc]$/.test(args[index - 1] ?? '')).join('');
  const [, sign, count] = /^(?:-n?|--lines=)(\+?)(\d+)$/.exec(options || '-10') ?? [];
  const cut = (text: string): string => {
    if (count === undefined) return markRangeUnknown(text);
    if (program === 'head') return selectLines(text, 1, Number(count));
    if (sign) return selectLines(text, Number(count), null);
    const file = onlyFileIn(text);
    return file?.start === 1 && file.limit === null
      ? mark({ ...file, limit: Number(count), isTail: true })
      : markRangeUnknown(text);
  };
  const files = listOperands(args, /^-[nc]$/);
  if (files.length < 2) return cut(files[0] === undefined ? input : read(files[0]));
  return files.map((file) => `==> ${file} <==\n${cut(read(file))}`).join('\n');
}

/** Models the printing of at most `limit` lines of a text, from its line `start` on. */
function selectLines(text: string, start: number, limit: number | null): string {
  const file = onlyFileIn(text);
  if (!file || file.start === null || file.isTail) return markRangeUnknown(text);
  const limits = [limit, file.limit === null ? null : file.limit - start + 1].filter((one) => one !== null);
  return mark({ ...file, start: file.start + start - 1, limit: limits.length ? Math.min(...limits) : null });
}

function onlyFileIn(text: string): PrintedFile | null {
  const [first, ...rest] = splitPieces(text);
  return typeof first === 'object' && rest.length === 0 ? first : null;
}

function markRangeUnknown(text: string): string {
  const files = splitPieces(text).filter((piece) => typeof piece === 'object');
  return files.length ? files.map((file) => mark({ ...file, start: null })).join('') : HOLE;
}

function mapFiles(text: string, change: (file: PrintedFile) => PrintedFile): string {
  return splitPieces(text)
    .map((piece) => (typeof piece === 'string' ? HOLE : mark(change(piece))))
    .join('');
}

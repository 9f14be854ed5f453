import { baseName, canonicalPath } from '../../util/paths.ts';
import type { Fields } from '../json.ts';
import { type OutputPiece, type PrintedFile, predictOutput } from '../shell/file-output.ts';
import { HOLE, isLiteral, mayCover } from '../shell/words.ts';
import { isCut, linesIn, type View } from './view.ts';

export interface CommandOutput {
  command: string;
  cwd: string | null;
  /** The output is null when the log does not have it. */
  output: string | null;
  succeeded: boolean;
}

/** The output between two lines that the command spells out, and what the command printed there. */
interface Section {
  pieces: OutputPiece[];
  lines: string[];
}

/** A command can print a file that it does not name: by a pattern, a variable, a search or a diff. */
const MAY_PRINT_ANY_FILE =
  /\b(?:cat|bat|nl|head|tail|sed|awk)\s[^\n]*[*?${]|\b(?:xargs|[ef]?grep|rg|ag|ack|diff|show)\b|\s-(?:exec|p)\s/;
/** A client that trims an output is taken to have dropped at most this many blank lines. */
const MAX_TRIMMED_LINES = 3;
const LINE_NUMBER = /^ *\d+(?:\t|$)|^ {7}$/;
const HIT_NUMBER = /^\d+[:-]/;
const DIFF_ROW = /^(?:[+ ](.*)|[-@\\]|$)/;
/** Ripgrep, opencode and Gemini CLI list the lines that they found in this form, below the file's name. */
const HIT_ROW = /^(?: *Line |L)?\d+[:-](.*)/;

/** False when the output of this command cannot show the file, and so need not be read. */
export function mayPrint(command: string, path: string): boolean {
  return command.includes(baseName(path)) || MAY_PRINT_ANY_FILE.test(command);
}

/**
 * Returns a function that gives what a command's output showed of a file. The command is parsed once, when the first
 * file is asked about.
 */
export function makeCommandViewer(call: CommandOutput): (path: string) => View[] {
  const { command, cwd, output, succeeded } = call;
  let sections: Section[] | undefined;
  let lacksText: boolean | undefined;
  return (path) => {
    if (output?.trim() === '' || !mayPrint(command, path)) return [];
    const text = output ?? '';
    const name = baseName(path);
    if ([`${name}: No such file`, `${name}' for reading: No such`].some((error) => text.includes(error))) return [];
    sections ??= splitOutput(predictOutput(command, cwd), linesIn(text));
    lacksText ??= output === null || isCut(output);
    const isInOutput = text.includes(name);
    const views = sections.flatMap(({ pieces, lines }) =>
      pieces.flatMap((file): View[] => {
        if (typeof file === 'string' || !mayCover(file.path, path)) return [];
        // The path of a search can be a folder, whose files are named in the output.
        if (isLiteral(file.path) && file.path !== path) return [];
        const own = lines.map((line) => withoutNumber(file, line));
        const isAlone = pieces.length === 1 && succeeded;
        if ((file.path !== path && !isInOutput) || (file.isSearch && !isAlone))
          return [{ extent: 'perhaps', lines: own }];
        if (lacksText) return [{ extent: 'cut', lines: own }];
        if (isAlone && file.path === path) return own.length ? [viewOfPart(file, own, !text.endsWith('\n'))] : [];
        const isWhole = file.start === 1 && (file.limit === null || own.length + MAX_TRIMMED_LINES < file.limit);
        return [{ extent: isWhole ? 'all' : 'some', lines: own }];
      }),
    );
    if (views.length > 0) return views;
    const hits = findHits(text, path, cwd);
    if (hits) return [hits];
    // Any other program that was given the file may have printed it.
    return command.includes(name) ? [{ extent: 'perhaps', lines: linesIn(text) }] : [];
  };
}

/**
 * Returns what a tool showed of a file, when only its input and its output are known, as for a search or an MCP tool.
 */
export function viewOfToolOutput(input: Fields, output: string, path: string, cwd: string | null): View | null {
  const name = baseName(path);
  const isNamed = output.includes(name) || JSON.stringify(input).includes(name);
  return isNamed ? (findHits(output, path, cwd) ?? { extent: 'perhaps', lines: linesIn(output) }) : null;
}

/** Finds the lines of a file in the output of a diff or a search, which names the file on each line or in a heading. */
export function findHits(output: string, path: string, cwd: string | null): View | null {
  const name = baseName(path);
  if (!output.includes(name)) return null;
  const found: string[] = [];
  let rowPattern: RegExp | null = null;
  for (const row of linesIn(output)) {
    const isDiffHeading = row.startsWith('+++ ');
    const below: RegExpExecArray | null = isDiffHeading ? null : (rowPattern?.exec(row) ?? null);
    if (below) {
      if (below[1] !== undefined) found.push(below[1]);
    } else if (isDiffHeading) {
      // A diff names a file from the repository's root, which is not known here.
      rowPattern = path.endsWith(`/${/^\+\+\+ (?:[bw]\/|\/)?([^\t]*)/.exec(row)?.[1]}`) ? DIFF_ROW : null;
    } else {
      const end = row.includes(name) ? row.indexOf(name) + name.length : 0;
      const isNamed = end > 0 && canonicalPath(row.slice(0, end).replace(/^File: /, ''), cwd) === path;
      const hit = isNamed ? /^(?:[:-]\d+[:-]|:)(.+)/.exec(row.slice(end))?.[1] : undefined;
      if (hit !== undefined) found.push(hit);
      rowPattern = isNamed && /^:?$/.test(row.slice(end)) ? HIT_ROW : null;
    }
  }
  return found.length ? { extent: 'some', lines: found } : null;
}

function withoutNumber({ isNumbered, isSearch }: PrintedFile, line: string): string {
  const bare = isSearch ? line.replace(HIT_NUMBER, '') : line;
  return isNumbered ? bare.replace(LINE_NUMBER, '') : bare;
}

/**
 * Returns the view of a printed part that fills its whole section of the output. Fewer lines than were asked for show
 * where the file ends.
 */
function viewOfPart({ start, limit, isTail, isNumbered }: PrintedFile, lines: string[], mayBeTrimmed: boolean): View {
  const isTrimmed = mayBeTrimmed && !isNumbered;
  const reachesEnd = limit === null || lines.length + (isTrimmed ? MAX_TRIMMED_LINES : 0) < limit;
  if (start === null || (isTail && !reachesEnd)) return { extent: 'some', lines };
  const dropped = Array<string>(reachesEnd ? 0 : Math.max(0, limit - lines.length)).fill('');
  return { extent: 'range', lines: [...lines, ...dropped], start, reachesEnd, isTrimmed };
}

/**
 * Splits an output at the lines that the command spells out, such as a heading between two files. A line that stands
 * in the output more or less often than in the command could be a file's own, so nothing is split there.
 */
function splitOutput(pieces: OutputPiece[], output: string[]): Section[] {
  const expected = pieces.flatMap((piece): OutputPiece[] => (typeof piece === 'string' ? linesIn(piece) : [piece]));
  const surplus = new Map<string, number>();
  for (const line of expected) if (typeof line === 'string') surplus.set(line, (surplus.get(line) ?? 0) - 1);
  for (const line of output) if (surplus.has(line)) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  const sections: Section[] = [];
  let [from, waiting] = [0, [] as OutputPiece[]];
  for (const piece of expected) {
    const isHeading = typeof piece === 'string' && piece.trim() !== '' && surplus.get(piece) === 0;
    const at = isHeading ? output.indexOf(piece, from) : -1;
    if (at < 0) {
      waiting.push(piece === '' || typeof piece === 'object' ? piece : HOLE);
      continue;
    }
    sections.push(withoutBlankEdges(waiting, output.slice(from, at)));
    [from, waiting] = [at + 1, []];
  }
  return [...sections, withoutBlankEdges(waiting, output.slice(from))];
}

/** Takes off the blank lines that the command itself printed at either end of a section. */
function withoutBlankEdges(pieces: OutputPiece[], lines: string[]): Section {
  for (; pieces[0] === ''; pieces.shift()) if (lines[0] === '') lines.shift();
  for (; pieces.at(-1) === ''; pieces.pop()) if (lines.at(-1) === '') lines.pop();
  return { pieces, lines };
}

import { stripVTControlCharacters } from 'node:util';

/** A place in the code, as a stack trace or a compiler names it. */
export interface Frame {
  /** The path as it was written. For Java, it is made of the class's package and the file's name. */
  file: string;
  /** The line counts from 1. */
  line: number;
  column: number | null;
  /** The name of the function, where the trace gives it. */
  name: string | null;
  /** The row from its start to the end of `file`. Nothing shows whether a relative path began before a space. */
  lead: string;
}

const MAX_ROW_CHARS = 2000;
/** A log in JSON holds a whole trace in one string. */
const ROW_END = /\r\n?|\n|\\n(?=\s|\\t)/;
const ROOT = String.raw`(?:[\w-]+://|[A-Za-z]:[\\/]|[\\/]|\.\.?/)`;
const LINE_AND_COLUMN = String.raw`:(?<line>\d+)(?::(?<column>\d+))?`;

/** Forms that show where a path begins and ends, so that it may hold spaces. The first that fits a row is taken. */
const DELIMITED_FORMS = [
  // Python
  /\bFile \\?"(?<file>[^"]+?)\\?", line (?<line>\d+)(?:, in (?<name>\S+))?/,
  // Java, and the other languages of its virtual machine
  /\bat (?:[^\s(/]*\/){0,2}(?<folder>(?:[\w$]+\.)*)(?<name>[\w$]+\.[^\s.(]+)\((?<file>[\w$-]+\.\w+):(?<line>\d+)\)/,
  // Node, whose test runner leaves out the "at"
  new RegExp(String.raw`(?<!\S)(?<name>[^\s(]+)(?: \[as \S+\])? \((?<file>${ROOT}.+?|[^\s(]+?)${LINE_AND_COLUMN}\)`),
  // Node outside any function, Rust, Go, and compilers that were given an absolute path
  new RegExp(String.raw`^\s*(?:at (?:async )?)?(?<file>${ROOT}[^:]+?)${LINE_AND_COLUMN}(?![\w/])`),
];

/** `a.c:8:2`, `a.ts(8,2)`, Maven's `A.java:[8,2]`, .NET's `A.cs:line 8` and PHP's `a.php on line 8` */
const WORD_FORM =
  /(?<=^|[\s"'`([<=,]|\w@(?=\w+:\/\/))(?![^\s/]*@\w+:\/\/)(?<file>(?:[^\s"'`()[\]<>=,]|\[[\w.]+\](?=[/.])|(?<=\/)\([\w-]+\)(?=\/)|(?<=\?\w+)=){1,400}?)(?::\[|:(?:line )?|\((?=[\d,]+\):)| (?:on )?line )(?<line>\d+)(?:[:,](?<column>\d+))?(?![\w/]|\.\d)/g;
/** A name with an ending, a path, or a name such as `Makefile`. */
const LOOKS_LIKE_FILE = /\.[A-Za-z][\w+]*(?:\?.*)?$|[^/]\/[\w-]*[A-Za-z][\w-]*$|^[A-Z]\w+file$/;
const HOST_ALONE = /^(?:\w+:\/\/[^/]*|[\w.-]+\.(?:com|net|org|io))$/;
/** Rust and Go give the function on the row above its place. */
const NAME_ABOVE = /^\s*\d+: +(?:0x\w+ - )?(\S.*?)(?:::h[\da-f]{16})?$|^(?:\S*\/)?(\S+)\([^()]*\)$/;
/** Vitest and browsers put the function in front of its place. */
const NAME_BEFORE = /(?:❯ (\S+) |(\S+)@)$/;

/** Finds the places that a stack trace or a compiler's output names, in its order. All other text is passed over. */
export function findFrames(trace: string): Frame[] {
  const rows = trace.split(ROW_END).map((row) => stripVTControlCharacters(row.slice(0, MAX_ROW_CHARS)));
  return rows.flatMap((row, index) =>
    matchRow(row).flatMap((match): Frame[] => {
      const { folder = '', file = '', line, column, name } = match.groups ?? {};
      if (!LOOKS_LIKE_FILE.test(file) && !file.startsWith('node:')) return [];
      if (HOST_ALONE.test(file) || !(Number(line) >= 1)) return [];
      const start = row.indexOf(file, match.index);
      const above = /\.(?:rs|go)$/.test(file) && /^\s/.test(row) ? NAME_ABOVE.exec(rows[index - 1] ?? '') : null;
      const nearby = above ?? NAME_BEFORE.exec(row.slice(Math.max(0, start - 100), start));
      return [
        {
          file: folder.replaceAll('.', '/') + file,
          line: Number(line),
          column: column ? Number(column) : null,
          name: name ?? nearby?.[1] ?? nearby?.[2] ?? null,
          lead: row.slice(0, start + file.length).trim(),
        },
      ];
    }),
  );
}

function matchRow(row: string): RegExpExecArray[] {
  if (!/(?:[:([]|line )\d/.test(row)) return [];
  for (const form of DELIMITED_FORMS) {
    const match = form.exec(row);
    if (match) return [match];
  }
  return [...row.matchAll(WORD_FORM)];
}

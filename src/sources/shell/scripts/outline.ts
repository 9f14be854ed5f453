// This file reduces a script in any of several languages to one form, in which its strings and the words around them
// can be read.
import { HOLE, resolveEscapes } from '../words.ts';

export type ScriptLanguage = 'python' | 'javascript' | 'ruby' | 'perl' | 'php';

/** A string or a regular expression in a script. Its text has a hole for each part that the script computes. */
export interface Literal {
  text: string;
  isPattern: boolean;
}

/** A script with no comments and one statement on each line. `§index` stands for a literal, or for a name that holds one. */
export interface Outline {
  code: string;
  literals: Literal[];
}

/** What a script is given from outside. `read` returns the text of a file as far as it is known. */
export interface ScriptInput {
  args: string[];
  read: (file: string) => string;
}

const QUOTED = String.raw`"(?:\\[\s\S]|[^"\\])*"|'(?:\\[\s\S]|[^'\\])*'`;
const ONE_LINE = String.raw`"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'`;
const PATTERN = String.raw`(?<=(?:[(,=~[!&|]|=>|\b(?:if|unless))\s{0,2})/(?<pattern>(?:\\.|[^\\/\n])+)/(?<flags>[a-z]*)`;
const HEREDOC = String.raw`<<<?(?<style>[~-]?)(?<mark>['"]?)(?<tag>[A-Z_]+)\k<mark>(?<after>.*)\n(?<body>[\s\S]*?)^[ \t]*\k<tag>\b`;
const SUBSTITUTION = String.raw`\bs(?<bar>[/|#!])(?<from>(?:\\.|(?!\k<bar>)[^\\])*)\k<bar>(?<to>(?:\\.|(?!\k<bar>)[^\\])*)\k<bar>[a-z]*`;
const TOKENS: Record<ScriptLanguage, string[]> = {
  python: [
    '#.*',
    String.raw`(?:\b(?<prefix>[rbfuRBFU]{1,2}))?(?<quoted>"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''|${ONE_LINE})`,
  ],
  javascript: [
    String.raw`//.*|/\*[\s\S]*?\*/`,
    String.raw`(?<quoted>\x60(?:\\[\s\S]|[^\x60\\])*\x60|${ONE_LINE})`,
    PATTERN,
  ],
  ruby: ['#.*', HEREDOC, `(?<quoted>${QUOTED})`, PATTERN],
  perl: [String.raw`(?<!\$)#.*`, SUBSTITUTION, HEREDOC, `(?<quoted>${QUOTED})`, PATTERN],
  php: ['#.*|//.*', HEREDOC, `(?<quoted>${QUOTED})`],
};
/** Each pattern matches an escape, or else a field whose value goes into the string. */
const FIELDS: Record<ScriptLanguage, RegExp> = {
  python: /\{\{|\}\}|\{([^{}]*)\}/g,
  javascript: /\\.|\$\{([^{}]*)\}/gs,
  ruby: /\\.|#\{([^{}]*)\}/gs,
  perl: /\\.|\$\{?(\w+|&)\}?/gs,
  php: /\\.|\{?\$(\w+)\}?/gs,
};
const ARGUMENT = /\b(?:(?:sys|process)\.)?(argv|ARGV)\[(\d)\]/g;
const ALL_ARGUMENTS = /\bsys\.argv\[1:\]|\bprocess\.argv\.slice\([12]\)/g;
const WORKING_FOLDER = /\b(?:(?:\w+\.)+(?:get)?cwd\(\)|Dir\.pwd\b)/g;

const NAME = String.raw`(?<![\w.§])[A-Za-z_]\w*(?![\w(.[])`;
const VALUE = String.raw`(?:§\d+(?![\d.[])|${NAME})`;
const ASSIGNMENT = /^(?:(?:const|let|var|my|our)\s+)?([A-Za-z_]\w*)\s*(?::\s*\w+\s*)?=(?![=~])\s*(.*)$/;
const LOOP = /\bfor(?:each)?\s*\(?(?:(?:const|let|var|my)\s)?([\w\s,()[\]]{1,200}?)\s(?:in|of)\s/g;
const WHOLE_READ =
  /\bopen\((§\d+)[^()]*\)\.read\(\)|(§\d+)\.read_text\([^()]*\)|(?:\brequire\(§\d+\)|\b\w+)?\.?(?:readFileSync|\bFile\.read|file_get_contents)\((§\d+)[^()]*\)/g;
/**
 * These limits bound the passes over one statement, and the size of a text that a script keeps doubling through its
 * variables.
 */
const MAX_PASSES = 20;
const MAX_TEXT_CHARS = 200_000;

export function outlineScript(source: string, language: ScriptLanguage, input: ScriptInput): Outline {
  const outline: Outline = { code: '', literals: [] };
  let code = replaceLiterals(source, language, outline);
  if (language === 'perl' || language === 'php') code = code.replace(/[$@](?=\w)/g, '').replace(/\s\.(?=[\s=])/g, ' +');
  code = code
    .replace(ARGUMENT, (_, name, at) => addLiteral(outline, input.args[name === 'ARGV' ? at : at - 1] ?? HOLE))
    .replace(ALL_ARGUMENTS, () => `[${input.args.map((argument) => addLiteral(outline, argument)).join(', ')}]`)
    .replace(WORKING_FOLDER, () => addLiteral(outline, '.'));
  const values = new Map<string, string>();
  const statements = splitStatements(code)
    .flatMap(splitAssignments)
    .map((statement) => {
      for (const [, names = ''] of statement.matchAll(LOOP)) for (const name of names.split(/\W+/)) values.delete(name);
      const [, name, value = statement] = ASSIGNMENT.exec(statement) ?? [];
      const filled = value.replace(/(?<![\w.§])[A-Za-z_]\w*\b(?!\(|\s*=[^=~])/g, (word) => values.get(word) ?? word);
      const joined = joinLiterals(filled, outline, input);
      if (!name) return joined;
      if (/^§\d+$/.test(joined)) values.set(name, joined);
      else values.delete(name);
      return `${name} = ${joined}`;
    });
  // Perl and Ruby let a call go without its brackets.
  const calls = statements.map((one) =>
    one.replace(/^((?:File\.)?(?:open|write)) (.*?)( or .*| do\b.*|$)/, '$1($2)$3'),
  );
  return { ...outline, code: calls.join('\n') };
}

export function literalOf({ literals }: Outline, token: string | undefined): Literal | undefined {
  return token && /^§\d+$/.test(token) ? literals[Number(token.slice(1))] : undefined;
}

function addLiteral({ literals }: Outline, text: string, isPattern = false): string {
  return `§${literals.push({ text: text.length > MAX_TEXT_CHARS ? HOLE : text, isPattern }) - 1}`;
}

function replaceLiterals(source: string, language: ScriptLanguage, outline: Outline): string {
  /** A string with fields becomes a sum of its parts. */
  const interpolate = (text: string, isRaw = false): string => {
    const parts = [''];
    let end = 0;
    for (const { 0: whole, 1: field, index } of text.matchAll(FIELDS[language])) {
      const kept = field !== undefined ? '' : /^(?:\\[`$#@/]|\{\{|\}\})$/.test(whole) ? whole.charAt(1) : whole;
      parts.push(`${parts.pop()}${text.slice(end, index)}${kept}`);
      if (field !== undefined) parts.push(/^[A-Za-z_]\w*$/.test(field) ? field : '_', '');
      end = index + whole.length;
    }
    parts.push(`${parts.pop()}${text.slice(end)}`);
    return parts
      .map((part, at) => (at % 2 ? part : addLiteral(outline, isRaw ? part : resolveEscapes(part))))
      .join(' + ');
  };
  const readQuoted = (quoted: string, prefix = ''): string => {
    const marks = language === 'python' && /^("""|''').*\1$/s.test(quoted) ? 3 : 1;
    const text = quoted.slice(marks, -marks);
    const isRaw = /r/i.test(prefix);
    if (language === 'python' ? /f/i.test(prefix) : quoted[0] === (language === 'javascript' ? '`' : '"'))
      return interpolate(text, isRaw);
    if (language !== 'python' && language !== 'javascript')
      return addLiteral(outline, text.replace(/\\(['\\])/g, '$1'));
    return addLiteral(outline, isRaw ? text : resolveEscapes(text));
  };
  const tokens = new RegExp([String.raw`\\[\s\S]`, ...TOKENS[language]].join('|'), 'gm');
  return source.replaceAll('§', '\u{10FFFF}').replace(tokens, (...match) => {
    const found: Record<string, string | undefined> = match.at(-1);
    const restore = (text: string): string => text.replaceAll('\u{10FFFF}', '§');
    if (found.quoted) return readQuoted(restore(found.quoted), found.prefix);
    if (found.pattern) return addLiteral(outline, restore(found.pattern), true);
    if (found.bar)
      return `.sub(${addLiteral(outline, restore(found.from ?? ''), true)}, ${interpolate(restore(found.to ?? ''))})`;
    if (found.body === undefined) return ' ';
    const body = restore(found.style === '~' ? dedent(found.body) : found.body);
    const text = found.mark === "'" ? addLiteral(outline, body) : interpolate(body);
    return text + replaceLiterals(found.after ?? '', language, outline);
  });
}

function dedent(text: string): string {
  const indent = (text.match(/^[ \t]*(?=\S)/gm) ?? []).reduce((least, { length }) => Math.min(least, length), 1000);
  return text.replace(new RegExp(String.raw`^[ \t]{1,${indent || 1}}`, 'gm'), (space) => (indent ? '' : space));
}

/** Splits at the ends of lines and at semicolons, unless they are in a call, a list or a dictionary. */
function splitStatements(code: string): string[] {
  const isBlock: boolean[] = [];
  const split = code.replace(
    /(?:\)|=>|\b(?:else|try|do|finally)|\bsub \w+)\s*\{|[([{]|[)\]}]|\n\s*\.|[\n;]/g,
    (mark) => {
      if (/[([{]$/.test(mark)) {
        if (mark[0] === ')') isBlock.pop();
        isBlock.push(mark.length > 1);
        return mark.length > 1 ? `${mark.slice(0, -1).replaceAll('\n', ' ')}\n` : mark;
      }
      if (/[)\]}]/.test(mark)) return isBlock.pop() ? '\n' : mark;
      return mark.endsWith('.') ? '.' : isBlock.at(-1) === false ? ' ' : '\n';
    },
  );
  return split
    .split('\n')
    .map((statement) =>
      statement
        .trim()
        .replace(/\s+/g, ' ')
        .replace(/([([]) | (?=[)\],])/g, '$1'),
    )
    .filter(Boolean);
}

/** Rewrites `a, b = 'x', 'y'` and `const a = 'x', b = 'y'` as one assignment for each name. */
function splitAssignments(statement: string): string[] {
  const [, names, values] =
    /^(?:const |let )?[[(]?(\w+(?:, ?\w+)+)[\])]? = [[(]?(§\d+(?:, ?§\d+)+)[\])]?$/.exec(statement) ?? [];
  if (names && values) return names.split(/, ?/).map((name, at) => `${name} = ${values.split(/, ?/)[at] ?? '_'}`);
  return /^(?:const|let|var) /.test(statement) ? statement.split(/(?<=[\d)]), ?(?=\w+ ?= ?[^>=])/) : [statement];
}

/** The ways of building one string or path from others. Each gives the parts and what goes between them. */
const JOINS: [pattern: RegExp, separator: string][] = [
  [/(?<![\w§])(?:(?:\w+\.)?(?:Path|Pathname\.new)|str|)\((§\d+)\)|(§\d+)\.(?:resolve|absolute)\(\)/g, ''],
  [new RegExp(String.raw`(${VALUE}(?: ?\+ ?${VALUE})+)|(§\d+(?: ?§\d+)+)`, 'g'), ''],
  [new RegExp(`(${VALUE}(?: ?/ ?${VALUE})+)`, 'g'), '/'],
  [
    new RegExp(
      String.raw`(?<![\w.])(?:(?:\w+\.)*(?:path\.|File\.)|)(?:join|resolve|Path)\((${VALUE}(?:, ?${VALUE})+)\)`,
      'g',
    ),
    '/',
  ],
];

function joinLiterals(statement: string, outline: Outline, { read }: ScriptInput): string {
  const textOf = (token: string): string => literalOf(outline, token)?.text ?? HOLE;
  const join = (whole: string, parts: string, separator: string): string => {
    const tokens = parts.match(/§\d+|\w+/g) ?? [];
    if (!parts.includes('§')) return whole;
    return tokens.length === 1 ? parts : addLiteral(outline, tokens.map(textOf).join(separator));
  };
  let code = statement;
  for (let pass = 0, earlier = ''; pass < MAX_PASSES && code !== earlier && code.includes('§'); pass++) {
    earlier = code;
    for (const [pattern, separator] of JOINS)
      code = code.replace(pattern, (whole, first, second) => join(whole, first ?? second, separator));
    code = code
      .replace(/(§\d+)\.joinpath\(([^()]*)\)/g, (whole, folder, names) => join(whole, `${folder} ${names}`, '/'))
      .replace(/(§\d+)(?: ?% ?(?:\w+\b(?![.([])|\([\w, ]*\))|\.format\([\w, =]*\))/g, (_, token) =>
        addLiteral(outline, textOf(token).replace(/%[-\d.]*[sdfr]|\{\w*(?::[^{}]*)?\}/g, HOLE)),
      )
      .replace(/\.split\((§\d+)\)\.join\((§\d+)\)/g, '.replaceAll($1, $2)')
      .replace(/, (?:\(\) ?=>|lambda \w+:) ?(§\d+)(?=[,)])/g, ', $1')
      .replace(/\b(?:textwrap\.)?dedent\((§\d+)\)/g, (_, token) => addLiteral(outline, dedent(textOf(token))))
      // Reading a file that the agent wrote, in order to put it into another, is as good as spelling its text out.
      .replace(WHOLE_READ, (whole, opened, named, loaded) => {
        const text = read(textOf(opened ?? named ?? loaded));
        return text.includes(HOLE) ? whole : addLiteral(outline, text);
      });
  }
  return code;
}

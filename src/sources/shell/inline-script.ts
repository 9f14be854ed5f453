import type { EditContent, Replacement } from '../../model/edit.ts';
import { unique } from '../../util/collections.ts';
import { HOLE, isLiteral, literalPieces, resolveEscapes } from './words.ts';

export type ScriptLanguage = 'python' | 'javascript';

export interface ScriptEffects {
  /** By the path as the script spells it. */
  writes: { file: string; content: EditContent }[];
  /** It may change files beyond those. */
  opaque: boolean;
}

/** A script with its comments gone and each string literal replaced by `§index`. */
interface ScriptOutline {
  code: string;
  literals: string[];
}

const MAX_SCRIPT_CHARS = 200_000;
/** Of names that stand for other names. */
const MAX_ALIAS_DEPTH = 10;
/** Comments, escapes outside strings, and strings. */
const TOKENS: Record<ScriptLanguage, RegExp> = {
  python:
    /#.*|\\.|(?:\b([rbfuRBFU]{1,2}))?("""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*')/g,
  javascript: /\/\/.*|\\.|()(`(?:\\[\s\S]|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/g,
};
const VALUE = String.raw`(§\d+|[A-Za-z_]\w*)`;
const WRITE = new RegExp(
  [
    String.raw`\bopen\(\s*${VALUE}\s*,\s*(?:mode\s*=\s*)?(§\d+)`,
    String.raw`(?:\bPath\(\s*${VALUE}\s*\)|\b(\w+))\.write_(?:text|bytes)\(`,
    String.raw`\b(?:write|append)File(?:Sync)?\(\s*${VALUE}\s*,`,
  ].join('|'),
  'g',
);
const READ = new RegExp(
  [
    String.raw`\bopen\(\s*${VALUE}[^()\n]*\)\.read\(\)`,
    String.raw`\b(?:\w+\.)?Path\(\s*${VALUE}\s*\)\.read_text\([^()\n]*\)`,
    String.raw`\b(?:require\(§\d+\)\.|\w+\.)?readFileSync\(\s*${VALUE}[^()\n]*\)`,
  ].join('|'),
  'g',
);
const REPLACE = new RegExp(String.raw`\.replace(All)?\(\s*${VALUE}\s*,\s*${VALUE}\s*(,\s*1\s*)?,?\s*\)`, 'g');
const ANY_WRITE = /\.write(?:_text|_bytes|lines)?\(|(?:write|append)File|\bdump\(/g;
const OTHER_EFFECT =
  /subprocess|child_process|execSync|spawn|shutil|fileinput|\bos\.(?:system|re\w+|unlink)\(|\.(?:unlink|rename|rm|cp|copyFile|save|to_csv)(?:Sync)?\(|createWriteStream/;
const COMPUTES_TEXT = /\b(?:dumps?|stringify|subn?|format|join|sorted|sort|upper|lower|map|str)\(|\.replace\(\s*\/|%/;

/**
 * Which files a short Python or JavaScript program writes, and with what. This reads idioms; it does not parse.
 * `args` are the program's own arguments, and `read` gives the text of a file as far as it is known.
 */
export function inlineScript(
  source: string,
  language: ScriptLanguage,
  args: string[],
  read: (file: string) => string,
): ScriptEffects {
  if (source.length > MAX_SCRIPT_CHARS) return { writes: [], opaque: true };
  const script = withKnownFiles(outline(source, language, args), read);
  const { code } = script;
  const sites = writeSites(script);
  const writes: ScriptEffects['writes'] = [];
  let opaque = OTHER_EFFECT.test(code) || (code.match(ANY_WRITE)?.length ?? 0) > sites.length;
  let start = 0;
  for (const [index, site] of sites.entries()) {
    const files = filesAt(script, site);
    opaque ||= !files.length;
    // What goes into a file is worked out between the write before it and the end of its own statement.
    const statement = /^.*(?:\n[ \t]+\w+\.write.*)*/.exec(code.slice(site.index))?.[0] ?? '';
    const end = index === sites.length - 1 ? code.length : site.index + statement.length;
    const content = contentOf(script, start, end, language, files);
    writes.push(...files.map((file) => ({ file, content })));
    start = end;
  }
  return { writes, opaque };
}

function writeSites(script: ScriptOutline): RegExpExecArray[] {
  return [...script.code.matchAll(WRITE)].filter(([, , mode]) => !mode || /[wax+]/.test(literal(script, mode) ?? 'w'));
}

function filesAt(script: ScriptOutline, site: RegExpExecArray): string[] {
  return valuesOf(script, site[1] ?? site[3] ?? site[4] ?? site[5] ?? '', site.index);
}

/** Reading a file that the agent wrote, in order to put it into another, is as good as spelling its text out. */
function withKnownFiles(script: ScriptOutline, read: (file: string) => string): ScriptOutline {
  let targets: string[] | undefined;
  const code = script.code.replace(READ, (whole, opened, named, loaded, position) => {
    const [file, ...others] = valuesOf(script, opened ?? named ?? loaded, position);
    targets ??= writeSites(script).flatMap((site) => filesAt(script, site));
    const text = file === undefined || others.length || !targets.length || targets.includes(file) ? HOLE : read(file);
    return isLiteral(text) ? `§${script.literals.push(text) - 1}` : whole;
  });
  return { ...script, code };
}

function outline(source: string, language: ScriptLanguage, args: string[]): ScriptOutline {
  const literals: string[] = [];
  const keep = (text: string): string => `§${literals.push(text) - 1}`;
  const code = source
    .replace(TOKENS[language], (_, prefix: string | undefined, quoted: string | undefined) => {
      if (quoted === undefined) return '';
      const marks = /^("""|''').*\1$/s.test(quoted) ? 3 : 1;
      let text = quoted.slice(marks, -marks);
      if (/f/i.test(prefix ?? '')) text = text.replace(/\{\{|\}\}|\{[^{}]*\}/g, fieldOrBrace);
      if (quoted.startsWith('`')) text = text.replace(/\\([`$])|\$\{[^{}]*\}/g, (_field, mark) => mark ?? HOLE);
      return keep(/r/i.test(prefix ?? '') ? text : resolveEscapes(text));
    })
    .replace(/\b(?:sys|process)\.argv\[(\d)\]/g, (_, position) => keep(args[position - 1] ?? HOLE));
  return { code, literals };
}

const fieldOrBrace = (field: string): string => (field === '{{' || field === '}}' ? field.charAt(0) : HOLE);

function literal({ literals }: ScriptOutline, token: string): string | undefined {
  return token.startsWith('§') ? literals[Number(token.slice(1))] : undefined;
}

/** The literals that a value can be at `position`: its last assignment, a loop's list or a function's arguments. */
function valuesOf(script: ScriptOutline, value: string, position: number, chain = 0): string[] {
  const all = (tokens: (string | undefined)[]): string[] =>
    unique(tokens.flatMap((token) => literal(script, token ?? '') ?? []));
  if (!/^\w+$/.test(value)) return all([value]);
  const binding = new RegExp(
    String.raw`\b${value}\s*=(?!=)\s*([^\n;]*)|\b${value}\s+(?:in|of)\s*[[(]([^\])]*)|\b(?:def|function)\s+(\w+)\(\s*${value}\b`,
    'g',
  );
  const last = [...script.code.slice(0, position).matchAll(binding)].at(-1);
  if (!last || chain > MAX_ALIAS_DEPTH) return [];
  const [, assigned, list, helper] = last;
  if (helper)
    return all([...script.code.matchAll(new RegExp(String.raw`\b${helper}\(\s*(§\d+)`, 'g'))].map((m) => m[1]));
  if (list !== undefined) return all(list.split(',').map((item) => /^\s*(§\d+)\s*$/.exec(item)?.[1]));
  const inner = /^(?:(?:\w+\.)?Path\(\s*(§\d+|\w+)\s*\)|(§\d+))\s*$/.exec(assigned ?? '');
  return inner ? valuesOf(script, inner[1] ?? inner[2] ?? '', last.index, chain + 1) : [];
}

function contentOf(
  script: ScriptOutline,
  start: number,
  end: number,
  language: ScriptLanguage,
  files: string[],
): EditContent {
  const code = script.code.slice(start, end);
  const replacements: Replacement[] = [];
  for (const { 1: every, 2: from = '', 3: to = '', 4: once, index } of code.matchAll(REPLACE)) {
    const [oldText, newText] = [from, to].map((value) => valuesOf(script, value, start + index));
    if (oldText?.length !== 1 || newText?.length !== 1) continue;
    const all = language === 'python' ? !once : Boolean(every);
    replacements.push({ oldText: oldText[0] ?? '', newText: newText[0] ?? '', all });
  }
  const spelled = replacements.every(({ oldText, newText }) => oldText && isLiteral(oldText + newText));
  const replaces = code.match(/\.replace(?:All)?\(/g)?.length ?? 0;
  const computes = COMPUTES_TEXT.test(code);
  if (replaces && replaces === replacements.length && spelled && !computes && !/\+|\[.*:/.test(code)) {
    return { form: 'replace', replacements };
  }
  const texts = newTexts(script, code).filter((text) => !files.includes(text));
  const reach = computes || replaces || !texts.length || !texts.every(isLiteral) ? 'any' : 'texts';
  return { form: 'command', texts: unique(texts.flatMap(literalPieces)), reach };
}

const SOUGHT =
  /(?:\.(?:replace|replaceAll|index|indexOf|find|count|split|includes|startswith|sub|subn|search|match)\(\s*|\b(?:old|anchor|marker|needle|before)\w*\s*=\s*)(§\d+)|(§\d+)\s+(?:not\s+)?in\b|\w\(\s*(?:§\d+\s*,\s*)?(§\d+)\s*,\s*§\d+\s*,?\s*\)|(?:^|[[,])\s*\(\s*(§\d+)\s*,\s*§\d+\s*,?\s*\)/gm;
const INCIDENTAL = /\b(?:print|log|require|open|readFileSync|exit)\([^)\n]*|\bassert\b.*|encoding\s*[=:]\s*§\d+/g;

/** The literals in `code` that can be new. Text that the script looks for was there before, and may be a person's. */
function newTexts(script: ScriptOutline, code: string): string[] {
  const sought = new Set([...code.matchAll(SOUGHT)].map((match) => match.slice(1).find(Boolean) ?? ''));
  const oldLines = new Set([...sought].flatMap((token) => literal(script, token)?.split('\n') ?? []).map(trim));
  const isOld = (line: string): boolean => /\w/.test(line) && oldLines.has(line.trim());
  return (code.replace(INCIDENTAL, '').match(/§\d+/g) ?? [])
    .filter((token) => !sought.has(token))
    .flatMap((token) => {
      const runs: string[][] = [[]];
      for (const line of (literal(script, token) ?? '').split('\n')) {
        if (isOld(line)) runs.push([]);
        else runs.at(-1)?.push(line);
      }
      return runs.map((lines) => lines.join('\n')).filter(trim);
    });
}

const trim = (text: string): string => text.trim();

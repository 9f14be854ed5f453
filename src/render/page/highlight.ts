import * as grammars from '@speed-highlight/core/languages';
import { tokenizeWith } from '@speed-highlight/core/tokenize';

export type Token = [text: string, type: string | undefined];

type Language = keyof typeof grammars;

/** File endings and names, where they are not the language's own name. */
const ALIASES: Partial<Record<Language, string>> = {
  bash: 'sh zsh bashrc zshrc',
  c: 'h cc cpp cxx hpp m',
  css: 'scss less',
  docker: 'dockerfile',
  html: 'htm vue svelte',
  ini: 'cfg conf editorconfig',
  java: 'kt scala cs swift dart',
  js: 'mjs cjs jsx',
  json: 'jsonc jsonl ipynb',
  make: 'makefile mk',
  md: 'markdown mdx',
  ts: 'mts cts tsx',
  xml: 'svg',
  yaml: 'yml',
};
// Longer texts, such as generated files, are not highlighted, because the grammars' patterns could freeze the page.
const MAX_FILE_CHARS = 500_000;
const MAX_LINE_CHARS = 3000;

/** Splits each line into tokens. A token that spans lines, such as a comment, is cut at each line's end. */
export function highlight(path: string, lines: string[]): Token[][] {
  const language = findLanguage(path);
  const source = lines.join('\n');
  if (!language || source.length > MAX_FILE_CHARS || lines.some(({ length }) => length > MAX_LINE_CHARS))
    return lines.map((line) => [[line, undefined]]);
  const rows: Token[][] = [[]];
  const add = (text: string, type: string | undefined): void => {
    for (const [index, piece] of text.split('\n').entries()) {
      if (index > 0) rows.push([]);
      if (piece) rows.at(-1)?.push([piece, type]);
    }
  };
  tokenizeWith(source, language, add, { languages: grammars });
  return rows;
}

function findLanguage(path: string): string | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  if (Object.hasOwn(grammars, ending)) return ending;
  return Object.entries(ALIASES).find(([, endings]) => endings.split(' ').includes(ending))?.[0];
}

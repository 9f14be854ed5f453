import { withoutSpace } from '../../diff/substitution.ts';
import type { EditContent } from '../../model/edit.ts';
import { withoutSources } from './file-text.ts';
import { isSpacePattern, unescapePattern, withoutLinesOf } from './sought.ts';
import { HOLE, isLiteral, listLiteralPieces } from './words.ts';

type CommandContent = Extract<EditContent, { form: 'command' }>;

export interface InPlace {
  files: string[];
  content: CommandContent;
  /** The command changes nothing but white space. */
  onlyRespaces: boolean;
}

const REACHES: CommandContent['reach'][] = ['texts', 'marked', 'pieces', 'any'];
const ANYTHING: CommandContent = { form: 'command', texts: [], reach: 'any' };
const DELETION: CommandContent = { form: 'command', texts: [], reach: 'texts' };

const RESPACING: CommandContent = { ...DELETION };

const ADDRESS = String.raw`(?:[\d$~+]+|/(?:\\.|[^\\/])*/I?|\\(?:\|[^|]*\||#[^#]*#))`;
const SED_PREFIX = new RegExp(String.raw`^(?:[\s;{}!,]|${ADDRESS})*`);

/**
 * Returns what `sed` does to the text of its files, in GNU's or BSD's spelling. `read` gives the text of a file that it
 * takes a script or lines from.
 */
export function readSedCall(args: string[], read: (file: string) => string): InPlace & { inPlace: boolean } {
  const scripts: string[] = [];
  const files: string[] = [];
  let inPlace = false;
  for (let index = 0; index < args.length; index++) {
    const argument = args[index] ?? '';
    if (/^-[nErsuz]*i|^--in-place/.test(argument)) {
      inPlace = true;
      if (argument === '-i' && /^(?:\.\w+)?$/.test(args[index + 1] ?? '-')) index++;
    } else if (/^-[nErsuz]*e$|^--expression$/.test(argument)) scripts.push(args[++index] ?? '');
    else if (argument.startsWith('--expression=')) scripts.push(argument.slice(argument.indexOf('=') + 1));
    else if (/^-[nErsuz]*f$|^--file$/.test(argument)) scripts.push(withoutSources(read(args[++index] ?? HOLE)));
    else if (!argument.startsWith('-')) files.push(argument);
  }
  const script = scripts.length ? scripts.join('\n') : (files.shift() ?? '');
  return { files, ...combine(readSed(script, read)), inPlace };
}

/** Returns what `perl -pi -e` does to its files, or null for a call without `-i`. */
export function readPerlCall(args: string[]): InPlace | null {
  const scripts: string[] = [];
  const files: string[] = [];
  let inPlace = false;
  for (let index = 0; index < args.length; index++) {
    const argument = args[index] ?? '';
    if (/^-[\dplanw]*i/.test(argument)) inPlace = true;
    else if (/^-[\dplanw]*[eE]$/.test(argument)) scripts.push(args[++index] ?? '');
    else if (!argument.startsWith('-')) files.push(argument);
  }
  if (!inPlace) return null;
  return { files: scripts.length ? files : files.slice(1), ...combine(readPerl(scripts.join(';') || HOLE)) };
}

function combine(parts: CommandContent[]): Omit<InPlace, 'files'> {
  const reach = REACHES.findLast((wide) => parts.some((part) => part.reach === wide)) ?? 'texts';
  const content: CommandContent = { form: 'command', texts: parts.flatMap(({ texts }) => texts), reach };
  return { content, onlyRespaces: parts.length > 0 && parts.every((part) => part === RESPACING) };
}

function readSed(script: string, read: (file: string) => string): CommandContent[] {
  const parts: CommandContent[] = [];
  let rest = script;
  while (true) {
    const address = SED_PREFIX.exec(rest)?.[0] ?? '';
    rest = rest.slice(address.length);
    if (!rest) return parts;
    const isOnePlace = /^[\s;{}]*(?:\d+|\$)\s*$/.test(address);
    const substitution = rest.startsWith('s') ? readSubstitution(rest) : null;
    const insertion = /^[aic][ \t]*(?:\\\n|\\(?!\n))?((?:\\.|[^\\\n])*)/s.exec(rest);
    const inclusion = /^r[ \t]*(.+)/.exec(rest);
    if (substitution) {
      parts.push(describeReplacement(substitution.pattern, substitution.replacement.replace(/\\.|&/gs, sedPiece)));
      rest = substitution.rest;
    } else if (insertion) {
      parts.push(
        describeInsertion(
          (insertion[1] ?? '').replace(/\\(.)/gs, (_, letter) => resolveEscape(letter)),
          isOnePlace,
        ),
      );
      rest = rest.slice(insertion[0].length);
    } else if (inclusion) {
      parts.push(describeInsertion(withoutSources(read(inclusion[1] ?? HOLE)), isOnePlace));
      rest = rest.slice(inclusion[0].length);
    } else if (/^[dDnNpPq]/.test(rest)) {
      parts.push(DELETION);
      rest = rest.slice(1);
    } else return [...parts, ANYTHING];
  }
}

function readPerl(script: string): CommandContent[] {
  const parts: CommandContent[] = [];
  let rest = script.trim();
  while (rest) {
    const substitution = rest.startsWith('s') ? readSubstitution(rest) : null;
    if (!substitution || substitution.flags.includes('e')) return [...parts, ANYTHING];
    parts.push(
      describeReplacement(
        substitution.pattern,
        substitution.replacement.replace(/\\.|[$@](?:\{\w+\}|\w+|&)/gs, perlPiece),
      ),
    );
    rest = substitution.rest.replace(/^\s*(?:(?:if|unless)\b[^;]*)?[\s;]*/, '');
  }
  return parts;
}

/** Reads `s/pattern/replacement/flags` from the start of `text`. */
function readSubstitution(text: string): { pattern: string; replacement: string; flags: string; rest: string } | null {
  const opening = text[1] ?? '';
  if (!/[^\w\s\\]/.test(opening)) return null;
  const closing = opening === '{' ? '}' : opening;
  const endOf = (start: number): number => {
    for (let at = start, depth = 0; at < text.length; at++) {
      if (text[at] === '\\') at++;
      else if (text[at] === closing && depth-- === 0) return at;
      else if (text[at] === opening) depth++;
    }
    return -1;
  };
  const middle = endOf(2);
  const start = middle + (opening === closing ? 1 : 2);
  const end = middle < 0 ? -1 : endOf(start);
  if (end < 0) return null;
  const flags = /^[a-zA-Z\d]*/.exec(text.slice(end + 1))?.[0] ?? '';
  return {
    pattern: text.slice(2, middle),
    replacement: text.slice(start, end),
    flags,
    rest: text.slice(end + 1 + flags.length),
  };
}

const resolveEscape = (letter: string): string => ({ n: '\n', t: '\t', r: '\r' })[letter] ?? letter;
const sedPiece = (piece: string): string => (/^&|^\\[\dULEul]/.test(piece) ? HOLE : resolveEscape(piece.slice(1)));
const perlPiece = (piece: string): string => (/^[$@]|^\\[\dULEQul]/.test(piece) ? HOLE : resolveEscape(piece.slice(1)));

function describeInsertion(text: string, isOnePlace: boolean): CommandContent {
  return {
    form: 'command',
    texts: listLiteralPieces(text),
    reach: !isLiteral(text) ? 'any' : isOnePlace ? 'texts' : 'pieces',
  };
}

/**
 * Describes a substitution. A line of the new text that the pattern spells out too was there before, and is left out.
 */
function describeReplacement(pattern: string, text: string): CommandContent {
  const old = unescapePattern(pattern);
  const keepsText =
    listLiteralPieces(text).length === 0 ? isSpacePattern(pattern) : withoutSpace(old) === withoutSpace(text);
  if (keepsText) return RESPACING;
  return { form: 'command', texts: listLiteralPieces(withoutLinesOf([old], text)), reach: 'marked' };
}

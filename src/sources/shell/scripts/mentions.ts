// This file tells from the words around each literal of a script what the script wants with it.
import { isFileName } from './file-names.ts';
import { type Literal, literalOf, type Outline } from './outline.ts';
import { type Group, Parameters, REPLACES, SEEKS, SOUGHT_NAME } from './parameters.ts';

/** A place where a script uses a literal. */
export interface Mention {
  literal: Literal;
  /**
   * - `target`: the path of a write.
   * - `source`: the path of a read.
   * - `sought`: text that the script looks for or compares with, which was there before and may be a person's.
   * - `incidental`: a message, an option or an argument of another program.
   * - `named`: it is only given a name here, and used elsewhere.
   */
  role: 'target' | 'source' | 'sought' | 'incidental' | 'named' | 'other';
  /** The mention's index among the script's mentions. */
  order: number;
  /** The index of the statement that the mention stands in. */
  statement: number;
  /** The innermost call, list or dictionary that the literal stands in. */
  group: Group | undefined;
  /**
   * If the literal is the new text of a replacement, this has the old text, and whether every occurrence is replaced.
   */
  replaces?: { old: Literal; all: boolean };
  /** The literal is the new text for a regular expression, and may refer to what that matched. */
  isTemplate?: boolean;
}

const SEEKS_PATTERN = /(?:^|\.)(?:re\.\w+|compile|RegExp|preg_\w+)$/;
/**
 * These quoted keys mark the text to look for. They are fewer than those of `SOUGHT_NAME`, because a quoted key may
 * also be data, or the old text itself.
 */
const SOUGHT_KEY = /^(?:old|from|search|find|anchor|before)(?:_?[tT]ext|_?[sS]tring)?$/;
const WRITES =
  /(?:^|\.)(?:(?:write|append|output)File(?:Sync)?|createWriteStream|(?:File|IO|Bun)\.write|file_put_contents)$/;
const READS = /(?:^|\.)(?:read\w*|exists\w*|isfile|file_get_contents|stat\w*|foreach|r?glob\w*|listdir|walk)$/;
const INCIDENTAL =
  /(?:^|\.)(?:console\.\w+|std(?:out|err)\.write|require|import|exit|\w*Error|Exception|subprocess\.\w+|system|(?:exec|spawn)\w*|assert[\w.]*|expect|to[A-Z]\w+|(?:en|de)code|join|chdir)$/;
const INCIDENTAL_STATEMENT =
  /(?:^|: |\) |\b(?:or|unless) )(?:assert|raise|throw|die|warn|abort|import|use|require(?!\())\b|^§\d+$/;
const PRINTS = /(?:^|: |\) )(?:print|puts|say|echo)\b(?!.*\bfile ?=)(?! \{?\w+\}? §)/;
export const WRITE_MODE = /^(?:[wax][bt+]*|r[bt]?\+|\+?>>?(?::.*)?)$/;
const MAX_CONTEXT_CHARS = 80;

/**
 * Finds each use of a literal, with its role. `printsToFile` is for a script that runs with its output going into the
 * file, as under `perl -i`.
 */
export function findMentions(outline: Outline, printsToFile: boolean): Mention[] {
  const parameters = new Parameters(outline.code);
  const statements = outline.code.split('\n');
  let order = 0;
  const mentions = statements.flatMap((code, statement) => {
    const incidentalFrom = Math.min(
      ...[INCIDENTAL_STATEMENT, ...(printsToFile ? [] : [PRINTS])].map((words) => words.exec(code)?.index ?? Infinity),
    );
    return findPlaces(code).flatMap((place): Mention[] => {
      const literal = literalOf(outline, place.token);
      if (!literal) return [];
      const mention: Mention = { literal, role: 'other', order: order++, statement, group: place.group };
      mention.role = decideRole(place, outline, parameters) ?? (place.at >= incidentalFrom ? 'incidental' : 'other');
      return [mention.role === 'other' ? { ...mention, ...findReplacement(place, outline, parameters) } : mention];
    });
  });
  // A function can use a name that is given further down, and then the literal is mentioned nowhere else.
  const used = new Set(mentions.flatMap(({ literal, role }) => (role === 'named' ? [] : literal)));
  const usedNames = new Set(outline.code.match(/\b[A-Za-z_]\w*\b(?! = )/g));
  const isUsedByName = ({ literal, role, statement }: Mention): boolean =>
    role === 'named' && !used.has(literal) && usedNames.has(/^\w+/.exec(statements[statement] ?? '')?.[0] ?? '');
  return mentions.map((mention) => (isUsedByName(mention) ? { ...mention, role: 'other' } : mention));
}

interface Place {
  token: string;
  at: number;
  before: string;
  after: string;
  group: Group | undefined;
  /** The literal's index among the items of its group. */
  item: number;
}

function findPlaces(code: string): Place[] {
  const places: Place[] = [];
  const starts: number[] = [];
  let group: Group | undefined;
  for (const { 0: token, index: at } of `${code}\n`.matchAll(/§\d+|[()[\]{},\n]/g)) {
    const before = code.slice(Math.max(0, at - MAX_CONTEXT_CHARS), at);
    if (token[0] === '§') {
      const after = code.slice(at + token.length, at + MAX_CONTEXT_CHARS);
      places.push({ token, at, before, after, group, item: group?.items.length ?? 0 });
    } else if ('([{'.includes(token)) {
      group = { opener: token, callee: /[\w.!?]*$/.exec(before)?.[0] ?? '', items: [], parent: group, statement: code };
      starts.push(at + 1);
    } else if (group) {
      const item = code.slice(starts.pop(), at).trim();
      if (item) group.items.push(item);
      if (token === ',') starts.push(at + 1);
      else group = group.parent;
    }
  }
  return places;
}

function decideRole(place: Place, outline: Outline, parameters: Parameters): Mention['role'] | undefined {
  const { token, before, after, group, item } = place;
  const { callee = '', items = [] } = group ?? {};
  const isWriteMode = (text: string | undefined): boolean =>
    WRITE_MODE.test(literalOf(outline, text?.replace(/^mode ?= ?/, ''))?.text ?? '');
  if (/^\.write(?:_text|_bytes)?\(/.test(after) || (item === 0 && WRITES.test(callee))) return 'target';
  if (/^\.open\(/.test(after)) return isWriteMode(/§\d+/.exec(after)?.[0]) ? 'target' : 'source';
  if (/(?:^|\.)f?open(?:Sync)?$/.test(callee)) {
    // Perl gives a handle and a mode before the path.
    const pathItem = /^[<>+]/.test(literalOf(outline, items[1])?.text ?? '') ? 2 : 0;
    if (item !== pathItem) return 'incidental';
    return items.slice(1).some(isWriteMode) ? 'target' : 'source';
  }
  if (/^\.(?:read|exists|is_|r?glob|iterdir)/.test(after) || (item === 0 && READS.test(callee))) return 'source';
  if (/\b(?:encoding|newline|errors|end|sep) ?[=:] ?$/.test(before) || READS.test(callee)) return 'incidental';
  if (item > 1 && WRITES.test(callee)) return 'incidental';

  const key = /(§?\w+) ?(?:=>|[=:]) ?$/.exec(before)?.[1];
  const quotedKey = literalOf(outline, key)?.text;
  if (quotedKey === undefined ? SOUGHT_NAME.test(key ?? '') : SOUGHT_KEY.test(quotedKey)) return 'sought';
  if (literalOf(outline, token)?.isPattern || (item === 0 && SEEKS.test(callee))) return 'sought';
  if (/^ not in\b/.test(after) && /^assert\b/.test(before)) return 'incidental';
  if (/^ ?(?:(?:not )?in\b|[=!]=|eq\b|ne\b)/.test(after) || /(?:[=!]=|\b(?:eq|ne)) ?$/.test(before)) return 'sought';
  if (!isFileName(literalOf(outline, token)?.text ?? '') && isSoughtInList(place, parameters)) return 'sought';
  if (/^\w+ = $/.test(before) && !after) return 'named';
  for (let outer = group; outer; outer = outer.parent) {
    if (outer.callee.endsWith('join') && outer !== group) continue;
    if (INCIDENTAL.test(outer.callee)) return 'incidental';
  }
  return undefined;
}

/** Whether a literal stands where a function of the script's own, or a loop over a table, takes the text to look for. */
function isSoughtInList({ token, group, item, before, after }: Place, parameters: Parameters): boolean {
  if (!group) return false;
  if (parameters.isSearched(group) || /\b(?:if|assert)\b[^:]* in [[({][§\d, ]*$/.test(before)) return true;
  const names = parameters.findNames(group);
  if (group.opener === '{') return /^ ?(?::|=>)/.test(after) && parameters.isSought(names?.[0]);
  if (group.items[item] !== token) return false;
  if (names?.some((name) => parameters.isSought(name))) return parameters.isSought(names[item]);
  // With no names to go by, the last text of a row is the new one.
  const isRow = group.callee ? names !== undefined : group.parent !== undefined && !group.parent.callee;
  return isRow && parameters.seeksByName && group.items.slice(item + 1).some((later) => /^§\d+$/.test(later));
}

function findReplacement({ token, group, item }: Place, outline: Outline, parameters: Parameters): Partial<Mention> {
  if (!group) return {};
  const isCall = item === 1 && REPLACES.test(group.callee);
  const names = parameters.findNames(group) ?? [];
  const items = group.opener === '{' ? (group.items[item] ?? '').split(/ ?(?::|=>) ?/) : group.items;
  const call = isCall ? group : parameters.replacementWith(names[items.indexOf(token)]);
  if (!call || !items.includes(token)) return {};
  const old = literalOf(outline, isCall ? items[0] : items[names.indexOf(call.items[0] ?? '')]);
  const isPlain = /(?:replace|replaceAll|str_replace)$/.test(call.callee) || call.items.length === 2;
  if (!old || old.isPattern || !isPlain || SEEKS_PATTERN.test(call.callee)) return { isTemplate: true };
  const isOnce = /\.sub!?$/.test(call.callee) || /^(?:count ?= ?)?1$/.test(call.items[2] ?? '');
  return { replaces: { old, all: !isOnce } };
}

import { type Line, NOT_ASCII } from '../diff/line-table.ts';
import { MAX_IMPORT_CHARS, MAX_IMPORT_WEIGHT } from './thresholds.ts';

const IMPORT =
  /^\s*(?:import\b|from \S+ import\b|#include\b|using [\w.]+;|use [\w:{]+|package \w|(?:\w+ )?"[\w./-]+"\s*$)|\brequire\(/;
const STOCK_WORDS = new Set(
  `and args assert async await bool boolean break case catch class console const context continue ctx data def default
  defer describe elif else end err error errorf except expect export extends false fatal fatalf final finally fmt for from
  func function if in int interface is it len length let log new nil none not null number of ok or pass print private public
  raise range result return self static string struct switch test testing the then this throw true try type undefined value
  var void while with yield`.split(/\s+/),
);

const MAX_STOCK_WORD_CHARS = Math.max(...[...STOCK_WORDS].map((word) => word.length));

/**
 * A line's weight says how unlikely it is that someone else typed it too. It counts the letters in the line's words,
 * stock words aside.
 */
export function weightOf(line: Line): number {
  let { weight } = line;
  if (weight === undefined) {
    weight = 0;
    for (const word of listOwnWords(line)) weight += word.length;
    if (weight > MAX_IMPORT_WEIGHT && isImport(line.text)) weight = MAX_IMPORT_WEIGHT;
    line.weight = weight;
  }
  return weight;
}

export function isImport(text: string): boolean {
  return IMPORT.test(text.slice(0, MAX_IMPORT_CHARS));
}

/** The weight of some lines, each counted once however often it is repeated. */
export function totalWeight(lines: Iterable<Line>): number {
  const seen = new Set<number>();
  let total = 0;
  for (const line of lines) {
    if (!seen.has(line.id)) total += weightOf(line);
    seen.add(line.id);
  }
  return total;
}

/** What is left of a line's weight in an altered form of it. A name that was changed may keep some of its parts. */
export function sharedWeight(line: Line, altered: Line): number {
  const partsOf = (one: Line): string[] => listOwnWords(one).flatMap((word) => word.split(/_|(?<=\p{Ll})(?=\p{Lu})/u));
  const kept = new Set(partsOf(altered));
  return Math.min(weightOf(line), [...new Set(partsOf(line))].filter((part) => kept.has(part)).join('').length);
}

function listOwnWords({ text }: Line): string[] {
  const words = new Set(text.match(NOT_ASCII.test(text) ? /[\p{L}\p{N}_]+/gu : /\w+/g));
  return [...words].filter((word) => word.length > MAX_STOCK_WORD_CHARS || !STOCK_WORDS.has(word.toLowerCase()));
}

import { idsOf, type Line, LineTable, NOT_ASCII } from '../diff/line-table.ts';
import type { EditContent } from '../model/edit.ts';
import { getOrInsert, maxBy, sum } from '../util/collections.ts';
import { splitLines } from '../util/text.ts';
import { weightOf } from './distinctiveness.ts';
import {
  DISTINCTIVE,
  MAX_COMPARED_CHARS,
  MAX_TOKENS_PER_KEPT_TOKEN,
  MIN_KEPT_TOKEN_SHARE,
  MIN_RENAME_SHARE,
} from './thresholds.ts';

/**
 * Returns a score up to 1 when `now` keeps most of the tokens of `old` and is not mostly something else, and otherwise
 * 0.
 */
export function similarity(old: Line, now: Line): number {
  if (!old.hasWords || !now.hasWords) return 0;
  const oldTokens = tokensOf(old);
  const newTokens = tokensOf(now);
  const isEnough = (kept: number): boolean =>
    kept > MIN_KEPT_TOKEN_SHARE * oldTokens.size && kept * MAX_TOKENS_PER_KEPT_TOKEN >= newTokens.size;
  if (!isEnough(Math.min(oldTokens.size, newTokens.size))) return 0;
  let kept = 0;
  for (const token of oldTokens) if (newTokens.has(token)) kept++;
  return isEnough(kept) ? (2 * kept) / (oldTokens.size + newTokens.size + 1) : 0;
}

function tokensOf(line: Line): ReadonlySet<string> {
  line.tokens ??= new Set(
    line.text
      .slice(0, MAX_COMPARED_CHARS)
      .match(NOT_ASCII.test(line.text) ? /[\p{L}\p{N}_$]+|[=<>+*/%&|!?-]+/gu : /[\w$]+|[=<>+*/%&|!?-]+/g),
  );
  return line.tokens;
}

/** The lines that an edit left in its file, context included. The first and last may be only part of a line. */
export function linesLeftBy(content: EditContent): string[] {
  switch (content.form) {
    case 'patch':
      return content.hunks.flatMap(({ lines }) => lines.filter((line) => line[0] !== '-').map((line) => line.slice(1)));
    case 'replace':
      return content.replacements.flatMap(({ newText }) => splitLines(newText));
    case 'write':
      return splitLines(content.text);
    case 'command':
      return content.texts.flatMap(splitLines);
    case 'touch':
      return splitLines(content.newStart ?? '');
    default:
      return [];
  }
}

/** The lines that an edit found in its file. */
export function linesFoundBy(content: EditContent): string[] {
  if (content.form === 'replace') return content.replacements.flatMap(({ oldText }) => splitLines(oldText));
  if (content.form === 'touch') return splitLines(content.oldStart ?? '');
  if (content.form !== 'patch') return [];
  return content.hunks.flatMap(({ lines }) => lines.filter((line) => line[0] !== '+').map((line) => line.slice(1)));
}

/** A text that a file has had. */
export interface Version {
  readonly text: string;
  /**
   * `makeShareTest` caches the normalized text here. Normalizing depends on the file's name, so a version serves only
   * one name.
   */
  normalized?: string;
}

/**
 * Makes a test of whether any of some samples of lines has at least a `share`, by weight, in one of the versions. The
 * test returns null when no sample is distinctive enough to tell.
 */
export function makeShareTest(
  path: string,
  versions: readonly Version[],
): (samples: readonly string[][], share: number) => boolean | null {
  const table = new LineTable(path);
  const holdsAsItIs = ({ text }: Version, line: Line): boolean => text.includes(line.text.trim());
  const holdsNormalized = (version: Version, line: Line): boolean => {
    version.normalized ??= table.normalized(version.text);
    return version.normalized.includes(line.normalized);
  };
  const weighed = new Map<string[], { lines: Line[]; weight: number }>();
  const weigh = (sample: string[]): { lines: Line[]; weight: number } => {
    const lines = new Map<number, Line>();
    for (const text of sample) {
      const line = table.line(text);
      if (weightOf(line) > 0 && !lines.has(line.id)) lines.set(line.id, line);
    }
    return { lines: [...lines.values()], weight: sum(lines.values(), weightOf) };
  };
  return (samples, share) => {
    let answer: boolean | null = null;
    // Enough of the lines often stand in the text unchanged, which spares normalizing a whole file.
    for (const holds of [holdsAsItIs, holdsNormalized]) {
      for (const sample of versions.length ? samples : []) {
        const { lines, weight } = getOrInsert(weighed, sample, () => weigh(sample));
        if (weight < DISTINCTIVE) continue;
        if (versions.some((version) => hasShare(lines, weight, share, (line) => holds(version, line)))) return true;
        answer = false;
      }
    }
    return answer;
  };
}

/** Whether the held lines reach the `share` of `weight`. It stops as soon as the answer is known. */
function hasShare(lines: readonly Line[], weight: number, share: number, isHeld: (line: Line) => boolean): boolean {
  let [found, possible] = [0, weight];
  for (const line of lines) {
    if (isHeld(line)) found += weightOf(line);
    else possible -= weightOf(line);
    if (found / weight >= share || possible / weight < share) break;
  }
  return found / weight >= share;
}

/** Finds the deleted file that `text` most likely came from, and returns its name. */
export function findFormerName(text: string, deleted: ReadonlyMap<string, string>): string | undefined {
  const table = new LineTable('');
  const size = (some: string, within?: Set<number>): number =>
    sum(table.lines(some), (line) => (!within || within.has(line.id) ? 1 + weightOf(line) : 0));
  const ids = new Set(idsOf(table.lines(text)));
  const shares = [...deleted].map(([name, old]) => ({
    name,
    share: size(old, ids) / Math.max(size(old), size(text), 1),
  }));
  const best = maxBy(shares, ({ share }) => share);
  return best && best.share >= MIN_RENAME_SHARE ? best.name : undefined;
}

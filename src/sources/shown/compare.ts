import { matchSequences, UNMATCHED } from '../../diff/patience.ts';
import type { EditContent, FileEdit, Hunk, Strength } from '../../model/edit.ts';
import { groupBy, sum, unique } from '../../util/collections.ts';
import { diffTexts } from '../patch.ts';
import { HOLE, listLiteralPieces } from '../shell/words.ts';
import { isKnown, type KnownText, lacksText } from './known-text.ts';
import { linesIn } from './view.ts';

export type WholeWrite = FileEdit & { content: Extract<EditContent, { form: 'write' }> };

type ComparedWrite = FileEdit & { content: Extract<EditContent, { form: 'write' | 'patch' }> };

/** A shorter line could stand in any command's output, so it does not show that the output came from this file. */
const MIN_DISTINCTIVE_CHARS = 20;
const HAS_WORDS = /[\p{L}\p{N}]/u;

/**
 * Cuts a write of a whole file down to what the agent changed. With the whole earlier text, that is a patch. Otherwise
 * the write lists the lines that it kept, and the parent commit has to stand in for the rest of that text.
 */
export function compareWrite(edit: WholeWrite, known: KnownText): ComparedWrite {
  const { content } = edit;
  if (content.created && (known.isOwn || !isKnown(known))) return edit;
  const written = linesIn(content.text);
  const keys = written.map((line) => line.trim());
  const views = known.parts.filter(({ extent }) => extent !== 'perhaps');

  const inWhole = new Set(known.whole === null ? [] : findLines(linesIn(known.whole), keys));
  const inParts = new Set(views.flatMap(({ lines }) => findLines(lines, keys)).filter((index) => !inWhole.has(index)));
  const doubted = known.parts
    .filter(({ extent }) => extent === 'perhaps')
    .map(({ lines }) => findLines(lines, keys).filter((index) => !inWhole.has(index) && !inParts.has(index)))
    .filter((found) => hasDistinctiveLine(found, keys))
    .flat();
  const isGuess = lacksText(known);
  const back = findDroppedLines(known, keys).filter((index) => !inWhole.has(index));

  if (known.whole !== null && !isGuess && doubted.length + back.length === 0) {
    const hunks = diffTexts(known.isTrimmed ? copyOuterSpace(content.text, known.whole) : known.whole, content.text);
    if (hunks) return { ...edit, content: { form: 'patch', hunks: hunks.map((hunk) => asContext(hunk, inParts)) } };
  }
  const kept = sortUnique([...inWhole, ...inParts, ...back]);
  const compared = {
    ...content,
    created: content.created ? null : content.created,
    ...(kept.length > 0 && { kept }),
    ...(isGuess ? { doubted: [] } : doubted.length > 0 && { doubted: sortUnique(doubted) }),
  };
  return { ...edit, content: compared, strength: strengthOf(edit, known) };
}

/**
 * Does what `compareWrite` does for a command that spells out only pieces of the new text, such as a heredoc with a
 * variable in it. The lines that the agent had been shown are taken out of those pieces. A script loses all such lines
 * only if it repeats most of the file. A script that `removesLines` may be typing a part of the file again, so its
 * pieces lose at least the long lines that stand in the file once.
 */
export function compareCommand(edit: FileEdit, known: KnownText, removesLines: boolean): FileEdit {
  const { content } = edit;
  if (content.form !== 'command' || !isKnown(known)) return edit;
  if (!/^(?:any|pieces)$/.test(content.reach)) {
    // A long file is often written in parts: the first one replaces it, and the others are appended.
    const keys = content.texts.flatMap(linesIn).map((line) => line.trim());
    const bringsBack = edit.strength === 'certain' && known.isOverwritten && findDroppedLines(known, keys).length > 0;
    return bringsBack ? { ...edit, strength: 'likely' } : edit;
  }
  const seen = [linesIn(known.whole ?? ''), ...known.parts.map(({ lines }) => lines)];
  const pieces = content.texts.map((text) => {
    const lines = linesIn(text);
    const keys = lines.map((line) => line.trim());
    return { lines, kept: new Set(seen.flatMap((some) => findLines(some, keys))) };
  });
  const isRewrite = content.reach === 'any';
  const repeatsMost = sum(pieces, ({ kept }) => kept.size) * 2 > Math.max(...seen.map(({ length }) => length));
  const copies = seen.map((lines) => groupBy(lines, (line) => line.trim()));
  const isRetyped = (line: string): boolean =>
    line.trim().length >= MIN_DISTINCTIVE_CHARS && copies.every((some) => (some.get(line.trim())?.length ?? 0) <= 1);
  if (!isRewrite && !repeatsMost) {
    for (const { lines, kept } of pieces)
      for (const index of kept) if (!isRetyped(lines[index] ?? '')) kept.delete(index);
    if (!removesLines || pieces.every(({ kept }) => kept.size === 0)) return edit;
  }
  const texts = pieces.flatMap(({ lines, kept }) =>
    listLiteralPieces(lines.map((line, index) => (kept.has(index) ? HOLE : `${line}\n`)).join('')),
  );
  return { ...edit, content: { ...content, texts }, strength: isRewrite ? strengthOf(edit, known) : edit.strength };
}

/** Returns the indexes of the written lines that the agent had been shown, and then dropped by overwriting the file. */
function findDroppedLines({ whole, lastShown, isOverwritten }: KnownText, written: string[]): number[] {
  if (!isOverwritten || whole === null || lastShown === null) return [];
  const current = linesIn(whole).map((line) => line.trim());
  const left = new Set(
    findLines(
      current,
      lastShown.lines.map((line) => line.trim()),
    ),
  );
  const found = findLines(
    lastShown.lines.filter((_, index) => !left.has(index)),
    written,
  );
  return hasDistinctiveLine(found, written) ? found : [];
}

function hasDistinctiveLine(indexes: number[], lines: string[]): boolean {
  return indexes.some((index) => (lines[index]?.length ?? 0) >= MIN_DISTINCTIVE_CHARS);
}

function strengthOf({ strength }: FileEdit, known: KnownText): Strength {
  return strength === 'certain' && lacksText(known) ? 'likely' : strength;
}

/**
 * Returns the indexes of the written lines that are among those `seen`, even if moved or indented anew. Each seen line
 * is used once. A brace or a blank line counts only in a run with a line that has words.
 */
function findLines(seen: string[], written: string[]): number[] {
  const keys = seen.map((line) => line.trim());
  const sources = matchSequences(keys, written);
  for (const [index, key] of written.entries()) if (!HAS_WORDS.test(key)) sources[index] = UNMATCHED;
  const used = new Set(sources);
  const unused = groupBy(
    [...keys.keys()].filter((source) => !used.has(source)).reverse(),
    (source) => keys[source] ?? '',
  );
  const take = (index: number, source: number | undefined): void => {
    if (source === undefined || used.has(source) || keys[source] !== written[index]) return;
    sources[index] = source;
    used.add(source);
  };
  const open = (): number[] => [...written.keys()].filter((index) => sources[index] === UNMATCHED);
  for (const index of open()) {
    if (HAS_WORDS.test(written[index] ?? '')) take(index, unused.get(written[index] ?? '')?.pop());
  }
  for (const step of [1, -1]) {
    for (const index of step > 0 ? open() : open().reverse()) {
      const neighbour = sources[index - step] ?? UNMATCHED;
      if (neighbour !== UNMATCHED) take(index, neighbour + step);
    }
  }
  return [...written.keys()].filter((index) => sources[index] !== UNMATCHED);
}

/** A client trimmed the earlier text, so the white space around the new text is taken to have been around it too. */
function copyOuterSpace(text: string, earlier: string): string {
  const [start, end] = [text.length - text.trimStart().length, text.trimEnd().length];
  return text.slice(0, start) + earlier.trim() + text.slice(Math.max(start, end));
}

/** Turns the added lines at these indexes of the new text into context. */
function asContext({ start, lines }: Hunk, indexes: Set<number>): Hunk {
  let index = start - 2;
  return { start, lines: lines.map((row) => (row[0] !== '-' && indexes.has(++index) ? ` ${row.slice(1)}` : row)) };
}

function sortUnique(indexes: number[]): number[] {
  return unique(indexes).sort((a, b) => a - b);
}

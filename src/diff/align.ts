import { at, type Line } from './line-table.ts';
import { matchIds, UNMATCHED } from './patience.ts';
import type { TextDiff } from './text-diff.ts';

/** Lines `oldStart` up to `oldEnd` became lines `newStart` up to `newEnd`. Indexes are from 0, ends exclusive. */
export interface Link {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
  /** False when only the layout differs. */
  altered: boolean;
}

/** Lines on both sides that are not linked yet. */
type Unlinked = Omit<Link, 'altered'>;
type Linker = (before: readonly Line[], after: readonly Line[], unlinked: Unlinked) => Link[];

/** Scores how alike two lines are, from 0 for unrelated lines to just below 1. */
export type Similarity = (old: Line, now: Line) => number;

/** A matching line is looked for only this many lines ahead, so that a rewritten file still takes linear time. */
const MAX_LOOKAHEAD_LINES = 40;
// This pattern finds the brackets that decide the order of evaluation. Formatters add and drop the others freely.
const BINDING_BRACKET = /\)\s*(?:\*|&&)|(?:[*/!]|&&)\s*\(/g;

/**
 * Finds which lines of `before` became which lines of `after`, in order, even if their layout or wrapping changed. With
 * `similarity`, altered lines are linked too. The steps run from the surest to the least sure, each on the lines that
 * are still unlinked.
 */
export function align(before: readonly Line[], after: readonly Line[], similarity?: Similarity): Link[] {
  const steps = similarity
    ? [linkEqual, linkRewrapped, linkReordered, linkAltered(similarity), linkPunctuation]
    : [linkEqual, linkRewrapped, linkPunctuation];
  let links: Link[] = [];
  for (const step of steps) {
    const known = links;
    links = [];
    let oldStart = 0;
    let newStart = 0;
    for (const link of [...known, undefined]) {
      const unlinked = {
        oldStart,
        oldEnd: link?.oldStart ?? before.length,
        newStart,
        newEnd: link?.newStart ?? after.length,
      };
      if (unlinked.oldEnd > oldStart && unlinked.newEnd > newStart)
        for (const found of step(before, after, unlinked)) links.push(found);
      if (!link) break;
      links.push(link);
      oldStart = link.oldEnd;
      newStart = link.newEnd;
    }
  }
  return links;
}

/**
 * Maps each line of `after` whose layout is all that changed to the index in `before` of the line that it came from.
 */
export function findReformatted(diff: TextDiff): Map<number, number> {
  const sources = new Map<number, number>();
  for (const [oldStart, oldEnd, newStart, newEnd] of diff.ranges) {
    if (oldStart === oldEnd || newStart === newEnd) continue;
    const [old, now] = [diff.before.slice(oldStart, oldEnd), diff.after.slice(newStart, newEnd)];
    const links = align(old, now).filter((link) => !link.altered);
    // A brace that happens to recur in new code was not reformatted.
    if (!links.some((link) => at(now, link.newStart).hasWords) && links.length < now.length) continue;
    for (const link of links) {
      for (let index = link.newStart; index < link.newEnd; index++) {
        sources.set(newStart + index, oldStart + Math.min(link.oldStart + index - link.newStart, link.oldEnd - 1));
      }
    }
  }
  return sources;
}

/** Whether brackets were moved in a way that changes the meaning, which a line's id does not show. */
export function bindsDifferently(old: Line, now: Line): boolean {
  return old !== now && old.text.match(BINDING_BRACKET)?.length !== now.text.match(BINDING_BRACKET)?.length;
}

export function makeLink(oldStart: number, newStart: number, altered = false): Link {
  return { oldStart, oldEnd: oldStart + 1, newStart, newEnd: newStart + 1, altered };
}

const linkEqual: Linker = (before, after) => {
  const old = selectLinesWithWords(before);
  const now = selectLinesWithWords(after);
  const matches = matchIds(old.ids, now.ids);
  const whole = { oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length };
  const links: Link[] = [];
  for (let position = 0; position < matches.length; position++) {
    const match = matches[position] as number;
    if (match === UNMATCHED) continue;
    const link = makeLink(old.indexes[match] as number, now.indexes[position] as number);
    link.altered = bindsDifferently(at(before, link.oldStart), at(after, link.newStart));
    links.push(extendOverClosers(before, after, link, whole));
  }
  return links;
};

function selectLinesWithWords(lines: readonly Line[]): { indexes: number[]; ids: number[] } {
  const indexes: number[] = [];
  const ids: number[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as Line;
    if (!line.hasWords) continue;
    indexes.push(index);
    ids.push(line.id);
  }
  return { indexes, ids };
}

const linkRewrapped: Linker = (before, after, unlinked) =>
  linkInOrder(unlinked, (oldIndex, newIndex) => {
    const { normalized } = at(before, oldIndex);
    if (!normalized || at(after, newIndex).normalized.charCodeAt(0) !== normalized.charCodeAt(0)) return undefined;
    const link = linkSameText(before, after, { ...unlinked, oldStart: oldIndex, newStart: newIndex });
    return link && { link: extendOverClosers(before, after, link, unlinked), score: 1 };
  });

/**
 * Links lines that have the same words in another order, as when a formatter sorts attributes or keys while it wraps
 * them. The lines count as altered, because a person may have done the sorting.
 */
const linkReordered: Linker = (before, after, unlinked) =>
  linkInOrder(unlinked, (oldIndex, newIndex) => {
    const [old, now] = [at(before, oldIndex), at(after, newIndex)];
    if (!old.hasWords || !now.normalized || old.normalized.slice(0, 1) !== now.normalized.slice(0, 1)) return undefined;
    const link = linkSameWords(before, after, { ...unlinked, oldStart: oldIndex, newStart: newIndex });
    return link && { link: extendOverClosers(before, after, link, unlinked), score: 1 };
  });

const linkAltered =
  (similarity: Similarity): Linker =>
  (before, after, unlinked) =>
    linkInOrder(unlinked, (oldIndex, newIndex) => {
      const score = similarity(at(before, oldIndex), at(after, newIndex));
      // The link is not made if the next old line is more alike, and there are old lines to spare.
      const nextScore =
        oldIndex + 1 < unlinked.oldEnd && score > 0 ? similarity(at(before, oldIndex + 1), at(after, newIndex)) : 0;
      const hasSpare = unlinked.oldEnd - oldIndex > unlinked.newEnd - newIndex;
      return score > 0 && !(hasSpare && nextScore > score)
        ? { link: makeLink(oldIndex, newIndex, true), score }
        : undefined;
    });

/**
 * Links blank lines and brackets. They prove nothing alone, so they have to stand next to another link, or close a
 * block that a link opened.
 */
const linkPunctuation: Linker = (before, after, unlinked) => {
  let { oldStart, oldEnd, newStart, newEnd } = unlinked;
  const isWhole = oldEnd - oldStart === before.length && newEnd - newStart === after.length;
  const head: Link[] = [];
  const tail: Link[] = [];
  const hasRoom = (): boolean => oldStart < oldEnd && newStart < newEnd;
  const takeHead = (): void => {
    while (hasRoom() && at(before, oldStart).id === at(after, newStart).id) head.push(makeLink(oldStart++, newStart++));
  };
  if (unlinked.oldStart > 0 || unlinked.newStart > 0 || isWhole) takeHead();
  if (unlinked.oldEnd < before.length || unlinked.newEnd < after.length || isWhole) {
    while (hasRoom() && at(before, oldEnd - 1).id === at(after, newEnd - 1).id) tail.push(makeLink(--oldEnd, --newEnd));
  }
  while (unlinked.oldStart > 0 && hasRoom()) {
    const [old, now] = [findCloser(before, oldStart, oldEnd), findCloser(after, newStart, newEnd)];
    if (old === undefined || now === undefined || at(before, old).id !== at(after, now).id) break;
    [oldStart, newStart] = [old, now];
    takeHead();
  }
  return [...head, ...tail.reverse()];
};

function linkInOrder(
  unlinked: Unlinked,
  attempt: (oldIndex: number, newIndex: number) => { link: Link; score: number } | undefined,
): Link[] {
  const links: Link[] = [];
  let { oldStart, newStart } = unlinked;
  while (oldStart < unlinked.oldEnd && newStart < unlinked.newEnd) {
    let best: { link: Link; score: number } | undefined;
    // The first link is looked for further ahead, because nothing shows yet where the old text starts.
    const end = Math.min(unlinked.newEnd, newStart + (links.length ? MAX_LOOKAHEAD_LINES : 3 * MAX_LOOKAHEAD_LINES));
    for (let index = newStart; index < end && best?.score !== 1; index++) {
      const found = attempt(oldStart, index);
      if (found && found.score > (best?.score ?? 0)) best = found;
    }
    if (best) links.push(best.link);
    oldStart = best?.link.oldEnd ?? oldStart + 1;
    newStart = best?.link.newEnd ?? newStart;
  }
  return links;
}

/** Links the fewest lines from the start of each side that hold the same text, if that text has a word in it. */
function linkSameText(before: readonly Line[], after: readonly Line[], unlinked: Unlinked): Link | undefined {
  let oldEnd = unlinked.oldStart + 1;
  let newEnd = unlinked.newStart + 1;
  let old = at(before, unlinked.oldStart).normalized;
  let now = at(after, unlinked.newStart).normalized;
  while (old || now) {
    if (!old && oldEnd < unlinked.oldEnd) old = at(before, oldEnd++).normalized;
    else if (!now && newEnd < unlinked.newEnd) now = at(after, newEnd++).normalized;
    else if (now && old.startsWith(now)) [old, now] = [old.slice(now.length), ''];
    else if (old && now.startsWith(old)) [old, now] = ['', now.slice(old.length)];
    else return undefined;
  }
  const hasWord = before.slice(unlinked.oldStart, oldEnd).some((line) => line.hasWords);
  return hasWord
    ? { oldStart: unlinked.oldStart, oldEnd, newStart: unlinked.newStart, newEnd, altered: false }
    : undefined;
}

/**
 * Links one line from the start of one side to several from the other, if they hold the same words in another order.
 */
function linkSameWords(before: readonly Line[], after: readonly Line[], unlinked: Unlinked): Link | undefined {
  const { oldStart, newStart } = unlinked;
  const [oldLength, newLength] = [at(before, oldStart).normalized.length, at(after, newStart).normalized.length];
  const endAtLength = (lines: readonly Line[], start: number, end: number): number | undefined => {
    let left = Math.max(oldLength, newLength);
    let index = start;
    while (left > 0 && index < Math.min(end, start + MAX_LOOKAHEAD_LINES)) left -= at(lines, index++).normalized.length;
    return left === 0 ? index : undefined;
  };
  const [oldEnd, newEnd] = [
    endAtLength(before, oldStart, unlinked.oldEnd),
    endAtLength(after, newStart, unlinked.newEnd),
  ];
  if (oldLength === newLength || oldEnd === undefined || newEnd === undefined) return undefined;
  const sortedWords = (lines: readonly Line[]): string =>
    lines
      .flatMap(({ text }) => text.match(/[\w\x80-\uffff]+/g) ?? [])
      .sort()
      .join(' ');
  const isSame = sortedWords(before.slice(oldStart, oldEnd)) === sortedWords(after.slice(newStart, newEnd));
  return isSame ? { oldStart, oldEnd, newStart, newEnd, altered: true } : undefined;
}

/** Extends a link over the lines that hold only a closing parenthesis, which wrapping leaves behind on one side. */
function extendOverClosers(
  before: readonly Line[],
  after: readonly Line[],
  link: Link,
  limit: Pick<Unlinked, 'oldEnd' | 'newEnd'>,
): Link {
  const isCloser = (line: Line | undefined): boolean => line?.normalized === '' && line.text.includes(')');
  if (!isCloser(before[link.oldEnd]) && !isCloser(after[link.newEnd])) return link;
  const open = (lines: readonly Line[], start: number, end: number): number =>
    lines.slice(start, end).reduce((depth, line) => depth + countDepthChange(line, /[()]/g), 0);
  const excess = (): number => open(after, link.newStart, link.newEnd) - open(before, link.oldStart, link.oldEnd);
  while (link.newEnd < limit.newEnd && isCloser(after[link.newEnd]) && excess() > 0) link.newEnd++;
  while (link.oldEnd < limit.oldEnd && isCloser(before[link.oldEnd]) && excess() < 0) link.oldEnd++;
  return link;
}

/** Returns the index of the line that closes the block which is open at `start`, unless that line has words too. */
function findCloser(lines: readonly Line[], start: number, end: number): number | undefined {
  let depth = 0;
  for (let index = start; index < end; index++) {
    depth += countDepthChange(at(lines, index), /[()[\]{}]/g);
    if (depth < 0) return at(lines, index).hasWords ? undefined : index;
  }
  return undefined;
}

function countDepthChange(line: Line, brackets: RegExp): number {
  return (line.text.match(brackets) ?? []).reduce((depth, bracket) => depth + ('([{'.includes(bracket) ? 1 : -1), 0);
}

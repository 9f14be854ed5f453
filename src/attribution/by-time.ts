import { at, type LineTable } from '../diff/line-table.ts';
import type { TextDiff } from '../diff/text-diff.ts';
import type { Edit } from '../model/edit.ts';
import type { Candidate, Change, EditMatches, LineMatch } from './change.ts';
import { isFiltered } from './filtered.ts';
import { findMarkedLines } from './marks.ts';
import { MIN_FRAGMENT_CHARS, SAVED_LATER_MS } from './thresholds.ts';

/**
 * Gives the lines that no edit's text explained to `edits`, which were assigned to the change by time and come oldest
 * first.
 */
export function matchByTime(
  change: Change,
  diff: TextDiff,
  reformatted: ReadonlyMap<number, number>,
  edits: readonly Candidate[],
  matches: EditMatches,
  table: LineTable,
): void {
  const { added, removed } = matches;
  const reformattedFrom = new Set(reformatted.values());
  const { ranges } = diff;
  const lastCall = Math.max(edits.at(-1)?.time ?? 0, matches.latest?.edit.time ?? 0);
  const isSavedLater = change.modified !== null && change.modified > lastCall + SAVED_LATER_MS;

  for (const edit of edits.toReversed()) {
    const { content } = edit;
    const match = makeMatchByTime(edit, isSavedLater && !isFiltered(edit));
    const reach = content.form === 'command' ? content.reach : 'any';
    const marked = findMarkedLines(edit, edits, diff, matches, table);
    // Lines that the log spells out are the edit's, however much later the file was saved.
    const fragment = content.form === 'touch' ? table.normalized(content.newStart ?? '') : '';
    const spelledMatch = fragment && makeMatchByTime(edit, false);
    const removesLines = content.form === 'command' && reach !== 'layout' && content.texts.length === 0;
    const sizeBefore = added.size + removed.size;
    const matchAdded = (index: number): boolean => {
      const earlier = added.get(index);
      // A line that looked like a person's alteration may have been altered by this edit.
      if (earlier && !(earlier.actor === 'mixed' && earlier.edit.time <= edit.time)) return false;
      const { normalized } = at(diff.after, index);
      matches.editRows.delete(index);
      added.set(
        index,
        spelledMatch && normalized.length >= MIN_FRAGMENT_CHARS && fragment.includes(normalized)
          ? spelledMatch
          : lineMatch,
      );
      return true;
    };
    const onlyMoves =
      content.form === 'copy' && content.moved && (change.renamesFile || (edit.isRename && !change.before));
    // For a file that git does not know, there is no earlier text to show which lines a partial edit changed.
    const isVague = change.kind === 'unversioned' && !edit.replacesWholeFile && content.form === 'touch';
    const lineMatch: LineMatch = isVague ? { ...match, actor: 'unknown' } : match;
    if (reach === 'any' && !onlyMoves) {
      if (content.form !== 'delete') for (const index of diff.after.keys()) matchAdded(index);
      for (const index of diff.before.keys()) if (!removed.has(index)) removed.set(index, match);
    }
    for (const [oldStart, oldEnd, newStart, newEnd] of reach === 'any' ? [] : ranges) {
      let rewrote = removesLines && newStart === newEnd;
      if (reach === 'end' && newEnd === diff.after.length)
        for (let index = newStart; index < newEnd; index++) matchAdded(index);
      for (let index = newStart; index < newEnd; index++) {
        if (marked.has(index) || (reach === 'layout' && reformatted.has(index))) rewrote = matchAdded(index) || rewrote;
      }
      for (let index = oldStart; rewrote && index < oldEnd; index++) {
        if (!removed.has(index) && (reach !== 'layout' || reformattedFrom.has(index))) removed.set(index, match);
      }
    }
    if (reach !== 'any' && added.size + removed.size === sizeBefore) continue;
    if (!matches.usage.has(edit)) matches.usage.set(edit, { whole: true, lines: new Map() });
    if (edit.time >= (matches.latest?.edit.time ?? 0)) matches.latest = match;
    matches.personMayBeLast =
      !onlyMoves &&
      ranges.some(([, , start, end]) => diff.after.slice(start, end).some((_, step) => !added.has(start + step)));
  }
}

/** A command shows only the text that it wrote, so the lines which that text replaced are given to it as a guess. */
export function matchReplacedLines({ added, removed, usage }: EditMatches, diff: TextDiff): void {
  if (![...usage.keys()].some(({ content }) => content.form === 'command')) return;
  const { after, ranges } = diff;
  for (const [oldStart, oldEnd, newStart, newEnd] of ranges) {
    const match = added.get(newStart);
    const fillsRange =
      newEnd > newStart && after.slice(newStart, newEnd).every((_, step) => added.get(newStart + step) === match);
    if (!fillsRange || match?.edit.content.form !== 'command') continue;
    const guess: LineMatch = { ...match, confidence: 'likely', basis: 'command' };
    for (let index = oldStart; index < oldEnd; index++) if (!removed.has(index)) removed.set(index, guess);
  }
}

function makeMatchByTime(edit: Edit, isSavedLater: boolean): LineMatch {
  const basis = edit.content.form === 'touch' ? 'time' : 'command';
  if (edit.strength === 'unknown') return { actor: 'unknown', confidence: 'likely', basis, edit };
  if (isSavedLater && basis === 'time') return { actor: 'unknown', confidence: 'likely', basis: 'saved-later', edit };
  // A deletion is certain if the recorder saw the file disappear during a command that names the file.
  const isSeen = edit.content.form === 'delete' && edit.strength === 'certain' && !edit.lacksResult;
  return { actor: 'claude', confidence: isSeen ? 'certain' : 'likely', basis, edit };
}

import { at } from '../diff/line-table.ts';
import type { TextDiff } from '../diff/text-diff.ts';
import type { Edit } from '../model/edit.ts';
import type { Change, EditMatches } from './change.ts';
import { asPatchesShowIt } from './content/replay.ts';

/**
 * Finds the edits that may have been rejected, and whose lines are in the change only in altered form. Such lines prove
 * nothing, because a person who rejects an edit often goes on to type something like it.
 */
export function findUnprovenEdits({ added }: EditMatches): Set<Edit> {
  const doubted = [...added.values()].filter(({ edit }) => edit.lacksResult);
  const proven = new Set(doubted.filter(({ actor }) => actor !== 'mixed').map(({ edit }) => edit));
  return new Set(doubted.map(({ edit }) => edit).filter((edit) => !proven.has(edit)));
}

/**
 * Marks lines with secrets as guesses. The store keeps no secrets, so it cannot show that the edit wrote the secret
 * that the line has now.
 */
export function doubtRedactedLines(diff: TextDiff, { added }: EditMatches, secretLines: ReadonlySet<string>): void {
  if (secretLines.size === 0) return;
  for (const [index, match] of added) {
    const holdsSecret = match.actor === 'claude' && secretLines.has(at(diff.after, index).text);
    if (holdsSecret) added.set(index, { ...match, confidence: 'likely', basis: 'redacted' });
  }
}

/**
 * Marks doubtful lines of an overwrite as guesses. An agent that was shown a file and wrote it again may have copied
 * any line from the part that was not recorded.
 */
export function doubtOverwrites({ added, editRows }: EditMatches): void {
  for (const [index, match] of added) {
    const { content, strength } = match.edit;
    if (content.form !== 'write' || !content.doubted || match.actor !== 'claude') continue;
    if (strength === 'likely' || content.doubted.includes(editRows.get(index)?.row ?? -1))
      added.set(index, { ...match, confidence: 'likely', basis: 'overwritten' });
  }
}

/**
 * Marks a change of layout as unknown if an edit may have made it unseen. Writing a whole file can change every line
 * ending and tab. A smaller edit can move a byte order mark, and even out mixed endings. Patches show none of this.
 */
export function doubtHiddenLayout(
  { before }: Change,
  diff: TextDiff,
  { added, removed, usage }: EditMatches,
  reformatted: ReadonlyMap<number, number>,
): void {
  if (reformatted.size === 0) return;
  const isFragile = before.startsWith('\uFEFF') || (before.includes('\r\n') && /(?<!\r)\n/.test(before));
  const edit = [...usage.keys()].find((one) => one.replacesWholeFile || (isFragile && one.mayEvenOutLineEndings));
  if (!edit) return;
  const match = { actor: 'unknown', confidence: 'likely', basis: 'hidden-layout', edit } as const;
  for (const [index, source] of reformatted) {
    const isHidden = asPatchesShowIt(at(diff.before, source).text) === asPatchesShowIt(at(diff.after, index).text);
    if (isHidden && !added.has(index)) added.set(index, match);
    if (isHidden && !removed.has(source)) removed.set(source, match);
  }
}

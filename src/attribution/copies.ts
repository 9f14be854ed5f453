import { LineTable } from '../diff/line-table.ts';
import type { Verdict } from '../model/verdict.ts';
import { getOrInsert, groupBy, sum } from '../util/collections.ts';
import { weightOf } from './distinctiveness.ts';
import { DISTINCTIVE } from './thresholds.ts';

export interface WrittenLine {
  text: string;
  verdict: Verdict;
}

/** The lines that one change added to a file, or those that it removed. */
export interface LinesOfChange<Item> {
  /** The change's `ChangeInfo.identity`. */
  identity: string;
  lines: readonly Item[];
}

/**
 * Groups each line of one file with its later copies, so that it counts once. `changes` come oldest first. A change
 * holds copies when it is a rebased or cherry-picked twin of an earlier one, or when most of its distinctive lines came
 * from the same edit or author before, as in a squash.
 */
export function groupCopies<Item extends WrittenLine>(changes: readonly LinesOfChange<Item>[]): [Item, ...Item[]][] {
  const groups: [Item, ...Item[]][] = [];
  const table = new LineTable('');
  const identities = new Set<string>();
  const byText = new Map<string, Item[][]>();
  const isRepeated = ({ text, verdict }: Item): boolean =>
    byText.get(text)?.some(([first]) => isSameWriting(verdict, (first as Item).verdict)) ?? false;
  const isSquash = (lines: readonly Item[]): boolean => {
    const isDistinctive = ({ text }: Item): number => Number(weightOf(table.line(text)) >= DISTINCTIVE);
    const repeated = sum(lines.filter(isRepeated), isDistinctive);
    return repeated > 0 && 2 * repeated > sum(lines, isDistinctive);
  };
  for (const { identity, lines } of changes) {
    const holdsCopies = identities.has(identity) || isSquash(lines);
    identities.add(identity);
    for (const [text, same] of groupBy(lines, (line) => line.text)) {
      const earlier = getOrInsert(byText, text, () => []);
      const originals = holdsCopies ? earlier.slice(-same.length) : [];
      for (const [index, line] of same.entries()) {
        const original = originals[index];
        if (original) original.push(line);
        else earlier.push(groups[groups.push([line]) - 1] as Item[]);
      }
    }
  }
  return groups;
}

function isSameWriting(a: Verdict, b: Verdict): boolean {
  return a.edit && b.edit ? a.edit.id === b.edit.id : a.author.email === b.author.email;
}

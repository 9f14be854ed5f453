// A person can save a file while a command runs. So a change that was seen around a command is divided in two: what the
// command's text explains, and the rest.

import { LineTable } from '../../diff/line-table.ts';
import { fitsAround, isMostlyMarks, isShortened, splitAtMarks, withoutSpace } from '../../diff/substitution.ts';
import type { EditContent, Hunk } from '../../model/edit.ts';
import { splitIntoRuns } from '../../util/collections.ts';

/** Two patches that give the whole change when `rest` is applied first. */
export interface DividedChange {
  explained: Hunk[];
  rest: Hunk[];
}

/** How many removed lines on either side of its own place an added line is compared with. */
const MAX_DISTANCE_LINES = 30;

const isContext = (row: string): boolean => row[0] === ' ';

/**
 * Divides the observed hunks of one file. `contents` are what the command's text says that it does to the file at
 * `path`.
 */
export function divideChange(path: string, hunks: Hunk[], contents: EditContent[]): DividedChange {
  const explainRun = makeExplainer(path, contents);
  const divided: DividedChange = { explained: [], rest: [] };
  let shift = 0;
  for (const { start, lines } of hunks) {
    const [explained, rest]: [string[], string[]] = [[], []];
    const restStart = start - shift;
    for (const run of splitIntoRuns(lines, (previous, row) => isContext(previous) === isContext(row))) {
      const own = isContext(run[0]) ? null : explainRun(run);
      for (const [index, row] of run.entries()) {
        const context = ` ${row.slice(1)}`;
        if (!own) {
          explained.push(row);
          rest.push(row);
        } else if (own.has(index)) {
          explained.push(row);
          if (row[0] === '-') rest.push(context);
          shift += row[0] === '+' ? 1 : -1;
        } else {
          rest.push(row);
          if (row[0] === '+') explained.push(context);
        }
      }
    }
    if (!explained.every(isContext)) divided.explained.push({ start, lines: explained });
    if (!rest.every(isContext)) divided.rest.push({ start: restStart, lines: rest });
  }
  return divided;
}

/** Returns a function that gives the indexes of the explained rows in a run of changed ones. */
function makeExplainer(path: string, contents: EditContent[]): (run: string[]) => Set<number> {
  const table = new LineTable(path);
  const linesOf = (texts: string[]): string[] => texts.flatMap((text) => text.split('\n')).map(withoutSpace);
  const commands = contents.filter((content) => content.form === 'command');
  const replacements = contents.flatMap((content) => (content.form === 'replace' ? content.replacements : []));
  const writes = contents.flatMap((content) => (content.form === 'write' ? content.text : []));
  const newTexts = replacements.map(({ newText }) => newText);
  const spelled = new Set(linesOf([...writes, ...newTexts, ...commands.flatMap(({ texts }) => texts)]));
  const sought = new Set(linesOf(replacements.map(({ oldText }) => oldText)));
  const marks = linesOf([...newTexts, ...commands.flatMap(({ texts, reach }) => (reach === 'texts' ? [] : texts))]);
  const has = (reach: string, isBare = false): boolean =>
    commands.some((command) => command.reach === reach && (!isBare || command.texts.length === 0));
  const fillsTemplates = has('pieces') || has('any') || has('end');
  const shortens = has('marked', true) || newTexts.includes('');
  const removes = writes.length > 0 || has('texts', true) || shortens;

  return (run) => {
    const texts = run.map((row) => withoutSpace(row.slice(1)));
    const textAt = (index: number): string => texts[index] ?? '';
    const indexesOf = (sign: string): number[] => [...run.keys()].filter((index) => run[index]?.[0] === sign);
    const [added, removed] = [indexesOf('+'), indexesOf('-')];
    const joined = (some: number[]): string => table.normalized(some.map((index) => run[index]?.slice(1)).join(''));
    if (has('layout') && joined(added) === joined(removed)) return new Set(run.keys());

    const own = new Set<number>();
    const hasWords = (index: number): boolean => /[\w\x80-\uffff]/.test(textAt(index));
    for (const [place, index] of added.entries()) {
      const text = textAt(index);
      const parts = splitAtMarks(text, marks);
      const source = removed
        .slice(Math.max(0, place - MAX_DISTANCE_LINES), place + MAX_DISTANCE_LINES)
        .find(
          (old) => !own.has(old) && (fitsAround(parts, textAt(old)) || (shortens && isShortened(text, textAt(old)))),
        );
      if (source !== undefined) own.add(source).add(index);
      else if (hasWords(index) && (spelled.has(text) || (fillsTemplates && isMostlyMarks(text, parts)))) own.add(index);
    }
    // A blank line or a bracket goes with the text before it, or at the start with the text after it.
    let neighbour = added.find(hasWords);
    for (const index of added) {
      if (hasWords(index)) neighbour = index;
      else if (spelled.has(textAt(index)) && (neighbour === undefined || own.has(neighbour))) own.add(index);
    }
    const replacesRun = added.length ? added.every((index) => own.has(index)) : removes;
    for (const index of removed) if (replacesRun || writes.length || sought.has(textAt(index))) own.add(index);
    return own;
  };
}

import { chunks, maxBy, sum } from '../../util/collections.ts';
import { shortNames } from '../review/short-names.ts';
import { truncate } from '../text.ts';
import { type Colour, paint, type Screen } from './screen.ts';
import { widthOf } from './width.ts';

export interface Column {
  title: string;
  align?: 'right';
  /** Which end of a cell to keep when the table is too wide. Columns without it shrink last. */
  keep?: 'start' | 'end';
  /** Its cells are paths, cut so that they can be told apart, and left twice as wide as other columns that shrink. */
  holdsPaths?: boolean;
}

/** Printable text on one line. */
export type Cell = string | { text: string; colour: Colour | null };

const MIN_COLUMN_WIDTH = 8;
/** The time that cli-table3 takes grows with the square of a table's length. */
const CHUNK_ROWS = 50;

const textOf = (cell: Cell | undefined): string =>
  (typeof cell === 'object' ? cell.text : (cell ?? '')).replaceAll('\t', ' ');
const colourOf = (cell: Cell | undefined): Colour | null => (typeof cell === 'object' ? cell.colour : null);

/** A boxed table that fits the screen, as lines. */
export function table(screen: Screen, columns: Column[], rows: Cell[][]): string[] {
  // Most commands draw no table, and should not wait for the library to load.
  const Table = require('cli-table3') as typeof import('cli-table3');
  const widths = fitWidths(screen, columns, rows);
  const fitted = columns.map(({ keep, holdsPaths }, index) => {
    const [texts, width] = [rows.map((row) => textOf(row[index])), widths[index] ?? 0];
    return (holdsPaths ? shortNames(texts, width) : texts).map((text) => fitText(text, width, keep));
  });
  const painted = rows.map((row, number) =>
    fitted.map((texts, index) => paint(screen, colourOf(row[index]), texts[number] ?? '')),
  );
  const draw = (chunk: string[][]): string[] => {
    const drawn = new Table({
      head: columns.map(({ title, keep }, index) => paint(screen, 'bold', fitText(title, widths[index] ?? 0, keep))),
      colWidths: widths.map((width) => width + 2),
      colAligns: columns.map(({ align }) => align ?? 'left'),
      style: { head: [], border: [], compact: true },
    });
    drawn.push(...chunk);
    return drawn.toString().split('\n');
  };
  // Each further chunk goes above the last rule, without its own three lines of heading.
  const [first = [], ...others] = chunks(painted, CHUNK_ROWS);
  const frame = draw(first);
  return [...frame.slice(0, -1), ...others.flatMap((chunk) => draw(chunk).slice(3, -1)), ...frame.slice(-1)];
}

/** The mark of a guess outlasts any cut, which it would not if cli-table3 did the cutting. */
function fitText(text: string, width: number, keep: Column['keep']): string {
  return keep !== 'end' && text.endsWith('?')
    ? `${truncate(text.slice(0, -1), width - 1)}?`
    : truncate(text, width, keep);
}

export function fitWidths(screen: Screen, columns: Column[], rows: Cell[][]): number[] {
  const sized = columns.map((column, index) => ({
    shrinks: Boolean(column.keep),
    holdsPaths: Boolean(column.holdsPaths),
    width: rows.reduce((most, row) => Math.max(most, widthOf(textOf(row[index]))), widthOf(column.title)),
  }));
  const borders = 3 * columns.length + 1;
  for (let excess = sum(sized, ({ width }) => width) + borders - screen.width; excess > 0; excess--) {
    const wide = sized.filter(({ width }) => width > MIN_COLUMN_WIDTH);
    const willing = wide.filter(({ shrinks }) => shrinks);
    const widest = maxBy(willing.length ? willing : wide, ({ width, holdsPaths }) => (holdsPaths ? width / 2 : width));
    if (!widest) break;
    widest.width--;
  }
  return sized.map(({ width }) => width);
}

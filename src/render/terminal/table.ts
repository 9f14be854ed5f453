import { maxBy, sum } from '../../util/collections.ts';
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

const textOf = (cell: Cell | undefined): string => (typeof cell === 'object' ? cell.text : (cell ?? ''));

/** A boxed table that fits the screen, as lines. */
export function table(screen: Screen, columns: Column[], cells: Cell[][]): string[] {
  const widths = fitWidths(screen, columns, cells);
  const paths = columns.findIndex(({ holdsPaths }) => holdsPaths);
  const names =
    paths < 0
      ? []
      : shortNames(
          cells.map((row) => textOf(row[paths])),
          widths[paths] ?? 0,
        );
  const rows = cells.map((row, index) => (typeof row[paths] === 'string' ? row.with(paths, names[index] ?? '') : row));
  const rule = (left: string, middle: string, right: string): string =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const line = (row: Cell[]): string =>
    `│ ${columns.map((column, index) => drawCell(screen, row[index] ?? '', column, widths[index] ?? 0)).join(' │ ')} │`;
  return [
    rule('┌', '┬', '┐'),
    line(columns.map(({ title }) => ({ text: title, colour: 'bold' }))),
    ...(rows.length ? [rule('├', '┼', '┤')] : []),
    ...rows.map(line),
    rule('└', '┴', '┘'),
  ];
}

function drawCell(screen: Screen, cell: Cell, { align, keep }: Column, width: number): string {
  const whole = textOf(cell).replaceAll('\t', ' ');
  // The mark of a guess outlasts any cut.
  let text =
    keep !== 'end' && whole.endsWith('?')
      ? `${truncate(whole.slice(0, -1), width - 1)}?`
      : truncate(whole, width, keep);
  // `truncate` measures characters singly, and a variation selector widens the one before it.
  if (widthOf(text) > width) {
    while (text && widthOf(text) >= width) text = text.slice(0, -1);
    text += '…';
  }
  const padding = ' '.repeat(Math.max(0, width - widthOf(text)));
  const painted = paint(screen, typeof cell === 'object' ? cell.colour : null, text);
  return align === 'right' ? padding + painted : painted + padding;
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

import { maxBy, sum } from '../util/collections.ts';
import { type Colour, paint, type Screen } from './screen.ts';
import { truncate } from './text.ts';
import { widthOf } from './width.ts';

export interface Column {
  title: string;
  align?: 'right';
  /** Which end of a cell to keep when the table is too wide. Columns without it shrink last. */
  keep?: 'start' | 'end';
}

/** Printable text on one line. */
export type Cell = string | { text: string; colour: Colour | null };

const NARROWEST = 8;

const textOf = (cell: Cell | undefined): string => (typeof cell === 'object' ? cell.text : (cell ?? ''));

/** A boxed table that fits the screen, as lines. */
export function table(screen: Screen, columns: Column[], rows: Cell[][]): string[] {
  const Table = require('cli-table3') as typeof import('cli-table3');
  const widths = fitWidths(screen, columns, rows);
  const draw = (cell: Cell, index: number): string => {
    const text = truncate(textOf(cell).replaceAll('\t', ' '), widths[index] ?? 0, columns[index]?.keep);
    return paint(screen, typeof cell === 'object' ? cell.colour : null, text);
  };
  const drawn = new Table({
    head: columns.map((column, index) => draw({ text: column.title, colour: 'bold' }, index)),
    colWidths: widths.map((width) => width + 2),
    colAligns: columns.map((column) => column.align ?? 'left'),
    style: { head: [], border: [] },
  });
  // Each column is one tall cell, because cli-table3 takes quadratic time in the number of cells.
  if (rows.length) drawn.push(columns.map((_, index) => rows.map((row) => draw(row[index] ?? '', index)).join('\n')));
  return drawn.toString().split('\n');
}

function fitWidths(screen: Screen, columns: Column[], rows: Cell[][]): number[] {
  const sized = columns.map((column, index) => ({
    shrinks: Boolean(column.keep),
    width: rows.reduce((most, row) => Math.max(most, widthOf(textOf(row[index]))), widthOf(column.title)),
  }));
  const borders = 3 * columns.length + 1;
  for (let excess = sum(sized, ({ width }) => width) + borders - screen.width; excess > 0; excess--) {
    const wide = sized.filter(({ width }) => width > NARROWEST);
    const willing = wide.filter(({ shrinks }) => shrinks);
    const widest = maxBy(willing.length ? willing : wide, ({ width }) => width);
    if (!widest) break;
    widest.width--;
  }
  return sized.map(({ width }) => width);
}

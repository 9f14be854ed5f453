import { chunks, maxBy, sum } from '../../util/collections.ts';
import { shortenPaths } from '../review/short-names.ts';
import { truncate, wrap } from '../text.ts';
import { type Colour, paint, type Screen } from './screen.ts';
import { measureWidest } from './width.ts';

export interface Column {
  /** In a right-aligned column the title is wrapped, so that the column stays narrow. */
  title: string;
  align?: 'right';
  /** Which end of a cell to keep when the table is too wide. Columns without it shrink last. */
  keep?: 'start' | 'end';
  /**
   * Whether the cells are paths. They are cut so that they can be told apart, and the column stays twice as wide as
   * others that shrink.
   */
  holdsPaths?: boolean;
}

/** A cell holds printable text on one line. */
export type Cell = string | { text: string; colour: Colour | null };

const MIN_COLUMN_WIDTH = 8;
const MIN_PATH_WIDTH = 24;
/**
 * A table is drawn in chunks of this many rows, because cli-table3's time grows with the square of a table's length.
 */
const CHUNK_ROWS = 50;

const textOf = (cell: Cell | undefined): string =>
  (typeof cell === 'object' ? cell.text : (cell ?? '')).replaceAll('\t', ' ');
const colourOf = (cell: Cell | undefined): Colour | null => (typeof cell === 'object' ? cell.colour : null);

/** Renders a boxed table that fits the screen. */
export function renderTable(screen: Screen, columns: Column[], rows: Cell[][]): string[] {
  // Most commands draw no table, and should not wait for the library to load.
  const Table = require('cli-table3') as typeof import('cli-table3');
  const widths = fitWidths(screen, columns, rows);
  const fitted = columns.map(({ keep, holdsPaths }, index) => {
    const [texts, width] = [rows.map((row) => textOf(row[index])), widths[index] ?? 0];
    return (holdsPaths ? shortenPaths(texts, width) : texts).map((text) => truncate(text, width, keep));
  });
  const painted = rows.map((row, number) =>
    fitted.map((texts, index) => paint(screen, colourOf(row[index]), texts[number] ?? '')),
  );
  const titles = columns.map((column, index) => splitTitle(column).map((line) => truncate(line, widths[index] ?? 0)));
  const draw = (chunk: string[][]): string[] => {
    const drawn = new Table({
      head: titles.map((lines) => lines.map((line) => paint(screen, 'bold', line)).join('\n')),
      colWidths: widths.map((width) => width + 2),
      colAligns: columns.map(({ align }) => align ?? 'left'),
      style: { head: [], border: [], compact: true },
    });
    drawn.push(...chunk);
    return drawn.toString().split('\n');
  };
  // The rows of the later chunks go inside the first chunk's frame, without their own headings and borders.
  const headHeight = 2 + Math.max(...titles.map(({ length }) => length));
  const [first = [], ...others] = chunks(painted, CHUNK_ROWS);
  const frame = draw(first);
  return [...frame.slice(0, -1), ...others.flatMap((chunk) => draw(chunk).slice(headHeight, -1)), ...frame.slice(-1)];
}

function splitTitle({ title, align }: Column): string[] {
  return align ? wrap(title.replace('-', '- '), MIN_COLUMN_WIDTH) : [title];
}

/** Whether the paths in a table would be cut too short to be of use. */
export function cutsPaths(screen: Screen, columns: Column[], rows: Cell[][]): boolean {
  const index = columns.findIndex(({ holdsPaths }) => holdsPaths);
  const longest = measureWidest(rows.map((row) => textOf(row[index])));
  return (fitWidths(screen, columns, rows)[index] ?? 0) < Math.min(MIN_PATH_WIDTH, longest);
}

/** Returns the width that a column needs for its title and these texts. */
export function measureColumn(column: Column, texts: string[]): number {
  return measureWidest([...splitTitle(column), ...texts]);
}

function fitWidths(screen: Screen, columns: Column[], rows: Cell[][]): number[] {
  const sized = columns.map((column, index) => ({
    shrinks: Boolean(column.keep),
    holdsPaths: Boolean(column.holdsPaths),
    width: measureColumn(
      column,
      rows.map((row) => textOf(row[index])),
    ),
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

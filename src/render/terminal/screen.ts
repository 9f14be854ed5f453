import { styleText } from 'node:util';
import { joinParts, wrap } from '../text.ts';
import { widthOf } from './width.ts';

/** Where text is going. Renderers take one, and never look at the process themselves. */
export interface Screen {
  /** How many columns the text has to fit into. */
  width: number;
  /** Whether the text goes to a terminal. A pipe gets lines of code whole. */
  terminal: boolean;
  colour: boolean;
  /** The folder that is shown as `~`. */
  home: string;
}

/** Makes a screen for text that goes to another program, with no colour and with paths in full. */
export function plainScreen(width: number): Screen {
  return { width, terminal: false, colour: false, home: '~' };
}

type Hue = 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan';
export type Colour = 'bold' | 'dim' | Hue | `${Hue}Bright`;

/** Colours text that is already printable, cut and padded. */
export function paint(screen: Screen, colour: Colour | null, text: string): string {
  return screen.colour && colour && text ? styleText(colour, text, { validateStream: false }) : text;
}

/** Wraps and colours each text, and skips those that are empty, false or null. */
export function renderParagraphs(screen: Screen, colour: Colour | null, texts: (string | false | null)[]): string[] {
  return texts.flatMap((text) => (text ? wrap(text, screen.width) : [])).map((line) => paint(screen, colour, line));
}

/**
 * Joins the facts into the heading of an answer, and skips the false ones. `shares` starts a new line unless everything
 * fits on one.
 */
export function renderHeading(screen: Screen, facts: (string | false)[], shares = ''): string[] {
  const parts = [joinParts(' · ', ...facts), shares].filter(Boolean);
  const lines = widthOf(parts.join(' · ')) <= screen.width ? [parts.join(' · ')] : parts;
  const broken = lines.flatMap((line) => wrap(line.split(/(?<= ·) /), screen.width));
  return renderParagraphs(screen, 'bold', broken);
}

/** The width of the column of labels that `addLabel` makes by default. */
export const LABEL_WIDTH = 10;

/** Puts a label before the first of some rows, and indents the others as far. */
export function addLabel(
  screen: Screen,
  label: string,
  rows: string[],
  colour: Colour = 'dim',
  width = LABEL_WIDTH,
): string[] {
  return rows.map((row, index) => (index ? ' '.repeat(width) : paint(screen, colour, label.padEnd(width))) + row);
}

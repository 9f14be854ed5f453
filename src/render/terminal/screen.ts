/** Where text is going. Renderers take one, and never look at the process themselves. */
export interface Screen {
  /** Columns to fit into. */
  width: number;
  /** False for a pipe, which gets lines of code whole. */
  terminal: boolean;
  colour: boolean;
  /** The folder that is shown as `~`. */
  home: string;
}

/** For text that goes to another program: no colour, and paths in full. */
export function plainScreen(width: number): Screen {
  return { width, terminal: false, colour: false, home: '~' };
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 } as const;

export type Colour = keyof typeof CODES;

/** Colours text that is already printable, cut and padded. */
export function paint(screen: Screen, colour: Colour | null, text: string): string {
  return screen.colour && colour && text ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
}

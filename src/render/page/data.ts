// What the command hands to the page's script. A number typed `…Index` is a place in the list of that name.

/** An actor, with guesses kept apart. */
export const SHADES = ['claude', 'guess', 'mixed', 'unknown', 'bot', 'bot-guess', 'human'] as const;

export type Shade = (typeof SHADES)[number];
export type TextIndex = number;
export type PartyIndex = number;
export type VerdictIndex = number;
export type EditIndex = number;
/** Where a line is in the hunks of its edit. */
export type EditPlace = [hunk: number, row: number];

export interface PageData {
  title: string;
  /** Which commit or working tree it shows, and when. */
  subtitle: string;
  hasPrompts: boolean;
  /** How far the evidence reaches. */
  notes: string[];
  parties: Party[];
  files: PageFile[];
  /** One for each file and folder. A folder's path ends in a slash, and the top's is empty. */
  headlines: { path: string; shares: string; caveats: string }[];
  verdicts: PageVerdict[];
  edits: PageEdit[];
  /** Texts that recur. */
  texts: string[];
}

/** Someone to filter by. */
export interface Party {
  /** Stands in addresses, so it is the same in every page. */
  id: string;
  kind: 'session' | 'person' | 'other';
  name: string;
  /** For a session: its title, or a prompt, or why it has no id. */
  about: string | null;
}

/** The lines of the file at index N are a JSON list in the element `#text-N`, which is parsed only when opened. */
export interface PageFile {
  path: string;
  generated: boolean;
  /** Why there are no lines to show. */
  absence: 'binary' | 'filtered' | 'deleted' | 'secret' | 'large' | null;
  /** Every line, in order. The lines of a run with a place follow each other in their edit too. */
  runs: [lines: number, verdict: VerdictIndex, place?: EditPlace][];
  lastTouched: { who: string; time: number; day: string };
}

export interface PageVerdict {
  shade: Shade;
  party: PartyIndex;
  who: string;
  /** As 2026-12-25 09:58. */
  when: string;
  sentence: TextIndex;
  grounds: TextIndex;
  /** What the lines are for, unless the exchange begins by saying so. */
  purpose: TextIndex | null;
  /** The words that led to the edit, oldest first. */
  exchange: [speaker: string, words: TextIndex][];
  facts: [label: string, value: TextIndex][];
  edit: EditIndex | null;
}

export interface PageEdit {
  command: TextIndex | null;
  /** Each row begins with ' ', '-' or '+'. */
  hunks: string[][];
}

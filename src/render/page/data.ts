// What the command hands to the page's script. A number typed `…Index` is a place in the list of that name.

/** An actor, with guesses at Claude kept apart. */
export const SHADES = ['claude', 'guess', 'mixed', 'unknown', 'bot', 'human'] as const;

export type Shade = (typeof SHADES)[number];
export type TextIndex = number;
export type PartyIndex = number;
export type VerdictIndex = number;
export type EditIndex = number;

export interface PageData {
  title: string;
  /** Which commit or working tree it shows, and when. */
  subtitle: string;
  hasPrompts: boolean;
  /** How far the evidence reaches. */
  notes: string[];
  parties: Party[];
  files: PageFile[];
  verdicts: PageVerdict[];
  edits: PageEdit[];
  /** Texts that recur. */
  texts: string[];
}

/** Someone to filter by. */
export interface Party {
  kind: 'session' | 'person' | 'other';
  name: string;
  /** For a session: its title, or a prompt, or why it has no id. */
  about: string | null;
}

/** The lines of the file at index N are a JSON list in the element `#text-N`, which is parsed only when opened. */
export interface PageFile {
  path: string;
  /** Why there are no lines to show. */
  absence: 'binary' | 'deleted' | 'secret' | 'large' | null;
  /** Every line, in order. */
  runs: [lines: number, verdict: VerdictIndex][];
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
  prompt: TextIndex | null;
  facts: [label: string, value: TextIndex][];
  edit: EditIndex | null;
}

export interface PageEdit {
  task: TextIndex | null;
  command: TextIndex | null;
  /** Each row begins with ' ', '-' or '+'. */
  hunks: string[][];
}

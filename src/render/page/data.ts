// What the command hands to the page's script. A number typed `…Index` is a place in the list of that name.

import type { Reason } from '../../model/reason.ts';
import type { Part } from '../../model/tally.ts';
import type { Conversation } from '../../reasons/exchange.ts';

export type TextIndex = number;
export type AuthorIndex = number;
export type ReasonIndex = number;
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
  authors: Author[];
  files: PageFile[];
  verdicts: PageVerdict[];
  edits: PageEdit[];
  reasons: (Omit<Reason, 'text'> & { text: TextIndex })[];
  /** Texts that recur. One that is missing is empty. */
  texts: string[];
}

/** Someone to filter by. */
export interface Author {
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

export interface PageVerdict extends Part {
  author: AuthorIndex;
  who: string;
  /** As 2026-12-25 09:58. */
  when: string;
  /** The agent's name, for its remarks. */
  agent: string;
  texts: Record<'sentence' | 'grounds' | 'purpose' | 'task' | 'subject' | 'commit' | 'message', TextIndex>;
  conversation: Conversation<ReasonIndex>;
  facts: [label: string, value: TextIndex][];
  edit: EditIndex | null;
}

export interface PageEdit {
  /** The file's name, without its folder. */
  name: string;
  command: TextIndex;
  /** Each row begins with ' ', '-' or '+'. */
  hunks: string[][];
}

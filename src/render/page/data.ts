// The data that the command embeds in the page for its script.
import type { Part } from '../../model/tally.ts';
import type { Story } from '../../reasons/quote.ts';
import type { Exchange } from '../exchange.ts';
import type { Packed } from './packing.ts';

/** Where a line is in the hunks of its edit. */
export type EditPlace = [hunk: number, row: number];

/** The fields from `Packed` hold the list of `PageVerdict`s. */
export interface PageData extends Packed {
  title: string;
  /** Says which commit or working tree the page shows, and when it was written. */
  subtitle: string;
  hasPrompts: boolean;
  /** Sentences that say how far the evidence reaches. */
  notes: string[];
  files: PageFile[];
}

/** A session, a person or a tool that the page can be filtered by. */
export interface Author {
  /** The id appears in URLs, so it is the same in every page. */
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
  /** The runs cover every line, in order. If a run has a place, its lines follow each other in their edit too. */
  runs: [lines: number, verdictIndex: number, place?: EditPlace][];
  lastTouched: { who: string; time: number; day: string };
}

export interface PageVerdict extends Part, Story, Omit<Exchange, 'reasons'> {
  author: Author;
  who: string;
  /** The local time, as in 2026-12-25 09:58. */
  when: string;
  sentence: string;
  grounds: string;
  command: string | null;
  facts: [label: string, value: string][];
}

// What cc-blame-lsp adds to the protocol, for editor plugins. Lines count from 0, and are those of the buffer.
import type { Actor } from '../model/verdict.ts';

/** The client sends these as `initializationOptions`. */
export interface Settings {
  hover?: boolean;
  inlayHints?: boolean;
}

/** Takes `{ textDocument }`, and gives `FileLines`. */
export const LINES = 'cc-blame/lines';
/** Takes `{ textDocument, position }`, and gives `LineDetails` or null. */
export const LINE = 'cc-blame/line';
/** Takes `{ textDocument, position }`, and gives `EditTexts` or null. */
export const EDIT = 'cc-blame/edit';
/** Takes `{ textDocument, position }`, and gives a `Location` for each run of lines by the same session. */
export const SESSION_LINES = 'cc-blame/sessionLines';
/** The server sends this notification, with `{ uri }`, when the client should ask for that document's lines again. */
export const CHANGED = 'cc-blame/changed';

export interface FileLines {
  /** The version of the buffer that the runs describe. */
  version: number;
  runs: Run[];
  /** Each actor's share, and what the evidence lacks. If there are no runs, it says why. */
  summary: string;
}

/** Neighbouring lines with one verdict. */
export interface Run {
  start: number;
  /** The line after the last. */
  end: number;
  actor: Actor;
  /** The author's name, which ends in `?` for a guess. */
  who: string;
  session: string | null;
}

export interface LineDetails extends Omit<Run, 'start' | 'end'> {
  /** Who, when and what for, on one line. */
  note: string;
  /** The text of the hover, in Markdown. */
  hover: string;
  commit: string | null;
  /** The top folder of the file's repository. */
  root: string | null;
  hasEdit: boolean;
  /** The shell command that resumes the session, and the folder to run it in. */
  resume: { command: string; folder: string | null } | null;
}

export interface EditTexts {
  before: string;
  after: string;
  /** The line that was asked about, in `after`. */
  line: number;
}

import type { ReasonKind } from './reason.ts';

/** Whom a result is for. `prompts` says whether they get prompts, agents' words, session titles and commands. */
export type Reader =
  /** The user, in a terminal, an editor or a program of their own. */
  | { kind: 'user'; prompts: boolean }
  /** The user, in a file that may be passed on. */
  | { kind: 'page'; prompts: boolean }
  /** A model that works in these folders. They are absolute, with links resolved. */
  | { kind: 'model'; prompts: boolean; folders: string[] }
  /** Other people, such as the readers of a pull request. */
  | { kind: 'others'; prompts: boolean };

export const USER: Reader = { kind: 'user', prompts: true };

/**
 * What a reader may see of the texts that a query searches, shortens or summarises. The query has to ask before it does
 * so, because a piece of a secret or of a prompt cannot be recognised in the result.
 */
export interface Gate {
  /** The reader may see the words of every session, as the user does. */
  quotesAll: boolean;
  /** False when the reader gets no prompts at all, not even those that teammates have shared. */
  prompts: boolean;
  /** Whether the reader may see an event's own text, one kind of its reasons, or the title of its session. */
  mayQuote: (event: string, part?: ReasonKind | 'title') => boolean;
  /** Whether the reader may see none of a file's text. The path starts at the repository's root, or is absolute. */
  withholds: (path: string) => boolean;
  /** Redacts a commit message, or a teammate's prompt, as far as the reader needs it. */
  redactProse: (text: string) => string;
  /** Redacts all the lines of a file as far as the reader needs it. */
  redactCode: (lines: readonly string[]) => readonly string[];
}

import type { Provenance } from './provenance.ts';

/** This mark stands in stored text for a secret. It never spans lines, and matches any text when lines are compared. */
export const REDACTED = '[redacted]';

export interface Hunk {
  /** Where the hunk starts in the text after the edit, from 1. */
  start: number;
  /** Each line begins with ' ', '-' or '+' and has no newline. Claude Code's patches show leading tabs as spaces. */
  lines: string[];
}

/** What is known of an edit's text, from the most exact form to the least. Newlines are LF. */
export type EditContent =
  /**
   * A patch has whole lines with their context, and no hunks if nothing changed. Here and in a `write`, `copiedFrom`
   * names a temporary file that the agent wrote the text to first.
   */
  | { form: 'patch'; hunks: Hunk[]; copiedFrom?: string }
  /**
   * Only the tool's input is known: pieces of text that were replaced in order. A piece may start and end inside a
   * line.
   */
  | { form: 'replace'; replacements: Replacement[] }
  /**
   * The whole new text is known. `created` is null when the source does not say whether the file was there before.
   * `kept` has the indexes of lines that the agent had been shown there, and `doubted` of those that it may have been
   * shown. With the strength `likely`, `doubted` is empty and stands for every other line.
   */
  | { form: 'write'; text: string; created: boolean | null; kept?: number[]; doubted?: number[]; copiedFrom?: string }
  /**
   * A shell command spelled out `texts`, whose escapes are resolved here. `reach` says which lines it can have changed:
   * - `texts`: only those texts themselves.
   * - `marked`: lines in which one of the texts took the place of other text. With no texts, lines that were reworked.
   * - `pieces`: lines of either kind, in any number of places.
   * - `layout`: only the layout of lines.
   * - `end`: new lines at the file's end.
   * - `any`: any line.
   *
   * If `files` is set, the path is a folder, and the command ran on some of the files below it that fit this pattern,
   * in which `*` is any text.
   */
  | {
      form: 'command';
      texts: string[];
      reach: 'texts' | 'marked' | 'pieces' | 'layout' | 'end' | 'any';
      files?: string;
    }
  /** The file took the content of another. A move comes with a `delete` of the other. */
  | { form: 'copy'; from: string; moved: boolean }
  | { form: 'delete' }
  /** Git threw the file's uncommitted changes away. This authors nothing. */
  | { form: 'restore' }
  /**
   * Only the path and the time are known, with whatever start of the old and the new text a log line kept. `filtered`
   * is never stored.
   */
  | { form: 'touch'; oldStart?: string; newStart?: string; filtered?: true };

/** A line's place in its edit: indexes into `listEditRows(edit.content)`, from 0. */
export interface EditRow {
  hunk: number;
  row: number;
}

export interface Replacement {
  oldText: string;
  newText: string;
  all: boolean;
}

/**
 * How sure it is that the agent made a change that was seen around a shell command, and not a person who saved the file
 * at that moment. No line that the edit explains gets a surer verdict than this.
 */
export type Strength = 'certain' | 'likely' | 'unknown';

export interface FileEdit {
  /**
   * The path is absolute and canonical. A `delete`, `copy` or `restore` may name a folder, and then covers all below
   * it.
   */
  path: string;
  content: EditContent;
  strength: Strength;
}

/** The side effects of the tool that made an edit. Each agent's adapter knows them for its own tools. */
export interface EditTraits {
  /** The tool writes every line of the file anew. */
  replacesWholeFile: boolean;
  /** In a file with mixed line endings, the tool may change the endings of lines that its patch does not show. */
  mayEvenOutLineEndings: boolean;
  /** The agent's log does not say whether a call was allowed and worked, so only the edit's text can show that. */
  lacksResult?: true;
}

/** A stored edit, with what a verdict says about its event. */
export interface Edit extends FileEdit, EditTraits, Provenance {
  /** The id is unique in the store, and ids rise in the order of ingestion. */
  id: number;
  event: string;
  /** The audit log that the edit came from. */
  log: string | null;
}

/**
 * Applies `change` to every text that an edit holds. A hunk is passed as one text, without its signs, so `change` must
 * keep the number of lines.
 */
export function mapTexts(content: EditContent, change: (text: string) => string): EditContent {
  switch (content.form) {
    case 'patch':
      return { ...content, hunks: content.hunks.map((hunk) => mapHunk(hunk, change)) };
    case 'replace':
      return {
        ...content,
        replacements: content.replacements.map(({ oldText, newText, all }) => ({
          oldText: change(oldText),
          newText: change(newText),
          all,
        })),
      };
    case 'write':
      return { ...content, text: change(content.text) };
    case 'command':
      return { ...content, texts: content.texts.map(change) };
    case 'touch':
      return {
        ...content,
        oldStart: content.oldStart && change(content.oldStart),
        newStart: content.newStart && change(content.newStart),
      };
    default:
      return content;
  }
}

function mapHunk(hunk: Hunk, change: (text: string) => string): Hunk {
  const text = hunk.lines.map((line) => line.slice(1)).join('\n');
  const changed = change(text);
  if (changed === text) return hunk;
  return { ...hunk, lines: changed.split('\n').map((line, index) => (hunk.lines[index]?.[0] ?? ' ') + line) };
}

/** Ends the recorder's command, and tells it from other hooks wherever cc-blame was installed at the time. */
export const RECORDER_MARK = '# cc-blame';

/** The words in single quotes, which is how cc-blame writes paths for the shell. */
export function quotedWords(text: string): string[] {
  return (text.match(/(?:'[^']*'|\\')+/g) ?? []).map((word) => word.slice(1, -1).replaceAll("'\\''", "'"));
}

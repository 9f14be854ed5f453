import type { EditContent } from '../model/edit.ts';
import { splitLines } from '../util/text.ts';
import { diffHunks } from './hunks.ts';
import { LineTable } from './line-table.ts';

/** Returns an edit as the hunks of a diff, as far as its text is known. Each row begins with ' ', '-' or '+'. */
export function listEditRows(content: EditContent): string[][] {
  const added = (text: string): string[] => splitLines(text).map((line) => `+${line}`);
  switch (content.form) {
    case 'patch':
      return content.hunks.map((hunk) => hunk.lines);
    case 'replace': {
      const table = new LineTable('');
      const hunks = content.replacements.flatMap(({ oldText, newText }) =>
        diffHunks(table.lines(oldText), table.lines(newText)),
      );
      return hunks.map((hunk) => hunk.rows.map((row) => row.sign + row.line.text));
    }
    case 'write':
      return [added(content.text)];
    case 'command':
      return content.texts.map(added);
    default:
      return [];
  }
}

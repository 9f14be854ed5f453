import type { EditContent } from '../../model/edit.ts';

const SOURCE_AS_STRING = /^([ +-])(\s*)"source": (".*")(,?)$/;

/**
 * Claude Code saves a notebook cell's source as one string, and Jupyter saves it again as a list of lines. This returns
 * a patch as Jupyter would spell it, except for rows whose text `isInFile`. Any other content is returned unchanged.
 */
export function asJupyterSavesIt(content: EditContent, isInFile: (text: string) => boolean): EditContent {
  const isRespelled = (row: string): boolean => SOURCE_AS_STRING.test(row) && !isInFile(row.slice(1));
  if (content.form !== 'patch' || !content.hunks.some(({ lines }) => lines.some(isRespelled))) return content;
  const respell = (row: string): string[] => (isRespelled(row) ? asList(row) : [row]);
  return { ...content, hunks: content.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.flatMap(respell) })) };
}

function asList(row: string): string[] {
  const [, sign, indent, literal = '', comma] = SOURCE_AS_STRING.exec(row) ?? [];
  // Each piece runs up to and including an escaped newline.
  const pieces = literal.slice(1, -1).match(/(?:[^\\]|\\[^n])*\\n|.+/g) ?? [];
  const items = pieces.map((piece, index) => ` "${piece}"${index < pieces.length - 1 ? ',' : ''}`);
  const lines = items.length ? ['"source": [', ...items, `]${comma}`] : [`"source": []${comma}`];
  return lines.map((line) => `${sign}${indent}${line}`);
}

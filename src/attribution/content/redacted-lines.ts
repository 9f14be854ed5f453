import { type Edit, type EditContent, mapTexts, REDACTED } from '../../model/edit.ts';

/** Whether the store took a secret out of this edit's text. */
export function hasSecret({ content }: Edit): boolean {
  let found = false;
  mapTexts(content, (text) => {
    found ||= text.includes(REDACTED);
    return text;
  });
  return found;
}

/**
 * Replaces each redacted line of the content with the file's line that fits around the secret, and adds that line to
 * `used`.
 */
export function fillSecrets(content: EditContent, fileLines: readonly string[], used: Set<string>): EditContent {
  const fill = (line: string): string => {
    if (!line.includes(REDACTED)) return line;
    const pieces = line.split(REDACTED).map((piece) => piece.trim());
    if (!pieces.some((piece) => /\w/.test(piece))) return line;
    const found = fileLines.find((candidate) => fits(candidate.trim(), pieces));
    if (found !== undefined) used.add(found);
    return found ?? line;
  };
  return mapTexts(content, (text) => text.split('\n').map(fill).join('\n'));
}

function fits(line: string, pieces: string[]): boolean {
  let from = 0;
  const inOrder = pieces.every((piece) => {
    const index = line.indexOf(piece, from);
    from = index + piece.length;
    return index >= 0;
  });
  return inOrder && line.startsWith(pieces[0] ?? '') && line.endsWith(pieces.at(-1) ?? '');
}

import { fitsAround } from '../../diff/substitution.ts';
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
    const found = fileLines.find((candidate) => fitsAround(pieces, candidate.trim()));
    if (found !== undefined) used.add(found);
    return found ?? line;
  };
  return mapTexts(content, (text) => text.split('\n').map(fill).join('\n'));
}

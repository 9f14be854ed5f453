import { diffHunks, type PatchHunk } from '../../diff/hunks.ts';
import type { LineTable } from '../../diff/line-table.ts';
import { replaceAsEdit, widenToLines } from '../../diff/replace.ts';
import { CONTEXT_LINES } from '../../diff/unified.ts';
import type { Edit, EditContent, Replacement } from '../../model/edit.ts';
import { MAX_REPLAYED_TEXTS } from '../thresholds.ts';

interface ReplayResult {
  text: string;
  /** One patch for each replacement, in order. */
  patches: PatchHunk[][];
}

/**
 * Plays edits forward from the text before the change. That gives a position and context to the edits that were
 * recorded without any: a subagent's inputs, and a Write whose original is missing. Edits that do not apply are left
 * out of the result.
 */
export function replay(
  before: string,
  edits: readonly Edit[],
  table: LineTable,
  traceless: ReadonlySet<number>,
): Map<Edit, PatchHunk[][]> {
  const located = new Map<Edit, PatchHunk[][]>();
  const last = edits.findLastIndex(
    ({ content }) => content.form === 'replace' || (content.form === 'write' && !content.created),
  );
  if (last < 0) return located;
  const start = asPatchesShowIt(before);
  let texts: string[] = [];
  let lastVisible = start;
  for (const edit of edits.slice(0, last + 1)) {
    // An edit that does not show in the change may have been thrown away, so the text that it left is not tried first.
    const first = edit.content.form === 'replace' && !traceless.has(edit.id) ? [lastVisible] : [];
    for (const text of new Set([...first, ...texts, start])) {
      const result = play(text, edit.content, table);
      if (!result) continue;
      if (result.patches.length) located.set(edit, result.patches);
      texts = [result.text, ...texts.slice(0, MAX_REPLAYED_TEXTS)];
      if (!traceless.has(edit.id)) lastVisible = result.text;
      break;
    }
  }
  return located;
}

/**
 * Spells a text as patches do, so that inputs and patches can be mixed: LF only, no byte order mark, and two spaces for
 * each leading tab. Quotes are made straight, since Claude Code lets straight quotes match curly ones.
 */
export function asPatchesShowIt(text: string): string {
  return text
    .replace(/^\uFEFF|\r(?=\n|$)/g, '')
    .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

function play(text: string, content: EditContent, table: LineTable): ReplayResult | undefined {
  if (content.form === 'write') {
    const written = asPatchesShowIt(content.text);
    return { text: written, patches: content.created ? [] : [diffHunks(table.lines(text), table.lines(written))] };
  }
  const result: ReplayResult = { text, patches: [] };
  if (content.form === 'replace')
    return content.replacements.every((one) => playReplacement(result, one, table)) ? result : undefined;
  if (content.form !== 'patch') return undefined;
  for (const { lines } of content.hunks) {
    const side = (other: string): string =>
      asPatchesShowIt(lines.flatMap((line) => (line[0] === other ? [] : [line.slice(1)])).join('\n'));
    const old = side('+');
    if (!result.text.includes(old)) return undefined;
    result.text = result.text.replace(old, () => side('-'));
  }
  return result;
}

function playReplacement(result: ReplayResult, { oldText, newText, all }: Replacement, table: LineTable): boolean {
  const replaced = replaceAsEdit(result.text, {
    oldText: asPatchesShowIt(oldText),
    newText: asPatchesShowIt(newText),
    all,
  });
  if (!replaced || !(replaced.span || all)) return false;
  const { before, after, firstLine } = widenToLines(replaced, CONTEXT_LINES);
  result.text = replaced.after;
  result.patches.push(diffHunks(table.lines(before), table.lines(after), firstLine));
  return true;
}

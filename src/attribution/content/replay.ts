import { diffHunks, type PatchHunk } from '../../diff/hunks.ts';
import type { LineTable } from '../../diff/line-table.ts';
import type { Edit, EditContent, Replacement } from '../../model/edit.ts';

/** How many of the latest texts an edit is tried on, in case the ones in between were thrown away. */
const TEXTS_KEPT = 8;
const CONTEXT = 3;

interface EditPatch {
  text: string;
  /** One patch for each replacement, in order. */
  patches: PatchHunk[][];
}

/**
 * Plays edits forward from the text before the change. That gives a place and context to those recorded without any:
 * a subagent's inputs, and a Write whose original is missing. Edits that do not apply are left out of the result.
 */
export function replay(
  before: string,
  edits: readonly Edit[],
  table: LineTable,
  traceless: ReadonlySet<number>,
): Map<Edit, PatchHunk[][]> {
  const placed = new Map<Edit, PatchHunk[][]>();
  const last = edits.findLastIndex(
    ({ content }) => content.form === 'replace' || (content.form === 'write' && !content.created),
  );
  if (last < 0) return placed;
  const start = asPatchesShowIt(before);
  let texts: string[] = [];
  let lastTraced = start;
  for (const edit of edits.slice(0, last + 1)) {
    // What has left no trace may have been thrown away, so it gives context only to an edit that needs it.
    const first = edit.content.form === 'replace' && !traceless.has(edit.id) ? [lastTraced] : [];
    for (const text of new Set([...first, ...texts, start])) {
      const step = play(text, edit.content, table);
      if (!step) continue;
      if (step.patches.length) placed.set(edit, step.patches);
      texts = [step.text, ...texts.slice(0, TEXTS_KEPT)];
      if (!traceless.has(edit.id)) lastTraced = step.text;
      break;
    }
  }
  return placed;
}

/**
 * LF only, no byte order mark and two spaces for each leading tab, so that inputs and patches can be mixed. Quotes are
 * straight, since Claude Code finds curly ones by straight ones.
 */
export function asPatchesShowIt(text: string): string {
  return text
    .replace(/^\uFEFF|\r(?=\n|$)/g, '')
    .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

/** The hunks of putting `inserted` for the `length` characters at `index` of `text`, widened to whole lines. */
export function hunksOfSplice(
  text: string,
  index: number,
  length: number,
  inserted: string,
  table: LineTable,
): PatchHunk[] {
  let start = index;
  let end = index + length - 1;
  for (let step = 0; step <= CONTEXT; step++) {
    start = start > 0 ? text.lastIndexOf('\n', start - 1) : -1;
    const next = text.indexOf('\n', end + 1);
    end = next < 0 ? text.length : next;
  }
  const [head, tail] = [text.slice(start + 1, index), text.slice(index + length, end + 1)];
  return diffHunks(
    table.lines(text.slice(start + 1, end + 1)),
    table.lines(head + inserted + tail),
    lineAt(text, start + 1),
  );
}

export function lineAt(text: string, index: number): number {
  let line = 0;
  for (let end = text.indexOf('\n'); end >= 0 && end < index; end = text.indexOf('\n', end + 1)) line++;
  return line;
}

function play(text: string, content: EditContent, table: LineTable): EditPatch | undefined {
  if (content.form === 'write') {
    const written = asPatchesShowIt(content.text);
    return { text: written, patches: content.created ? [] : [diffHunks(table.lines(text), table.lines(written))] };
  }
  const step: EditPatch = { text, patches: [] };
  if (content.form === 'replace')
    return content.replacements.every((one) => playReplacement(step, one, table)) ? step : undefined;
  if (content.form !== 'patch') return undefined;
  for (const { lines } of content.hunks) {
    const side = (other: string): string =>
      asPatchesShowIt(lines.flatMap((line) => (line[0] === other ? [] : [line.slice(1)])).join('\n'));
    const old = side('+');
    if (!step.text.includes(old)) return undefined;
    step.text = step.text.replace(old, () => side('-'));
  }
  return step;
}

function playReplacement(step: EditPatch, replacement: Replacement, table: LineTable): boolean {
  const { text } = step;
  const newText = asPatchesShowIt(replacement.newText);
  let oldText = asPatchesShowIt(replacement.oldText);
  // Claude Code takes the newline too when it deletes text.
  if (newText === '' && !oldText.endsWith('\n') && text.includes(`${oldText}\n`)) oldText += '\n';
  const index = oldText ? text.indexOf(oldText) : -1;
  if (index < 0) return false;
  if (text.includes(oldText, index + oldText.length)) {
    if (!replacement.all) return false;
    step.text = text.split(oldText).join(newText);
    step.patches.push(diffHunks(table.lines(text), table.lines(step.text)));
  } else {
    step.text = text.slice(0, index) + newText + text.slice(index + oldText.length);
    step.patches.push(hunksOfSplice(text, index, oldText.length, newText, table));
  }
  return true;
}

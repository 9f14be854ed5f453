import type { EditContent, Hunk, Replacement } from '../../../model/edit.ts';
import { type Fields, listOf, textOf } from '../../json.ts';
import { applyReplacements, diffTexts, plainText, readPatchHunks, sideOf, textOfLines } from '../../patch.ts';

export interface FileCall {
  input: Fields;
  /** The details of the result. They are empty when the source kept none, or the call did not succeed. */
  details: Fields;
  /** Whether a Write made the file, where something other than `details` says so. */
  created: boolean | null;
}

/**
 * For each tool that writes a file, a function that returns what a call wrote. It returns null for a call in an unknown
 * shape.
 */
export const FILE_TOOLS = new Map<string, (call: FileCall) => EditContent | null>([
  ['Edit', (call) => describeEdit(call, [call.input])],
  ['MultiEdit', (call) => describeEdit(call, listOf(call.input.edits))],
  ['Write', describeWrite],
  ['NotebookEdit', describeNotebookEdit],
]);

/** Returns the replacements that the input of an Edit, or the `edits` of a MultiEdit, ask for. */
export function readReplacements(edits: Fields[]): Replacement[] | null {
  const replacements: Replacement[] = [];
  for (const { old_string, new_string, replace_all } of edits) {
    if (typeof old_string !== 'string' || typeof new_string !== 'string') return null;
    const all = replace_all === true || replace_all === 'true';
    replacements.push({ oldText: plainText(old_string), newText: plainText(new_string), all });
  }
  return replacements.length ? replacements : null;
}

function describeEdit({ details }: FileCall, edits: Fields[]): EditContent | null {
  const proposed = readReplacements(edits);
  const { oldString: old_string, newString: new_string, replaceAll: replace_all } = details;
  const made = readReplacements([{ old_string, new_string, replace_all }]) ?? readReplacements(listOf(details.edits));
  const replacements = made ?? proposed;
  const original = textOf(details.originalFile ?? details.originalFileContents);
  const after = (): string | null => replacements && applyReplacements(plainText(original ?? ''), replacements);
  const hunks = readPatchHunks(details.structuredPatch);
  if (details.userModified === true) {
    const proposedText = (proposed ?? []).map(({ newText }) => newText).join('\n');
    return keepProposedLines(hunks?.length ? hunks : null, proposedText);
  }
  if (replacements?.[0]?.oldText === '' && !original) {
    const text = after();
    if (text !== null) return { form: 'write', text, created: true };
  }
  if (hunks?.length) return { form: 'patch', hunks };
  const text = original === null ? null : after();
  return makePatch(original, text) ?? (replacements && { form: 'replace', replacements });
}

function describeWrite({ input, details, created }: FileCall): EditContent | null {
  const written = textOf(details.content) ?? textOf(input.content);
  const given = readPatchHunks(details.structuredPatch);
  const isNew = details.type === 'create' || (details.type === 'update' ? false : created);
  const original = textOf(details.originalFile);
  if (details.userModified === true) {
    const hunks = given?.length ? given : written === null ? null : diffTexts(original ?? '', written);
    return keepProposedLines(hunks, textOf(input.content) ?? '');
  }
  if (written === null) return given?.length ? { form: 'patch', hunks: given } : null;
  const text = plainText(written);
  if (isNew) return { form: 'write', text, created: true };
  // The client's patch shows a leading tab as two spaces, and so hides a change from one to the other.
  const swapsTabs = original !== null && /^\t/m.test(original) !== /^\t/m.test(text);
  const exact = swapsTabs ? makePatch(original, text) : null;
  if (exact) return exact;
  // The client compares CRLF content with an LF original, and so shows every line as changed.
  if (given?.length) {
    return { form: 'patch', hunks: written.includes('\r\n') ? given.map(dropLineEndingChanges) : given };
  }
  return makePatch(original, text) ?? { form: 'write', text, created: isNew };
}

function describeNotebookEdit({ input, details }: FileCall): EditContent | null {
  const patch = makePatch(textOf(details.original_file), textOf(details.updated_file) || null);
  if (patch) return patch;
  if (input.edit_mode === 'delete') return { form: 'command', texts: [], reach: 'texts' };
  const source = textOf(details.new_source) ?? textOf(input.new_source);
  if (source === null) return null;
  // Claude Code saves a cell's source as one string, and Jupyter as one string a line.
  const lines = source.split(/(?<=\n)/).map((line, i, all) => JSON.stringify(line) + (i < all.length - 1 ? ',' : ''));
  return { form: 'command', texts: [`"source": ${JSON.stringify(source)}`, lines.join('\n')], reach: 'texts' };
}

function makePatch(before: string | null, after: string | null): EditContent | null {
  const hunks = before === null || after === null ? null : diffTexts(before, after);
  return hunks && { form: 'patch', hunks };
}

function dropLineEndingChanges(hunk: Hunk): Hunk {
  const [before, after] = [textOfLines(sideOf(hunk, '-')), textOfLines(sideOf(hunk, '+'))];
  if (before === after) return { start: hunk.start, lines: sideOf(hunk, '+').map((line) => ` ${line}`) };
  return {
    start: hunk.start,
    lines: diffTexts(before, after, { context: hunk.lines.length })?.[0]?.lines ?? hunk.lines,
  };
}

/**
 * The user may have changed the proposal before accepting it, so added lines that the proposal does not explain become
 * context.
 */
export function keepProposedLines(hunks: Hunk[] | null, proposedText: string | null): EditContent {
  const proposed = plainText(proposedText ?? '');
  if (!hunks) return { form: 'command', texts: [proposed], reach: 'texts' };
  const pieces = proposedText === null ? [] : proposed.split('\n').map((line) => line.trim());
  const wholeLines = new Set(pieces);
  const withOwnRows = ({ start, lines }: Hunk): Hunk => {
    const removed = lines.flatMap((row) => (row[0] === '-' ? row.slice(1).trim() : []));
    const isOwn = (line: string): boolean =>
      wholeLines.has(line) || removed.some((old) => isSpliced(line, old, pieces));
    return {
      start,
      lines: lines.map((row) => (row[0] === '+' && !isOwn(row.slice(1).trim()) ? ` ${row.slice(1)}` : row)),
    };
  };
  return { form: 'patch', hunks: hunks.map(withOwnRows) };
}

/**
 * Whether `line` is the first or last piece of a proposal, joined to what was left of `old`. A proposal can begin and
 * end inside a line.
 */
function isSpliced(line: string, old: string, pieces: string[]): boolean {
  const [first, last] = [pieces[0], pieces.at(-1)];
  if (first === undefined || last === undefined) return false;
  const startsOld = (end: number): boolean => old.startsWith(line.slice(0, end).trimEnd());
  const endsOld = (start: number): boolean => old.endsWith(line.slice(start).trimStart());
  if (pieces.length > 1)
    return (
      (line.endsWith(first) && startsOld(line.length - first.length)) || (line.startsWith(last) && endsOld(last.length))
    );
  for (let at = line.indexOf(first); at >= 0 && at < line.length && startsOld(at); at = line.indexOf(first, at + 1))
    if (endsOld(at + first.length)) return true;
  return false;
}

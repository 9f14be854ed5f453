import { parsePatch } from 'diff';
import type { EditContent, Hunk, Replacement } from '../../../model/edit.ts';
import { attempt } from '../../../util/errors.ts';
import { plainText, readPatchHunks } from '../../patch.ts';
import { type FileChange, fileChange, pathIn } from './actions.ts';

const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)$/gm;
const MOVE = /^\*\*\* Move to: (.+)$/m;

/** Returns the hunks of a unified diff of one file, or null when the value is not such a diff. */
export function parseDiff(diff: unknown): Hunk[] | null {
  if (typeof diff !== 'string') return null;
  // Codex ends the diff of a move with a remark.
  const hunks = attempt(() => parsePatch(diff.replace(/\n+Moved to: .*$/, '\n')))?.flatMap((file) => file.hunks);
  return hunks?.length === 0 && /^[+-](?!--|\+\+)/m.test(diff) ? null : readPatchHunks(hunks);
}

/** Returns the changes that a patch in OpenAI's `*** Begin Patch` format asks for. Its hunks have no line numbers. */
export function parseOpenAiPatch(patch: unknown, cwd: string | null): FileChange[] {
  if (typeof patch !== 'string') return [];
  const [text = ''] = plainText(patch).split(/^\*\*\* End Patch/m);
  const [, ...parts] = text.split(FILE_HEADER);
  const changes: FileChange[] = [];
  for (let index = 0; index < parts.length; index += 3) {
    const [verb, name = '', body = ''] = parts.slice(index, index + 3);
    const path = pathIn(name.trim(), cwd);
    if (path === null) continue;
    const rows = body.replace(/^\n|\n$/g, '').split('\n');
    if (verb === 'Delete') changes.push(fileChange(path, { form: 'delete' }));
    // An added file may overwrite one that is there, so it is not known whether the file is new.
    else if (verb === 'Add')
      changes.push(fileChange(path, { form: 'write', text: joinRows(rows, '+'), created: null }));
    else changes.push(fileChange(path, parseUpdate(rows), pathIn(MOVE.exec(body)?.[1]?.trim(), cwd)));
  }
  return changes;
}

function parseUpdate(rows: string[]): EditContent | null {
  const hunks: string[][] = [[]];
  for (const row of rows) {
    if (row.startsWith('@@')) hunks.push([]);
    else hunks.at(-1)?.push(row || ' ');
  }
  const replacements = hunks
    .map((hunk): Replacement => ({ oldText: joinRows(hunk, ' -'), newText: joinRows(hunk, ' +'), all: false }))
    .filter(({ oldText, newText }) => oldText !== newText);
  return replacements.length ? { form: 'replace', replacements } : null;
}

function joinRows(rows: string[], signs: string): string {
  return rows.flatMap((row) => (row !== '' && signs.includes(row.charAt(0)) ? `${row.slice(1)}\n` : [])).join('');
}

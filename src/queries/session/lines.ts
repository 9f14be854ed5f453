import { listEditRows } from '../../diff/edit-hunks.ts';
import { listWorkingFiles } from '../../git/working-tree/files.ts';
import { verdictsOf } from '../../model/contributors.ts';
import { sessionOf } from '../../model/session.ts';
import { type BlamedFile, blameFiles } from '../../pipeline/blame-files.ts';
import type { RepoSnapshot, Snapshot } from '../../snapshot/snapshot.ts';
import { readTextTarget } from '../../snapshot/targets.ts';
import { unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { decodeText, splitLines } from '../../util/text.ts';
import type { Context, Request } from '../context.ts';
import { resolveBlameOptions } from '../selection.ts';
import { loadSessionFiles } from './files.ts';
import { resolveSession } from './shared.ts';

/** A shorter line is in too many files to show where text was moved. */
const MIN_MOVED_CHARS = 24;

/** Finds the lines that are still a session's, in whichever files. Paths are absolute, and numbers count from 1. */
export async function sessionLines(
  context: Context,
  request: Request & { session: string },
): Promise<{ path: string; numbers: number[] }[]> {
  const snapshot = await context.repoSnapshot(request, 'sessions');
  const names = await findHolders(snapshot, request.session);
  const targets = names.sort().flatMap((name) => readTextTarget(snapshot, name) ?? []);
  const files = await blameFiles(snapshot, targets, await resolveBlameOptions(snapshot, request));
  return files.map(({ path, lines }) => ({
    path: `${snapshot.repository.root}/${path}`,
    numbers: lines.filter(({ verdict }) => verdict.session === request.session).map(({ number }) => number),
  }));
}

/** Lists the session's files under their present names, and the files to which its text may have been moved since. */
async function findHolders(snapshot: RepoSnapshot, session: string): Promise<string[]> {
  const { repository } = snapshot;
  const [own, all] = await Promise.all([loadSessionFiles(snapshot, session), listWorkingFiles(repository, [''])]);
  const edits = [...own.edits.values()].flat();
  const start = edits.reduce((first, { time }) => Math.min(first, time), Date.now());
  const rows = edits.flatMap(({ content }) => listEditRows(content).flat());
  const written = new Set(rows.flatMap((row) => (row[0] === '+' ? row.slice(1).trim() : [])));
  const linesIn = (name: string): string[] => {
    const file = (statIfThere(`${repository.root}/${name}`)?.ctimeMs ?? 0) >= start && readTextTarget(snapshot, name);
    return file ? splitLines(decodeText(file.bytes) ?? '').map((line) => line.trim()) : [];
  };
  // A line that still stands as the session's in one of its own files has not been moved.
  for (const { target, lines } of own.files) {
    for (const [index, text] of linesIn(target.path).entries())
      if (lines[index]?.verdict.session === session) written.delete(text);
  }
  const holdsText = (name: string): boolean =>
    linesIn(name).some((line) => line.length >= MIN_MOVED_CHARS && written.has(line));
  return unique([...own.files.map(({ target }) => target.path), ...[...all.keys()].filter(holdsText)]);
}

/**
 * Keeps only one session's lines, and drops the files from folders that have none of them. `spelled` is any unique
 * start of the session's id, or `last`.
 */
export async function keepSessionLines(
  snapshot: Snapshot,
  folder: string,
  spelled: string,
  files: readonly BlamedFile[],
): Promise<{ session: string; files: BlamedFile[] }> {
  const session = await resolveSession(snapshot, folder, spelled, unique(verdictsOf(files)));
  const own = files.map((file) => ({
    ...file,
    lines: file.lines.filter(({ verdict }) => sessionOf(verdict) === session),
  }));
  return { session, files: own.filter((file) => file.folder === null || file.lines.length) };
}

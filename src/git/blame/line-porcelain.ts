import type { Repository } from '../repository.ts';
import { tryGit } from '../run.ts';
import { type BlameOptions, blameArguments } from './blame.ts';

/** What git prints for one line. Each character is a byte, and no row has its newline. */
export interface LineRecord {
  /** The line's number, from 1. */
  number: number;
  /** The commit and line numbers, then the `key value` rows, then a tab and the line. */
  rows: string[];
}

/** `git blame --line-porcelain` as the user would get it. Null when git cannot blame the file. */
export async function readLineRecords(
  { root }: Repository,
  {
    path,
    commit,
    bytes,
    isUnsaved,
  }: { path: string; commit: string | null; bytes: Buffer | null; isUnsaved?: boolean },
  options: BlameOptions,
): Promise<LineRecord[] | null> {
  const input = (isUnsaved && bytes) || undefined;
  const source = commit ? [commit] : input ? ['--contents', '-'] : [];
  const args = ['blame', '--line-porcelain', ...blameArguments(options), ...source, '--', path];
  const { exitCode, stdout } = await tryGit(root, args, { input });
  if (exitCode !== 0) return null;
  const records: LineRecord[] = [];
  let rows: string[] = [];
  for (const row of stdout.toString('latin1').split('\n')) {
    rows.push(row);
    if (!row.startsWith('\t')) continue;
    records.push({ number: Number(rows[0]?.split(' ')[2]), rows });
    rows = [];
  }
  return records;
}

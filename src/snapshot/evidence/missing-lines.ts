// Edits that did not match this repository need no new comparison until a file here gains one of their lines.
import { findMissingLines, type SampledFile } from '../../attribution/checkout-match.ts';
import { hashOfLine, LineTable } from '../../diff/line-table.ts';
import { getOrInsert, groupBy } from '../../util/collections.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { savedAt, versionOnDisk } from './file-samples.ts';

/**
 * A file of this working tree, when it was saved, and hashes of the edits' lines that it lacked. `missing` is null if
 * any change to the file may matter.
 */
export type ComparedFile = [name: string, saved: number | null, missing: number[] | null];

const tables = perSnapshot(() => new Map<string, LineTable>());

const linesOnDisk = perSnapshot((snapshot, name: string) => {
  const table = getOrInsert(tables(snapshot), name, () => new LineTable(name));
  return new Set(table.lines(versionOnDisk(snapshot, name).text).map(hashOfLine));
});

/** Hands over the table of a file that has been compared, so that attribution need not normalize its lines again. */
export function takeLineTable(snapshot: RepoSnapshot, name: string): LineTable | undefined {
  const table = tables(snapshot).get(name);
  tables(snapshot).delete(name);
  return table;
}

/**
 * Notes which lines of their edits the files lack. A file in `names` that was not `sampled` counts as lacking nothing.
 */
export function noteMissingLines(snapshot: RepoSnapshot, names: string[], sampled: SampledFile[]): ComparedFile[] {
  const missing = new Map<string, number[] | null>(names.map((name) => [name, []]));
  for (const [name, files] of groupBy(sampled, (file) => file.name))
    missing.set(name, findMissingLines(files, linesOnDisk(snapshot, name)));
  return [...missing].map(([name, lines]) => [name, savedAt(snapshot, name), lines]);
}

/**
 * Whether a file has gained one of its missing lines. If none has, but some were saved again, `renew` gets the files with
 * their new times, so that the next question need not read them.
 */
export function mayMatchNow(
  snapshot: RepoSnapshot,
  files: ComparedFile[],
  renew?: (files: ComparedFile[]) => void,
): boolean {
  const saved = files.filter(([name, time]) => savedAt(snapshot, name) !== time);
  if (saved.some(([name, , missing]) => missing?.some((hash) => linesOnDisk(snapshot, name).has(hash)) ?? true))
    return true;
  if (saved.length) renew?.(files.map(([name, , missing]) => [name, savedAt(snapshot, name), missing]));
  return false;
}

import { readTextOrNull } from '../../util/small-files.ts';
import { limitTo, splitAtNul } from '../quoting.ts';
import type { Repository } from '../repository.ts';
import { git } from '../run.ts';

export type Presence = 'tracked' | 'untracked' | 'outside the sparse checkout';

/** The blob id of each file in a commit, submodules aside. */
export async function listTree({ root }: Repository, commit: string): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const record of splitAtNul(await git(root, ['ls-tree', '-r', '-z', '--full-tree', commit]))) {
    const tab = record.indexOf('\t');
    const [, type, id = ''] = record.slice(0, tab).split(' ');
    if (type === 'blob') files.set(record.slice(tab + 1), id);
  }
  return files;
}

/** The files at or under `paths` that git tracks or would add. */
export async function listWorkingFiles(
  { root }: Repository,
  paths: string[],
  { untrackedOnly = false } = {},
): Promise<Map<string, Presence>> {
  const args = ['ls-files', '-z', '-t', '--others', '--exclude-standard', ...(untrackedOnly ? [] : ['--cached'])];
  const presences: Record<string, Presence> = { '?': 'untracked', S: 'outside the sparse checkout' };
  const records = splitAtNul(await git(root, [...args, ...limitTo(paths)]));
  return new Map(records.map((record) => [record.slice(2), presences[record.charAt(0)] ?? 'tracked']));
}

/** The files of HEAD that are gone from the working tree. */
export async function listDeleted({ root, head }: Repository): Promise<string[]> {
  return head ? splitAtNul(await git(root, ['diff-index', '-z', '--name-only', '--diff-filter=D', head, '--'])) : [];
}

export interface IndexEntry {
  blob: string;
  /** The modification time that the file had when it was staged, if git kept it. */
  modified: number | null;
}

const INDEX_ENTRY = /\d+ (\w+) (\d)\t([^\0]+)\0 {2}ctime: .*\n {2}mtime: (\d+):(\d+)\n(?: {2}.*\n){3}/gy;

/** Reads what the index holds at these paths. A file with a conflict is left out. */
export async function readIndexEntries({ root }: Repository, paths: string[]): Promise<Map<string, IndexEntry>> {
  const output = (await git(root, ['ls-files', '-z', '--stage', '--debug', ...limitTo(paths)])).toString();
  const entries = new Map<string, IndexEntry>();
  for (const [, blob = '', stage, path = '', seconds, nanos] of output.matchAll(INDEX_ENTRY)) {
    const modified = seconds === '0' ? null : Number(seconds) * 1000 + Number(nanos) / 1e6;
    if (stage === '0') entries.set(path, { blob, modified });
  }
  return entries;
}

/** The commits being merged into HEAD, while a merge waits to be committed. */
export function readMergeHeads({ gitFolder }: Repository): string[] {
  return readTextOrNull(`${gitFolder}/MERGE_HEAD`)?.match(/^[0-9a-f]+$/gm) ?? [];
}

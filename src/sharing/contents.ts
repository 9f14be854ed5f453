import { readBoundedBlobs } from '../git/bounded-blobs.ts';
import { listBlobs } from '../git/plumbing.ts';
import type { Repository } from '../git/repository.ts';
import { entry, unique } from '../model/collections.ts';
import { editsOf, type SharedChange, type SharedEdit, type SharedFile } from '../model/shared.ts';
import type { Person } from '../model/verdict.ts';
import { LIMITS } from '../queries/shared/publications.ts';
import {
  entryOf,
  LARGEST_ENTRY,
  LARGEST_REF,
  LONGEST_NAME,
  MANIFEST,
  MOST_CHANGES,
  readManifest,
  readSharedFile,
  writeManifest,
  writeSharedFile,
} from '../sources/shared/format.ts';
import type { Collected } from './collect.ts';

/** All that one ref holds. */
export interface Contents {
  files: SharedFile[];
  /** The text of each file in its tree, by name. */
  entries: Map<string, string>;
}

export interface ReadContents extends Contents {
  manifest: ReturnType<typeof readManifest>;
  /** How many files of the tree are too large or ill-formed. */
  unreadable: number;
}

export async function readContents(repository: Repository, commit: string): Promise<ReadContents> {
  const ids = await listBlobs(repository, commit);
  const blobs = await readBoundedBlobs(repository, ids.values(), LIMITS);
  const contents: ReadContents = {
    files: [],
    entries: new Map(),
    manifest: readManifest(blobs.get(ids.get(MANIFEST) ?? '')),
    unreadable: 0,
  };
  for (const [name, id] of ids) {
    const bytes = blobs.get(id);
    const file = name === MANIFEST ? undefined : readSharedFile(bytes, name);
    if (file === null) contents.unreadable++;
    else contents.entries.set(name, bytes?.toString() ?? '');
    if (file) contents.files.push(file);
  }
  return contents;
}

/** Adds new changes to published ones, which stay even when their commits are gone. */
export function mergeChanges(published: readonly SharedFile[], changes: Collected['changes']): SharedFile[] {
  const byPath = new Map(
    published.map(({ path, changes }) => [path, new Map(changes.map((one) => [one.commit, one]))]),
  );
  for (const { path, change } of changes) {
    const byCommit = entry(byPath, path, () => new Map<string, SharedChange>());
    // Another clone may have been able to tie evidence to the commit where this one is not.
    if (!byCommit.has(change.commit) || editsOf([change]).length) byCommit.set(change.commit, change);
  }
  return [...byPath].map(([path, byCommit]) => ({
    path,
    changes: [...byCommit.values()].sort((a, b) => a.authored - b.authored),
  }));
}

/** Replaces each edit once. Null takes the claim off its lines. */
export function mapEdits(
  files: readonly SharedFile[],
  replace: (edit: SharedEdit, path: string) => SharedEdit | null,
): SharedFile[] {
  return files.map(({ path, changes }) => {
    const replaced = new Map(editsOf(changes).map((edit) => [edit, replace(edit, path)]));
    const replaceIn = (change: SharedChange): SharedChange => ({
      ...change,
      hunks: change.hunks.map((hunk) => ({
        ...hunk,
        edits: hunk.edits.map((edit) => (edit && replaced.get(edit)) ?? null),
      })),
    });
    return { path, changes: changes.map(replaceIn) };
  });
}

/** The tree for these files, within the limits that readers set. `dropped` names files that lost changes to those. */
export function writeContents(user: Person, all: readonly SharedFile[]): Contents & { dropped: string[] } {
  const files: SharedFile[] = [];
  const entries = new Map<string, string>();
  const dropped: string[] = [];
  let room = LARGEST_REF - LARGEST_ENTRY;
  for (const whole of withClaims(all).sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const { file, text } = fitFile(whole, Math.min(LARGEST_ENTRY, room));
    if (file.changes.length < whole.changes.length) dropped.push(file.path);
    if (file.changes.length === 0) continue;
    files.push(file);
    entries.set(entryOf(file.path), text);
    room -= Buffer.byteLength(text);
  }
  const changes = files.flatMap((file) => file.changes).sort((a, b) => a.authored - b.authored);
  const commits = unique(changes.filter((change) => editsOf([change]).length).map((change) => change.commit));
  // An id takes at most 67 bytes there.
  const listed = commits.slice(-Math.floor(LARGEST_ENTRY / 70));
  entries.set(
    MANIFEST,
    writeManifest({ publisher: publisherOf(user), since: changes[0]?.authored ?? 0, commits: listed }),
  );
  return { files, entries, dropped };
}

/** The user as git would write them in a commit. */
export function publisherOf({ name, email }: Person): Person {
  const clean = (text: string): string =>
    text
      .replace(/[<>\0\r\n]/g, '')
      .trim()
      .slice(0, LONGEST_NAME);
  return { name: clean(name), email: clean(email) };
}

/** The files in which Claude has lines, and those that such files were renamed to. */
function withClaims(files: readonly SharedFile[]): SharedFile[] {
  const kept = new Set(files.filter(({ changes }) => editsOf(changes).length).map(({ path }) => path));
  for (let size = 0; size < kept.size; ) {
    size = kept.size;
    for (const { path, changes } of files) if (changes.some(({ from }) => from && kept.has(from))) kept.add(path);
  }
  return files.filter(({ path }) => kept.has(path));
}

/** Gives up the oldest changes first. */
function fitFile({ path, changes }: SharedFile, room: number): { file: SharedFile; text: string } {
  for (let count = Math.min(changes.length, MOST_CHANGES); ; count = Math.floor(count * 0.9)) {
    const file = { path, changes: changes.slice(changes.length - count) };
    const text = writeSharedFile(file);
    if (count === 0 || Buffer.byteLength(text) <= room) return { file, text };
  }
}

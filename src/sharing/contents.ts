import { release } from '../gate/release.ts';
import { readBlobs } from '../git/blobs.ts';
import type { Repository } from '../git/repository.ts';
import { listTree } from '../git/working-tree/files.ts';
import { CLAUDE_CODE } from '../model/event.ts';
import { listTeamEdits, type TeamChange, type TeamEdit, type TeamFile, withEdits } from '../model/team.ts';
import type { Person } from '../model/verdict.ts';
import { LIMITS } from '../snapshot/team/publications.ts';
import { REDACTION_VERSION } from '../sources/secrets/version.ts';
import {
  entryOf,
  MANIFEST,
  MAX_CHANGES,
  MAX_ENTRY_BYTES,
  MAX_NAME_CHARS,
  MAX_REF_BYTES,
  type Manifest,
  readManifest,
  readTeamFile,
  writeManifest,
  writeTeamFile,
} from '../sources/team/format.ts';
import { getOrInsert, unique } from '../util/collections.ts';
import type { Collected } from './collect.ts';

/** All that one ref holds. */
export interface Contents {
  files: TeamFile[];
  /** The text of each file in its tree, by name. */
  entries: Map<string, string>;
}

export interface ReadContents extends Contents {
  manifest: ReturnType<typeof readManifest>;
  /** How many files of the tree are too large or ill-formed. */
  unreadable: number;
}

export async function readContents(repository: Repository, commit: string): Promise<ReadContents> {
  const ids = await listTree(repository, commit);
  const blobs = await readBlobs(repository, ids.values(), LIMITS);
  const contents: ReadContents = {
    files: [],
    entries: new Map(),
    manifest: readManifest(blobs.get(ids.get(MANIFEST) ?? '')),
    unreadable: 0,
  };
  for (const [name, id] of ids) {
    const bytes = blobs.get(id);
    const file = name === MANIFEST ? undefined : readTeamFile(bytes, name);
    if (file === null) contents.unreadable++;
    else contents.entries.set(name, bytes?.toString() ?? '');
    if (file) contents.files.push(file);
  }
  return contents;
}

/** Adds new changes to the published ones. A published change is kept even when its commit is gone. */
export function mergeChanges(published: readonly TeamFile[], changes: Collected['changes']): TeamFile[] {
  const byPath = new Map(
    published.map(({ path, changes }) => [path, new Map(changes.map((one) => [one.commit, one]))]),
  );
  for (const { path, change } of changes) {
    const byCommit = getOrInsert(byPath, path, () => new Map<string, TeamChange>());
    // Another clone may have tied evidence to the commit where this clone cannot, so a change with no edits replaces
    // nothing.
    if (!byCommit.has(change.commit) || listTeamEdits([change]).length) byCommit.set(change.commit, change);
  }
  return [...byPath].map(([path, byCommit]) => ({
    path,
    changes: [...byCommit.values()].sort((a, b) => a.authored - b.authored),
  }));
}

/** Replaces each edit once. If `replace` returns null, the edit's lines are no longer claimed. */
export function mapEdits(
  files: readonly TeamFile[],
  replace: (edit: TeamEdit, path: string) => TeamEdit | null,
): TeamFile[] {
  return files.map(({ path, changes }) => {
    const replaced = new Map(listTeamEdits(changes).map((edit) => [edit, replace(edit, path)]));
    return { path, changes: changes.map((change) => withEdits(change, (edit) => replaced.get(edit))) };
  });
}

/**
 * Builds the tree for these files, within the limits that readers set. `dropped` names the files that lost changes to
 * those limits. The tree is empty when it would tell a reader nothing.
 */
export function writeContents(
  user: Person,
  all: readonly TeamFile[],
  { covers, trailers }: Pick<Manifest, 'covers' | 'trailers'>,
): Contents & { dropped: string[] } {
  const files: TeamFile[] = [];
  const entries = new Map<string, string>();
  const dropped: string[] = [];
  let room = MAX_REF_BYTES - MAX_ENTRY_BYTES;
  // Any prompt that is left here is one that the user asked to publish, and these files hold no text to withhold.
  const released = release(keepClaimedFiles(all), { prompts: true, withholds: () => false });
  for (const whole of released.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const { file, text } = fitFile(whole, Math.min(MAX_ENTRY_BYTES, room));
    if (file.changes.length < whole.changes.length) dropped.push(file.path);
    if (file.changes.length === 0) continue;
    files.push(file);
    entries.set(entryOf(file.path), text);
    room -= Buffer.byteLength(text);
  }
  const changes = files.flatMap((file) => file.changes).sort((a, b) => a.authored - b.authored);
  const hasClaudesLine = ({ hunks }: TeamChange): boolean =>
    hunks.some(({ edits }) => edits.some((edit) => edit?.agent === CLAUDE_CODE));
  const commits = unique(changes.filter(hasClaudesLine).map((change) => change.commit));
  if (files.length || trailers.some(({ clearsAny }) => clearsAny)) {
    const since = Math.min(...[changes[0], trailers[0]].flatMap((first) => first?.authored ?? []));
    const publisher = publisherOf(user);
    entries.set(MANIFEST, fitManifest({ publisher, since, commits, redaction: REDACTION_VERSION, covers, trailers }));
  }
  return { files, entries, dropped };
}

/** Writes the manifest within the size limit, dropping the oldest commits first. */
function fitManifest(manifest: Manifest): string {
  const text = writeManifest(manifest);
  if (Buffer.byteLength(text) <= MAX_ENTRY_BYTES) return text;
  const newer = <Item>(items: Item[]): Item[] => items.slice(Math.ceil(items.length / 10));
  return fitManifest({ ...manifest, commits: newer(manifest.commits), trailers: newer(manifest.trailers) });
}

/** The user as git would write them in a commit. */
export function publisherOf({ name, email }: Person): Person {
  const clean = (text: string): string =>
    text
      .replace(/[<>\0\r\n]/g, '')
      .trim()
      .slice(0, MAX_NAME_CHARS);
  return { name: clean(name), email: clean(email) };
}

/** The files that an agent has changed, and those that such files were renamed to. */
function keepClaimedFiles(files: readonly TeamFile[]): TeamFile[] {
  const kept = new Set(files.filter(({ changes }) => listTeamEdits(changes).length).map(({ path }) => path));
  for (let size = 0; size < kept.size; ) {
    size = kept.size;
    for (const { path, changes } of files) if (changes.some(({ from }) => from && kept.has(from))) kept.add(path);
  }
  return files.filter(({ path }) => kept.has(path));
}

/** Writes a file's changes within `room` bytes, dropping the oldest changes first. */
function fitFile({ path, changes }: TeamFile, room: number): { file: TeamFile; text: string } {
  for (let count = Math.min(changes.length, MAX_CHANGES); ; count = Math.floor(count * 0.9)) {
    const file = { path, changes: changes.slice(changes.length - count) };
    const text = writeTeamFile(file);
    if (count === 0 || Buffer.byteLength(text) <= room) return { file, text };
  }
}

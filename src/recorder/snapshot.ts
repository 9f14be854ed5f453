import { lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { isSensitivePath } from '../sources/secrets/sensitive.ts';
import type { SpooledChange, TreeRecord } from '../sources/spool/format.ts';
import { attempt } from '../util/errors.ts';
import { listChangedFiles, OUT_OF_TIME, readCommitted, readStatus, type Status } from './git.ts';
import { listSubmodules } from './repo-roots.ts';

/** A working tree at one moment: a commit, and the files that differ from it. Nothing is written to git's store. */
export interface TreeSnapshot {
  root: string;
  time: number;
  head: string | null;
  /** The version is null for a file that has been deleted. */
  dirty: [path: string, version: FileState | null][];
  /** The ignored paths. A file under one of them may be old although git sees it for the first time. */
  ignored: string[];
}

interface FileState {
  /** The stamp changes whenever the file is written. */
  stamp: string;
  text?: string;
}

/**
 * What is known of a file on one side of a comparison. Both fields are absent when the content could not be kept, as
 * for a large file.
 */
interface Content {
  bytes?: Buffer;
  text?: string;
}

const MAX_FILE_BYTES = 2 ** 20;
const MAX_TOTAL_BYTES = 8 * 2 ** 20;
const MAX_CHANGES = 10_000;
/** Two writes this close together can leave a file with the same time. */
const CLOCK_TICK_MS = 20;
/** File times may be off by this much, since some file systems round them and a hook can be slow to start. */
const CLOCK_SLACK_MS = 2000;

export function takeSnapshot(root: string, deadline: number): TreeSnapshot {
  const time = Date.now();
  const { head, dirty, ignored } = readStatus(root, deadline);
  const read = makeFileReader(root);
  const versions = dirty.map((file): TreeSnapshot['dirty'][number] => {
    const stats = statFile(root, file, deadline);
    return [file, stats && { stamp: stampOf(stats), text: read(file, stats).text }];
  });
  return { root, time, head, dirty: versions, ignored };
}

/**
 * Returns what has changed since the snapshot. A file last written before `started` is left out: a person may work on
 * while the command waits for their permission.
 */
export function compareWithSnapshot(
  snapshot: TreeSnapshot,
  command: string,
  started: number,
  deadline: number,
): TreeRecord {
  const { root, head } = snapshot;
  const status = readStatus(root, deadline);
  const known = new Map(snapshot.dirty);
  const suspects = new Map<string, Stats | null>();
  for (const file of [...known.keys(), ...status.dirty, ...listChangedFiles(root, head, status.head, deadline)]) {
    if (suspects.has(file) || snapshot.ignored.some((path) => `${file}/`.startsWith(`${path}/`))) continue;
    const stats = statFile(root, file, deadline);
    if (!isUntouched(known.get(file), stats, snapshot.time)) suspects.set(file, stats);
  }
  if (suspects.size > MAX_CHANGES) throw new Error(`more than ${MAX_CHANGES} files changed`);

  const isNew = new Set(head === status.head ? status.added : []);
  const clean = [...suspects.keys()].filter((file) => !known.has(file) && !isNew.has(file));
  const blobs = head && clean.length ? readCommitted(root, head, clean, deadline) : [];
  const committed = new Map(clean.map((file, index) => [file, blobs[index]]));
  const read = makeFileReader(root);
  const differences = [...suspects].flatMap(([path, stats]) => {
    const [version, bytes] = [known.get(path), committed.get(path)];
    const before = bytes ? decodeContent(`${root}/${path}`, bytes) : version ? { text: version.text } : null;
    const after = stats && read(path, stats);
    if (isSame(before, after)) return [];
    const saved = Math.floor(stats?.ctimeMs ?? findDeletionTime(root, path));
    return saved < started - CLOCK_SLACK_MS ? [] : [{ path, before, after, saved }];
  });

  const gone = new Map(differences.flatMap(({ path, before, after }) => (after ? [] : [[keyOf(before), path]])));
  const changes = differences.flatMap(({ path, before, after, saved }): SpooledChange[] => {
    if (!after) return [{ path, change: 'deleted', saved }];
    const movedFrom = !before && keyOf(after) && gone.get(keyOf(after));
    if (movedFrom) return [{ path, change: 'created', movedFrom, saved }];
    const earlier = after.text === undefined ? undefined : before?.text;
    return [{ path, change: before ? 'modified' : 'created', before: earlier, after: after.text, saved }];
  });
  return { root, changes, unseen: listUnseenPaths(root, status, command) };
}

function statFile(root: string, file: string, deadline: number): Stats | null {
  if (Date.now() > deadline) throw new Error(OUT_OF_TIME);
  const stats = attempt(() => lstatSync(`${root}/${file}`));
  // Inside Claude Code's sandbox, devices stand in for the settings files that a command must not create.
  return !stats || stats.isDirectory() || stats.isCharacterDevice() ? null : stats;
}

/**
 * Returns the latest time at which a file can have been deleted: when the nearest folder that is still there last
 * changed.
 */
function findDeletionTime(root: string, file: string): number {
  const folder = file.slice(0, Math.max(0, file.lastIndexOf('/')));
  return (
    attempt(() => lstatSync(`${root}/${folder}`).ctimeMs) ?? (folder ? findDeletionTime(root, folder) : Date.now())
  );
}

function stampOf({ size, mtimeMs, ino }: Stats): string {
  return `${size} ${mtimeMs} ${ino}`;
}

function isUntouched(version: FileState | null | undefined, stats: Stats | null, time: number): boolean {
  if (!version || !stats) return version === null && stats === null;
  const tick = stats.ctimeMs % 1000 === 0 ? CLOCK_SLACK_MS : CLOCK_TICK_MS;
  const mayHideWrite = version.text !== undefined && stats.ctimeMs > time - tick;
  return version.stamp === stampOf(stats) && !mayHideWrite;
}

/**
 * Returns a function that reads files until `MAX_TOTAL_BYTES` have been read. A file that is too large gives no
 * content.
 */
function makeFileReader(root: string): (file: string, stats: Stats) => Content {
  let left = MAX_TOTAL_BYTES;
  return (file, stats) => {
    const path = `${root}/${file}`;
    if (stats.size > Math.min(MAX_FILE_BYTES, left) || !(stats.isFile() || stats.isSymbolicLink())) return {};
    left -= stats.size;
    return attempt(() => decodeContent(path, stats.isFile() ? readFileSync(path) : readlinkSync(path, 'buffer'))) ?? {};
  };
}

function decodeContent(path: string, bytes: Buffer): Content {
  if (bytes.length > MAX_FILE_BYTES || bytes.includes(0) || isSensitivePath(path)) return { bytes };
  const text = bytes.toString();
  // For a file in Git LFS the commit holds only a pointer, which cannot be compared with the working tree's text.
  return text.startsWith('version https://git-lfs') ? {} : { bytes, text };
}

/**
 * Returns a key that is equal for equal content. Line endings are ignored, since git may hold LF where the working tree
 * has CRLF.
 */
function keyOf(content: Content | null): string | undefined {
  return content?.text?.replaceAll('\r\n', '\n') ?? content?.bytes?.toString('latin1');
}

function isSame(before: Content | null, after: Content | null): boolean {
  if (!before || !after) return before === after;
  return keyOf(before) !== undefined && keyOf(before) === keyOf(after);
}

function listUnseenPaths(root: string, { ignored, nested }: Status, command: string): string[] {
  const mentioned = ignored.filter((path) => command.includes(path.slice(path.lastIndexOf('/') + 1)));
  return ['.git', ...mentioned, ...nested, ...listSubmodules(root)];
}

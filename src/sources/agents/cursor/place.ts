// A transcript says neither where nor when it was made. Its path, its calls and the file's dates have to tell.
import fs from 'node:fs';
import { basename, dirname, extname } from 'node:path';
import { statIfThere } from '../../../util/fs.ts';
import { canonicalPath, isAbsolute, parentOf } from '../../../util/paths.ts';
import { listNames } from '../../../util/small-files.ts';
import { fieldsOf, listOf, nameOf } from '../../json.ts';
import { readRecordLines } from '../../lines.ts';
import type { LineLog } from '../common/jsonl.ts';

const PATH_FIELDS = ['path', 'working_directory', 'target_directory'];
const PROJECT_NAME = /([^\\/]+)[\\/]agent-transcripts[\\/]/;
const STAMP = /^\s*<timestamp>([^<>]{1,80})<\/timestamp>/m;
const IN_WORDS = /^\w+, (\w+ \d+, \d{4}), (\d+:\d\d(?:\s[AP]M)?) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)$/;

/**
 * Returns the session and the subagent that a transcript belongs to. A subagent's transcript lies in its session's
 * folder.
 */
export function findTranscriptOwners(path: string): { session: string; subagent: string | null } {
  const own = basename(path, extname(path));
  const isSubagents = basename(dirname(path)) === 'subagents';
  return isSubagents ? { session: basename(dirname(dirname(path))), subagent: own } : { session: own, subagent: null };
}

/**
 * Finds the project's folder. The transcript's path has that folder's path with dashes for all punctuation, which
 * cannot be reversed. So the folder is looked for above the paths that calls name, and then on disk.
 */
export function findProject({ path, file }: LineLog): string | null {
  const name = toProjectName(PROJECT_NAME.exec(path)?.[1] ?? '');
  if (name === '') return null;
  for (const { records } of readRecordLines(file)) {
    const inputs = records.flatMap(({ message }) =>
      listOf(fieldsOf(message).content).map(({ input }) => fieldsOf(input)),
    );
    for (const named of inputs.flatMap((input) => PATH_FIELDS.flatMap((key) => nameOf(input[key]) ?? []))) {
      let folder: string | null = canonicalPath(named);
      while (folder !== null && toProjectName(folder) !== name) folder = parentOf(folder);
      if (folder !== null && isAbsolute(folder)) return folder;
    }
  }
  return typeof file === 'number' ? findOnDisk(process.platform === 'win32' ? `${name[0]}:/` : '/', name) : null;
}

function findOnDisk(folder: string, name: string): string | null {
  if (toProjectName(folder) === name) return folder;
  for (const item of listNames(folder)) {
    const inner = canonicalPath(item, folder);
    const found = toProjectName(item) && `${name}-`.startsWith(`${toProjectName(inner)}-`) && findOnDisk(inner, name);
    if (found) return found;
  }
  return null;
}

function toProjectName(path: string): string {
  return path
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');
}

/**
 * Returns the earliest date of the transcript and of its own folder. The folder keeps its date when the file is written
 * anew.
 */
export function findStart({ path, file }: LineLog): number {
  if (typeof file !== 'number') return 1;
  const hasOwnFolder = basename(dirname(path)) === findTranscriptOwners(path).session;
  const { birthtimeMs, mtimeMs } = fs.fstatSync(file);
  const made = hasOwnFolder ? statIfThere(dirname(path))?.birthtimeMs : undefined;
  return Math.floor(Math.min(mtimeMs, birthtimeMs || mtimeMs, made || mtimeMs));
}

/** Reads the time that newer clients put before a prompt, such as `Friday, Aug 14, 2026, 1:23 PM (UTC-5)`. */
export function parseStamp(envelope: string): number {
  const stamp = STAMP.exec(envelope)?.[1] ?? '';
  const [, day, time, sign = '+', hours = '0', minutes = '00'] = IN_WORDS.exec(stamp) ?? [];
  if (day === undefined) return /^\d{4}-/.test(stamp) ? Date.parse(stamp) : Number.NaN;
  return Date.parse(`${day} ${time?.replace(/\s/, ' ')} GMT${sign}${hours.padStart(2, '0')}${minutes}`);
}

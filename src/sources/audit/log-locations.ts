import fs from 'node:fs';
import path from 'node:path';
import { findEnclosingRepository } from '../../util/enclosing-repository.ts';
import type { Environment } from '../../util/environment.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';
import { namedFolders } from '../agents/claude-code/config-folders.ts';
import { findFiles } from '../agents/common/find.ts';
import type { LogContext } from './reader.ts';

const ROTATION = /[._-](?:\d[\dT_.:-]*Z?|old|bak)(?=\.|$)/g;
const LOG_NAME = /\.(?:log|jsonl|ndjson|json|txt|tsv|csv)(?:[._-][\w.:-]+)?$/;
/** In a folder that also holds other things, only these names are logs of tool calls. */
const HOOK_LOG_NAME =
  /^(?:audit|(?:pre|post)[-_]?tool[-_]?use|tool[-_]?(?:use|usage|calls?)|bash-command-log|edited-files|file[-_]changes)/i;

/** Finds the logs in the places where hooks commonly keep them: the user's Claude folders, and a checkout. */
export function findUsualLogs(environment: Environment, root: string | null): string[] {
  const inClaudeFolder = (folder: string): string[] => [
    ...listLogs(folder, 0, isHookLog),
    ...listLogs(path.join(folder, 'logs'), 1, (name) => LOG_NAME.test(name)),
  ];
  const own = namedFolders(environment).flatMap(inClaudeFolder);
  if (root === null) return own;
  return [
    ...own,
    ...inClaudeFolder(path.join(root, '.claude')),
    ...listLogs(path.join(root, '.claude/tsc-cache'), 1, isHookLog),
    // An application may have a logs/audit.log of its own, so only the names that hooks use count in this folder.
    ...listLogs(path.join(root, 'logs'), 1, (name) => /^(?:pre|post)_tool_use(?:_failure)?\.json/.test(name)),
  ];
}

/**
 * Finds a log that the user named, with its rotated copies, or the logs in a folder that the user named. Returns null
 * when the path names neither.
 */
export function findNamedLogs(file: string): string[] | null {
  const exists = fs.existsSync(file);
  if (exists && fs.statSync(file).isDirectory()) return listLogs(file, 1, (name) => LOG_NAME.test(name));
  const { dir, base } = path.parse(file);
  const copies = listLogs(dir, 0, (name) => name !== base && liveName(name) === base);
  if (exists) return [...copies, file];
  return copies.length ? copies : null;
}

/** Returns a path that is the same for a log and for each of its rotated copies. */
export function familyOf(file: string): string {
  return path.join(path.dirname(file), liveName(path.basename(file)));
}

export function isHookLog(name: string): boolean {
  return HOOK_LOG_NAME.test(name) && LOG_NAME.test(name);
}

/** Returns what a log's place and name say about its lines. `root` is the checkout that the command runs in. */
export function findLogContext(
  environment: Environment,
  file: string,
  isNamed: boolean,
  root: string | null,
): Omit<LogContext, 'sessionAround'> {
  const folder = path.basename(path.dirname(file));
  const isForAllProjects = namedFolders(environment).some(
    (own) => pathWithin(canonicalPath(own), canonicalPath(file)) !== null,
  );
  return {
    home: environment.home,
    base: isForAllProjects ? null : (findEnclosingRepository(canonicalPath(file)) ?? root),
    session: /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.test(folder) ? folder : null,
    impliedTool: guessImpliedTool(path.basename(file).toLowerCase(), isNamed),
  };
}

function guessImpliedTool(name: string, isNamed: boolean): LogContext['impliedTool'] {
  if (/bash|command/.test(name)) return 'Bash';
  if (/read|access|context/.test(name)) return 'Read';
  return isNamed || /audit|edit|chang|modif|writ/.test(name) ? 'Edit' : null;
}

/**
 * Returns `audit.log` for `audit.log.1`, `audit.log.2.gz`, `audit.log-20260304`, `audit.log.old` and
 * `audit-2026-03-04.log`.
 */
function liveName(name: string): string {
  return name.replace(/\.gz$/, '').replace(ROTATION, '');
}

/** A folder that may not be read is passed over, since most of these places hold no logs. */
function listLogs(folder: string, depth: number, isLog: (name: string) => boolean): string[] {
  const layout = { folders: Array<RegExp>(depth).fill(/./), minDepth: 0, file: { test: isLog } };
  return findFiles(path.resolve(folder), layout, () => {}).map((log) => log.path);
}

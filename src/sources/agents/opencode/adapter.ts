import path from 'node:path';
import type { Environment } from '../../../util/environment.ts';
import { statIfThere } from '../../../util/fs.ts';
import type { AgentAdapter, AgentLog } from '../adapter.ts';
import { findFiles, logAt, type OnError } from '../common/find.ts';

function folderOf({ variables, home }: Environment): string {
  return path.resolve(variables.XDG_DATA_HOME || path.join(home, '.local/share'), 'opencode');
}

function findDatabases(environment: Environment, onError: OnError): AgentLog[] {
  const folder = folderOf(environment);
  const { dir, base } = path.parse(path.resolve(folder, environment.variables.OPENCODE_DB ?? ''));
  const found = environment.variables.OPENCODE_DB
    ? findFiles(dir, { file: { test: (name) => name === base } }, onError)
    : findFiles(folder, { file: /^opencode(?:-.+)?\.db$/ }, onError);
  if (found.length > 0) return found.map(withWriteAheadLog);
  // Before 1.2 there was no database. The reader reports that.
  const older = path.join(folder, 'storage', 'session');
  const stats = statIfThere(older);
  return stats?.isDirectory() ? [logAt(older, stats)] : [];
}

function withWriteAheadLog(log: AgentLog): AgentLog {
  const stats = statIfThere(`${log.path}-wal`);
  return stats?.size ? { ...log, size: log.size + stats.size, mtime: Math.max(log.mtime, stats.mtimeMs) } : log;
}

export const opencode: AgentAdapter = {
  id: 'opencode',
  parserVersion: 3,
  commandVariables: ['OPENCODE'],
  logFolders: (environment) => [{ path: folderOf(environment), depth: 0 }],
  findLogs: findDatabases,
  logId: (log) => log,
  editTraits: (tool) => ({
    replacesWholeFile: tool === 'write',
    mayEvenOutLineEndings: tool === 'apply_patch' || tool === 'patch',
  }),
  loadReader: () => import('./reader.ts'),
};

import path from 'node:path';
import type { Environment } from '../../../util/environment.ts';
import { listNames } from '../../../util/small-files.ts';

/**
 * How deep a task can lie in the desktop app's folder: below `<organisation>/<account>/`, and for some tasks below
 * `agent/` too.
 */
export const COWORK_DEPTH = 3;

/** Returns the config folders that the user has named, the one in use first. */
export function namedFolders({ claudeFolder, otherClaudeFolders = [] }: Environment): string[] {
  return [...new Set([claudeFolder, ...otherClaudeFolders])];
}

/** Returns the folders in which the desktop app keeps its Cowork tasks, if it has any. */
export function findCoworkFolders({ home, variables }: Environment): string[] {
  return findAppFolders(home, variables)
    .map((folder) => path.join(folder, 'Claude', 'local-agent-mode-sessions'))
    .filter((folder) => listNames(folder).length > 0);
}

/** Returns the config folders below `folder`. Each Cowork task has one of its own. */
export function findTaskFolders(folder: string, depth = COWORK_DEPTH): string[] {
  return listNames(folder).flatMap((name) => {
    if (name.startsWith('local_')) return name.endsWith('.json') ? [] : path.join(folder, name, '.claude');
    return depth > 0 ? findTaskFolders(path.join(folder, name), depth - 1) : [];
  });
}

function findAppFolders(home: string, { APPDATA, LOCALAPPDATA, XDG_CONFIG_HOME }: Environment['variables']): string[] {
  if (process.platform === 'darwin') return [path.join(home, 'Library/Application Support')];
  if (process.platform !== 'win32') return [XDG_CONFIG_HOME || path.join(home, '.config')];
  // Windows gives an app from its store a private copy of the roaming folder.
  const packages = path.join(LOCALAPPDATA || path.join(home, 'AppData/Local'), 'Packages');
  const apps = listNames(packages).filter((name) => name.startsWith('Claude_'));
  const roaming = APPDATA || path.join(home, 'AppData/Roaming');
  return [roaming, ...apps.map((name) => path.join(packages, name, 'LocalCache/Roaming'))];
}

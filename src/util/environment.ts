import path from 'node:path';

export type Variables = Readonly<Record<string, string | undefined>>;

/** What cc-blame takes from the process that it runs in. It is read once, at the edge, and passed down. */
export interface Environment {
  variables: Variables;
  home: string;
  /** Where Claude Code keeps `projects/`, its settings and the usual `audit.log`. */
  claudeFolder: string;
  /** More such folders, which are only read. They come from git's settings, so they are known a little later. */
  otherClaudeFolders?: string[];
  /** Where cc-blame keeps the store, the cache and the spool. */
  stateFolder: string;
}

export function environmentOf(variables: Variables, home: string): Environment {
  const claudeFolder = path.resolve(variables.CLAUDE_CONFIG_DIR || path.join(home, '.claude'));
  return { variables, home, claudeFolder, stateFolder: stateFolderOf(variables, home) };
}

function stateFolderOf({ CC_BLAME_HOME, LOCALAPPDATA, XDG_STATE_HOME }: Variables, home: string): string {
  if (CC_BLAME_HOME) return path.resolve(CC_BLAME_HOME);
  if (process.platform === 'win32') return path.join(LOCALAPPDATA || path.join(home, 'AppData/Local'), 'cc-blame');
  if (process.platform === 'darwin') return path.join(home, 'Library/Application Support/cc-blame');
  return path.join(XDG_STATE_HOME || path.join(home, '.local/state'), 'cc-blame');
}

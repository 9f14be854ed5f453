import path from 'node:path';

export type Variables = Readonly<Record<string, string | undefined>>;

/** What cc-blame takes from the process that it runs in. It is read once, at the edge, and passed down. */
export interface Environment {
  variables: Variables;
  home: string;
  /** Where Claude Code keeps `projects/`, its settings and the usual `audit.log`. */
  claudeFolder: string;
  /**
   * More of Claude Code's config folders, which are only read. They come from git's settings, so they are known a
   * little later.
   */
  otherClaudeFolders?: string[];
  /** Where cc-blame keeps the store, the cache and the spool. */
  stateFolder: string;
}

export function environmentOf(variables: Variables, home: string): Environment {
  const claudeFolder = path.resolve(variables.CLAUDE_CONFIG_DIR || path.join(home, '.claude'));
  return { variables, home, claudeFolder, stateFolder: stateFolderOf(variables, home) };
}

export function stateFolderOf(variables: Variables, home: string, platform = process.platform): string {
  const { CC_BLAME_HOME, XDG_STATE_HOME } = variables;
  if (CC_BLAME_HOME) return path.resolve(expandHome(CC_BLAME_HOME, home));
  if (platform === 'darwin') return path.join(home, 'Library/Application Support/cc-blame');
  // Windows does not get AppData: what a packaged app such as Claude's creates there, no other program sees.
  return path.join((platform !== 'win32' && XDG_STATE_HOME) || path.join(home, '.local/state'), 'cc-blame');
}

/** No shell expands a `~` that is quoted, or that comes from a settings file. */
export function expandHome(file: string, home: string): string {
  return file.replace(/^~(?=[\\/]|$)/, () => home);
}

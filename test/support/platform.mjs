import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const onWindows = process.platform === 'win32';

/** An absolute path as cc-blame prints it. Node, git and Git Bash all take that spelling too. */
export function resolvePath(...parts) {
  const whole = path.resolve(...parts);
  return onWindows ? whole.replaceAll('\\', '/').replace(/^[A-Z]:/, (drive) => drive.toLowerCase()) : whole;
}

/** The variables through which a program finds the home folder, on any system. */
export function homeVariables(home) {
  const windows = { USERPROFILE: home, APPDATA: `${home}/AppData/Roaming`, LOCALAPPDATA: `${home}/AppData/Local` };
  return { HOME: home, ...(onWindows && windows) };
}

/** Whether the file system that the tests run on takes a name in any case. */
export function foldsCase() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'case'));
  return fs.existsSync(path.join(os.tmpdir(), path.basename(folder).toUpperCase()));
}

/** Whether this system allows the name for a file. */
export const isLegalName = (name) => !onWindows || !/[\p{Cc}"*:<>?\\|]/u.test(name);

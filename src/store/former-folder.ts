import fs from 'node:fs';
import path from 'node:path';
import { type Environment, stateFolderOf } from '../util/environment.ts';
import { attempt } from '../util/errors.ts';
import { statIfThere } from '../util/fs.ts';
import { STORE_FILE } from './database.ts';

/**
 * Moves a store from AppData, where the first release kept it on Windows, to the usual folder. A link stays in its place
 * for the hooks that name the old folder. Returns the folder to use, which is the old one while the store cannot move.
 */
export function moveFromAppData({ variables, home, stateFolder }: Environment): string {
  const former = path.join(variables.LOCALAPPDATA || path.join(home, 'AppData/Local'), 'cc-blame');
  const hasStore = (folder: string): boolean => fs.existsSync(path.join(folder, STORE_FILE));
  const isUsual = path.resolve(stateFolder) === path.resolve(stateFolderOf({}, home, 'win32'));
  if (!isUsual || hasStore(stateFolder) || !statIfThere(former)?.isDirectory()) return stateFolder;
  try {
    // The plugin's recorder may have written to the usual folder already.
    if (fs.existsSync(stateFolder)) moveInto(stateFolder, former);
    fs.mkdirSync(path.dirname(stateFolder), { recursive: true });
    fs.renameSync(former, stateFolder);
  } catch {
    // Windows moves no folder in which a file is open. Another process may also have been quicker.
    return hasStore(stateFolder) ? stateFolder : former;
  }
  // If the link cannot be made, `doctor` reports the hooks that write to the old folder.
  attempt(() => fs.symlinkSync(stateFolder, former, 'junction'));
  return stateFolder;
}

/** Moves one file at a time and deletes only empty folders, so that nothing is lost if another process writes meanwhile. */
function moveInto(from: string, to: string): void {
  const entries = fs.readdirSync(from, { withFileTypes: true });
  if (entries.some(({ name }) => name === STORE_FILE)) throw new Error('another process has moved the store');
  fs.mkdirSync(to, { recursive: true });
  for (const entry of entries) {
    const move = entry.isDirectory() ? moveInto : fs.renameSync;
    move(path.join(from, entry.name), path.join(to, entry.name));
  }
  fs.rmdirSync(from);
}

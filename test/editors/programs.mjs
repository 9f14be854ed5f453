import fs from 'node:fs';
import path from 'node:path';

/** A program from the folder that `EDITORS` names, or else from the PATH. */
export function findProgram(name) {
  const folders = [process.env.EDITORS ?? [], process.env.PATH.split(path.delimiter)].flat();
  const found = folders.map((folder) => path.resolve(folder, name)).find((file) => fs.existsSync(file));
  if (!found) throw new Error(`${name} was not found. Install it, or name its folder in EDITORS.`);
  return found;
}

import fs from 'node:fs';
import path from 'node:path';
import { LAUNCHER } from '../support/world.mjs';

/** A program from the folder that `EDITORS` names, or else from the PATH. */
export function findProgram(name) {
  const found = lookFor(name);
  if (!found) throw new Error(`${name} was not found. Install it, or name its folder in EDITORS.`);
  return found;
}

export function lookFor(name) {
  const folders = [process.env.EDITORS ?? [], process.env.PATH.split(path.delimiter)].flat();
  return folders.map((folder) => path.resolve(folder, name)).find((file) => fs.existsSync(file));
}

/** The code blocks of docs/editors.md in one language. */
export function documentedSetUp(language) {
  const page = fs.readFileSync(new URL('../../docs/editors.md', import.meta.url), 'utf8');
  return [...page.matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, name, text]) => (name === language ? text : []));
}

/** A PATH that has `cc-blame-lsp`, as after a global install. */
export function pathWithServer(world) {
  const bin = world.folder('bin');
  fs.symlinkSync(LAUNCHER.replace(/\.js$/, '-lsp.js'), bin.path('cc-blame-lsp'));
  return `${bin.root}:${process.env.PATH}`;
}

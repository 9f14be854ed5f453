import fs from 'node:fs';
import path from 'node:path';
import { LAUNCHER } from './world.mjs';

/** Another installation of cc-blame, in a folder of the world. */
export function installCopy(world, name, { withSqlite = true } = {}) {
  const folder = world.folder(name);
  for (const part of ['bin', 'dist'])
    fs.cpSync(path.join(LAUNCHER, '../..', part), folder.path(part), { recursive: true });
  if (withSqlite) fs.symlinkSync(path.join(LAUNCHER, '../../node_modules'), folder.path('node_modules'), 'junction');
  return folder;
}

// Earlier builds wrote these fixtures on Ana's machine. Never write them anew: every later version has to read them.
// Each folder has a store, a spool, a remote with a shared ref, and what `log --all --json` then made of the first two.
import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { ANA, World } from '../support/world.mjs';

/** The formats in each folder. */
export const RELEASES = {
  '0.1.0': { store: 1, spool: 1, ref: 1 },
  'store-2': { store: 2, spool: 1, ref: 1 },
  'store-3': { store: 3, spool: 1, ref: 1 },
};

export const fixture = (release, name) => new URL(`../fixtures/${release}/${name}`, import.meta.url);

export const records = (text) =>
  String(text)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export function cloneAs(release, user) {
  const world = new World({ user, start: null });
  const remote = world.folder('remote.git');
  remote.git('init', '-q', '--bare');
  const input = fs.readFileSync(fixture(release, 'remote.fast-import'));
  expect(remote.spawn('git', ['fast-import', '--quiet'], { input }).status).toBe(0);
  return world.clone(remote, 'shop');
}

export function restoreStateFolder(release, world = new World({ user: ANA, start: null })) {
  fs.cpSync(fixture(release, 'spool'), `${world.storeFolder}/spool`, { recursive: true });
  fs.writeFileSync(`${world.storeFolder}/store.db`, gunzipSync(fs.readFileSync(fixture(release, 'store.db.gz'))));
  return world;
}

/** A new clone on Ana's machine, with her state folder. */
export function anasClone(release) {
  const repo = cloneAs(release, ANA);
  restoreStateFolder(release, repo.world);
  return repo;
}

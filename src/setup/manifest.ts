import path from 'node:path';
import { UserError } from '../model/errors.ts';
import { stateFolder } from '../model/paths.ts';
import { removeFile, textOrNull, writePrivate } from '../recorder/files.ts';
import type { HookName } from './hook-blocks.ts';
import type { Extended } from './insertions.ts';

/** What `init` has done, so that `uninstall` can undo it from anywhere. It holds no text of the user's files. */
export interface Manifest {
  v: number;
  additions: Addition[];
  /** The git folders whose settings name the launcher. */
  repositories: string[];
}

export interface Addition {
  file: string;
  what: 'recorder' | 'exclusion' | HookName;
  /** The git folder of the one repository that it serves, if so. */
  repository: string | null;
  /** Of the file as `init` left it. While that holds, taking out what was `inserted` restores it byte for byte. */
  digest: string;
  inserted: Extended['inserted'];
  /** Whether `init` made the file, and the folders that it made for it, innermost first. */
  created: boolean;
  folders: string[];
  /** Where a hook that was here before now is. */
  movedTo?: string;
}

const VERSION = 1;

const manifestFile = (): string => path.join(stateFolder(), 'setup.json');

/** Without one, `uninstall` still finds its own lines in the usual places. */
export function readManifest(): Manifest {
  let manifest: Partial<Manifest> | null = null;
  try {
    manifest = JSON.parse(textOrNull(manifestFile()) ?? '');
  } catch {}
  if (Number(manifest?.v) > VERSION) {
    throw new UserError(`a newer cc-blame wrote ${manifestFile()}`, 'Upgrade cc-blame, then try again.');
  }
  return { v: VERSION, additions: manifest?.additions ?? [], repositories: manifest?.repositories ?? [] };
}

export function updateManifest(change: (manifest: Manifest) => Partial<Manifest>): void {
  const old = readManifest();
  const manifest = { ...old, ...change(old) };
  if (!manifest.additions.length && !manifest.repositories.length) removeFile(manifestFile());
  else writePrivate(manifestFile(), `${JSON.stringify(manifest)}\n`);
}

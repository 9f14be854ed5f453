import path from 'node:path';
import { fieldsOf, numberOf } from '../sources/json.ts';
import { parseObject } from '../sources/records.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { removeFile, textOrNull, writePrivate } from '../util/small-files.ts';
import { HOOK_NAMES, type HookName } from './hook-blocks.ts';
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
const KINDS: unknown[] = ['recorder', 'exclusion', ...HOOK_NAMES] satisfies Addition['what'][];

const manifestFile = (stateFolder: string): string => path.join(stateFolder, 'setup.json');

/** Without one, or without an entry that is damaged, `uninstall` still finds its own lines in the usual places. */
export function readManifest(stateFolder: string): Manifest {
  const { v, additions, repositories } = parseObject(Buffer.from(textOrNull(manifestFile(stateFolder)) ?? '')) ?? {};
  if ((numberOf(v) ?? 0) > VERSION) {
    throw new UserError(`a newer cc-blame wrote ${manifestFile(stateFolder)}`, 'Upgrade cc-blame, then try again.');
  }
  const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  return {
    v: VERSION,
    additions: listed(additions).filter(isAddition),
    repositories: listed(repositories).filter(isPath),
  };
}

export function updateManifest(stateFolder: string, change: (manifest: Manifest) => Partial<Manifest>): void {
  const old = readManifest(stateFolder);
  const manifest = { ...old, ...change(old) };
  try {
    if (!manifest.additions.length && !manifest.repositories.length) removeFile(manifestFile(stateFolder));
    else writePrivate(manifestFile(stateFolder), `${JSON.stringify(manifest)}\n`, { flush: true });
  } catch (error) {
    throw new UserError(
      `cannot write to the store’s folder, ${stateFolder} (${messageOf(error)})`,
      'Check the free space and the permissions there, or set CC_BLAME_HOME.',
    );
  }
}

function isAddition(value: unknown): value is Addition {
  const { file, what, repository, digest, inserted, created, folders, movedTo } = fieldsOf(value);
  const isStretch = (one: unknown): boolean =>
    Array.isArray(one) && one.length === 2 && one.every(Number.isSafeInteger);
  return (
    KINDS.includes(what) &&
    typeof digest === 'string' &&
    typeof created === 'boolean' &&
    Array.isArray(inserted) &&
    inserted.every(isStretch) &&
    Array.isArray(folders) &&
    [file, repository ?? file, movedTo ?? file, ...folders].every(isPath)
  );
}

function isPath(value: unknown): value is string {
  return typeof value === 'string' && path.isAbsolute(value) && !value.includes('\0');
}

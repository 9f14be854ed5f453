import path from 'node:path';
import * as v from 'valibot';
import { fieldsOf, numberOf } from '../sources/json.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { readJsonOrNull, removeFile, writePrivate } from '../util/small-files.ts';
import { HOOK_NAMES } from './hook-blocks.ts';

/** What `init` has done, so that `uninstall` can undo it from anywhere. It holds no text of the user's files. */
export interface Manifest {
  v: number;
  additions: Addition[];
  /** The git folders whose settings name the launcher. */
  repositories: string[];
}

export type Addition = v.InferOutput<typeof AdditionSchema>;

const VERSION = 1;

const PathSchema = v.pipe(v.string(), v.check(path.isAbsolute), v.excludes('\0'));
const IntegerSchema = v.pipe(v.number(), v.safeInteger());
const AdditionSchema = v.object({
  file: PathSchema,
  what: v.picklist(['recorder', 'exclusion', ...HOOK_NAMES]),
  /** The git folder of the repository that the addition serves, or null if it serves more than one. */
  repository: v.nullable(PathSchema),
  /**
   * The hash of the file as `init` left it. While it matches, taking out what was `inserted` restores the file byte for
   * byte.
   */
  digest: v.string(),
  inserted: v.array(v.strictTuple([IntegerSchema, IntegerSchema])),
  /** Whether `init` made the file, and the folders that it made for it, innermost first. */
  created: v.boolean(),
  folders: v.array(PathSchema),
  /** Where `init` moved the hook that was here before. */
  movedTo: v.optional(PathSchema),
});

const manifestFile = (stateFolder: string): string => path.join(stateFolder, 'setup.json');

/** Skips a missing manifest or a damaged entry, since `uninstall` still finds its own lines in the usual places. */
export function readManifest(stateFolder: string): Manifest {
  const stored = fieldsOf(readJsonOrNull(manifestFile(stateFolder)));
  if ((numberOf(stored.v) ?? 0) > VERSION) {
    throw new UserError(`a newer cc-blame wrote ${manifestFile(stateFolder)}`, 'Upgrade cc-blame, then try again.');
  }
  return {
    v: VERSION,
    additions: keepValid(AdditionSchema, stored.additions),
    repositories: keepValid(PathSchema, stored.repositories),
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

function keepValid<Item>(schema: v.GenericSchema<Item>, list: unknown): Item[] {
  return Array.isArray(list) ? list.filter((item) => v.is(schema, item)) : [];
}

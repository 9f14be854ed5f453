import path from 'node:path';
import type { CacheKey } from '../cache/cache.ts';
import { readObjects } from '../git/blobs.ts';
import type { GitConfig } from '../git/repository.ts';
import { checkAttributes, listAttributeNames, listOuterAttributeFiles } from '../git/working-tree/attributes.ts';
import { unique } from '../util/collections.ts';
import { stampOf } from '../util/fs.ts';
import { hashOf } from '../util/hash.ts';
import { MAX_TEXT_BYTES } from '../util/text.ts';
import { findIndexEntries } from './index-entries.ts';
import { isInRepository, perSnapshot, type RepoSnapshot, type Snapshot } from './snapshot.ts';

/** What a file's name and its git attributes say of it. */
export interface PathTraits {
  /** A lock file, or marked `linguist-generated` or `linguist-vendored`. */
  generated: boolean;
  /**
   * The file's attributes name a filter, such as that of Git LFS or git-crypt, whether or not the filter is set up
   * here.
   */
  hasFilter: boolean;
  /**
   * A filter hides the file's text from git, so the file is judged as a whole. Running the filter could mean fetching.
   */
  filtered: boolean;
  /** Differs whenever git would convert or compare the file's text in another way. */
  attributes: string;
}

type Attributes = Record<string, string | undefined>;

const NAMES = 'linguist-generated linguist-vendored filter text eol crlf ident working-tree-encoding diff'.split(' ');
const LOCK_FILE =
  /(?:\.lock(?:b|file)?|(?:[-.]|^py)lock\.(?:json|ya?ml|toml|hcl)|^npm-shrinkwrap\.json|^go\.(?:work\.)?sum|^Package\.resolved)$/;

const lookups = perSnapshot<Map<string, Promise<Map<string, Attributes>>>, Snapshot>(() => new Map());

/**
 * Looks up the traits of the paths. Git is not asked about paths that it was asked about before. `readsIndex` says that
 * the caller has just called `findIndexEntries`, whose process can then serve this look-up too.
 */
export async function loadTraits(
  snapshot: Snapshot,
  paths: readonly string[],
  { readsIndex = false } = {},
): Promise<(path: string) => PathTraits> {
  const known = lookups(snapshot);
  const fresh = unique(paths).filter((file) => !known.has(file));
  const lookup = lookUp(snapshot, fresh, readsIndex);
  for (const file of fresh) known.set(file, lookup);
  const answers = await Promise.all(unique(paths.map((file) => known.get(file))));
  return (file) => traitsFrom(snapshot.config, file, answers.find((answer) => answer?.has(file))?.get(file) ?? {});
}

/** Finds the paths that are `filtered`. Git is not asked if its settings define no filter. */
export async function findFiltered(snapshot: Snapshot, paths: readonly string[]): Promise<Set<string>> {
  if (![...snapshot.config.keys()].some((key) => key.startsWith('filter.'))) return new Set();
  const traits = await loadTraits(snapshot, paths);
  return new Set(paths.filter((file) => traits(file).filtered));
}

async function lookUp(snapshot: Snapshot, paths: string[], readsIndex: boolean): Promise<Map<string, Attributes>> {
  const inside = paths.filter((file) => !path.isAbsolute(file));
  if (inside.length === 0 || !isInRepository(snapshot)) return new Map();
  const { repository, config, environment, cache } = snapshot;
  const outer = listOuterAttributeFiles(repository, config, environment);
  if (!outer) return checkAttributes(repository, inside, NAMES);
  const states = await describeAttributeFiles(snapshot, unique(inside.flatMap(listAttributeNames)), readsIndex);
  const describe = (file: string): string => `${hashOf(listAttributeNames(file).map(states).join())} ${file}`;
  const files = new Map(inside.map((file) => [describe(file), file]));
  const key: CacheKey = ['query', 'attributes', repository.root, outer, outer.map((file) => stampOf(file))];
  const found = await cache.throughAll(key, [...files.keys()], async (missing) => {
    const names = missing.map((item) => files.get(item) as string);
    const checked = await checkAttributes(repository, names, NAMES);
    return names.map((name) => checked.get(name) ?? {});
  });
  return new Map([...files].map(([item, file]) => [file, found.get(item) ?? {}]));
}

/** Describes the state of each `.gitattributes`. The index stands in for one that the working tree lacks. */
async function describeAttributeFiles(
  snapshot: RepoSnapshot,
  names: string[],
  readsIndex: boolean,
): Promise<(name: string) => string> {
  const staged = await (readsIndex ? findIndexEntries(snapshot, names) : loadStagedBlobs(snapshot, names));
  const { root } = snapshot.repository;
  const states = new Map(names.map((name) => [name, `${stampOf(`${root}/${name}`)} ${staged.get(name)?.blob ?? ''}`]));
  return (name) => states.get(name) ?? '';
}

/** The index changes with every commit, and then the process that reads all blobs tells whether these entries did. */
function loadStagedBlobs(
  { repository, environment, cache }: RepoSnapshot,
  names: string[],
): Promise<Map<string, { blob?: string }>> {
  const index = path.resolve(repository.root, environment.variables.GIT_INDEX_FILE ?? `${repository.gitFolder}/index`);
  return cache.throughAll(['query', 'staged attributes', index, stampOf(index)], names, async (missing) => {
    const objects = await readObjects(
      repository,
      missing.map((name) => `:0:${name}`),
      (_type, size) => size <= MAX_TEXT_BYTES,
    );
    return objects.map((object) => ({ blob: object?.id }));
  });
}

function traitsFrom(config: GitConfig, file: string, attributes: Attributes): PathTraits {
  const isOn = (name: string): boolean | undefined =>
    attributes[name] === undefined ? undefined : attributes[name] !== 'unset' && attributes[name] !== 'false';
  const setting = (key: string): string | undefined =>
    config.get(`filter.${attributes.filter}.${key}`.toLowerCase())?.at(-1);
  // Such a filter, as nbstripout sets it up, drops a notebook's outputs and leaves its code to be read.
  const onlyStripsNotebook = file.endsWith('.ipynb') && !setting('process') && (setting('smudge') || 'cat') === 'cat';
  return {
    attributes: JSON.stringify(attributes),
    hasFilter: Boolean(isOn('filter')),
    filtered: Boolean(setting('clean') || setting('process')) && !onlyStripsNotebook,
    generated: isOn('linguist-vendored') || (isOn('linguist-generated') ?? LOCK_FILE.test(path.posix.basename(file))),
  };
}

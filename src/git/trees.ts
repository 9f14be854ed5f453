import { findObjects, readObjects } from './objects.ts';
import type { Repository } from './repository.ts';

/** Anyone can push a tree that repeats its folders endlessly, so a listing stops at these limits. */
const MAX_DEPTH = 4;
const MAX_ENTRIES = 5000;
const MAX_TREE_BYTES = 2 ** 17;
const TREE_MODE = '40000';
const FILE_MODE = /^100\d{3}$/;

export interface Listing {
  /** The id of each plain file's blob, by its path in the tree. */
  files: Map<string, string>;
  isComplete: boolean;
}

/** Lists small trees that others made. It takes two processes for each level of folders, however many trees there are. */
export async function listSmallTrees(repository: Repository, trees: readonly string[]): Promise<Listing[]> {
  const walks = trees.map(() => ({ files: new Map<string, string>(), isComplete: true, entries: 0 }));
  let open = walks.map((walk, index) => ({ walk, folder: '', id: trees[index] as string }));
  for (let depth = 1; open.length > 0; depth++) {
    const found = await findObjects(repository, [...new Set(open.map(({ id }) => id))], 'tree');
    const contents = await readObjects(
      repository,
      found.filter(({ size }) => size <= MAX_TREE_BYTES),
    );
    const below: typeof open = [];
    for (const { walk, folder, id } of open) {
      const bytes = contents.get(id);
      walk.isComplete &&= bytes !== undefined;
      for (const entry of bytes ? readEntries(bytes, id.length / 2) : []) {
        walk.isComplete &&= ++walk.entries <= MAX_ENTRIES;
        if (!walk.isComplete) break;
        const path = folder + entry.name;
        if (FILE_MODE.test(entry.mode)) walk.files.set(path, entry.id);
        else if (entry.mode === TREE_MODE && depth < MAX_DEPTH) below.push({ walk, folder: `${path}/`, id: entry.id });
      }
    }
    open = below;
  }
  return walks;
}

/** An entry is a mode, a space, a name, a NUL and the bytes of an id. */
function* readEntries(tree: Buffer, idBytes: number): Generator<{ mode: string; name: string; id: string }> {
  for (let start = 0, end = tree.indexOf(0); end >= 0 && end + idBytes < tree.length; end = tree.indexOf(0, start)) {
    const [mode = '', ...name] = tree.toString('utf8', start, end).split(' ');
    start = end + 1 + idBytes;
    yield { mode, name: name.join(' '), id: tree.toString('hex', end + 1, start) };
  }
}

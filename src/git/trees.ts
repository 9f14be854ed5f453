import { readObjects } from './blobs.ts';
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

/** The id of the tree behind each name, or null. */
export async function findTrees(repository: Repository, names: readonly string[]): Promise<(string | null)[]> {
  return (await readObjects(repository, names, isSmallTree)).map((found) => (found?.type === 'tree' ? found.id : null));
}

/** Lists a small tree that someone else made. */
export async function listSmallTree(repository: Repository, tree: string): Promise<Listing> {
  const listing: Listing = { files: new Map(), isComplete: true };
  let [open, entries] = [[{ folder: '', id: tree }], 0];
  for (let depth = 1; open.length > 0; depth++) {
    const below: typeof open = [];
    for (const { folder, id } of open) {
      const [found] = await readObjects(repository, [id], isSmallTree);
      if (!found?.bytes) listing.isComplete = false;
      for (const entry of found?.bytes ? readEntries(found.bytes, id.length / 2) : []) {
        if (++entries > MAX_ENTRIES) return { ...listing, isComplete: false };
        const path = folder + entry.name;
        if (FILE_MODE.test(entry.mode)) listing.files.set(path, entry.id);
        else if (entry.mode === TREE_MODE && depth < MAX_DEPTH) below.push({ folder: `${path}/`, id: entry.id });
      }
    }
    open = below;
  }
  return listing;
}

function isSmallTree(type: string, size: number): boolean {
  return type === 'tree' && size <= MAX_TREE_BYTES;
}

/** An entry is a mode, a space, a name, a NUL and the bytes of an id. */
function* readEntries(tree: Buffer, idBytes: number): Generator<{ mode: string; name: string; id: string }> {
  for (let start = 0, end = tree.indexOf(0); end >= 0 && end + idBytes < tree.length; end = tree.indexOf(0, start)) {
    const [mode = '', ...name] = tree.toString('utf8', start, end).split(' ');
    start = end + 1 + idBytes;
    yield { mode, name: name.join(' '), id: tree.toString('hex', end + 1, start) };
  }
}

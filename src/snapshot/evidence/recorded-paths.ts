import { queryKey } from '../../cache/keys.ts';
import type { Edit } from '../../model/edit.ts';
import { editedPathsUnder, editsAt, sessionsUnder } from '../../store/edits.ts';
import { getOrInsert } from '../../util/collections.ts';
import { attempt } from '../../util/errors.ts';
import { realPath, statIfThere } from '../../util/fs.ts';
import { baseName, parentOf, pathWithin } from '../../util/paths.ts';
import { findEditedPathsLike, folded } from '../folding.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { type CheckoutSessions, findSessionsInCheckout, knownCheckouts } from './checkouts.ts';
import { filesAtHead } from './file-samples.ts';
import { findForeignSessionsUnder } from './foreign-sessions.ts';

/** A path as the evidence spells it, and the checkout that it lies in. */
export interface RecordedPath {
  path: string;
  root: string;
}

export interface OwnPath extends RecordedPath {
  /** False for a session that worked on another project at that path. */
  counts: (edit: { session: string | null }) => boolean;
  /** Describes `counts` as a string that can be compared. It is empty when every session counts. */
  sessions: string;
}

/** Finds every spelling in the store of the file that this repository calls `name`. */
export async function findRecordedPaths(snapshot: RepoSnapshot, name: string): Promise<OwnPath[]> {
  const spellings = spellingsOf(snapshot, baseName(name)).get(folded(snapshot, name)) ?? [];
  const tests = await Promise.all(spellings.map(({ root }) => sessionTestOf(snapshot, root, name)));
  return spellings.flatMap((recorded, index) => (tests[index] ? { ...recorded, ...tests[index] } : []));
}

/** Reads the edits at some of those paths, oldest first. */
export function readOwnEdits(
  { store }: RepoSnapshot,
  paths: OwnPath[],
  options?: Parameters<typeof editsAt>[2],
): Edit[] {
  const spellings = paths.map(({ path }) => path);
  const edits = spellings.length ? editsAt(store, spellings, options) : [];
  return edits.filter((edit) => paths.some(({ path, counts }) => path === edit.path && counts(edit)));
}

/**
 * Makes the test of which sessions count below `root`. Returns null when `root` was never a checkout of this
 * repository.
 */
const sessionTestOf = perSnapshot(
  async (snapshot, root: string, name: string): Promise<Pick<OwnPath, 'counts' | 'sessions'> | null> => {
    const sessions = await findSessionsInCheckout(snapshot, root, [name]);
    if (sessions !== 'all')
      return sessions.length
        ? { counts: ({ session }) => sessions.includes(session ?? ''), sessions: `only ${sessions}` }
        : null;
    const foreign = await findForeignSessionsUnder(snapshot, root, { asked: name });
    return { counts: ({ session }) => !foreign.has(session ?? ''), sessions: [...foreign].sort().join() };
  },
);

/** Finds every folder in the evidence that is or was a checkout of this repository, this one first. */
export const findCheckouts = perSnapshot(async (snapshot) => (await checkoutsOf(snapshot)).map(([root]) => root));

/**
 * Finds the sessions that worked on other projects in this repository's checkouts. Comparing takes long, so `among` can
 * limit it to a few sessions.
 */
export async function findForeignSessions(
  snapshot: RepoSnapshot,
  among?: ReadonlySet<string | null>,
): Promise<string[]> {
  const checkouts = await checkoutsOf(snapshot);
  const find = async (): Promise<string[]> => {
    const found = checkouts.map(async ([root, own]) =>
      own === 'all'
        ? [...(await findForeignSessionsUnder(snapshot, root, { among }))]
        : sessionsUnder(snapshot.store, root).flatMap(({ session }) => (own.includes(session) ? [] : session)),
    );
    return (await Promise.all(found)).flat().filter((session) => among?.has(session) ?? true);
  };
  return among ? find() : snapshot.cache.through(queryKey(snapshot, 'foreign sessions', checkouts), find);
}

const checkoutsOf = perSnapshot((snapshot) =>
  snapshot.cache.through(queryKey(snapshot, 'checkouts', knownCheckouts(snapshot)), () => findRoots(snapshot)),
);

async function findRoots(snapshot: RepoSnapshot): Promise<[root: string, CheckoutSessions][]> {
  const files = await filesAtHead(snapshot);
  const suspects = new Map<string, string[]>(snapshot.worktrees.map((root) => [root, []]));
  for (const recorded of [...editedPathsUnder(snapshot.store, '/'), ...listWindowsPaths(snapshot)]) {
    for (const [root, name] of listSplits(recorded))
      if (files.has(name)) getOrInsert(suspects, root, () => []).push(name);
  }
  const checked = [...suspects].map(
    async ([root, names]): Promise<[string, CheckoutSessions]> => [
      root,
      await findSessionsInCheckout(snapshot, root, names),
    ],
  );
  return (await Promise.all(checked)).filter(([, sessions]) => sessions === 'all' || sessions.length > 0);
}

/** Resolves the links in a path's folders, as far as those exist here. Many calls can share one `known` map. */
export function resolveFolders(file: string, known = new Map<string, string>()): string {
  const folder = parentOf(file);
  if (folder === null) return file;
  const real = getOrInsert(known, folder, () => {
    // A link that leads nowhere stays as it is.
    return attempt(() => (statIfThere(folder) ? realPath(folder) : resolveFolders(folder, known))) ?? folder;
  });
  return `${real.replace(/\/$/, '')}/${baseName(file)}`;
}

const realFolders = perSnapshot(() => new Map<string, string>());

/** Groups the edited paths with one base name by each folded name in a repository that they could stand for. */
const spellingsOf = perSnapshot((snapshot, base: string) => {
  const worktrees = new Map(snapshot.worktrees.map((root) => [folded(snapshot, root), root]));
  const spellings = new Map<string, RecordedPath[]>();
  for (const recorded of findEditedPathsLike(snapshot, base)) {
    const real = resolveFolders(recorded, realFolders(snapshot));
    const isHere = [...worktrees.keys()].some((root) => pathWithin(root, folded(snapshot, real)));
    for (const [spelled, name] of listSplits(isHere ? real : recorded)) {
      const root = worktrees.get(folded(snapshot, spelled)) ?? spelled;
      getOrInsert(spellings, folded(snapshot, name), () => []).push({ path: recorded, root });
    }
  }
  return spellings;
});

/** Lists each way to cut a path into a root and a name below it. */
function listSplits(file: string): [root: string, name: string][] {
  const cuts: [string, string][] = [];
  for (let slash = file.indexOf('/', 1); slash > 0; slash = file.indexOf('/', slash + 1)) {
    cuts.push([file.slice(0, slash), file.slice(slash + 1)]);
  }
  return cuts;
}

function listWindowsPaths({ store }: RepoSnapshot): string[] {
  return [...'abcdefghijklmnopqrstuvwxyz'].flatMap((drive) => editedPathsUnder(store, `${drive}:`));
}

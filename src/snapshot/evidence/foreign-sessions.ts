// A path such as /workspace or ~/scratch holds several projects in turn.

import { filesToCompare, type SampledFile, sessionDiffers } from '../../attribution/checkout-match.ts';
import type { CacheKey } from '../../cache/cache.ts';
import { findIgnored } from '../../git/working-tree/ignored.ts';
import { countEditsUnder, type SessionFiles, sessionsAtPath, sessionsUnder } from '../../store/edits.ts';
import { makeBatcher } from '../../util/batcher.ts';
import { getOrInsert, unique } from '../../util/collections.ts';
import { hashOf } from '../../util/hash.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { madeAt, relationAt } from './checkouts.ts';
import { addCommittedVersions, sampleFiles, savedAt } from './file-samples.ts';
import { type ComparedFile, mayMatchNow, noteMissingLines } from './missing-lines.ts';
import { notesOn, repositoryKey, writeNotes } from './repository-notes.ts';

const sessionsAt = perSnapshot(({ store, cache }, root: string) =>
  cache.through(['checkout', 'sessions under', root, countEditsUnder(store, root)], async () =>
    sessionsUnder(store, root),
  ),
);

const sessionsByName = perSnapshot(async (snapshot, root: string) => {
  const byName = new Map<string, SessionFiles[]>();
  for (const one of await sessionsAt(snapshot, root))
    for (const name of one.names) getOrInsert(byName, name, () => []).push(one);
  return byName;
});

const madeOnceAt = perSnapshot((_, root: string) => madeAt(root));

const samplers = perSnapshot(() => new Map<string, ReturnType<typeof filesToCompare>>());

const keyOf = (session: string, root: string): string => `${hashOf(session)}\n${root}`;

/** Lists the sessions at `root` that have a note, which holds the session's id. */
function listNoted(snapshot: RepoSnapshot, topic: 'checkout-sessions' | 'foreign-sessions', root: string): string[] {
  const ending = `\n${root}`;
  return [...notesOn(snapshot, topic)].flatMap(([key, session]) => (key.endsWith(ending) ? String(session) : []));
}

/**
 * Finds the sessions below a checkout that worked on some other project. Only the sessions that wrote the file `asked`,
 * or are listed in `among`, are compared.
 */
export async function findForeignSessionsUnder(
  snapshot: RepoSnapshot,
  root: string,
  { asked = '', among }: { asked?: string; among?: ReadonlySet<string | null> },
): Promise<Set<string>> {
  const { store, cache } = snapshot;
  const foreign = new Set(await sessionsInOtherRepository(snapshot, root));
  const isOnDisk = (name: string): boolean => savedAt(snapshot, name) !== null;
  // A file that is gone may have been renamed before its first commit, along with the rest of the session's.
  if (asked && !isOnDisk(asked)) return foreign;
  const made = madeOnceAt(snapshot, root);
  const settled = new Set(listNoted(snapshot, 'checkout-sessions', root));
  const isOpen = (session: string): boolean => !foreign.has(session) && !settled.has(session);
  // A checkout that is in use gets new edits all the time, so its sessions are listed only if one predates it.
  if (asked && made < Infinity && !sessionsAtPath(store, `${root}/${asked}`, made).some(isOpen)) return foreign;
  const doubtful: { session: string; files: SampledFile[]; item: string }[] = [];
  const key: CacheKey = ['checkout', 'foreign session', repositoryKey(snapshot), root];
  const sessions = asked ? (await sessionsByName(snapshot, root)).get(asked) : await sessionsAt(snapshot, root);
  for (const { session, last, names } of sessions ?? []) {
    if (last >= made || among?.has(session) === false || !isOpen(session)) continue;
    const sample = getOrInsert(samplers(snapshot), `${session}\n${root}`, () => filesToCompare(names, isOnDisk))(asked);
    if (sample.length === 0) continue;
    const item = JSON.stringify([hashOf(session), last, sample]);
    const compared = cache.get<ComparedFile[]>(key, item);
    if (compared && !mayMatchNow(snapshot, compared, (files) => cache.put(key, files, item))) foreign.add(session);
    else doubtful.push({ session, item, files: sampleFiles(snapshot, root, sample, { session }) });
  }
  const own: [string, string][] = [];
  const judging = doubtful.map(async ({ session, files, item }) => {
    if (await isForeign(snapshot, files)) {
      foreign.add(session);
      cache.put(key, noteMissingLines(snapshot, [], files), item);
    } else own.push([keyOf(session, root), session]);
  });
  await Promise.all(judging);
  writeNotes(snapshot, 'checkout-sessions', own);
  return foreign;
}

async function isForeign(snapshot: RepoSnapshot, files: SampledFile[]): Promise<boolean> {
  if (!sessionDiffers(files)) return false;
  // A session's notes and plans are often ignored, and then no clone has them.
  const ignored = await ignoredFinder(snapshot)(files);
  const kept = files.filter(({ name }) => !ignored.has(name));
  await addCommittedVersions(snapshot, kept);
  return sessionDiffers(kept);
}

const ignoredFinder = perSnapshot(({ repository }) =>
  makeBatcher((batch: SampledFile[][]) => findIgnored(repository.root, unique(batch.flat().map(({ name }) => name)))),
);

/**
 * Lists the sessions at `root` that worked on another repository. A session since the repository at `root` was made can
 * only have worked on that one, which need not be a clone of this one.
 */
const sessionsInOtherRepository = perSnapshot(async (snapshot, root: string): Promise<string[]> => {
  if (snapshot.worktrees.includes(root)) return [];
  const listOther = (): string[] => listNoted(snapshot, 'foreign-sessions', root);
  const noted = new Set([...listNoted(snapshot, 'checkout-sessions', root), ...listOther()]);
  // Some file systems do not say when a folder was made.
  const made = madeAt(root) || Infinity;
  const fresh = (made < Infinity ? await sessionsAt(snapshot, root) : [])
    .filter(({ last, session }) => last >= made && !noted.has(session))
    .map(({ session }): [string, string] => [keyOf(session, root), session]);
  if (fresh.length)
    writeNotes(
      snapshot,
      (await relationAt(snapshot, root)) === 'other' ? 'foreign-sessions' : 'checkout-sessions',
      fresh,
    );
  return listOther();
});

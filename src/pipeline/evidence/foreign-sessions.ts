// A path such as /workspace or ~/scratch holds several projects in turn.

import { namesToVouch, type SampledFile, sessionDiffers } from '../../attribution/checkout-match.ts';
import type { CacheKey } from '../../cache/cache.ts';
import { findIgnored } from '../../git/ignored.ts';
import { sessionsUnder } from '../../store/edits.ts';
import { readValue, writeValue } from '../../store/kv.ts';
import { unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { hashOf } from '../../util/hash.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { madeAt, repositoryKey } from './checkouts.ts';
import { addCommittedVersions, sampleFiles } from './file-samples.ts';

const TOPIC = 'checkout-sessions';

const sessionsAt = perSnapshot(({ store }, root: string) => sessionsUnder(store, root));

/**
 * The sessions below a checkout that worked on some other project. With `asked`, only those that wrote that file.
 * A session since the repository there was made can only have worked on that.
 */
export async function foreignSessions(snapshot: RepoSnapshot, root: string, asked = ''): Promise<Set<string | null>> {
  const { store, cache, repository } = snapshot;
  const isOnDisk = (name: string): boolean => statIfThere(`${repository.root}/${name}`) !== undefined;
  // A file that is gone may have been renamed before its first commit, along with the rest of the session's.
  if (asked && !isOnDisk(asked)) return new Set();
  const made = madeAt(root);
  const keyOf = (session: string): string => `${repositoryKey(snapshot)}${hashOf(session)}\n${root}`;
  const foreign = new Set<string | null>();
  const doubtful: { session: string; files: SampledFile[]; key: CacheKey }[] = [];
  for (const { session, last, names } of sessionsAt(snapshot, root)) {
    if (last >= made || (asked && !names.includes(asked))) continue;
    const vouching = namesToVouch(names, isOnDisk, asked);
    if (vouching.length === 0 || readValue(store, TOPIC, keyOf(session))) continue;
    const saved = vouching.map((name) => statIfThere(`${repository.root}/${name}`)?.mtimeMs);
    const key: CacheKey = ['query', 'foreign session', keyOf(session), last, vouching, saved];
    if (cache.get(key)) foreign.add(session);
    else doubtful.push({ session, key, files: sampleFiles(snapshot, root, vouching, session) });
  }
  // A session's notes and plans are often ignored, and then no clone has them.
  const differing = doubtful.flatMap(({ files }) => (sessionDiffers(files) ? files : [])).map(({ name }) => name);
  const ignored = await findIgnored(repository.root, unique(differing));
  for (const one of doubtful)
    if (sessionDiffers(one.files)) one.files = one.files.filter(({ name }) => !ignored.has(name));
  await addCommittedVersions(
    snapshot,
    doubtful.flatMap(({ files }) => (sessionDiffers(files) ? files : [])),
  );
  for (const { session, files, key } of doubtful) {
    if (sessionDiffers(files)) {
      foreign.add(session);
      cache.put(key, true);
    } else writeValue(store, TOPIC, keyOf(session), session);
  }
  return foreign;
}

// A line may have been written under a name that only the changes behind the file's other lines show.
import { readCommits } from '../git/log.ts';
import { type ChangeRef, keyOf } from '../model/change-ref.ts';
import { vanishedNames } from '../snapshot/evidence/vanished-names.ts';
import { cachedLog } from '../snapshot/history/cached-log.ts';
import type { TracedLine } from '../snapshot/history/line-origins.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import type { Inputs } from '../snapshot/stamps/inputs.ts';
import { groupBy, unique } from '../util/collections.ts';

/**
 * Finds the commits behind `all` lines of a file, apart from those behind the `asked` ones, that renamed the file, knew
 * it by another name, or added it in what may be a rename that git missed.
 */
export async function findNamingChanges(
  snapshot: RepoSnapshot,
  { path, all, asked }: { path: string; all: readonly TracedLine[]; asked: readonly TracedLine[] },
  inputs: Inputs,
): Promise<ChangeRef[]> {
  const known = new Set(asked.map(({ ref }) => keyOf(ref)));
  const refs = unique(all.map(({ ref }) => ref)).filter((ref) => ref.commit && !known.has(keyOf(ref)));
  const named = [...groupBy(refs, (ref) => ref.path)].flatMap(([name, own]) =>
    own.filter((ref, at) => ref.oldPath !== name || (name !== path && at === 0)),
  );
  const additions = refs.filter(({ before }) => !before);
  if (additions.length === 0) return named;
  inputs.readsVanishedNames = true;
  return (await hasLostName(snapshot, additions)) ? unique([...named, ...additions]) : named;
}

/** An added file can have had another name only if an edited file is gone, or if its commit deleted one. */
async function hasLostName(snapshot: RepoSnapshot, additions: readonly ChangeRef[]): Promise<boolean> {
  if (vanishedNames(snapshot).length) return true;
  const ids = unique(additions.flatMap(({ commit }) => commit ?? []));
  const commits = await cachedLog(snapshot, readCommits, ids, { withFiles: true });
  return commits.some(({ files }) => files.some(({ status }) => status === 'deleted'));
}

import type { AttributedChange, Candidate, ChangeInfo } from '../attribution/change.ts';
import { MovedText, movePeriodOf } from '../attribution/restored/from-other-files.ts';
import type { CacheKey } from '../cache/cache.ts';
import { readTexts } from '../git/blobs.ts';
import type { Edit } from '../model/edit.ts';
import { type EditStamp, editStampsUnder, editsAt } from '../store/edits.ts';
import { chunks, entry, groupBy, unique } from '../util/collections.ts';
import { readWorkingFile } from '../util/fs.ts';
import { endOfSecond } from '../util/git-time.ts';
import { hashOf } from '../util/hash.ts';
import { pathWithin } from '../util/paths.ts';
import { decodeText } from '../util/text.ts';
import { FILES_AT_ONCE } from './attribute-files.ts';
import { readChangeTexts } from './change-loader.ts';
import { withoutSkipped } from './skipped-agents.ts';
import type { RepoSnapshot } from './snapshot.ts';

/** A change with unexplained text, and the edits of its own file. */
export interface Unexplained extends AttributedChange {
  edits: readonly Candidate[];
}

/** The edits to other files whose text someone moved into the changes before committing it. */
export async function editsMovedFromOtherFiles(
  snapshot: RepoSnapshot,
  unexplained: readonly Unexplained[],
): Promise<Map<ChangeInfo, Candidate[]>> {
  const { store, cache, repository } = snapshot;
  const stamps = editsAround(snapshot, unexplained);
  const questions = unexplained.flatMap((one) => {
    const { ref } = one.change;
    const { since, until } = movePeriodOf(one.change);
    const end = endOfSecond(until);
    const recent = stamps.filter(
      ({ time, name }) => since <= time && time < end && name !== ref.path && name !== ref.oldPath,
    );
    if (recent.length === 0) return [];
    const text = ref.commit ?? [ref.before, hashOf(ref.uncommitted?.text ?? '')];
    const own = one.edits.filter(({ time }) => time < endOfSecond(one.change.committed)).map(({ id }) => id);
    const key: CacheKey = [
      'renames',
      'moved',
      text,
      ref.path,
      hashOf(JSON.stringify([recent.map(({ id }) => id), own])),
    ];
    // Only the paths that share text with the change are cached, as what they still hold can change at any time.
    const sharing = cache.get<string[]>(key);
    const suspects = [
      ...groupBy(
        recent.filter(({ path }) => sharing?.includes(path) ?? true),
        ({ path }) => path,
      ),
    ];
    return suspects.length ? [{ ...one, key, suspects, since }] : [];
  });

  const since = questions.reduce((first, one) => Math.min(first, one.since), Infinity);
  const editsByPath = new Map<string, Edit[]>();
  const moved = new Map<ChangeInfo, Candidate[]>();
  for (const group of chunks(questions, FILES_AT_ONCE)) {
    const textsOf = await readChangeTexts(
      repository,
      group.map(({ change }) => change),
    );
    const compared = group.flatMap(({ change, matches, edits, key, suspects }) => {
      const { before, after } = textsOf(change);
      const text = new MovedText(change, before, after, matches, edits);
      const sources = suspects.flatMap(([path, recent]) => {
        const ids = new Set(recent.map(({ id }) => id));
        const theirs = entry(editsByPath, path, () =>
          withoutSkipped(snapshot.config, editsAt(store, [path], { since })),
        ).filter(({ id }) => ids.has(id));
        return text.mayComeFrom(theirs) ? [{ change, text, path, theirs, blobs: blobsOf(snapshot, change, path) }] : [];
      });
      cache.put(
        key,
        sources.map(({ path }) => path),
      );
      return sources;
    });
    const texts = await readTexts(repository, unique(compared.flatMap(({ blobs }) => blobs)));
    for (const { change, text, path, theirs, blobs } of compared) {
      const [before = '', ...later] = blobs.map((blob) => texts.get(blob) ?? '');
      const bytes = readWorkingFile(path)?.bytes;
      const found = text.movedEdits(theirs, [before, ...later, (bytes && decodeText(bytes)) ?? '']);
      entry(moved, change, () => []).push(...found);
    }
  }
  return moved;
}

/** The edits in this repository's worktrees whose text may have been moved into any of the changes, by id. */
function editsAround(snapshot: RepoSnapshot, all: readonly Unexplained[]): (EditStamp & { name: string | null })[] {
  if (all.length === 0) return [];
  const periods = all.map(({ change }) => movePeriodOf(change));
  const since = periods.reduce((first, period) => Math.min(first, period.since), Infinity);
  const until = periods.reduce((last, period) => Math.max(last, period.until), 0);
  const stamps = snapshot.worktrees.flatMap((root) => editStampsUnder(snapshot.store, root, since, endOfSecond(until)));
  const byId = new Map(stamps.map((stamp) => [stamp.id, { ...stamp, name: nameOf(snapshot, stamp.path) }]));
  return [...byId.values()].sort((a, b) => a.id - b.id);
}

/** A worktree can lie inside another, so the shortest name is the file's. */
function nameOf({ worktrees }: RepoSnapshot, path: string): string | null {
  return worktrees.flatMap((root) => pathWithin(root, path) ?? []).sort((a, b) => a.length - b.length)[0] ?? null;
}

/** The other file before the change, and after it. */
function blobsOf(snapshot: RepoSnapshot, { ref }: ChangeInfo, path: string): string[] {
  const revisions = ref.commit ? [`${ref.commit}^`, ref.commit] : [snapshot.repository.head ?? 'HEAD'];
  return revisions.map((revision) => `${revision}:${nameOf(snapshot, path)}`);
}

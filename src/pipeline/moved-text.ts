import type { AttributedChange, Candidate, ChangeInfo } from '../attribution/change.ts';
import { LineIndex, MovedText, movePeriodOf } from '../attribution/restored/from-other-files.ts';
import type { CacheKey } from '../cache/cache.ts';
import { readTexts } from '../git/blobs.ts';
import type { Edit } from '../model/edit.ts';
import { readChangeTexts } from '../snapshot/history/change-loader.ts';
import { withoutSkipped } from '../snapshot/skipped-agents.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import type { Inputs } from '../snapshot/stamps/inputs.ts';
import { type EditTime, editsAt, editTimesUnder } from '../store/edits.ts';
import { chunks, getOrInsert, sum, unique } from '../util/collections.ts';
import { readWorkingFile } from '../util/fs.ts';
import { endOfSecond } from '../util/git-time.ts';
import { hashOf } from '../util/hash.ts';
import { pathWithin } from '../util/paths.ts';
import { decodeText } from '../util/text.ts';
import { FILES_AT_ONCE } from './attribute-files.ts';

/** A change with unexplained text, and the edits of its own file. */
export interface Unexplained extends AttributedChange {
  edits: readonly Candidate[];
  inputs: Inputs;
}

/** `name` is the edited file's path in the repository. */
type NamedEdit = EditTime & { name: string | null };

/** Finds the edits to other files whose text someone moved into the changes before committing it. */
export async function findEditsMovedFromOtherFiles(
  snapshot: RepoSnapshot,
  unexplained: readonly Unexplained[],
): Promise<Map<ChangeInfo, Candidate[]>> {
  const { store, cache, repository } = snapshot;
  const byId = findEditsAround(snapshot, unexplained);
  const around = [...byId.values()];
  const questions = unexplained.flatMap((one) => {
    const { ref } = one.change;
    const { since, until } = movePeriodOf(one.change);
    const end = endOfSecond(until);
    const isRecent = ({ time, name }: NamedEdit): boolean =>
      since <= time && time < end && name !== ref.path && name !== ref.oldPath;
    const recent = around.filter(isRecent);
    if (recent.length === 0) return [];
    const text = ref.commit ?? [ref.before, hashOf(ref.uncommitted?.text ?? ''), since];
    const own = one.edits.filter(({ time }) => time < endOfSecond(one.change.committed)).map(({ id }) => id);
    // Ids only rise, so their count and sum stand for the edits.
    const key: CacheKey = ['moved', text, ref.path, own, recent.length, sum(recent, ({ id }) => id)];
    // Only the paths that share text with the change are cached, as what they still hold can change at any time.
    const sharing = cache.get<string[]>(key);
    return sharing?.length === 0 ? [] : [{ ...one, key, sharing, isRecent, since }];
  });

  const since = questions.reduce((first, one) => Math.min(first, one.since), Infinity);
  const editsByPath = new Map<string, Edit[]>();
  const editsOf = (path: string): Edit[] =>
    getOrInsert(editsByPath, path, () => withoutSkipped(snapshot.config, editsAt(store, [path], { since })));
  const uncached = questions.filter(({ sharing }) => !sharing);
  const searched = around.filter((edit) => uncached.some(({ isRecent }) => isRecent(edit)));
  const index = new LineIndex(unique(searched.map(({ path }) => path)).flatMap(editsOf));
  const moved = new Map<ChangeInfo, Candidate[]>();
  for (const group of chunks(questions, FILES_AT_ONCE)) {
    const textsOf = await readChangeTexts(
      repository,
      group.map(({ change }) => change),
    );
    const compared = group.flatMap(({ change, matches, edits, inputs, key, sharing, isRecent }) => {
      const { before, after } = textsOf(change);
      const text = new MovedText(change, before, after, matches, edits);
      const counts = ({ id }: Edit): boolean => byId.has(id) && isRecent(byId.get(id) as NamedEdit);
      const sources = [...(sharing ?? index.pathsWith(text.lines, counts))].sort().flatMap((path) => {
        // The temporary file of an overwrite holds everyone's lines, and the file's own edit tells which were new.
        if (edits.some(({ content }) => 'copiedFrom' in content && content.copiedFrom === path)) return [];
        const theirs = editsOf(path).filter(counts);
        return text.mayComeFrom(theirs) ? [{ change, text, path, theirs, blobs: blobsOf(snapshot, change, path) }] : [];
      });
      cache.put(
        key,
        sources.map(({ path }) => path),
      );
      inputs.files.push(...sources.map(({ path }) => path));
      return sources;
    });
    const texts = await readTexts(repository, unique(compared.flatMap(({ blobs }) => blobs)));
    for (const { change, text, path, theirs, blobs } of compared) {
      const [before = '', ...later] = blobs.map((blob) => texts.get(blob) ?? '');
      const bytes = readWorkingFile(path)?.bytes;
      const found = text.movedEdits(theirs, [before, ...later, (bytes && decodeText(bytes)) ?? '']);
      getOrInsert(moved, change, () => []).push(...found);
    }
  }
  return moved;
}

/** Finds the edits in this repository's worktrees whose text may have been moved into any of the changes, by id. */
function findEditsAround(snapshot: RepoSnapshot, all: readonly Unexplained[]): Map<number, NamedEdit> {
  if (all.length === 0) return new Map();
  const periods = all.map(({ change }) => movePeriodOf(change));
  const since = periods.reduce((first, period) => Math.min(first, period.since), Infinity);
  const until = periods.reduce((last, period) => Math.max(last, period.until), 0);
  const edits = snapshot.worktrees.flatMap((root) => editTimesUnder(snapshot.store, root, since, endOfSecond(until)));
  return new Map(edits.map((edit) => [edit.id, { ...edit, name: nameOf(snapshot, edit.path) }]));
}

/** A worktree can lie inside another, so the shortest name is the file's. */
function nameOf({ worktrees }: RepoSnapshot, path: string): string | null {
  return worktrees.flatMap((root) => pathWithin(root, path) ?? []).sort((a, b) => a.length - b.length)[0] ?? null;
}

/** Names the blobs of the other file before the change and, if the change is committed, after it. */
function blobsOf(snapshot: RepoSnapshot, { ref }: ChangeInfo, path: string): string[] {
  const revisions = ref.commit ? [`${ref.commit}^`, ref.commit] : [snapshot.repository.head ?? 'HEAD'];
  return revisions.map((revision) => `${revision}:${nameOf(snapshot, path)}`);
}

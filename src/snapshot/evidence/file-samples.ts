import { sortEdits } from '../../attribution/candidates.ts';
import type { SampledFile } from '../../attribution/checkout-match.ts';
import type { Version } from '../../attribution/similarity.ts';
import { CHECKOUT_SAMPLE } from '../../attribution/thresholds.ts';
import { readTexts } from '../../git/blobs.ts';
import { listTree } from '../../git/working-tree/files.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import type { Edit } from '../../model/edit.ts';
import { latestEditsAt } from '../../store/edits.ts';
import { makeBatcher } from '../../util/batcher.ts';
import { concat, getOrInsert, unique } from '../../util/collections.ts';
import { readWorkingFile, statIfThere } from '../../util/fs.ts';
import { earliestCommitAfter } from '../../util/git-time.ts';
import { decodeText } from '../../util/text.ts';
import { FileLog } from '../history/file-log.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { withSources } from './copied-files.ts';

export const filesAtHead = perSnapshot(
  async ({ repository }): Promise<Map<string, string>> =>
    repository.head ? listTree(repository, repository.head) : new Map(),
);

/** Returns when a file of this working tree was last saved, or null if the file does not exist. */
export const savedAt = perSnapshot(
  ({ repository }, name: string) => statIfThere(`${repository.root}/${name}`)?.mtimeMs ?? null,
);

export const versionOnDisk = perSnapshot(({ repository }, name: string): Version => {
  const file = readWorkingFile(`${repository.root}/${name}`);
  return { text: (file && decodeText(file.bytes)) ?? '' };
});

/**
 * Pairs each named file's edits below `root`, by one session or by any, with its text in this working tree. The first
 * few files usually settle a question, so each is read only when it is looked at.
 */
export function sampleFiles(
  snapshot: RepoSnapshot,
  root: string,
  names: string[],
  { session, edits: count = CHECKOUT_SAMPLE.edits }: { session?: string; edits?: number } = {},
): SampledFile[] {
  return names.map((name) => {
    let edits: Edit[] | undefined;
    let versions: Version[] | undefined;
    return {
      name,
      get edits() {
        // The edits of a file elsewhere that was only copied here, as to a backup, do not make this folder a checkout.
        edits ??= sortEdits(
          withSources(snapshot.store, latestEditsAt(snapshot.store, `${root}/${name}`, count, session)),
        ).filter(({ path }) => path.startsWith(`${root}/`));
        return edits;
      },
      get versions() {
        versions ??= [versionOnDisk(snapshot, name)];
        return versions;
      },
    };
  });
}

/** Adds to each file the versions around its latest edits, and the one at HEAD. */
export async function addCommittedVersions(snapshot: RepoSnapshot, files: readonly SampledFile[]): Promise<void> {
  const edited = files.filter(({ edits }) => edits.length);
  if (edited.length) await versionReader(snapshot)(edited);
}

/** Folders are checked side by side, and one walk of the history serves them all. */
const versionReader = perSnapshot((snapshot) =>
  makeBatcher<readonly SampledFile[]>((batch) => readVersions(snapshot, concat(batch))),
);

async function readVersions(snapshot: RepoSnapshot, files: readonly SampledFile[]): Promise<void> {
  const { repository } = snapshot;
  const log = new FileLog(snapshot, repository.head ? [repository.head] : []);
  const since = files.reduce((time, { edits: [first] }) => Math.min(time, first?.timed ? first.time : 0), Infinity);
  const [tree] = await Promise.all([
    filesAtHead(snapshot),
    log.loadSince(
      files.map(({ name }) => name),
      earliestCommitAfter(since),
    ),
  ]);
  const authored = ({ commit }: ChangeRef): number => log.commit(commit as string).authored;
  const blobs = files.map(({ name, edits }) => {
    const later = log
      .refsOf(name, earliestCommitAfter(edits.slice(-CHECKOUT_SAMPLE.edits)[0]?.time ?? 0) + 1)
      .sort((a, b) => authored(a) - authored(b))
      .slice(0, CHECKOUT_SAMPLE.versions);
    return unique([...later.map((ref) => ref.after), later[0]?.before, tree.get(name)].flatMap((blob) => blob ?? []));
  });
  const texts = await readTexts(repository, blobs.flat());
  const shared = new Map<string, Version>();
  for (const [index, { name, versions }] of files.entries()) {
    const versionOf = (blob: string): Version =>
      getOrInsert(shared, `${blob} ${name}`, () => ({ text: texts.get(blob) ?? '' }));
    versions.unshift(...(blobs[index] ?? []).map(versionOf));
  }
}

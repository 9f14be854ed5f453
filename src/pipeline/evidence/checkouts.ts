import path from 'node:path';
import { matchesAsItIs, matchesVersions, sampleNames } from '../../attribution/checkout-match.ts';
import { CHECKOUT_SAMPLE } from '../../attribution/thresholds.ts';
import type { CacheKey } from '../../cache/cache.ts';
import { readTexts } from '../../git/blobs.ts';
import { isClone } from '../../git/clones.ts';
import { listTree } from '../../git/files.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import type { Edit } from '../../model/edit.ts';
import { countEditsUnder, editedNamesUnder, editsAt } from '../../store/edits.ts';
import { readValues, writeValue } from '../../store/kv.ts';
import { entry, groupBy } from '../../util/collections.ts';
import { readWorkingFile, statIfThere } from '../../util/fs.ts';
import { earliestCommitAfter } from '../../util/git-time.ts';
import { pathWithin } from '../../util/paths.ts';
import { decodeText } from '../../util/text.ts';
import { FileLog } from '../history/file-log.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

const TOPIC = 'checkouts';

export const filesAtHead = perSnapshot(
  async ({ repository }): Promise<Map<string, string>> =>
    repository.head ? listTree(repository, repository.head) : new Map(),
);

const answers = perSnapshot(() => new Map<string, Promise<boolean>>());

/** Another repository may later be made at the same path. */
const prefixOf = perSnapshot(
  ({ repository: { commonFolder } }) => `${statIfThere(commonFolder)?.birthtimeMs} ${commonFolder}\n`,
);

/** The folders that were found to be checkouts. That is evidence, which may not be had again, so the store keeps it. */
export function knownCheckouts(snapshot: RepoSnapshot): string[] {
  const prefix = prefixOf(snapshot);
  return [...readValues(snapshot.store, TOPIC)].flatMap(([key, value]) =>
    value === true && key.startsWith(prefix) ? key.slice(prefix.length) : [],
  );
}

const knownAtStart = perSnapshot((snapshot) => new Set(knownCheckouts(snapshot)));

/**
 * Whether `root`, under which Claude edited a file called `name`, is or was a checkout of this repository: a moved
 * folder, a deleted worktree, another clone, another machine's.
 */
export function isCheckout(snapshot: RepoSnapshot, root: string, name: string): Promise<boolean> {
  return entry(answers(snapshot), root, async () => {
    const { store, cache } = snapshot;
    if (knownAtStart(snapshot).has(root)) return true;
    const edited = editedNamesUnder(store, root);
    const key = refusalKey(snapshot, root, name, edited);
    if (cache.get(key) === false) return false;
    const isOurs = (await checkOnDisk(snapshot, root, name)) ?? (await checkContent(snapshot, root, name, edited));
    if (isOurs) writeValue(store, TOPIC, prefixOf(snapshot) + root, true);
    else cache.put(key, false);
    return isOurs;
  });
}

/** A refusal holds until there is something new to compare, on either side. */
function refusalKey(snapshot: RepoSnapshot, root: string, asked: string, edited: string[]): CacheKey {
  const { repository, store } = snapshot;
  const savedAt = (name: string): number => statIfThere(`${repository.root}/${name}`)?.mtimeMs ?? 0;
  const saved = edited.reduce((latest, name) => Math.max(latest, savedAt(name)), 0);
  // A file that is asked about is compared even when it is gone.
  const gone = savedAt(asked) ? null : asked;
  return ['query', 'checkout', prefixOf(snapshot), root, repository.head, saved, gone, countEditsUnder(store, root)];
}

/** Null when what is at `root` today does not settle it. */
async function checkOnDisk({ repository }: RepoSnapshot, root: string, name: string): Promise<boolean | null> {
  if (statIfThere(`${root}/.git`)) return isClone(repository, root);
  if (!statIfThere(`${root}/${name}`)) return null;
  for (let folder = root; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (statIfThere(`${folder}/.git`)) return false;
  }
  return null;
}

async function checkContent(snapshot: RepoSnapshot, root: string, asked: string, edited: string[]): Promise<boolean> {
  const { repository, store } = snapshot;
  const tree = await filesAtHead(snapshot);
  const sample = sampleNames(
    edited,
    (name) => name === asked || tree.has(name) || Boolean(statIfThere(`${repository.root}/${name}`)),
  );
  const edits = editsAt(
    store,
    sample.names.map((name) => `${root}/${name}`),
  );
  if (edits.length === 0) return false;
  // A log that is kept in the repository is about the repository, whatever its owner calls the folder.
  if (sample.hasCommonNames && edits.some(({ log }) => log && pathWithin(repository.root, log))) return true;

  const editsByName = groupBy(edits, (edit) => edit.path.slice(root.length + 1));
  if (matchesAsItIs(editsByName, (name) => textOnDisk(snapshot, name))) return true;
  return matchesVersions(await readVersions(snapshot, editsByName), sample);
}

/** For each file, the versions around its latest edits, and those at HEAD and on disk. */
async function readVersions(
  snapshot: RepoSnapshot,
  editsByName: Map<string, Edit[]>,
): Promise<{ name: string; edits: Edit[]; versions: string[] }[]> {
  const { repository } = snapshot;
  const tree = await filesAtHead(snapshot);
  const since = Math.min(...[...editsByName.values()].map(([first]) => (first?.timed ? first.time : 0)));
  const log = new FileLog(snapshot, repository.head ? [repository.head] : []);
  await log.loadSince([...editsByName.keys()], since);
  const authored = ({ commit }: ChangeRef): number => log.commit(commit as string).authored;
  const files = [...editsByName].map(([name, edits]) => {
    const later = log
      .refsOf(name, earliestCommitAfter(edits.slice(-CHECKOUT_SAMPLE.edits)[0]?.time ?? 0) + 1)
      .sort((a, b) => authored(a) - authored(b))
      .slice(0, CHECKOUT_SAMPLE.versions);
    const blobs = [...later.map((ref) => ref.after), later[0]?.before, tree.get(name)].flatMap((blob) => blob ?? []);
    return { name, edits, blobs };
  });
  const texts = await readTexts(
    repository,
    files.flatMap((file) => file.blobs),
  );
  return files.map(({ name, edits, blobs }) => ({
    name,
    edits,
    versions: [...blobs.map((blob) => texts.get(blob) ?? ''), textOnDisk(snapshot, name)],
  }));
}

function textOnDisk({ repository }: RepoSnapshot, name: string): string {
  const file = readWorkingFile(`${repository.root}/${name}`);
  return (file && decodeText(file.bytes)) ?? '';
}

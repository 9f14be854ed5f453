import path from 'node:path';
import { linesFoundBy, linesLeftBy, shareFinder } from '../../attribution/similarity.ts';
import { readTexts } from '../../git/blobs.ts';
import { isClone } from '../../git/clones.ts';
import { listTree } from '../../git/files.ts';
import type { Repository } from '../../git/repository.ts';
import type { Edit } from '../../model/edit.ts';
import { countEditsUnder, editedNamesUnder, editsAt } from '../../store/edits.ts';
import { deleteValues, readValue, WORKINGS, writeValue } from '../../store/kv.ts';
import { entry, groupBy } from '../../util/collections.ts';
import { readWorkingFile, statIfThere } from '../../util/fs.ts';
import { hashOf } from '../../util/hash.ts';
import { baseName, pathWithin } from '../../util/paths.ts';
import { decodeText } from '../../util/text.ts';
import type { ChangeRef } from '../change-ref.ts';
import { FileLog } from '../history/file-log.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

const TOPIC = 'checkouts';
const FILES_SAMPLED = 12;
const EDITS_SAMPLED = 4;
const VERSIONS_SAMPLED = 3;
/** One file has to match almost whole, with none against it; two may have been worked on since. */
const SHARE_ALONE = 0.9;
const SHARE_TOGETHER = 0.6;
/** Files that unrelated projects have word for word. */
const STOCK_FILE = /^(?:\.|licen[cs]e|copying|code_of_conduct|tsconfig|.*\.config\.\w+$)/i;
/** Checkouts inside checkouts, and the tools' own folders, say nothing about the one around them. */
const NESTED = /^\.[^/]*\/|(?:^|\/)(?:worktrees|node_modules)\//;

export const filesAtHead = perSnapshot(
  async ({ repository }): Promise<Map<string, string>> =>
    repository.head ? listTree(repository, repository.head) : new Map(),
);

const answers = perSnapshot(() => new Map<string, Promise<boolean>>());

/**
 * Whether `root`, under which Claude edited a file called `name`, is or was a checkout of this repository: a moved
 * folder, a deleted worktree, another clone, another machine's.
 */
export function isCheckout(snapshot: RepoSnapshot, root: string, name: string): Promise<boolean> {
  return entry(answers(snapshot), root, async () => {
    const { store, repository } = snapshot;
    // Another repository may later be made at the same path.
    const key = `${statIfThere(repository.commonFolder)?.birthtimeMs} ${repository.commonFolder}\n${root}`;
    const earlier = readValue<true | string>(store, TOPIC, key);
    if (earlier === true) return true;
    const names = editedNamesUnder(store, root);
    const state = stateOf(snapshot, root, name, names);
    if (earlier === state) return false;
    const isOurs = (await checkOnDisk(snapshot, root, name)) ?? (await checkContent(snapshot, root, name, names));
    // What was worked out without this root's edits no longer holds.
    if (isOurs && earlier) deleteValues(store, WORKINGS);
    writeValue(store, TOPIC, key, isOurs || state);
    return isOurs;
  });
}

/** A refusal holds until this changes: until there is something new to compare, on either side. */
function stateOf({ repository, store }: RepoSnapshot, root: string, asked: string, edited: string[]): string {
  const savedAt = (name: string): number => statIfThere(`${repository.root}/${name}`)?.mtimeMs ?? 0;
  const saved = edited.reduce((latest, name) => Math.max(latest, savedAt(name)), 0);
  // A file that is asked about is compared even when it is gone.
  const gone = savedAt(asked) ? 0 : hashOf(asked);
  return `${repository.head} ${saved} ${gone} ${countEditsUnder(store, root)}`;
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
  const isHere = (name: string): boolean =>
    name === asked || tree.has(name) || Boolean(statIfThere(`${repository.root}/${name}`));
  const names = edited.filter((name) => isHere(name) || !NESTED.test(name));
  const shared = names.filter(isHere);
  const sample = spread(
    shared.filter((name) => !STOCK_FILE.test(baseName(name))),
    FILES_SAMPLED,
  );
  const edits = editsAt(
    store,
    sample.map((name) => `${root}/${name}`),
  );
  const isMostlyShared = 4 * shared.length >= names.length;
  // A log that is kept in the repository is about the repository, whatever its owner calls the folder.
  if (isMostlyShared && edits.some(({ log }) => log && pathWithin(repository.root, log))) return true;
  if (edits.length === 0 || (!isMostlyShared && sample.length < 3)) return false;

  const editsByName = groupBy(edits, (edit) => edit.path.slice(root.length + 1));
  // Older versions could only add to these, and take far longer to read.
  if (matchOnDisk(snapshot, editsByName, Math.max(3, editsByName.size / 2))) return true;

  const shares = await compare(snapshot, editsByName, tree);
  const matching = shares.filter((share) => share >= SHARE_TOGETHER).length;
  const isShownAlone = shares.length === 1 && shares.every((share) => share >= SHARE_ALONE);
  const isShown = isMostlyShared ? matching >= 2 || isShownAlone : matching >= 3;
  return isShown && 2 * matching >= shares.length;
}

/** Whether `enough` of the files still hold their edits. */
function matchOnDisk({ repository }: RepoSnapshot, editsByName: Map<string, Edit[]>, enough: number): boolean {
  let matching = 0;
  let left = editsByName.size;
  for (const [name, edits] of editsByName) {
    if (matching >= enough || matching + left-- < enough) break;
    if ((shareIn([textOnDisk(repository, name)], name, edits, SHARE_TOGETHER) ?? 0) >= SHARE_TOGETHER) matching++;
  }
  return matching >= enough;
}

/** For each file that allows a comparison, how much of an edit is in the versions that followed it. */
async function compare(
  snapshot: RepoSnapshot,
  editsByName: Map<string, Edit[]>,
  tree: Map<string, string>,
): Promise<number[]> {
  const { repository } = snapshot;
  const since = [...editsByName.values()].reduce(
    (earliest, [first]) => Math.min(earliest, first?.timed ? first.time : 0),
    Date.now(),
  );
  const fileLog = new FileLog(snapshot, repository.head ? [repository.head] : []);
  await fileLog.loadSince([...editsByName.keys()], since);
  const authored = ({ commit }: ChangeRef): number => fileLog.commit(commit as string).authored;
  const files = [...editsByName].map(([name, edits]) => {
    const later = fileLog
      .changesOf(name, (edits.slice(-EDITS_SAMPLED)[0]?.time ?? 0) - 999)
      .sort((a, b) => authored(a) - authored(b))
      .slice(0, VERSIONS_SAMPLED);
    const blobs = [...later.map((ref) => ref.after), later[0]?.before, tree.get(name)].flatMap((blob) => blob ?? []);
    return { name, edits, blobs };
  });
  const texts = await readTexts(
    repository,
    files.flatMap((file) => file.blobs),
  );
  return files.flatMap(({ name, edits, blobs }) => {
    const versions = [...blobs.map((blob) => texts.get(blob) ?? ''), textOnDisk(repository, name)];
    return shareIn(versions, name, edits, SHARE_ALONE) ?? [];
  });
}

/** How much of one of the latest edits is in one of the versions, looking no further once that is `enough`. */
function shareIn(versions: string[], name: string, edits: Edit[], enough: number): number | null {
  const contents = edits
    .slice(-EDITS_SAMPLED)
    .map((edit) => edit.content)
    .reverse();
  const shareOf = shareFinder(name, versions);
  const share = shareOf(contents.map(linesLeftBy), enough);
  if (share !== null && share >= SHARE_TOGETHER) return share;
  const foundOurText = (shareOf(contents.map(linesFoundBy), SHARE_ALONE) ?? 0) >= SHARE_ALONE;
  // The text that an edit started from counts for less: it may be all that a cut log line holds, or never have been merged.
  return foundOurText ? SHARE_TOGETHER : share;
}

function textOnDisk({ root }: Repository, name: string): string {
  const file = readWorkingFile(`${root}/${name}`);
  return (file && decodeText(file.bytes)) ?? '';
}

/** At most `count` items, evenly spaced. */
function spread<Item>(items: Item[], count: number): Item[] {
  return items.filter((_, index) => index % Math.ceil(items.length / count) === 0);
}

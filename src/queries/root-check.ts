import path from 'node:path';
import { linesFoundBy, linesLeftBy, shareFinder } from '../attribution/likeness.ts';
import { readTexts } from '../git/blobs.ts';
import { listTree, readWorkingFile, statIfThere } from '../git/files.ts';
import { isClone } from '../git/kinship.ts';
import { logPathsSince } from '../git/log.ts';
import { entry, groupBy } from '../model/collections.ts';
import type { Edit } from '../model/edit.ts';
import { baseName, pathWithin } from '../model/paths.ts';
import { decodeText } from '../model/text.ts';
import { editedPathsUnder, editsAt } from '../store/edits.ts';
import { deleteNotes, readNote, WORKINGS, writeNote } from '../store/notes.ts';
import { oncePerProject, type Project } from './project.ts';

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

export const filesAtHead = oncePerProject(
  async ({ repository }): Promise<Map<string, string>> =>
    repository.head ? listTree(repository, repository.head) : new Map(),
);

const answers = oncePerProject(() => new Map<string, Promise<boolean>>());

/**
 * Whether `root`, under which Claude edited a file called `name`, is or was a checkout of this repository: a moved
 * folder, a deleted worktree, another clone, another machine's.
 */
export function isCheckout(project: Project, root: string, name: string): Promise<boolean> {
  return entry(answers(project), root, async () => {
    const { store, repository } = project;
    // Another repository may later be made at the same path.
    const key = `${statIfThere(repository.commonFolder)?.birthtimeMs} ${repository.commonFolder}\n${root}`;
    const earlier = readNote<true | string>(store, TOPIC, key);
    if (earlier === true) return true;
    const names = editedPathsUnder(store, root).map((file) => file.slice(root.length + 1));
    // A refusal holds until there is something new to compare, on either side.
    const saved = names
      .map((one) => statIfThere(`${repository.root}/${one}`)?.mtimeMs ?? 0)
      .reduce((a, b) => Math.max(a, b), 0);
    const state = `${repository.head} ${saved} ${names.length} ${editsAt(store, [`${root}/${name}`]).length}`;
    if (earlier === state) return false;
    const isOurs = (await checkOnDisk(project, root, name)) ?? (await checkContent(project, root, name, names));
    // What was worked out without this root's edits no longer holds.
    if (isOurs && earlier) deleteNotes(store, WORKINGS);
    writeNote(store, TOPIC, key, isOurs || state);
    return isOurs;
  });
}

/** Null when what is at `root` today does not settle it. */
async function checkOnDisk({ repository }: Project, root: string, name: string): Promise<boolean | null> {
  if (statIfThere(`${root}/.git`)) return isClone(repository, root);
  if (!statIfThere(`${root}/${name}`)) return null;
  for (let folder = root; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (statIfThere(`${folder}/.git`)) return false;
  }
  return null;
}

async function checkContent(project: Project, root: string, asked: string, edited: string[]): Promise<boolean> {
  const { repository, store } = project;
  const tree = await filesAtHead(project);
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

  const shares = await compare(
    project,
    groupBy(edits, (edit) => edit.path.slice(root.length + 1)),
    tree,
  );
  const matching = shares.filter((share) => share >= SHARE_TOGETHER).length;
  const isShownAlone = shares.length === 1 && shares.every((share) => share >= SHARE_ALONE);
  const isShown = isMostlyShared ? matching >= 2 || isShownAlone : matching >= 3;
  return isShown && 2 * matching >= shares.length;
}

/** For each file that allows a comparison, how much of an edit is in the versions that followed it. */
async function compare(
  { repository }: Project,
  editsByName: Map<string, Edit[]>,
  tree: Map<string, string>,
): Promise<number[]> {
  const since = [...editsByName.values()].reduce(
    (earliest, [first]) => Math.min(earliest, first?.timed ? first.time : 0),
    Date.now(),
  );
  const commits = repository.head
    ? await logPathsSince(repository, [repository.head], [...editsByName.keys()], since)
    : [];
  const files = [...editsByName].map(([name, all]) => {
    const edits = all.slice(-EDITS_SAMPLED);
    const later = commits
      .filter((commit) => commit.committed + 1000 > (edits[0]?.time ?? 0))
      .sort((a, b) => a.authored - b.authored);
    const deltas = later
      .flatMap((commit) => commit.files.filter((file) => file.path === name))
      .slice(0, VERSIONS_SAMPLED);
    return {
      name,
      edits,
      blobs: [tree.get(name), deltas[0]?.oldBlob, ...deltas.map((delta) => delta.newBlob)].flatMap(
        (blob) => blob ?? [],
      ),
    };
  });
  const texts = await readTexts(
    repository,
    files.flatMap((file) => file.blobs),
  );
  return files.flatMap(({ name, edits, blobs }) => {
    const onDisk = readWorkingFile(`${repository.root}/${name}`);
    const versions = [(onDisk && decodeText(onDisk.bytes)) ?? '', ...blobs.map((blob) => texts.get(blob) ?? '')];
    const contents = edits.map((edit) => edit.content).reverse();
    const shareOf = shareFinder(name, versions);
    const share = shareOf(contents.map(linesLeftBy));
    if (share !== null && share >= SHARE_TOGETHER) return share;
    const foundOurText = (shareOf(contents.map(linesFoundBy)) ?? 0) >= SHARE_ALONE;
    // The text that an edit started from counts for less: it may be all that a cut log line holds, or never have been merged.
    return foundOurText ? SHARE_TOGETHER : (share ?? []);
  });
}

/** At most `count` items, evenly spaced. */
function spread<Item>(items: Item[], count: number): Item[] {
  return items.filter((_, index) => index % Math.ceil(items.length / count) === 0);
}

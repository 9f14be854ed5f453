import type { Candidate } from '../../attribution/change.ts';
import { listWorkingFiles } from '../../git/files.ts';
import { logPaths } from '../../git/log.ts';
import type { Edit } from '../../model/edit.ts';
import { cutPaths, editsAt } from '../../store/edits.ts';
import type { Store } from '../../store/store.ts';
import { entry, groupBy, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { pathWithin } from '../../util/paths.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { recordedPathsOf } from './recorded-paths.ts';

/** How many copies of copies are followed back. */
const LONGEST_COPY_CHAIN = 3;

const known = perSnapshot(() => new Map<string, Promise<Candidate[]>>());
const folderEdits = perSnapshot(() => new Map<string, Edit[]>());
const ownersByLog = perSnapshot(() => new Map<string, Promise<string[] | undefined>>());
const storedCutPaths = perSnapshot(({ store }) => cutPaths(store));
const allFiles = perSnapshot(async ({ repository }) =>
  repository.bare ? [] : [...(await listWorkingFiles(repository, [''])).keys()],
);

/** The edits that may have touched a file with any of these names, in any checkout, oldest first. */
export async function findCandidates(snapshot: RepoSnapshot, names: readonly string[]): Promise<readonly Candidate[]> {
  const ofName = (name: string): Promise<Candidate[]> =>
    entry(known(snapshot), name, () => candidatesOf(snapshot, name));
  const found = await Promise.all(unique(names).map(ofName));
  return found.length === 1 ? (found[0] as Candidate[]) : inOrder(found.flat());
}

/** Those of `findCandidates` that are known to have been made since a time. */
export async function findCandidatesSince(snapshot: RepoSnapshot, name: string, since: number): Promise<Candidate[]> {
  return (await candidatesOf(snapshot, name, since)).filter((edit) => edit.timed && edit.time >= since);
}

/** Each edit once, oldest first. */
export function inOrder<Found extends Edit>(edits: readonly Found[]): Found[] {
  return [...new Map(edits.map((edit) => [edit.id, edit])).values()].sort((a, b) => a.time - b.time || a.id - b.id);
}

/** The edits, and those made to the files that they copied or moved into place. */
export function withSources(store: Store, edits: Edit[], depth = 0): Edit[] {
  return edits.flatMap((edit) => {
    const { content, time } = edit;
    if (content.form !== 'copy' || depth >= LONGEST_COPY_CHAIN) return edit;
    const making = editsAt(store, [content.from]).filter((one) => one.time <= time && one.content.form !== 'delete');
    // Putting a backup back writes nothing new.
    const last = making.at(-1)?.content;
    if (last?.form === 'copy' && last.from === edit.path) return [];
    return [edit, ...withSources(store, making, depth + 1)];
  });
}

/** `since` spares reading most of the older ones. */
async function candidatesOf(snapshot: RepoSnapshot, name: string, since?: number): Promise<Candidate[]> {
  const recorded = await recordedPathsOf(snapshot, name, since);
  const roots = unique([...snapshot.worktrees, ...recorded.map(({ root }) => root)]);
  const direct = recorded.length
    ? editsAt(
        snapshot.store,
        recorded.map(({ path }) => path),
        { since },
      )
    : [];
  const edits = [
    ...direct.filter((edit) => !edit.pathIsCut),
    ...editsOfFolders(snapshot, roots, name),
    ...(await editsWithCutPaths(snapshot, roots, name)),
  ];
  const isRename = ({ content }: Edit): boolean =>
    content.form === 'copy' && content.moved && roots.some((root) => pathWithin(root, content.from));
  const elsewhere = new Set(
    recorded
      .filter(({ root }) => root !== snapshot.repository.root && statIfThere(`${root}/.git`))
      .map(({ path }) => path),
  );
  const candidates = inOrder(withSources(snapshot.store, edits)).map((edit): Candidate => {
    if (isRename(edit)) return { ...edit, isRename: true };
    return elsewhere.has(edit.path) ? { ...edit, isElsewhere: true } : edit;
  });
  return candidates.some((edit) => edit.log)
    ? Promise.all(candidates.map((edit) => withLogOwners(snapshot, edit)))
    : candidates;
}

/** A command that deletes, copies or restores a folder does so to every file in it. */
function editsOfFolders(snapshot: RepoSnapshot, roots: string[], name: string): Edit[] {
  const parts = name.split('/');
  const folders = roots.flatMap((root) =>
    parts.map((_, depth) => ({ path: [root, ...parts.slice(0, depth)].join('/'), rest: parts.slice(depth) })),
  );
  const known = folderEdits(snapshot);
  const missing = unique(folders.map(({ path }) => path).filter((path) => !known.has(path)));
  const found = groupBy(missing.length ? editsAt(snapshot.store, missing) : [], (edit) => edit.path);
  for (const path of missing) known.set(path, found.get(path) ?? []);
  return folders.flatMap(({ path, rest }) =>
    (known.get(path) ?? []).flatMap((edit) => {
      const { content } = edit;
      if (content.form === 'copy') return { ...edit, content: { ...content, from: [content.from, ...rest].join('/') } };
      return content.form === 'delete' || content.form === 'restore' ? edit : [];
    }),
  );
}

/** A cut path matches by its start. When that fits several files, nothing says which one was meant. */
async function editsWithCutPaths(snapshot: RepoSnapshot, roots: string[], name: string): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const cut of storedCutPaths(snapshot)) {
    const root = roots.find((one) => `${one}/${name}`.startsWith(cut));
    // Cut inside the root, it could as well be another project's.
    const start = root === undefined ? null : pathWithin(root, cut);
    if (!start) continue;
    const isAmbiguous = (await allFiles(snapshot)).some((other) => other !== name && other.startsWith(start));
    const found = editsAt(snapshot.store, [cut]).filter((edit) => edit.pathIsCut);
    edits.push(...found.map((edit): Edit => (isAmbiguous ? { ...edit, strength: 'unknown' } : edit)));
  }
  return edits;
}

/** A log that git tracks is that of whoever committed it. If several did, its times could be anyone's. */
async function withLogOwners(snapshot: RepoSnapshot, edit: Edit): Promise<Candidate> {
  const { repository } = snapshot;
  const log = edit.log && pathWithin(repository.root, edit.log);
  if (!log || !repository.head) return edit;
  const logOwners = await entry(ownersByLog(snapshot), log, async () => {
    const authors = (await logPaths(repository, 'HEAD', [log])).map((commit) => commit.author);
    return authors.every(snapshot.isUser) ? undefined : unique(authors.map((author) => author.email));
  });
  if (!logOwners) return edit;
  return {
    ...edit,
    logOwners,
    strength: logOwners.length > 1 && edit.content.form === 'touch' ? 'unknown' : edit.strength,
  };
}

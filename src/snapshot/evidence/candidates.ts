import { sortEdits, withCutPath, withLogOwners } from '../../attribution/candidates.ts';
import type { Candidate } from '../../attribution/change.ts';
import { logPaths } from '../../git/log.ts';
import { listWorkingFiles } from '../../git/working-tree/files.ts';
import type { Edit } from '../../model/edit.ts';
import { editsAt, listCutPaths } from '../../store/edits.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { pathWithin } from '../../util/paths.ts';
import { withoutSkipped } from '../skipped-agents.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { withSources } from './copied-files.ts';
import { findRecordedPaths, readOwnEdits } from './recorded-paths.ts';

const folderEdits = perSnapshot(() => new Map<string, Edit[]>());
const candidatesOfName = perSnapshot((snapshot, name: string) => loadCandidates(snapshot, name));
const storedCutPaths = perSnapshot(({ store }) => listCutPaths(store));
const allFiles = perSnapshot(async ({ repository }) =>
  repository.bare ? [] : [...(await listWorkingFiles(repository, [''])).keys()],
);

/** Finds the edits that may have touched a file with any of these names, in any checkout, oldest first. */
export async function findCandidates(snapshot: RepoSnapshot, names: readonly string[]): Promise<readonly Candidate[]> {
  const found = await Promise.all(unique(names).map((name) => candidatesOfName(snapshot, name)));
  return found.length === 1 ? (found[0] as Candidate[]) : sortEdits(found.flat());
}

async function loadCandidates(snapshot: RepoSnapshot, name: string): Promise<Candidate[]> {
  const recorded = await findRecordedPaths(snapshot, name);
  const roots = unique([...snapshot.worktrees, ...recorded.map(({ root }) => root)]);
  const direct = readOwnEdits(snapshot, recorded);
  const edits = [
    ...direct.filter((edit) => !edit.pathIsCut),
    ...findFolderEdits(snapshot, roots, name),
    ...(await findEditsWithCutPaths(snapshot, roots, name)),
  ];
  const isRename = ({ content }: Edit): boolean =>
    content.form === 'copy' && content.moved && roots.some((root) => pathWithin(root, content.from));
  const elsewhere = new Set(
    recorded
      .filter(({ root }) => root !== snapshot.repository.root && statIfThere(`${root}/.git`))
      .map(({ path }) => path),
  );
  const candidates = sortEdits(withoutSkipped(snapshot.config, withSources(snapshot.store, edits))).map(
    (edit): Candidate => {
      if (isRename(edit)) return { ...edit, isRename: true };
      return elsewhere.has(edit.path) ? { ...edit, isElsewhere: true } : edit;
    },
  );
  return candidates.some((edit) => edit.log)
    ? Promise.all(candidates.map((edit) => withOwnersOfLog(snapshot, edit)))
    : candidates;
}

/** A command that deletes, copies or restores a folder does so to every file in it. */
function findFolderEdits(snapshot: RepoSnapshot, roots: string[], name: string): Edit[] {
  return findEditsAbove(snapshot, roots, name).flatMap(({ edit, rest }) => {
    const { content } = edit;
    if (content.form === 'copy') return { ...edit, content: { ...content, from: `${content.from}/${rest}` } };
    return content.form === 'delete' || content.form === 'restore' ? edit : [];
  });
}

/** Finds the edits that are recorded at a folder above the file, each with the `rest` of the file's path from there. */
export function findEditsAbove(snapshot: RepoSnapshot, roots: string[], name: string): { edit: Edit; rest: string }[] {
  const parts = name.split('/');
  const folders = roots.flatMap((root) =>
    parts.map((_, depth) => ({ path: [root, ...parts.slice(0, depth)].join('/'), rest: parts.slice(depth).join('/') })),
  );
  const known = folderEdits(snapshot);
  const missing = unique(folders.map(({ path }) => path).filter((path) => !known.has(path)));
  const found = groupBy(missing.length ? editsAt(snapshot.store, missing) : [], (edit) => edit.path);
  for (const path of missing) known.set(path, found.get(path) ?? []);
  return folders.flatMap(({ path, rest }) => (known.get(path) ?? []).map((edit) => ({ edit, rest })));
}

/** A path that a log cut short matches by its start. When that fits several files, nothing says which one was meant. */
async function findEditsWithCutPaths(snapshot: RepoSnapshot, roots: string[], name: string): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const cut of storedCutPaths(snapshot)) {
    const root = roots.find((one) => `${one}/${name}`.startsWith(cut));
    // Cut inside the root, it could as well be another project's.
    const start = root === undefined ? null : pathWithin(root, cut);
    if (!start) continue;
    const isAmbiguous = (await allFiles(snapshot)).some((other) => other !== name && other.startsWith(start));
    const found = editsAt(snapshot.store, [cut]).filter((edit) => edit.pathIsCut);
    edits.push(...found.map((edit) => withCutPath(edit, isAmbiguous)));
  }
  return edits;
}

async function withOwnersOfLog(snapshot: RepoSnapshot, edit: Edit): Promise<Candidate> {
  const owners = await findLogOwners(snapshot, edit.log);
  return owners ? withLogOwners(edit, owners) : edit;
}

/** Returns the addresses of the people who have committed an audit log, or null when the log is the user's alone. */
export async function findLogOwners(snapshot: RepoSnapshot, log: string | null): Promise<string[] | null> {
  const name = log && pathWithin(snapshot.repository.root, log);
  const authors = name && snapshot.repository.head ? await authorsOf(snapshot, name) : [];
  return authors.every(snapshot.isUser) ? null : unique(authors.map(({ email }) => email));
}

const authorsOf = perSnapshot(async ({ repository }, name: string) =>
  (await logPaths(repository, 'HEAD', [name])).map((commit) => commit.author),
);

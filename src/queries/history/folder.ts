import { editRows } from '../../diff/edit-hunks.ts';
import { refOfDelta } from '../../git/changes/change-refs.ts';
import { branchesBeside, logChangesOfText } from '../../git/log.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import type { Edit } from '../../model/edit.ts';
import { attributeChanges } from '../../pipeline/attribute-changes.ts';
import { findCandidates } from '../../snapshot/evidence/candidates.ts';
import { readChangeTexts } from '../../snapshot/history/change-loader.ts';
import { tipsOf } from '../../snapshot/history/file-log.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../../snapshot/snapshot.ts';
import type { Target } from '../../snapshot/targets.ts';
import { pathsWritten } from '../../store/activity.ts';
import { editsAt } from '../../store/edits.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { isAbsolute, pathWithin } from '../../util/paths.ts';
import { openScope } from '../activity/scope.ts';
import { changesOnDisk } from '../report/uncommitted.ts';
import { changeEntry, editEntry, type History, historyOf, inTimeOrder, narrow, piecesOf } from './entries.ts';

/** Who added and who removed a text in any file below a folder. `targets` are the files that it has. */
export async function folderHistory(
  snapshot: Snapshot,
  { folder, targets, commit }: { folder: string; targets: Target[]; commit: string | null },
  search: string,
): Promise<History> {
  const isInGit = !isAbsolute(folder) && (targets.length === 0 || targets.some((target) => target.mayBeInGit));
  const entries =
    isInRepository(snapshot) && isInGit
      ? await entriesInGit(snapshot, folder, commit, search)
      : (await Promise.all(targets.map((target) => historyOf(snapshot, target, search)))).flatMap((one) => one.entries);
  return { path: folder, isFolder: true, versioned: isInGit, search, entries: inTimeOrder(entries) };
}

/** Git finds the changes that hold the text, so that no other has to be judged. */
async function entriesInGit(
  snapshot: RepoSnapshot,
  folder: string,
  commit: string | null,
  search: string,
): Promise<History['entries']> {
  const { repository } = snapshot;
  const pieces = piecesOf(search);
  const holdsText = (text: string): boolean => pieces.some((piece) => text.includes(piece));
  const isBelow = (name: string | null): name is string =>
    name !== null && (!folder || pathWithin(folder, name) !== null);
  const tip = commit ?? repository.head;
  const refsIn = async (revisions: string[]): Promise<ChangeRef[]> =>
    (await logChangesOfText(repository, revisions, folder, pieces))
      .reverse()
      .flatMap(({ id, files }) => files.map((file) => refOfDelta(id, file)));
  const [committed, onDisk, edits] = await Promise.all([
    tip ? refsIn([tip]) : [],
    commit ? [] : changesOnDisk(snapshot),
    editsHolding(snapshot, isBelow, holdsText),
  ]);
  const all = [...committed, ...onDisk.filter(({ path }) => isBelow(path))].map((ref) => ({ ref }));
  const textsOf = await readChangeTexts(repository, all);
  const refs = all.filter((one) => Object.values(textsOf(one)).some(holdsText)).map(({ ref }) => ref);
  const attribute = async (tips: string[], asked: ChangeRef[]) =>
    asked.map(await attributeChanges(snapshot, tips, [...groupBy(asked, ({ path }) => path).values()]));
  const changes = await attribute(tipsOf(snapshot, commit), refs);
  const beside = tip && edits.length ? await refsIn(branchesBeside([tip])) : [];
  const elsewhere = await attribute(unique(beside.flatMap((ref) => ref.commit ?? [])), beside);
  return [
    ...edits.map(({ path, edit }) => editEntry(snapshot, path, edit, changes, elsewhere)),
    ...changes.map((verdicts, index) => changeEntry(snapshot, verdicts, textsOf({ ref: refs[index] as ChangeRef }))),
  ].flatMap((entry) => narrow(entry, search));
}

async function editsHolding(
  snapshot: RepoSnapshot,
  isBelow: (name: string | null) => name is string,
  holdsText: (text: string) => boolean,
): Promise<{ path: string; edit: Edit }[]> {
  const { nameOf } = await openScope(snapshot, snapshot.repository.root);
  const holds = ({ content }: Edit): boolean =>
    editRows(content).some((rows) => rows.some((row) => row[0] !== ' ' && holdsText(row)));
  const recorded = pathsWritten(snapshot.store).filter((path) => isBelow(nameOf(path)));
  const found = editsAt(snapshot.store, recorded, { failedToo: true }).filter(holds);
  const byName = [...groupBy(found, ({ path }) => nameOf(path) ?? '')].map(async ([path, edits]) => {
    // A folder can have held another project, whose edits are no candidates.
    const candidates = new Set((await findCandidates(snapshot, [path])).map(({ id }) => id));
    const isOurs = ({ id, outcome }: Edit): boolean =>
      candidates.has(id) || outcome === 'denied' || outcome === 'failed';
    return edits.filter(isOurs).map((edit) => ({ path, edit }));
  });
  return (await Promise.all(byName)).flat();
}

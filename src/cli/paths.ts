import { resolveCommit } from '../git/repository.ts';
import type { Snapshot } from '../pipeline/snapshot.ts';
import { absolutePath, findTargets, repositoryAround, type Target } from '../pipeline/targets.ts';
import { groupBy } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { canonicalPath } from '../util/paths.ts';
import { currentFolder, type EvidenceOptions, openContext } from './context.ts';
import { warn } from './output.ts';

/** Files of one repository, or of none. */
export interface Selection {
  snapshot: Snapshot;
  targets: Target[];
  /** The commit that they are read from; null for the working tree. */
  commit: string | null;
}

/** The files that the arguments name. Each is answered by the repository it lies in, whatever the current folder. */
export async function selectFiles(args: string[], options: EvidenceOptions & { rev?: string }): Promise<Selection[]> {
  // An unset shell variable should not stand for the whole tree.
  if (args.includes('')) throw new UserError('an empty string is not a path', 'Name a file, or `.` for this folder.');
  const here = canonicalPath(currentFolder());
  const ownRoot = repositoryAround(here);
  const selections: Selection[] = [];
  for (const [root, paths] of groupBy(
    args.map((arg) => absolutePath(arg, here)),
    repositoryAround,
  )) {
    const snapshot = await openContext(options, root === null || root === ownRoot ? undefined : root);
    const { repository } = snapshot;
    const revision = options.rev ?? (repository?.bare && root === null ? 'HEAD' : undefined);
    if (revision !== undefined && !repository)
      throw new UserError('--rev needs a git repository', 'Run it inside one, or leave --rev out.');
    if (repository?.shallow)
      warn(
        'this clone is shallow, so older lines are put down to its oldest commit; `git fetch --unshallow` cures that',
      );
    const commit = revision !== undefined && repository ? await resolveCommit(repository, revision) : null;
    selections.push({ snapshot, commit, targets: await findTargets(snapshot, paths, commit) });
  }
  return selections;
}

/** For commands about a single file. */
export async function selectFile(
  arg: string,
  options: EvidenceOptions & { rev?: string },
): Promise<Selection & { target: Target }> {
  const [selection] = await selectFiles([arg], options);
  const target = selection?.targets[0];
  if (!selection || !target || target.folder !== null)
    throw new UserError(`${arg} is a folder`, 'Name one file in it.');
  return { ...selection, target };
}

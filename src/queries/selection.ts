import type { BlameOptions } from '../git/blame/blame.ts';
import { findIgnoredRevisions } from '../git/blame/ignored-revisions.ts';
import { resolveCommit } from '../git/repository.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { absolutePath, findTargets, type Target } from '../snapshot/targets.ts';
import { groupBy } from '../util/collections.ts';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import { UserError } from '../util/errors.ts';
import { canonicalPath } from '../util/paths.ts';
import type { Context, Request } from './context.ts';

export interface FileRequest extends Request {
  /** The commit to read files from, in place of the working tree. */
  revision?: string;
  /** Stands in for the text of the one file that is named. */
  contents?: Uint8Array;
}

/** What git blame's options of the same meaning do. */
export interface BlameSettings extends FileRequest {
  /** The ranges of lines to blame, as `-L` takes them. */
  ranges?: string[];
  ignoreWhitespace?: boolean;
  detectMoves?: boolean;
  /** How many times `-C` is given. */
  detectCopies?: number;
  /** The numbers after `-M` and `-C`. */
  moveScore?: string;
  copyScore?: string;
  ignoreRevisions?: string[];
  ignoreRevisionsFiles?: string[];
}

/** Files of one repository, or of none. */
export interface FileSelection {
  snapshot: Snapshot;
  targets: Target[];
  /** The commit that the targets are read from, or null for the working tree. */
  commit: string | null;
}

/**
 * Finds the files that the paths name. Each is answered by the repository it lies in, whatever the request's folder.
 */
export async function selectFiles(
  context: Context,
  request: FileRequest,
  names: string[],
): Promise<[FileSelection, ...FileSelection[]]> {
  if (names.length === 0)
    throw new UserError('no file was named', 'Try `cc-blame FILE`, `cc-blame .` or `cc-blame --help`.');
  // An unset shell variable should not stand for the whole tree.
  if (names.includes('')) throw new UserError('an empty string is not a path', 'Name a file, or `.` for this folder.');
  const here = canonicalPath(request.folder);
  const ownRoot = findEnclosingRepository(here);
  const files = names.map((name) => absolutePath(name, here));
  const selections: FileSelection[] = [];
  for (const [root, paths] of groupBy(files, findEnclosingRepository)) {
    const snapshot = await context.snapshot(request, root === null || root === ownRoot ? undefined : root);
    const { repository } = snapshot;
    const revision = request.revision ?? (repository?.bare && root === null ? 'HEAD' : undefined);
    if (revision !== undefined && !repository)
      throw new UserError('--rev needs a git repository', 'Run it inside one, or leave --rev out.');
    if (repository?.shallow)
      context.warn(
        'this clone is shallow, so older lines are put down to its oldest commit; `git fetch --unshallow` cures that',
      );
    const commit = revision !== undefined && repository ? await resolveCommit(repository, revision) : null;
    const targets = await findTargets(snapshot, paths, commit);
    const { contents } = request;
    if (contents && (names.length > 1 || commit || targets[0]?.folder !== null))
      throw new UserError('--contents stands in for one file of the working tree', 'Name one file, and no revision.');
    selections.push({
      snapshot,
      commit,
      targets: contents ? targets.map((target) => withContents(target, Buffer.from(contents))) : targets,
    });
  }
  return selections as [FileSelection];
}

function withContents(target: Target, bytes: Buffer): Target {
  return target.bytes?.equals(bytes) ? target : { ...target, bytes, modified: Date.now(), isUnsaved: true };
}

/** Finds the one file that a question is about, and throws if the path is a folder. */
export async function selectFile(
  context: Context,
  request: FileRequest & { path: string },
): Promise<{ snapshot: Snapshot; target: Target }> {
  const [{ snapshot, targets }] = await selectFiles(context, request, [request.path]);
  const [target] = targets;
  if (!target || target.folder !== null) throw new UserError(`${request.path} is a folder`, 'Name one file in it.');
  return { snapshot, target };
}

export async function resolveBlameOptions(
  { repository, config, environment }: Snapshot,
  settings: BlameSettings,
): Promise<BlameOptions> {
  const { folder, ranges = [], ignoreWhitespace, detectMoves, detectCopies = 0 } = settings;
  const { ignoreRevisions: revisions = [], ignoreRevisionsFiles: files = [] } = settings;
  const asked = { revisions, files, folder, home: environment.home };
  return {
    flags: [
      ...(ignoreWhitespace ? ['-w'] : []),
      ...(detectMoves ? [`-M${settings.moveScore ?? ''}`] : []),
      ...Array<string>(detectCopies).fill(`-C${settings.copyScore ?? ''}`),
    ],
    ranges,
    ignored: repository ? await findIgnoredRevisions(repository, config, asked) : [],
  };
}

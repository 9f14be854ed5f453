import { askGit, MissingObjects } from '../git/run.ts';
import { absolutePath } from '../snapshot/targets.ts';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import { UserError } from '../util/errors.ts';
import type { Context, Request } from './context.ts';
import { type FileRequest, selectFiles } from './selection.ts';

/** Whether blame knows the path: on disk, in git's history or from a recorded edit. */
export async function isPath(context: Context, request: FileRequest & { path: string }): Promise<boolean> {
  try {
    await selectFiles(context, request, [request.path]);
    return true;
  } catch (error) {
    if (error instanceof UserError && !(error instanceof MissingObjects)) return false;
    throw error;
  }
}

export async function isCommit(_context: Context, { folder, name }: Request & { name: string }): Promise<boolean> {
  return (
    (await askGit(folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`], {
      isProbe: true,
    })) !== null
  );
}

export interface Place {
  /** The path is absolute, and the links among its folders are resolved. */
  path: string;
  /** The root of the working tree that the path lies in. */
  root: string | null;
}

/** Resolves a path, which need not exist, and finds its working tree. */
export async function place(_context: Context, request: Request & { path: string }): Promise<Place> {
  const file = absolutePath(request.path, request.folder);
  return { path: file, root: findEnclosingRepository(file) };
}

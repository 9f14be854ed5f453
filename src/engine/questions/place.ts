import { absolutePath, repositoryAround } from '../../pipeline/targets.ts';
import type { Context, Request } from '../context.ts';

export interface Place {
  /** Absolute, with the links among its folders resolved. */
  path: string;
  /** Of the working tree that it lies in. */
  root: string | null;
}

/** Where a path leads. It need not exist. */
export async function place(_context: Context, request: Request & { path: string }): Promise<Place> {
  const file = absolutePath(request.path, request.folder);
  return { path: file, root: repositoryAround(file) };
}

import type { Reader } from '../model/reader.ts';
import { unique } from '../util/collections.ts';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import type { Environment } from '../util/environment.ts';

/** Makes a function that tells, of an absolute path, whether the reader may see none of that file's text. */
export async function findWithheld(reader: Reader, environment: Environment): Promise<(path: string) => boolean> {
  const { isSensitivePath } = await import('../gate/secrets.ts');
  if (reader.kind !== 'model') return isSensitivePath;
  const { findDeniedReads } = await import('../setup/denied-reads.ts');
  const projects = unique(reader.folders.flatMap((folder) => [folder, findEnclosingRepository(folder) ?? folder]));
  const isDenied = findDeniedReads(environment, projects);
  return (path) => isSensitivePath(path) || isDenied(path);
}

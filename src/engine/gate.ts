// Every request to the engine, and every result of it, passes through here. The rules themselves are in `gate/`.
import type { Reader } from '../model/reader.ts';
import { findWithheld } from '../queries/reader.ts';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import type { Environment } from '../util/environment.ts';
import { canonicalPath } from '../util/paths.ts';

/** The readers who may ask a question besides the user. */
export type Audience = Exclude<Reader['kind'], 'user'>[];

type NamedFiles = { folder: string; path?: string; paths?: string[]; places?: string[] };

type Release = <Result>(result: Result) => Result;

/** Checks that the reader may make the request, and returns the function that redacts each of its results. */
export async function admit(
  { reader, environment }: { reader: Reader; environment: Environment },
  audience: Audience,
  request: object,
): Promise<Release> {
  if (reader.kind === 'user') return (result) => result;
  if (!audience.includes(reader.kind)) throw new Error(`this question is not open to the reader '${reader.kind}'`);
  const { folder, path, paths = [], places = [] } = request as NamedFiles;
  const [{ checkPlace }, { release }] = await Promise.all([import('../gate/places.ts'), import('../gate/release.ts')]);
  const withholds = await findWithheld(reader, environment);
  if (reader.kind === 'model') {
    const { parsePlace } = await import('../sources/trace/place.ts');
    for (const name of [path ?? [], paths, places.map((place) => parsePlace(place, folder).path)].flat())
      checkPlace(name, folder, reader.folders, withholds);
  }
  return (result) => {
    // Paths in a result are relative to the result's `root`, or else to the root of the request's repository.
    const root = (result as { root?: string }).root ?? findEnclosingRepository(folder) ?? folder;
    return release(result, { prompts: reader.prompts, withholds: (name) => withholds(canonicalPath(name, root)) });
  };
}

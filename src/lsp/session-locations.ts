import { pathToFileURL } from 'node:url';
import type { Location } from 'vscode-languageserver/node';
import type { EngineThread } from '../engine/thread.ts';
import { canonicalPath } from '../util/paths.ts';
import type { OpenFile } from './open-file.ts';

/** Each run of lines by the session behind one line. Open files go by their buffers, and others by what is saved. */
export async function sessionLocations(
  engine: EngineThread,
  file: OpenFile,
  index: number,
  openFiles: OpenFile[],
  signal: AbortSignal,
): Promise<Location[]> {
  const session = (await file.view()).lines[index]?.verdict.session;
  if (!session) return [];
  const { root } = file;
  const saved = root === null ? [] : await engine.ask('sessionLines', { folder: root, session }, signal);
  const open = new Map(
    openFiles.flatMap((one) => (one.source?.isEditable ? [[canonicalPath(one.source.path), one] as const] : [])),
  );
  const inBuffer = async (one: OpenFile): Promise<Location[]> => {
    const { lines } = await one.view();
    return locationsOf(
      one.document.uri,
      lines.flatMap((line, at) => (line?.verdict.session === session ? at : [])),
    );
  };
  const others = saved
    .filter(({ path }) => open.get(path) !== file)
    .map(({ path, numbers }) => {
      const one = open.get(path);
      return one
        ? inBuffer(one)
        : locationsOf(
            pathToFileURL(path).href,
            numbers.map((number) => number - 1),
          );
    });
  return (await Promise.all([inBuffer(file), ...others])).flat();
}

function locationsOf(uri: string, indexes: number[]): Location[] {
  const locations: Location[] = [];
  for (const line of indexes) {
    const last = locations.at(-1)?.range;
    // A character past the end of a line stands for its end.
    const end = { line, character: 2 ** 30 };
    if (last?.end.line === line - 1) last.end = end;
    else locations.push({ uri, range: { start: { line, character: 0 }, end } });
  }
  return locations;
}

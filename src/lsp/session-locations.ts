import { pathToFileURL } from 'node:url';
import type { Location } from 'vscode-languageserver/node';
import type { EngineThread } from '../engine/thread.ts';
import { findConsecutiveRuns } from '../util/collections.ts';
import { canonicalPath } from '../util/paths.ts';
import type { OpenFile } from './open-file.ts';

/**
 * Finds each run of lines by the session that wrote one line. An open file is read from its buffer, and any other from
 * disk.
 */
export async function findSessionLocations(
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
    return toLocations(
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
        : toLocations(
            pathToFileURL(path).href,
            numbers.map((number) => number - 1),
          );
    });
  return (await Promise.all([inBuffer(file), ...others])).flat();
}

function toLocations(uri: string, indexes: number[]): Location[] {
  return findConsecutiveRuns(indexes).map((run) => ({
    uri,
    // A character past the end of a line stands for its end.
    range: { start: { line: run[0], character: 0 }, end: { line: run[0] + run.length - 1, character: 2 ** 30 } },
  }));
}

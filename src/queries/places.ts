// Finds the files behind the places that people paste, whose paths are often another machine's.

import { isAbsolute as isAbsoluteHere } from 'node:path';
import { resolveCommit } from '../git/repository.ts';
import { listTree, listWorkingFiles } from '../git/working-tree/files.ts';
import type { FrameJson } from '../model/json/lines.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import { absolutePath, findTargets, type Target } from '../snapshot/targets.ts';
import { type Frame, findFrames } from '../sources/trace/frames.ts';
import { matchPaths, toPath } from '../sources/trace/match-paths.ts';
import { type Place, parsePlace } from '../sources/trace/place.ts';
import { groupBy, unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { statIfThere } from '../util/fs.ts';
import { isAbsolute, pathWithin } from '../util/paths.ts';
import { decodeText, splitLines } from '../util/text.ts';
import type { Context } from './context.ts';
import { type FileRequest, selectFile } from './selection.ts';

/** A file, and the lines of it that are asked about. */
export interface AskedLines {
  snapshot: Snapshot;
  target: Target;
  ranges: Omit<Place, 'path'>[];
}

export type LocatedFrame = Omit<Frame, 'lead'> & Pick<FrameJson, 'status' | 'path' | 'candidates'>;

/** Finds the lines that places such as `cart.js:8` name, file by file. */
export async function selectPlaces(context: Context, request: FileRequest, texts: string[]): Promise<AskedLines[]> {
  const places = texts.map((text) => parsePlace(text, request.folder));
  const files = new Map<string, AskedLines>();
  for (const [path, ranges] of groupBy(places, (place) => place.path)) {
    const { snapshot, target } = await selectNamedFile(context, { ...request, path });
    const length = countLines(target);
    if (length === null) {
      const kind = target.filtered ? 'is stored through a git filter and judged as a whole' : 'is binary';
      throw new UserError(
        `${target.path} ${target.bytes ? kind : 'was deleted'}, so it has no lines`,
        '`cc-blame history FILE` shows who changed it.',
      );
    }
    if (ranges.some(({ start }) => start > length)) {
      const lines = `${length.toLocaleString('en-US')} line${length === 1 ? '' : 's'}`;
      throw new UserError(`${target.path} has only ${lines}`, 'Name a line inside the file.');
    }
    const key = `${snapshot.repository?.root} ${target.path}`;
    const clipped = ranges.map(({ start, end }) => ({ start, end: Math.min(end, length) }));
    files.set(key, { snapshot, target, ranges: [...(files.get(key)?.ranges ?? []), ...clipped] });
  }
  return [...files.values()];
}

/**
 * Finds each distinct frame of a stack trace or a compiler's output, and the lines that they name in the request's
 * repository.
 */
export async function selectTrace(
  context: Context,
  request: FileRequest,
  trace: string,
): Promise<{ frames: LocatedFrame[]; files: AskedLines[] }> {
  const written = findFrames(trace);
  if (written.length === 0)
    throw new UserError(
      'the input has no stack frame, and no FILE:LINE',
      'Give a stack trace or a compiler’s output. Most programs write those to stderr, so a pipe needs 2>&1.',
    );
  const snapshot = await context.snapshot(request);
  if (!isInRepository(snapshot))
    throw new UserError('a trace can only be looked up in a git repository', 'Run this in the one that it came from.');
  const commit = await findCommit(snapshot, request);
  const { root } = snapshot.repository;
  const { reader } = context;
  const mayTell = (path: string): boolean =>
    reader.kind !== 'model' ||
    (!snapshot.gate.withholds(path) && reader.folders.some((folder) => pathWithin(folder, `${root}/${path}`) !== null));
  const fits = (await findFiles(snapshot, request.folder, commit, written)).map((files) => files.filter(mayTell));
  const paths = unique(fits.flatMap((files) => (files.length === 1 ? `${root}/${files[0]}` : [])));
  const targets = await findTargets(snapshot, paths, commit);
  const lengths = new Map(targets.map((target) => [target.path, countLines(target) ?? 0]));

  const located = written.map(({ lead, ...frame }, index): LocatedFrame => {
    const [path = null, ...rivals] = fits[index] ?? [];
    if (rivals.length) return { ...frame, status: 'ambiguous', path: null, candidates: fits[index] ?? [] };
    const status = path === null ? 'outside' : frame.line > (lengths.get(path) ?? 0) ? 'missing' : 'found';
    return { ...frame, status, path, candidates: [] };
  });
  // Each frame is kept once, since recursion repeats frames, and a trace's heading often repeats the first frame.
  const frames = [...groupBy(located, ({ path, file, line }) => `${path ?? file}:${line}`).values()].map(
    (repeats) => repeats.find(({ name }) => name) ?? (repeats[0] as LocatedFrame),
  );
  if (frames.every(({ status }) => status === 'outside'))
    throw new UserError(
      `no frame of this trace is in this repository; the first is ${frames[0]?.file}:${frames[0]?.line}`,
      'Ask in the repository that the program came from. Built code needs a trace that uses source maps.',
    );
  const found = groupBy(frames, ({ status, path }) => status === 'found' && path);
  const files = targets.map((target) => ({
    snapshot,
    target,
    ranges: (found.get(target.path) ?? []).map(({ line }) => ({ start: line, end: line })),
  }));
  return { frames, files: files.filter(({ ranges }) => ranges.length) };
}

/**
 * Selects the file at the request's path. If there is none, it selects the repository's one file whose path has the
 * most similar ending.
 */
async function selectNamedFile(
  context: Context,
  request: FileRequest & { path: string },
): ReturnType<typeof selectFile> {
  const { path, folder } = request;
  const selected = selectFile(context, request);
  // A recorded edit can make a path known that was only ever on another machine.
  const isKnown = await selected.then(
    ({ target }) => target.bytes !== null || !isAbsolute(target.path),
    (error) => !(error instanceof UserError) || Boolean(statIfThere(absolutePath(path, folder))),
  );
  if (isKnown || context.reader.kind !== 'user') return selected;
  const snapshot = await context.snapshot(request);
  if (!isInRepository(snapshot)) return selected;
  const [files = []] = await findFiles(snapshot, folder, await findCommit(snapshot, request), [{ file: path }]);
  if (files.length === 0) return selected;
  if (files.length > 1) {
    const some = files.slice(0, 5).join(', ') + (files.length > 5 ? ' …' : '');
    throw new UserError(`${files.length} files fit ${path} equally: ${some}`, 'Name one of them.');
  }
  context.warn(`taking ${path} to be ${files[0]}`);
  return selectFile(context, { ...request, path: `${snapshot.repository.root}/${files[0]}` });
}

/** Finds, for each path as it was written, the files of the repository that it may stand for. */
async function findFiles(
  { repository }: RepoSnapshot,
  folder: string,
  commit: string | null,
  written: readonly (Pick<Frame, 'file'> & Partial<Frame>)[],
): Promise<string[][]> {
  const { root } = repository;
  const files = new Set((await (commit ? listTree(repository, commit) : listWorkingFiles(repository, ['']))).keys());
  const findHere = ({ file, lead = file }: (typeof written)[number]): string[] | null => {
    const path = toPath(file);
    if (isAbsolute(path) && !isAbsoluteHere(path)) return null;
    const names = [lead, path].flatMap((name) =>
      [folder, root].map((from) => pathWithin(root, absolutePath(name, from))),
    );
    const exact = names.find((name) => name !== null && files.has(name));
    // A file of this working tree that git does not list is built or installed, and no other file stands in for it.
    const isUnlisted = names.at(-1) !== null && (isAbsolute(path) || statIfThere(absolutePath(path, folder)));
    return exact ? [exact] : isUnlisted ? [] : null;
  };
  const local = written.map(findHere);
  const foreign = unique(written.flatMap(({ file }, index) => (local[index] ? [] : toPath(file))));
  const matches = matchPaths(foreign, files, (path) => isAbsolute(path) && Boolean(statIfThere(path)));
  return written.map(({ file }, index) => local[index] ?? matches.get(toPath(file)) ?? []);
}

async function findCommit({ repository }: RepoSnapshot, { revision }: FileRequest): Promise<string | null> {
  const name = revision ?? (repository.bare ? 'HEAD' : undefined);
  return name === undefined ? null : resolveCommit(repository, name);
}

/** Returns null for a file that is deleted or is not text. */
function countLines({ bytes }: Target): number | null {
  const text = bytes && decodeText(bytes);
  return text === null ? null : splitLines(text).length;
}

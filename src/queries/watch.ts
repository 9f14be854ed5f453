import { PULL_MARK } from '../git/remote/last-pull.ts';
import type { Repository } from '../git/repository.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { markEvidence } from '../store/revisions.ts';
import { stampOf, statIfThere } from '../util/fs.ts';
import { sha256 } from '../util/sha256.ts';
import { listNames } from '../util/small-files.ts';
import { watchSources } from './activity/watch.ts';
import { type Context, locate, type Request } from './context.ts';

/**
 * Polling covers file systems that report no changes. An editor stays open all day, so it polls less often than `log
 * --follow`.
 */
const SAFETY_POLL_MS = 60_000;

/**
 * Yields a stamp at once, and another whenever a question about the folder's repository could get a new answer, until
 * `signal` aborts. While nothing changes, it only looks once a minute.
 */
export async function* watch(context: Context, request: Request & { signal: AbortSignal }): AsyncGenerator<string> {
  let location = await locate(request.folder);
  const { repository } = location;
  const sources = { ...context.logLocations(location), environment: context.environment };
  const extras = { moreFolders: () => (repository ? listGitFolders(repository) : []), safetyPollMs: SAFETY_POLL_MS };
  let refs: string | undefined;
  let stamp: string | undefined;
  for await (const _ of watchSources(sources, request.signal, extras)) {
    const [refsBefore, stampBefore] = [refs, stamp];
    refs = readGitStamp(repository);
    if (refs !== refsBefore) location = await locate(request.folder);
    const { store } = await context.ingest(location, false);
    stamp = readStateStamp({ repository: location.repository, store });
    if (stamp !== stampBefore) yield stamp;
  }
}

/**
 * These refs can change a verdict. Tags cannot, and the only remote branch that can is the one with Entire's
 * checkpoints.
 */
const REFS = ['refs/heads', 'refs/cc-blame', 'refs/notes', 'refs/replace', 'reftable'];

/**
 * Returns a stamp that changes whenever HEAD, the refs, git's settings or the evidence do. Stamps are comparable only
 * within one engine.
 */
export function readStateStamp({ repository, store }: Pick<Snapshot, 'repository' | 'store'>): string {
  // Questions write to the store too, as when they save a purpose, so only a change to the evidence counts.
  const evidence = markEvidence(store);
  // A store in memory is made anew for each question, so its evidence is left out of the stamp.
  return sha256(
    JSON.stringify([store.files && [store.files.identity, evidence], repository?.head, readGitStamp(repository)]),
  );
}

/** Returns a stamp that changes whenever git's files that bear on verdicts do. It starts no process. */
function readGitStamp(repository: Repository | null): string {
  if (!repository) return '';
  const { gitFolder, commonFolder } = repository;
  const files = [
    `${gitFolder}/HEAD`,
    // There can be thousands of refs to checkpoints, so the mark of the last pull stands for them.
    ...['config', 'packed-refs', 'shallow', PULL_MARK].map((name) => `${commonFolder}/${name}`),
    ...listRefPlaces(repository).filter((place) => statIfThere(place)?.isFile() && !place.endsWith('.lock')),
  ];
  return files.map((file) => `${file} ${stampOf(file)}`).join('\n');
}

/** Lists the folders that hold the files of `readGitStamp`. */
function listGitFolders(repository: Repository): string[] {
  const { gitFolder, commonFolder } = repository;
  const folders = listRefPlaces(repository).filter((place) => statIfThere(place)?.isDirectory());
  return [gitFolder, commonFolder, `${commonFolder}/refs`, ...folders];
}

function listRefPlaces({ gitFolder, commonFolder }: Repository): string[] {
  const withAllBelow = (place: string): string[] => [
    place,
    ...(statIfThere(place)?.isDirectory() ? listNames(place).flatMap((name) => withAllBelow(`${place}/${name}`)) : []),
  ];
  const checkpoints = listNames(`${commonFolder}/refs/remotes`).map(
    (remote) => `refs/remotes/${remote}/entire/checkpoints`,
  );
  const places = [...REFS, ...checkpoints].map((name) => `${commonFolder}/${name}`);
  return [...places, `${gitFolder}/reftable`].flatMap(withAllBelow);
}

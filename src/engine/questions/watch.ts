import { sourceChanges } from '../../queries/activity/watch.ts';
import { gitFolders, gitStamp, stampOf } from '../../queries/changes.ts';
import { type Context, locate, type Request } from '../context.ts';

/** For file systems that report no changes. An editor stays open all day, so it looks less often than `log --follow`. */
const SAFETY_POLL_MS = 60_000;

/**
 * Yields a stamp at once, and another whenever a question about the folder's repository could get a new answer, until
 * `signal` aborts. While nothing changes, it only looks once a minute.
 */
export async function* watch(context: Context, request: Request & { signal: AbortSignal }): AsyncGenerator<string> {
  let location = await locate(request.folder);
  const { repository } = location;
  const sources = { ...context.logLocations(location), environment: context.environment };
  const extras = { moreFolders: () => (repository ? gitFolders(repository) : []), safetyPollMs: SAFETY_POLL_MS };
  let refs: string | undefined;
  let stamp: string | undefined;
  for await (const _ of sourceChanges(sources, request.signal, extras)) {
    const [refsBefore, stampBefore] = [refs, stamp];
    refs = gitStamp(repository);
    if (refs !== refsBefore) location = await locate(request.folder);
    const { store } = await context.ingest(location, false);
    stamp = stampOf({ repository: location.repository, store });
    if (stamp !== stampBefore) yield stamp;
  }
}

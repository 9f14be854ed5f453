import { EVENT_SOURCES } from '../model/event.ts';
import type { ArchiveJson } from '../model/json/setup.ts';
import { isInRepository } from '../snapshot/snapshot.ts';
import { readStoreTotals, summarizeStore } from '../store/coverage.ts';
import { UserError } from '../util/errors.ts';
import { isoTime } from '../util/json.ts';
import type { Context, Request } from './context.ts';

export interface ArchiveRequest extends Request {
  /** Whether to also ask the likely next questions about the repository, so that their results are cached. */
  warmCache?: boolean;
  onWarmingCache?: () => void;
  /** Whether to count what the store holds, which takes longer as the store grows. */
  describe?: boolean;
}

export type ArchiveContents = Omit<ArchiveJson, 'schema'>;

/** Ingests all that is new, however long it takes. */
export async function archive(context: Context, request: ArchiveRequest): Promise<ArchiveContents | null> {
  const snapshot = await context.snapshot({ ...request, hurried: false });
  const { store, environment } = snapshot;
  if (!store.persistent) {
    throw new UserError(
      `could not archive everything: the store in ${store.folder} is locked or cannot be written`,
      'Run `cc-blame doctor` to see why.',
    );
  }
  if (request.warmCache && isInRepository(snapshot)) {
    request.onWarmingCache?.();
    await (await import('./warm-cache.ts')).prepare(snapshot);
  }
  if (!request.describe) return null;
  const { sessions, damaged, unreadable, folders, auditLogs, periods } = summarizeStore(store, environment);
  const { bytes, events, edits } = readStoreTotals(store);
  const sources = EVENT_SOURCES.flatMap((source) =>
    periods[source] ? { source, first: isoTime(periods[source].first), last: isoTime(periods[source].last) } : [],
  );
  return { store: store.folder, bytes, sessions, events, edits, damaged, unreadable, folders, auditLogs, sources };
}

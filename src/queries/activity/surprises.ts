import { findIgnored } from '../../git/ignored.ts';
import type { RepoSnapshot, Snapshot } from '../../pipeline/snapshot.ts';
import { findActivity, pathsWritten, placesOfEdits } from '../../store/activity.ts';
import { lastEditId } from '../../store/edits.ts';
import { hasSeen, markSeen, readUnseenCount, saveUnseenCount } from '../../store/seen.ts';
import { entry, groupBy, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';
import { byFile, type FileName, fileName, mayHaveHappened, outcomeOf, type Writing, writingsOf } from './files.ts';
import { type Anchors, pathMatcher } from './globs.ts';
import { type Chore, choreOf, type Sensitivity, sensitivityOf } from './path-kinds.ts';
import { checkoutAround, namer } from './path-names.ts';
import { openScope, type Scope } from './scope.ts';

/** In the order of their weight. */
export const REASONS = ['sensitive', 'unexpected', 'outside', 'ignored'] as const;

export type Reason = (typeof REASONS)[number];

/** A file whose writes are worth a look, or are Claude Code's housekeeping. */
export interface WrittenFile extends FileName {
  /** Empty for housekeeping. */
  reasons: Reason[];
  sensitivity: Sensitivity | null;
  /** The user's pattern that it matches. */
  pattern: string | null;
  chore: Chore | null;
  /** Oldest first. */
  writings: Writing[];
  latest: Writing;
  /** The prompt behind the latest write. */
  prompt: string | null;
  seen: boolean;
  /** Its size on this machine now; null when it is not here. */
  bytes: number | null;
}

export interface Surprises {
  /** Each list has the latest first. */
  surprises: WrittenFile[];
  housekeeping: WrittenFile[];
}

type Traits = Pick<WrittenFile, 'sensitivity' | 'pattern' | 'chore'> & { ignored: boolean };

export async function findSurprises(scope: Scope): Promise<Surprises> {
  const { store } = scope.snapshot;
  const paths = pathsWritten(store);
  const traitsOf = await describePaths(scope, paths);
  const suspects = paths.filter(
    (path) => scope.kind === 'machine' || scope.nameOf(path) === null || isNotable(traitsOf(path)),
  );
  const isOutside = outsideTest(scope);
  const reasonsFor = (writing: Writing): Reason[] => {
    const { sensitivity, pattern, ignored, chore } = traitsOf(writing.path);
    const holds = {
      sensitive: sensitivity,
      unexpected: pattern,
      outside: !chore && isOutside(writing),
      ignored: !chore && ignored,
    };
    return REASONS.filter((reason) => holds[reason]);
  };
  const isOwn = ownershipTest(scope);
  const writings = writingsOf(findActivity(store, { written: suspects, textLength: 0 })).filter(
    (writing) =>
      mayHaveHappened(outcomeOf(writing)) &&
      isOwn(writing) &&
      (reasonsFor(writing).length > 0 || traitsOf(writing.path).chore),
  );
  const ids = unique(writings.flatMap(({ event }) => event.prompt ?? []));
  const prompts = new Map<string | null, string | null>(findActivity(store, { ids }).map(({ id, text }) => [id, text]));
  const files = byFile(scope, writings).map((all): WrittenFile => {
    const latest = all.at(-1) as Writing;
    const { ignored: _, ...traits } = traitsOf(latest.path);
    const stats = statIfThere(latest.path);
    return {
      ...fileName(scope, latest.path, latest.event),
      ...traits,
      reasons: reasonsFor(latest),
      writings: all,
      latest,
      prompt: prompts.get(latest.event.prompt) ?? null,
      seen: tallies(all).every((tally) => hasSeen(store, tally)),
      bytes: stats?.isFile() ? stats.size : null,
    };
  });
  files.sort((a, b) => b.latest.event.time - a.latest.event.time);
  return {
    surprises: files.filter(({ reasons }) => reasons.length > 0),
    housekeeping: files.filter(({ reasons }) => reasons.length === 0),
  };
}

export function markSurprisesSeen({ store }: Snapshot, files: WrittenFile[]): void {
  markSeen(
    store,
    files.filter(({ seen }) => !seen).flatMap(({ writings }) => tallies(writings)),
  );
}

/**
 * How many files have surprising writes that `cc-blame surprises` has not shown yet. Housekeeping does not count.
 * Git need not be asked whether it ignores the names that are known to be `tracked`.
 */
export async function countUnseenSurprises(snapshot: RepoSnapshot, tracked: readonly string[] = []): Promise<number> {
  const { store, repository } = snapshot;
  const key = [repository.commonFolder, ...patternsOf(snapshot)].join('\n');
  const [earlier, upTo] = [readUnseenCount(store, key), lastEditId(store)];
  if (upTo === 0) return 0;
  if (earlier?.upTo === upTo) return earlier.count;
  const recount = async (): Promise<number> =>
    (await findSurprises(await openScope(snapshot, repository.root))).surprises.filter(({ seen }) => !seen).length;
  const count =
    earlier && (await areOrdinary(snapshot, earlier.upTo, new Set(tracked))) ? earlier.count : await recount();
  saveUnseenCount(store, key, { upTo, count });
  return count;
}

/** Whether the edits above `after` plainly hold no surprise, which spares working out the repository's sessions. */
async function areOrdinary(snapshot: RepoSnapshot, after: number, tracked: ReadonlySet<string>): Promise<boolean> {
  const { root } = snapshot.repository;
  const nameOf = namer(snapshot.worktrees);
  const isElsewhere = (place: string | null): boolean =>
    place !== null && nameOf(place) === null && checkoutAround(place) !== null;
  const edits = placesOfEdits(snapshot.store, after).filter(
    ([cwd, path]) => nameOf(path) !== null || !isElsewhere(cwd ?? path),
  );
  const paths = unique(edits.map(([, path]) => path));
  const traitsOf = await describePaths({ snapshot: snapshot, kind: 'repository', root, nameOf }, paths, tracked);
  return paths.every((path) => {
    const traits = traitsOf(path);
    return traits.chore ? !traits.sensitivity && !traits.pattern : nameOf(path) !== null && !isNotable(traits);
  });
}

function isNotable({ sensitivity, pattern, chore, ignored }: Traits): boolean {
  return Boolean(sensitivity || pattern || chore || ignored);
}

function patternsOf({ config }: Snapshot): string[] {
  return (config.get('cc-blame.unexpected') ?? []).filter(Boolean);
}

async function describePaths(
  scope: Pick<Scope, 'snapshot' | 'kind' | 'root' | 'nameOf'>,
  paths: string[],
  tracked: ReadonlySet<string | null> = new Set(),
): Promise<(path: string) => Traits> {
  const { snapshot, root, nameOf } = scope;
  const anchors: Anchors = { folder: root, nameOf };
  const patterns = patternsOf(snapshot).map((pattern) => ({ pattern, matches: pathMatcher(pattern, anchors) }));
  const hooks = snapshot.config.get('core.hookspath')?.at(-1);
  const hooksName = hooks ? nameOf(canonicalPath(hooks, root)) : null;
  const ignored = await ignoredAmong(
    scope,
    paths.filter((path) => !tracked.has(nameOf(path))),
  );
  const known = new Map<string, Traits>();
  return (path) =>
    entry(known, path, () => ({
      sensitivity: sensitivityOf(path) ?? (hooksName && pathWithin(hooksName, nameOf(path) ?? '') ? 'git' : null),
      pattern: patterns.find(({ matches }) => matches(path))?.pattern ?? null,
      chore: choreOf(path),
      ignored: ignored.has(path),
    }));
}

/** By today's rules: this repository's for all its checkouts, and for the whole machine each other checkout's own. */
async function ignoredAmong(
  { snapshot, kind, root, nameOf }: Pick<Scope, 'snapshot' | 'kind' | 'root' | 'nameOf'>,
  paths: string[],
): Promise<Set<string>> {
  const hasRules = snapshot.repository !== null && !snapshot.repository.bare;
  const placed = paths.flatMap((path) => {
    const own = hasRules ? nameOf(path) : null;
    const checkout = own !== null ? root : kind === 'repository' ? null : checkoutAround(path);
    const name = checkout && (own ?? pathWithin(checkout, path));
    return checkout && name ? { path, checkout, name } : [];
  });
  const found = await Promise.all(
    [...groupBy(placed, ({ checkout }) => checkout)].map(async ([checkout, files]) => {
      const names = await findIgnored(checkout, unique(files.map(({ name }) => name)), { detached: checkout !== root });
      return files.filter(({ name }) => names.has(name)).map(({ path }) => path);
    }),
  );
  return new Set(found.flat());
}

/** What a session from another project writes there is that project's business, and a tracked log may be anyone's. */
function ownershipTest(scope: Scope): (writing: Writing) => boolean {
  const isVisitor = new Set(
    scope.sessions
      .filter(({ folders }) => folders.length > 0 && folders.every((folder) => scope.nameOf(folder) === null))
      .map(({ id }) => id),
  );
  return ({ event, path }) => {
    if (scope.trackedLogs.has(event.input)) return false;
    if (scope.kind === 'machine' || scope.nameOf(path) !== null) return true;
    return scope.includes(event) && !isVisitor.has(event.session ?? '');
  };
}

/** Outside the project that the session started in. Where that is not known, outside every checkout. */
function outsideTest({ kind, sessions, nameOf }: Scope): (writing: Writing) => boolean {
  const starts = new Map<string | null, string | undefined>(sessions.map(({ id, folders }) => [id, folders[0]]));
  return ({ event, path }) => {
    const start = starts.get(event.session);
    if (kind === 'repository') return nameOf(path) === null;
    if (start === undefined) return checkoutAround(path) === null && (kind === 'machine' || nameOf(path) === null);
    if (nameOf(start) !== null && nameOf(path) !== null) return false;
    return pathWithin(checkoutAround(start) ?? start, path) === null;
  };
}

function tallies(writings: Writing[]): { path: string; writes: number; last: number }[] {
  return [...groupBy(writings, ({ path }) => path)].map(([path, all]) => ({
    path,
    writes: all.length,
    last: all.at(-1)?.event.time ?? 0,
  }));
}

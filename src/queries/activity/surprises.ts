import { queryKey } from '../../cache/keys.ts';
import { findIgnored } from '../../git/working-tree/ignored.ts';
import { outcomeOf, REASONS, type SurpriseReason } from '../../model/activity.ts';
import { findCheckouts, findForeignSessions } from '../../snapshot/evidence/recorded-paths.ts';
import { checkoutAround, namer } from '../../snapshot/path-names.ts';
import { skippedAgents } from '../../snapshot/skipped-agents.ts';
import type { RepoSnapshot, Snapshot } from '../../snapshot/snapshot.ts';
import { type Activity, findActivity, pathsWritten } from '../../store/activity.ts';
import { lastRow } from '../../store/events.ts';
import { hasSeen, markSeen, readSeen, type WriteTally } from '../../store/seen.ts';
import { entry, groupBy, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';
import type { Context, Request } from '../context.ts';
import { type Coverage, coverageOf } from './coverage.ts';
import { byFile, type FileName, fileName, mayHaveHappened, type Writing, writingsOf } from './files.ts';
import { type Anchors, pathMatcher } from './globs.ts';
import { type Chore, choreOf, type Sensitivity, sensitivityOf } from './path-kinds.ts';
import { openScope, type Scope } from './scope.ts';

export async function surprises(
  context: Context,
  request: Request & { all?: boolean; since?: number; onlyNew?: boolean; markSeen?: boolean },
): Promise<Surprises & { coverage: Coverage }> {
  const { folder, since = 0, onlyNew, markSeen } = request;
  const scope = await openScope(await context.snapshot(request), folder, request);
  const found = await findSurprises(scope);
  const isRecent = ({ latest }: WrittenFile): boolean => latest.event.time >= since;
  const surprises = found.surprises.filter((file) => isRecent(file) && !(onlyNew && file.seen));
  if (markSeen) markSurprisesSeen(scope.snapshot, surprises);
  return { surprises, housekeeping: onlyNew ? [] : found.housekeeping.filter(isRecent), coverage: coverageOf(scope) };
}

/** A file whose writes are worth a look, or are Claude Code's housekeeping. */
export interface WrittenFile extends FileName {
  /** Empty for housekeeping. */
  reasons: SurpriseReason[];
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

/** `knownIgnored` spares asking git which of the written paths it ignores. */
export async function findSurprises(scope: Scope, knownIgnored?: Set<string>): Promise<Surprises> {
  const { store } = scope.snapshot;
  const paths = pathsWritten(store);
  const traitsOf = describePaths(scope, knownIgnored ?? (await ignoredAmong(scope, paths)));
  const isOutside = outsideTest(scope);
  const reasonsFor = (writing: Writing): SurpriseReason[] => {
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
  const writings = writingsOf(suspectEvents(scope, paths, traitsOf)).filter(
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
 * How many files have surprising writes that `cc-blame surprises` has not shown yet. Housekeeping does not count. With
 * `once`, neither do the writes that an earlier such call has counted.
 */
export async function countUnseenSurprises(snapshot: RepoSnapshot, { once = false } = {}): Promise<number> {
  const { store } = snapshot;
  const unseen = await findUnseen(snapshot);
  if (!once) return unseen.length;
  const fresh = unseen.filter((file) => !file.every((tally) => hasSeen(store, tally, 'surprises-mentioned')));
  markSeen(store, fresh.flat(), 'surprises-mentioned');
  return fresh.length;
}

async function findUnseen(snapshot: RepoSnapshot): Promise<WriteTally[][]> {
  const { store, repository, config, environment } = snapshot;
  const paths = pathsWritten(store);
  if (paths.length === 0) return [];
  const roots = await findCheckouts(snapshot);
  const nameOf = namer(roots);
  const ignored = await ignoredAmong({ snapshot, kind: 'repository', root: repository.root, nameOf }, paths);
  const settings = [config.get('core.hookspath'), environment.home, environment.claudeFolder];
  const key = queryKey(
    snapshot,
    'unseen-surprises',
    lastRow(store),
    [...readSeen(store)],
    roots,
    [...ignored],
    settings,
  );
  const unseenWith = async (keepsForeign: boolean): Promise<Writing[][]> => {
    const { surprises } = await findSurprises(await openScope(snapshot, repository.root, { keepsForeign }), ignored);
    return surprises.filter(({ seen }) => !seen).map(({ writings }) => writings);
  };
  return snapshot.cache.through(key, async () => {
    // A commit is waiting. Whose session it was matters only for a write outside, and few sessions have one.
    const suspects = await unseenWith(true);
    const outside = suspects.flat().filter(({ path }) => nameOf(path) === null);
    const sessions = new Set(outside.map(({ event }) => event.session));
    const hasForeign = sessions.size > 0 && (await findForeignSessions(snapshot, sessions)).length > 0;
    return (hasForeign ? await unseenWith(false) : suspects).map(tallies);
  });
}

/** The events that wrote a notable path in the project, or any path outside it. Oldest first. */
function suspectEvents(scope: Scope, paths: string[], traitsOf: (path: string) => Traits): Activity[] {
  const { snapshot, kind, nameOf, sessionIds } = scope;
  const find = (written: string[], sessions?: string[]): Activity[] =>
    written.length ? findActivity(snapshot.store, { written, sessions, textLength: 0 }) : [];
  if (kind === 'machine') return find(paths);
  const inside = find(paths.filter((path) => nameOf(path) !== null && isNotable(traitsOf(path))));
  // Nearly all writes outside are other projects' own, and need not be loaded.
  const outside = find(
    paths.filter((path) => nameOf(path) === null),
    sessionIds,
  );
  const byRow = new Map([...inside, ...outside].map((event) => [event.row, event]));
  return [...byRow.values()].sort((a, b) => a.time - b.time || a.row - b.row);
}

function isNotable({ sensitivity, pattern, chore, ignored }: Traits): boolean {
  return Boolean(sensitivity || pattern || chore || ignored);
}

function patternsOf({ config }: Snapshot): string[] {
  return (config.get('cc-blame.unexpected') ?? []).filter(Boolean);
}

function describePaths({ snapshot, root, nameOf }: Scope, ignored: Set<string>): (path: string) => Traits {
  const { home, claudeFolder } = snapshot.environment;
  const anchors: Anchors = { folder: root, home, nameOf };
  const patterns = patternsOf(snapshot).map((pattern) => ({ pattern, matches: pathMatcher(pattern, anchors) }));
  const hooks = snapshot.config.get('core.hookspath')?.at(-1);
  const hooksName = hooks ? nameOf(canonicalPath(hooks, root)) : null;
  const known = new Map<string, Traits>();
  return (path) =>
    entry(known, path, () => ({
      sensitivity:
        sensitivityOf(path, claudeFolder) ?? (hooksName && pathWithin(hooksName, nameOf(path) ?? '') ? 'git' : null),
      pattern: patterns.find(({ matches }) => matches(path))?.pattern ?? null,
      chore: choreOf(path, claudeFolder),
      ignored: ignored.has(path),
    }));
}

/** By today's rules: this repository's for all its checkouts, and for the whole machine each other checkout's own. */
async function ignoredAmong(
  { snapshot, kind, root, nameOf }: Pick<Scope, 'snapshot' | 'kind' | 'root' | 'nameOf'>,
  paths: string[],
): Promise<Set<string>> {
  const hasRules = snapshot.repository !== null && !snapshot.repository.bare;
  const located = paths.flatMap((path) => {
    const own = hasRules ? nameOf(path) : null;
    const checkout = own !== null ? root : kind === 'repository' ? null : checkoutAround(snapshot, path);
    const name = checkout && (own ?? pathWithin(checkout, path));
    return checkout && name ? { path, checkout, name } : [];
  });
  const found = await Promise.all(
    [...groupBy(located, ({ checkout }) => checkout)].map(async ([checkout, files]) => {
      const names = await findIgnored(checkout, unique(files.map(({ name }) => name)), { detached: checkout !== root });
      return files.filter(({ name }) => names.has(name)).map(({ path }) => path);
    }),
  );
  return new Set(found.flat());
}

/** What a session from another project writes there is that project's business, and a tracked log may be anyone's. */
function ownershipTest(scope: Scope): (writing: Writing) => boolean {
  const skipped = skippedAgents(scope.snapshot.config);
  const isVisitor = new Set(
    scope.sessions
      .filter(({ folders }) => folders.length > 0 && folders.every((folder) => scope.nameOf(folder) === null))
      .map(({ id }) => id),
  );
  return ({ event, path }) => {
    if (scope.trackedLogs.has(event.input) || skipped.includes(event.agent)) return false;
    if (scope.kind === 'machine' || scope.nameOf(path) !== null) return true;
    return scope.includes(event) && !isVisitor.has(event.session ?? '');
  };
}

/** Outside the project that the session started in. Where that is not known, outside every checkout. */
function outsideTest({ snapshot, kind, sessions, nameOf }: Scope): (writing: Writing) => boolean {
  const starts = new Map<string | null, string | undefined>(sessions.map(({ id, folders }) => [id, folders[0]]));
  return ({ event, path }) => {
    const start = starts.get(event.session);
    if (kind === 'repository') return nameOf(path) === null;
    if (start === undefined)
      return checkoutAround(snapshot, path) === null && (kind === 'machine' || nameOf(path) === null);
    if (nameOf(start) !== null && nameOf(path) !== null) return false;
    return pathWithin(checkoutAround(snapshot, start) ?? start, path) === null;
  };
}

function tallies(writings: Writing[]): WriteTally[] {
  return [...groupBy(writings, ({ path }) => path)].map(([path, all]) => ({
    path,
    writes: all.length,
    last: all.at(-1)?.event.time ?? 0,
  }));
}

import { findIgnored } from '../../git/working-tree/ignored.ts';
import { isTemporary, outcomeOf, REASONS, type SurpriseReason } from '../../model/activity.ts';
import { knownCheckouts } from '../../snapshot/evidence/checkouts.ts';
import { findCheckoutAround, makeNamer } from '../../snapshot/path-names.ts';
import { skippedAgents } from '../../snapshot/skipped-agents.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { type Activity, findActivity, pathsWritten } from '../../store/activity.ts';
import { eventById } from '../../store/events.ts';
import { hasSeen, markSeen, type WriteTally } from '../../store/seen.ts';
import { getOrInsert, groupBy, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';
import type { Context, Request } from '../context.ts';
import { type Coverage, measureCoverage } from './coverage.ts';
import { type EventWrite, type FileName, groupByFile, listEventWrites, mayHaveHappened, nameFile } from './files.ts';
import { type Anchors, makePathMatcher } from './globs.ts';
import { findHousekeeping, findSensitivity, type Housekeeping, type Sensitivity } from './path-kinds.ts';
import { openScope, type Scope } from './scope.ts';

export async function surprises(
  context: Context,
  request: Request & { all?: boolean; since?: number; onlyNew?: boolean; markSeen?: boolean },
): Promise<Surprises> {
  const { folder, since = 0, onlyNew } = request;
  const scope = await openScope(await context.snapshot(request), folder, request);
  const found = await findSurprises(scope);
  const isRecent = ({ latest }: WrittenFile): boolean => latest.event.time >= since;
  const surprises = found.surprises.filter((file) => isRecent(file) && !(onlyNew && file.seen));
  const unseen = surprises.flatMap(({ seen, writings }) => (seen ? [] : tallyWrites(writings)));
  if (request.markSeen) markSeen(scope.snapshot.store, unseen);
  const housekeeping = onlyNew ? [] : found.housekeeping.filter(isRecent);
  return { surprises, housekeeping, coverage: measureCoverage(scope) };
}

/** A file whose writes are worth a look, or are Claude Code's housekeeping. */
export interface WrittenFile extends FileName {
  /** Why the file is worth a look. A file that is only housekeeping has no reasons. */
  reasons: SurpriseReason[];
  sensitivity: Sensitivity | null;
  /** The pattern of `cc-blame.unexpected` that the file matches. */
  pattern: string | null;
  chore: Housekeeping | null;
  /** The file's writes are in order from the oldest. */
  writings: EventWrite[];
  latest: EventWrite;
  /** The prompt behind the latest write. */
  prompt: string | null;
  seen: boolean;
  /** The file's size on this machine now, or null when the file is not here. */
  bytes: number | null;
}

export interface Surprises {
  /** Each list has the latest first. */
  surprises: WrittenFile[];
  housekeeping: WrittenFile[];
  coverage: Coverage;
}

type Traits = Pick<WrittenFile, 'sensitivity' | 'pattern' | 'chore'> & { ignored: boolean };

/**
 * Finds the surprising writes and the housekeeping in a scope. With `chosen`, only the writes of those events count.
 */
async function findSurprises(scope: Scope, chosen?: Activity[]): Promise<Omit<Surprises, 'coverage'>> {
  const { store } = scope.snapshot;
  const paths = chosen ? unique(listEventWrites(chosen).map(({ path }) => path)) : pathsWritten(store);
  const traitsOf = describePaths(scope, await findIgnoredPaths(scope, paths));
  const isOutside = makeOutsideTest(scope);
  const reasonsFor = (writing: EventWrite): SurpriseReason[] => {
    const { sensitivity, pattern, ignored, chore } = traitsOf(writing.path);
    const holds = {
      sensitive: sensitivity,
      unexpected: pattern,
      outside: !chore && isOutside(writing),
      ignored: !chore && ignored,
    };
    return REASONS.filter((reason) => holds[reason]);
  };
  const [isOwn, isInstalled] = [makeOwnershipTest(scope), makeInstallationTest(scope)];
  const writings = listEventWrites(chosen ?? findSuspectEvents(scope, paths, traitsOf)).filter(
    (writing) =>
      mayHaveHappened(outcomeOf(writing)) &&
      isOwn(writing) &&
      (reasonsFor(writing).length > 0 || traitsOf(writing.path).chore) &&
      !isInstalled(writing),
  );
  const ids = unique(writings.flatMap(({ event }) => event.prompt ?? []));
  const prompts = new Map<string | null, string | null>(findActivity(store, { ids }).map(({ id, text }) => [id, text]));
  const files = groupByFile(scope, writings).map((all): WrittenFile => {
    const latest = all.at(-1) as EventWrite;
    const { ignored: _, ...traits } = traitsOf(latest.path);
    const stats = statIfThere(latest.path);
    return {
      ...nameFile(scope, latest.path, latest.event),
      ...traits,
      reasons: reasonsFor(latest),
      writings: all,
      latest,
      prompt: prompts.get(latest.event.prompt) ?? null,
      seen: tallyWrites(all).every((tally) => hasSeen(store, tally)),
      bytes: stats?.isFile() ? stats.size : null,
    };
  });
  files.sort((a, b) => b.latest.event.time - a.latest.event.time);
  return {
    surprises: files.filter(({ reasons }) => reasons.length > 0),
    housekeeping: files.filter(({ reasons }) => reasons.length === 0),
  };
}

/**
 * Counts the files with surprising writes by these sessions that `cc-blame surprises` has not shown yet. Housekeeping
 * does not count. With `once`, each write is counted by one call only. The files in `tracked` are known not to be
 * ignored, so git is not asked about them.
 */
export async function countUnseenSurprises(
  snapshot: RepoSnapshot,
  sessions: string[],
  { once = false, tracked = new Set<string>() } = {},
): Promise<number> {
  const { store, repository } = snapshot;
  const events = findActivity(store, { sessions, kinds: ['edit', 'shell', 'tool'], textLength: 0 });
  if (!(await maySurprise(snapshot, events, once, tracked))) return 0;
  // A commit hook is waiting for this count, and the sessions are known to be this project's, so the slow search for
  // foreign sessions is skipped.
  const { surprises } = await findSurprises(await openScope(snapshot, repository.root, { keepsForeign: true }), events);
  const unseen = surprises.filter(({ seen }) => !seen).map(({ writings }) => tallyWrites(writings));
  if (!once) return unseen.length;
  const fresh = unseen.filter((file) => !file.every((tally) => hasSeen(store, tally, 'surprises-mentioned')));
  markSeen(store, fresh.flat(), 'surprises-mentioned');
  return fresh.length;
}

/**
 * Tells quickly whether any unreported write may be a surprise. Most commits have none. The search for checkouts is
 * skipped, so a path in a checkout that is not known yet counts as outside.
 */
async function maySurprise(
  snapshot: RepoSnapshot,
  events: Activity[],
  once: boolean,
  tracked: ReadonlySet<string>,
): Promise<boolean> {
  const { store, repository, worktrees } = snapshot;
  const nameOf = makeNamer([...worktrees, ...knownCheckouts(snapshot)]);
  const scope = { snapshot, kind: 'repository', root: repository.root, nameOf } as const;
  const tallies = tallyWrites(listEventWrites(events).filter((writing) => mayHaveHappened(outcomeOf(writing))));
  const untracked = tallies.map(({ path }) => path).filter((path) => !tracked.has(nameOf(path) ?? ''));
  const traitsOf = describePaths(scope, await findIgnoredPaths(scope, untracked));
  return tallies.some((tally) => {
    const { sensitivity, pattern, chore, ignored } = traitsOf(tally.path);
    const isNotable = sensitivity || pattern || (!chore && (ignored || nameOf(tally.path) === null));
    return isNotable && !hasSeen(store, tally) && !(once && hasSeen(store, tally, 'surprises-mentioned'));
  });
}

/** Finds the events that wrote a notable path in the project, or any path outside it. Oldest first. */
function findSuspectEvents(scope: Scope, paths: string[], traitsOf: (path: string) => Traits): Activity[] {
  const { snapshot, kind, nameOf, sessionIds } = scope;
  const find = (written: string[], sessions?: string[]): Activity[] =>
    written.length ? findActivity(snapshot.store, { written, sessions, textLength: 0 }) : [];
  if (kind === 'machine') return find(paths);
  const inside = find(paths.filter((path) => nameOf(path) !== null && Object.values(traitsOf(path)).some(Boolean)));
  // Nearly all writes outside the project come from other projects' sessions, so only the sessions in scope are
  // searched.
  const outside = find(
    paths.filter((path) => nameOf(path) === null),
    sessionIds,
  );
  const byRow = new Map([...inside, ...outside].map((event) => [event.row, event]));
  return [...byRow.values()].sort((a, b) => a.time - b.time || a.row - b.row);
}

function describePaths(
  { snapshot, root, nameOf }: Pick<Scope, 'snapshot' | 'root' | 'nameOf'>,
  ignored: Set<string>,
): (path: string) => Traits {
  const { home, claudeFolder } = snapshot.environment;
  const anchors: Anchors = { folder: root, home, nameOf };
  const unexpected = (snapshot.config.get('cc-blame.unexpected') ?? []).filter(Boolean);
  const patterns = unexpected.map((pattern) => ({ pattern, matches: makePathMatcher(pattern, anchors) }));
  const hooks = snapshot.config.get('core.hookspath')?.at(-1);
  const hooksName = hooks ? nameOf(canonicalPath(hooks, root)) : null;
  // A project or a home folder may itself lie in the temporary folder.
  const isScratch = (path: string): boolean =>
    isTemporary(path) &&
    nameOf(path) === null &&
    pathWithin(canonicalPath(home), path) === null &&
    findCheckoutAround(snapshot, path) === null;
  const known = new Map<string, Traits>();
  return (path) =>
    getOrInsert(known, path, () => ({
      sensitivity:
        findSensitivity(path, claudeFolder) ?? (hooksName && pathWithin(hooksName, nameOf(path) ?? '') ? 'git' : null),
      pattern: patterns.find(({ matches }) => matches(path))?.pattern ?? null,
      chore: findHousekeeping(path, claudeFolder) ?? (isScratch(path) ? 'scratch' : null),
      ignored: ignored.has(path),
    }));
}

/**
 * Finds the paths that git ignores under today's rules. This repository's rules apply to all of its checkouts. Outside
 * a repository's scope, every other checkout is asked about its own paths.
 */
async function findIgnoredPaths(
  { snapshot, kind, root, nameOf }: Pick<Scope, 'snapshot' | 'kind' | 'root' | 'nameOf'>,
  paths: string[],
): Promise<Set<string>> {
  const hasRules = snapshot.repository !== null && !snapshot.repository.bare;
  const located = paths.flatMap((path) => {
    const own = hasRules ? nameOf(path) : null;
    const checkout = own !== null ? root : kind === 'repository' ? null : findCheckoutAround(snapshot, path);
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

/**
 * Makes a test of whether a write belongs to this scope. When a session started in another project, its writes outside
 * this one belong to that project. A log that git tracks may be a colleague's, so its writes never count.
 */
function makeOwnershipTest(scope: Scope): (writing: EventWrite) => boolean {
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

/**
 * Makes a test of whether a write to node_modules is a package manager's: a command that changes a package without
 * naming its folder. An edit by a tool is deliberate.
 */
function makeInstallationTest({ snapshot }: Scope): (writing: EventWrite) => boolean {
  const commands = new Map<string, string>();
  return ({ event, path }) => {
    const [folder, name] = /\/node_modules(?:\/([^/]+)|$)/.exec(path) ?? [];
    if (folder === undefined || event.kind !== 'shell') return false;
    const command = getOrInsert(commands, event.id, () => eventById(snapshot.store, event.id)?.text ?? '');
    return name === undefined || !command.includes(`node_modules/${name}`);
  };
}

/**
 * Makes a test of whether a write lies outside the project that its session started in or, if that is unknown, outside
 * every checkout.
 */
function makeOutsideTest({ snapshot, kind, sessions, nameOf }: Scope): (writing: EventWrite) => boolean {
  const starts = new Map<string | null, string | undefined>(sessions.map(({ id, folders }) => [id, folders[0]]));
  return ({ event, path }) => {
    const start = starts.get(event.session);
    if (kind === 'repository') return nameOf(path) === null;
    if (start === undefined)
      return findCheckoutAround(snapshot, path) === null && (kind === 'machine' || nameOf(path) === null);
    if (nameOf(start) !== null && nameOf(path) !== null) return false;
    return pathWithin(findCheckoutAround(snapshot, start) ?? start, path) === null;
  };
}

function tallyWrites(writings: EventWrite[]): WriteTally[] {
  return [...groupBy(writings, ({ path }) => path)].map(([path, all]) => ({
    path,
    writes: all.length,
    last: all.at(-1)?.event.time ?? 0,
  }));
}

import { MAX_COMMAND_MS, MAX_COMMIT_DELAY_MS } from '../../attribution/thresholds.ts';
import {
  type BlindSpot,
  type CommitSession,
  findPreviousOwnCommitTime,
  madeCommit,
} from '../../attribution/trailer-check.ts';
import { toolsNamedBy } from '../../attribution/trailers.ts';
import { type LoggedCommit, readCommits } from '../../git/log.ts';
import { commandOf } from '../../ingest/overlaps.ts';
import type { Commit } from '../../model/verdict.ts';
import { findRootsToWatch } from '../../recorder/repo-roots.ts';
import { classifyTool } from '../../sources/agents/common/tool-names.ts';
import { findEffects } from '../../sources/shell/effects.ts';
import { isLiteral, mayCover, resolvePath } from '../../sources/shell/words.ts';
import { editsBetween, editsOfEvent } from '../../store/edits.ts';
import { findEvents, type StoredEvent, wasObserved } from '../../store/events.ts';
import { hasRecordOfSubagent } from '../../store/sessions.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { endOfSecond } from '../../util/git-time.ts';
import { baseName } from '../../util/paths.ts';
import { folded } from '../folding.ts';
import { cachedLog } from '../history/cached-log.ts';
import { loadCommits } from '../history/commits.ts';
import { loadFirstParents } from '../history/history-index.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { findLogOwners } from './candidates.ts';
import { knownCheckouts } from './checkouts.ts';
import { findRecordedPaths } from './recorded-paths.ts';

type SessionName = Pick<StoredEvent, 'session' | 'inferredSession' | 'agent'>;

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|pl|php|sh)$/;

const rootsOf = perSnapshot((snapshot) => [...snapshot.worktrees, ...knownCheckouts(snapshot)]);

/** A command that names many files is asked about for each of their changes. */
const effectsOf = perSnapshot((_, command: string, cwd: string) => findEffects(command, cwd || null));

/** Finds the recorded sessions behind each commit, by commit id. No text of any file is read. */
export async function findCommitSessions(
  snapshot: RepoSnapshot,
  commits: readonly Commit[],
): Promise<Map<string, CommitSession[]>> {
  const ids = commits.map(({ id }) => id);
  const since = commits.reduce((first, { authored }) => Math.min(first, authored), Infinity) - MAX_COMMIT_DELAY_MS;
  const [logged, ancestors] = await Promise.all([
    cachedLog(snapshot, readCommits, ids, { withFiles: true }),
    loadFirstParents(snapshot, ids, since).then((line) => loadCommits(snapshot, unique([...ids, ...line]))),
  ]);
  const byId = new Map(ancestors.map((commit) => [commit.id, commit]));
  const found = logged.map(async ({ id, files }): Promise<[string, CommitSession[]]> => {
    const commit = { ...(byId.get(id) as Commit), files };
    const making = findCallsThatMade(snapshot, commit);
    const names = [
      ...making,
      ...(await findSessionsThatEdited(snapshot, commit, findPreviousOwnCommitTime(commit, byId))),
    ];
    const until = Math.max(endOfSecond(commit.authored) - 1, ...making.map(({ time }) => time));
    const distinct = [...groupBy(names, (name) => name.session ?? name.inferredSession).values()];
    return [commit.id, distinct.map(([name]) => describe(snapshot, name as SessionName, until))];
  });
  return new Map(await Promise.all(found));
}

/** Whether a command passed one of these paths to an unknown program, which the recorder did not watch. */
export function givesFileToProgram(snapshot: RepoSnapshot, call: StoredEvent, paths: readonly string[]): boolean {
  if (call.outcome === 'denied' || wasCompared(snapshot, call)) return false;
  return effectsOf(snapshot, commandOf(call), call.cwd ?? '').some(({ kind, args = [], cwd }) => {
    // An interpreter only reads its first operand, which is the script that it runs.
    const script = args.findIndex((argument) => !argument.startsWith('-'));
    const given = args.filter((argument, index) => index !== script || !SCRIPT.test(argument));
    return kind === 'opaque' && given.some((word) => paths.includes(resolvePath(word.replace(/^[\w-]+=/, ''), cwd)));
  });
}

function findCallsThatMade(snapshot: RepoSnapshot, commit: Commit): StoredEvent[] {
  // Where an agent is set up to commit under its own name, the call shows whose it was.
  if (!snapshot.isUser(commit.author) && !toolsNamedBy(commit).some(({ isAuthor }) => isAuthor)) return [];
  return unique([commit.authored, commit.committed])
    .flatMap((time) =>
      findEvents(snapshot.store, { kinds: ['shell'], since: time - MAX_COMMAND_MS, until: endOfSecond(time) }),
    )
    .filter((call) => call.session && call.outcome !== 'denied' && madeCommit(call, commit) && ranHere(snapshot, call));
}

async function findSessionsThatEdited(
  snapshot: RepoSnapshot,
  commit: LoggedCommit,
  since: number,
): Promise<SessionName[]> {
  const baseOf = (path: string): string => folded(snapshot, baseName(path));
  const paths = groupBy(unique(commit.files.flatMap(({ path, oldPath }) => [path, oldPath])), baseOf);
  const names: SessionName[] = [];
  // An edit in the previous commit's own second most likely went into that one.
  for (const edit of editsBetween(snapshot.store, endOfSecond(since), endOfSecond(commit.authored))) {
    const fitting = paths.get(baseOf(edit.path)) ?? [];
    const recorded = (await Promise.all(fitting.map((path) => findRecordedPaths(snapshot, path)))).flat();
    if (!recorded.some(({ path, counts }) => path === edit.path && counts(edit))) continue;
    const owners = await findLogOwners(snapshot, edit.log);
    if (owners ? owners.includes(commit.author.email) : snapshot.isUser(commit.author)) names.push(edit);
  }
  return names;
}

function describe(snapshot: RepoSnapshot, { session, agent }: SessionName, until: number): CommitSession {
  const spots = session === null ? [] : blindSpotsOf(snapshot, session);
  return { agent, blindSpots: spots.filter(({ time }) => time <= until) };
}

const blindSpotsOf = perSnapshot((snapshot, session: string): (BlindSpot & { time: number })[] =>
  findEvents(snapshot.store, { session, kinds: ['shell', 'tool', 'subagent'] })
    .filter((call) => call.outcome !== 'denied' && !wasCompared(snapshot, call))
    .map((call) => {
      let reach: BlindSpot['reaches'] | undefined;
      const reaches = (path: string): boolean => {
        reach ??= makeReachTest(snapshot, call);
        return reach(path);
      };
      // A subagent can go on after the call that started it has come back.
      return { time: call.time, ended: call.kind === 'subagent' ? null : call.ended, reaches };
    }),
);

/**
 * Tells whether the recorder compared the files around a call, so that any change was seen or marked as a gap. Older
 * hooks report tools without comparing.
 */
function wasCompared({ store }: RepoSnapshot, { id, kind, outcome, sources }: StoredEvent): boolean {
  return sources.includes('hook') && outcome !== 'unknown' && (kind !== 'tool' || wasObserved(store, id));
}

/** Makes a test of whether a call can have written a file without leaving an edit. */
function makeReachTest(snapshot: RepoSnapshot, call: StoredEvent): BlindSpot['reaches'] {
  const { store } = snapshot;
  if (call.kind === 'shell') {
    const effects = effectsOf(snapshot, commandOf(call), call.cwd ?? '');
    const runsUnknownProgram = effects.some(({ kind }) => kind === 'opaque') && ranHere(snapshot, call);
    const patterns = effects.flatMap((effect) =>
      effect.kind === 'edit' && !isLiteral(effect.path) ? effect.path : [],
    );
    return (path) =>
      runsUnknownProgram ||
      patterns.some((pattern) => rootsOf(snapshot).some((root) => mayCover(pattern, `${root}/${path}`)));
  }
  const isUnseen =
    call.kind === 'subagent'
      ? call.outcome !== 'failed' && !(call.subagent && hasRecordOfSubagent(store, call.subagent.id))
      : (classifyTool(call.tool ?? '') ?? 'reads') !== 'reads' && editsOfEvent(store, call.id).length === 0;
  return () => isUnseen;
}

/** Returns false only for a command that plainly worked in other repositories alone. */
function ranHere(snapshot: RepoSnapshot, { text, cwd }: StoredEvent): boolean {
  const roots = cwd && statIfThere(cwd) ? findRootsToWatch(text ?? '', cwd) : [];
  return roots.length === 0 || roots.some((root) => rootsOf(snapshot).includes(root));
}

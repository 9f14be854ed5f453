import type { AttributedChange, ChangeInfo } from '../../attribution/change.ts';
import { MAX_COMMIT_DELAY_MS } from '../../attribution/thresholds.ts';
import { toolsNamedBy } from '../../attribution/trailers.ts';
import { findEvents } from '../../store/events.ts';
import { unique } from '../../util/collections.ts';
import { endOfSecond } from '../../util/git-time.ts';
import { baseName } from '../../util/paths.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

const commandsIn = perSnapshot(({ store }, session: string) => findEvents(store, { session, kinds: ['shell'] }));

/**
 * Finds the times at which a session gave a file to an unknown program. It looks only at changes that the session's
 * edits explain in part, in commits that credit its agent.
 */
export async function findProgramRuns(
  snapshot: RepoSnapshot,
  all: readonly AttributedChange[],
): Promise<Map<ChangeInfo, number[]>> {
  const runs = new Map<ChangeInfo, number[]>();
  for (const { change, matches } of all) {
    if (!change.byUser || !matches.latest || matches.wholeChangeMatch) continue;
    const credited = toolsNamedBy(change.commit).map(({ agent }) => agent);
    const edits = [...matches.usage.keys()].filter(({ agent }) => credited.includes(agent));
    const mentioning = unique(edits.flatMap(({ session }) => session ?? []))
      .flatMap((session) => commandsIn(snapshot, session))
      .filter(({ time }) => change.authored - MAX_COMMIT_DELAY_MS <= time && time < endOfSecond(change.authored))
      .filter(({ text }) => text?.includes(baseName(change.ref.path)));
    if (mentioning.length === 0) continue;
    // The shell's parser takes a while to load, and most questions need none.
    const { givesFileToProgram } = await import('./commit-sessions.ts');
    const paths = unique(edits.map(({ path }) => path));
    const times = mentioning.filter((call) => givesFileToProgram(snapshot, call, paths)).map(({ time }) => time);
    if (times.length) runs.set(change, times);
  }
  return runs;
}

// Sessions that are known only from evidence that reached this repository through git.
import { refsOfCommits } from '../../git/changes/change-refs.ts';
import { agentOf, namesSession } from '../../model/agent.ts';
import { CLAUDE_CODE } from '../../model/event.ts';
import { isGuess } from '../../model/tally.ts';
import type { Person, Verdict } from '../../model/verdict.ts';
import { loadChanges } from '../../pipeline/load-changes.ts';
import { findCheckpointedCommits } from '../../snapshot/checkpoints/sessions.ts';
import { isInRepository, type Snapshot } from '../../snapshot/snapshot.ts';
import { findCommitsOfSession } from '../../snapshot/team/sessions.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { findSession, openScope } from '../activity/scope.ts';
import type { SessionSummary } from '../activity/sessions.ts';
import type { Turn } from '../activity/turns.ts';
import { readPrompt } from '../reasons.ts';

/** One thing that a shared session did to a file. */
interface Touch {
  path: string;
  verdict: Verdict;
  isDeletion: boolean;
}

/** Returns the full id of the session that `spelled` names: one of this machine, or else a teammate's. */
export async function resolveSession(
  snapshot: Snapshot,
  folder: string,
  spelled: string,
  verdicts: readonly Verdict[],
): Promise<string> {
  const scope = await openScope(snapshot, folder);
  try {
    return findSession(scope, spelled).id;
  } catch (error) {
    const id = pickShared(spelled, verdicts) ?? (await describeSharedSession(snapshot, spelled))?.summary.id;
    if (id === undefined) throw error;
    return id;
  }
}

/**
 * Describes a teammate's session, with a turn for each prompt that they shared. Returns null if no such session is
 * known.
 */
export async function describeSharedSession(
  snapshot: Snapshot,
  spelled: string,
): Promise<{ summary: SessionSummary; turns: Turn[]; sharedBy: Person | null } | null> {
  if (!isInRepository(snapshot) || spelled === 'last') return null;
  const found = await Promise.all([
    findCommitsOfSession(snapshot, spelled),
    findCheckpointedCommits(snapshot, spelled),
  ]);
  const refs = refsOfCommits([...new Map(found.flat().map((commit) => [commit.id, commit])).values()]);
  const all = (refs.length ? await loadChanges(snapshot, { changes: refs }) : []).flatMap((change) =>
    unique([...[...change.lines, ...change.removedLines].map(({ verdict }) => verdict), change.verdicts.last()]).map(
      (verdict): Touch => ({ path: change.ref.path, verdict, isDeletion: change.ref.status === 'deleted' }),
    ),
  );
  const id = pickShared(
    spelled,
    all.map(({ verdict }) => verdict),
  );
  const touches = all.filter(({ verdict }) => verdict.session === id).sort((a, b) => a.verdict.time - b.verdict.time);
  const [first, last] = [touches[0]?.verdict, touches.at(-1)?.verdict];
  if (id === undefined || !first || !last) return null;

  const listFiles = (some: Touch[]) =>
    [...groupBy(some, ({ path }) => path)].map(([name, own]) => ({
      file: { path: `${snapshot.repository.root}/${name}`, name, pathIsCut: false, times: 1 },
      own,
    }));
  const turns = [...groupBy(touches, ({ verdict }) => readPrompt(snapshot, verdict))].map(
    ([prompt, some]): Turn => ({
      number: null,
      prompt,
      interjections: [],
      summary: null,
      commits: [
        ...new Map(some.flatMap(({ verdict: { commit } }) => (commit ? [[commit.id, commit.subject]] : []))),
      ].map(([id, subject]) => ({ id, subject })),
      permissionModes: [],
      instructions: [],
      reads: [],
      writes: listFiles(some).map(({ file, own }) => ({
        ...file,
        subagent: null,
        outcome: own.every(({ verdict }) => isGuess(verdict)) ? 'unknown' : 'ok',
        deleted: own.at(-1)?.isDeletion ?? false,
      })),
      commands: 0,
      timeline: { span: null, spent: null, subagents: [], slowestCommand: null, slowestTool: null },
    }),
  );
  const summary: SessionSummary = {
    id,
    agent: agentOf(first) ?? first.tool ?? CLAUDE_CODE,
    inferred: false,
    title: null,
    branch: null,
    first: first.time,
    last: last.time,
    timed: true,
    prompts: null,
    sources: [],
    folders: [],
    trackedLog: null,
    written: listFiles(touches).map(({ file }) => file),
  };
  return { summary, turns, sharedBy: first.shared?.by ?? null };
}

function pickShared(spelled: string, verdicts: readonly Verdict[]): string | undefined {
  const ids = unique(verdicts.flatMap(({ shared, session }) => (shared && session) || []));
  const [id, another] = ids.filter((one) => namesSession(spelled.replace(/\?$/, ''), one));
  if (another && !ids.includes(spelled))
    throw new UserError(`several sessions start with '${spelled}'`, `Give more of the id, such as ${id}.`);
  return another ? spelled : id;
}

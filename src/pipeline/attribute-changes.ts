import { sortEdits } from '../attribution/candidates.ts';
import type { AttributedChange, Candidate, ChangeInfo } from '../attribution/change.ts';
import { ChangeVerdicts } from '../attribution/change-verdicts.ts';
import { needsCommitCheck } from '../attribution/commit-check.ts';
import { mayRestoreText } from '../attribution/restored/from-history.ts';
import type { CheckpointMatches } from '../attribution/team/checkpoint.ts';
import type { CommitSession } from '../attribution/trailer-check.ts';
import { toolsNamedBy } from '../attribution/trailers.ts';
import type { ChangeContext } from '../attribution/verdict.ts';
import { type ChangeRef, keyOf } from '../model/change-ref.ts';
import { hasMatches } from '../model/team.ts';
import type { BlamedLine } from '../model/verdict.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { evidenceSince, ownContext, recorderGaps } from '../snapshot/evidence/own-context.ts';
import { findProgramRuns } from '../snapshot/evidence/program-runs.ts';
import { findRelocatedEdits } from '../snapshot/evidence/relocated.ts';
import { readChangeTexts } from '../snapshot/history/change-loader.ts';
import { FileLog } from '../snapshot/history/file-log.ts';
import type { TracedLine } from '../snapshot/history/line-origins.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { addInputs, type Inputs, noInputs } from '../snapshot/stamps/inputs.ts';
import { loadTeamEvidence } from '../snapshot/team/evidence.ts';
import { usesShared } from '../snapshot/team/setting.ts';
import { chunks, groupBy, unique } from '../util/collections.ts';
import { earliestCommitAfter, endOfSecond } from '../util/git-time.ts';
import { attributeFiles, FILES_AT_ONCE, type FileQuestion, namesIn, withSubstitutions } from './attribute-files.ts';
import { checkCommits } from './commit-check.ts';
import { findEditsMovedFromOtherFiles } from './moved-text.ts';
import { noteInputs } from './records/note-inputs.ts';
import { findEditsUnderFormerNames } from './renames.ts';
import { findRestoredLines } from './restored-text.ts';

/** Returns the verdicts on a change. The ref must be the same object that was passed to `attributeChanges`. */
export type VerdictsOf = (ref: ChangeRef) => ChangeVerdicts;

interface Job extends FileQuestion {
  attributed: AttributedChange[];
  inputs: Inputs;
}

/**
 * Works out the verdicts on changes; every question inside a repository goes through here. Each item of `files` lists
 * changes of one file, under any of its names. `tips` are the commits whose history counts. What the verdicts on each
 * file depend on is added to its `inputs`.
 */
export async function attributeChanges(
  snapshot: RepoSnapshot,
  tips: readonly string[],
  files: readonly (readonly ChangeRef[])[],
  inputs: readonly Inputs[] = [],
): Promise<VerdictsOf> {
  const log = new FileLog(snapshot, tips);
  const jobs = files.map(
    (asked, index): Job => ({ asked, edits: [], attributed: [], inputs: inputs[index] ?? noInputs() }),
  );
  /** Attributes a job again if `editsOf` returns edits for it, and leaves it alone on null. */
  const run = async (editsOf: (job: Job) => Promise<readonly Candidate[] | null>): Promise<void> => {
    const edits = await Promise.all(jobs.map(editsOf));
    const chosen = jobs.flatMap((job, index) => (edits[index] ? Object.assign(job, { edits: edits[index] }) : []));
    const results = await attributeFiles(snapshot, log, chosen);
    for (const [index, job] of chosen.entries()) job.attributed = results[index] ?? [];
  };
  const addEdits = (found: ReadonlyMap<ChangeInfo, Candidate[]>): Promise<void> =>
    run(async ({ edits, attributed, inputs }) => {
      const finders = attributed.map(({ change }) => change).filter((change) => found.get(change)?.length);
      inputs.finders.push(...finders.map(({ ref }) => keyOf(ref)));
      const more = finders.flatMap((change) => found.get(change) ?? []);
      return more.length ? sortEdits([...more, ...edits]) : null;
    });

  await run(({ asked }) => findCandidates(snapshot, namesIn(asked)));
  await run(async ({ edits, attributed, inputs }) => {
    const more = await findRelocatedEdits(snapshot, attributed, inputs);
    return more.length ? sortEdits([...more, ...edits]) : null;
  });
  const added = jobs.flatMap((job) => job.attributed.filter((one) => one.mayBeRenamed).map((one) => one.change));
  for (const { attributed, inputs } of jobs) inputs.readsVanishedNames ||= attributed.some((one) => one.mayBeRenamed);
  await addEdits(await findEditsUnderFormerNames(snapshot, added));
  const unexplained = jobs.flatMap(({ edits, attributed, inputs }) =>
    attributed.filter((one) => one.mayHoldMovedText).map((one) => ({ ...one, edits, inputs })),
  );
  await addEdits(await findEditsMovedFromOtherFiles(snapshot, unexplained));

  const all = jobs.flatMap((job) => job.attributed);
  const doubtful = all.filter(needsCommitCheck).flatMap(({ change }) => change.ref.commit ?? []);
  const passed = await checkCommits(snapshot, log, unique(doubtful));
  const team = await findTeamMatches(snapshot, all);
  const checkpoints = await matchCheckpoints(snapshot, log, jobs);
  const sessions = await findSessionsBehindTrailers(snapshot, all);
  // Only a gap or a blind spot since a file's previous commit bears on a change to it.
  const runs = await findProgramRuns(snapshot, all);
  const bySessions = all.filter(({ change }) => runs.has(change) || sessions.get(change.ref.commit ?? '')?.length);
  const hasGaps = recorderGaps(snapshot).length > 0;
  const dated = (hasGaps ? all.filter(({ change }) => change.byUser) : bySessions).map(({ change }) => change);
  const since = earliestCommitAfter(evidenceSince(snapshot));
  await log.loadSince(namesIn(dated.map(({ ref }) => ref)), since);
  const previous = new Map(dated.map((change) => [change, log.previousCommitTime(change, since)]));

  const verdicts = new Map<ChangeRef, ChangeVerdicts | undefined>();
  for (const { asked, attributed } of jobs) {
    const byKey = new Map<string, ChangeVerdicts>();
    for (const one of attributed) {
      const { change } = one;
      const context = {
        ...ownContext(snapshot, change),
        previousCommit: previous.get(change) ?? null,
        sessions: sessions.get(change.ref.commit ?? '') ?? [],
        programRuns: runs.get(change) ?? [],
        passedCommitCheck: passed.has(change.ref.commit ?? ''),
        team: team.get(one) ?? null,
        checkpoint: checkpoints.get(change),
      };
      byKey.set(keyOf(change.ref), new ChangeVerdicts(one, context));
    }
    for (const ref of asked) verdicts.set(ref, byKey.get(keyOf(ref)));
  }
  const verdictsOf: VerdictsOf = (ref) => verdicts.get(ref) as ChangeVerdicts;
  const isShared = ({ attributed }: Job): boolean => attributed.some((one) => hasTeamFindings(team.get(one)));
  const restoring = jobs.map((job) => {
    const hasTeamEvidence = isShared(job);
    const changes = unique(job.asked.map(verdictsOf));
    return {
      ...job,
      changes: changes.filter(({ change }) =>
        mayRestoreText(change, job.edits, hasTeamEvidence || checkpoints.has(change)),
      ),
    };
  });
  if (inputs.length) {
    for (const [index, { edits }] of (await withSubstitutions(snapshot, log, jobs)).entries()) {
      const job = jobs[index] as Job;
      await noteInputs(snapshot, { ...job, edits }, job.inputs);
      // A teammate's edits are matched along the whole trail of commits, so a later one can change an earlier verdict.
      if (isShared(job)) Object.assign(job.inputs, { isExtendable: false, dependsOnQuestion: true });
    }
  }
  const kept = new Map(
    [...groupBy(files.flat(), verdictsOf)].map(([one, refs]) => [
      one.change,
      one.oldAmong(refs.flatMap((ref) => ref.added ?? [])),
    ]),
  );
  await followRestoredText(snapshot, log, restoring, kept);
  return verdictsOf;
}

export function blameLine({ index, text, ref, originIndex }: TracedLine, verdictsOf: VerdictsOf): BlamedLine {
  const origin = { path: ref.path, number: originIndex + 1 };
  const verdicts = verdictsOf(ref);
  return {
    number: index + 1,
    text,
    verdict: verdicts.added(originIndex),
    editRow: verdicts.editRowOf(originIndex),
    origin,
  };
}

/** Ties the lines that changes restore to the verdicts on the older changes that had added them. */
async function followRestoredText(
  snapshot: RepoSnapshot,
  log: FileLog,
  files: { changes: ChangeVerdicts[]; inputs: Inputs }[],
  kept: ReadonlyMap<ChangeInfo, readonly number[]>,
): Promise<void> {
  const found = await findRestoredLines(
    snapshot,
    log,
    files.filter(({ changes }) => changes.length).map(({ changes }) => changes.map(({ change }) => change)),
    kept,
  );
  const origins = [...found.values()].flat().map(({ origin }) => origin);
  if (origins.length === 0) return;
  const earlier = groupBy(origins, (ref) => ref.path);
  const inputsByPath = new Map([...earlier.keys()].map((path) => [path, noInputs()]));
  const verdictsOf = await attributeChanges(snapshot, log.tips, [...earlier.values()], [...inputsByPath.values()]);
  for (const { changes, inputs } of files) {
    const paths = new Set<string>();
    for (const { change, restored } of changes) {
      for (const { origin, confidence, indexes } of found.get(change) ?? []) {
        paths.add(origin.path);
        for (const [line, index] of indexes) restored.set(line, { origin: verdictsOf(origin), index, confidence });
      }
    }
    for (const path of paths) addInputs(inputs, inputsByPath.get(path) as Inputs);
  }
}

function hasTeamFindings(team: ChangeContext['team'] | undefined): boolean {
  return Boolean(team && (team.coversAuthor || hasMatches(team.matches)));
}

/** Finds the recorded sessions behind each commit whose trailer would decide a file that no edit explains. */
async function findSessionsBehindTrailers(
  snapshot: RepoSnapshot,
  all: readonly AttributedChange[],
): Promise<Map<string, CommitSession[]>> {
  const unexplained = all.flatMap(({ change, matches }) => (matches.latest ? [] : (change.commit ?? [])));
  const commits = unique(unexplained).filter(
    (commit) => evidenceSince(snapshot) < endOfSecond(commit.committed) && toolsNamedBy(commit).length > 0,
  );
  return commits.length
    ? (await import('../snapshot/evidence/commit-sessions.ts')).findCommitSessions(snapshot, commits)
    : new Map();
}

/** Matches changes with Entire's checkpoints. The code for that is loaded only if some commit names a checkpoint. */
async function matchCheckpoints(
  snapshot: RepoSnapshot,
  log: FileLog,
  jobs: readonly Job[],
): Promise<Map<ChangeInfo, CheckpointMatches>> {
  if (!usesShared(snapshot.config)) return new Map();
  const files = jobs.flatMap(({ attributed, inputs }) => {
    const changes = attributed.flatMap(({ change }) => (change.commit?.checkpoints ? change : []));
    return changes.length ? { changes, inputs } : [];
  });
  return files.length
    ? (await import('./checkpoint-matches.ts')).findCheckpointMatches(snapshot, log, files)
    : new Map();
}

async function findTeamMatches(
  snapshot: RepoSnapshot,
  all: readonly AttributedChange[],
): Promise<Map<AttributedChange, ChangeContext['team']>> {
  const found = new Map<AttributedChange, ChangeContext['team']>();
  const commits = unique(all.flatMap(({ change }) => change.commit ?? []));
  const refs = all.map(({ change }) => change.ref);
  const team = await loadTeamEvidence(snapshot, commits, refs);
  if (!team) return found;
  for (const group of chunks(all, 4 * FILES_AT_ONCE)) {
    const textsOf = await readChangeTexts(
      snapshot.repository,
      group.map(({ change }) => change),
    );
    for (const one of group) {
      const { commit, ref } = one.change;
      if (!commit) continue;
      const matches = team.matchesIn({ commit, path: ref.path, ...textsOf(one.change) });
      const clearsFile = (agent: string): boolean => team.clears(commit, ref.path, agent);
      found.set(one, { matches, coversAuthor: team.coversAuthor(commit), clearsFile });
    }
  }
  return found;
}

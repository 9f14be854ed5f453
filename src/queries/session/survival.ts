import type { ChangeVerdicts } from '../../attribution/change-verdicts.ts';
import { groupCopies } from '../../attribution/copies.ts';
import type { SessionJson } from '../../model/json/activity.ts';
import { sessionOf } from '../../model/session.ts';
import type { Verdict } from '../../model/verdict.ts';
import { type ChangeDiff, diffChanges } from '../../snapshot/history/diffs.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { groupBy, sum, unique } from '../../util/collections.ts';
import { findElsewhere, type Whereabouts } from '../elsewhere.ts';
import { loadSessionFiles } from './files.ts';

/** What became of the lines that one session wrote in this repository. */
export interface SessionSurvival extends Required<NonNullable<SessionJson['fate']>>, Pick<SessionJson, 'deleted'> {
  /**
   * The commits on any branch that hold the session's work, oldest first. `events` are the calls whose edits a commit
   * holds.
   */
  commits: { id: string; subject: string; events: string[] }[];
}

/**
 * Counts what became of a session's lines. `session` is the agent's own id, or the label of a session inferred from an
 * audit log.
 */
export async function measureSurvival(snapshot: RepoSnapshot, session: string): Promise<SessionSurvival> {
  const inGit = (await loadSessionFiles(snapshot, session)).files.filter(
    ({ history }) => history[0]?.change.kind !== 'unversioned',
  );
  const files = inGit.filter(({ changes }) => changes.length);
  const unused = inGit.flatMap((file) => file.unused);
  const [diffs, elsewhere] = await Promise.all([
    diffChanges(
      snapshot,
      files.flatMap(({ changes }) => changes.map(({ change }) => change.ref)),
    ),
    findElsewhere(
      snapshot,
      null,
      inGit.flatMap((file) => (file.unused.length ? file.target.path : [])),
      unused,
    ),
  ]);
  const awayByRef = new Map(elsewhere.map((one) => [one.verdicts.change.ref, one]));
  const diffsByRef = new Map([...diffs.map((diff) => [diff.ref, diff] as const), ...awayByRef]);
  const isOwn = (verdict: Verdict): boolean => sessionOf(verdict) === session;
  const isLikely = ({ confidence }: Verdict): boolean => confidence === 'likely';
  /** Lists the session's lines in changes to one file, given oldest first. A copy of a line does not count again. */
  const listLines = (changes: ChangeVerdicts[], side: 'added' | 'removed') => {
    const sides = changes.map((verdicts) => {
      const { ref, identity } = verdicts.change;
      const diff = diffsByRef.get(ref) as ChangeDiff;
      const texts = side === 'added' ? diff.after : diff.before;
      const lines = diff[side].map((index) => ({ ref, text: texts[index] ?? '', verdict: verdicts[side](index) }));
      return { identity, lines: lines.filter(({ verdict }) => isOwn(verdict)) };
    });
    return groupCopies(sides).map(([first]) => first);
  };

  const present = files.flatMap(({ lines }) => lines.flatMap((line) => line?.verdict ?? [])).filter(isOwn);
  const written = files.flatMap(({ changes }) =>
    listLines(changes.filter(({ change }) => change.commit).reverse(), 'added'),
  );
  const removed = files.map(({ changes }) => listLines(changes.toReversed(), 'removed'));
  const deleted = files.flatMap(({ target, changes }, index) => {
    const lines = removed[index] ?? [];
    const wholeFile = !target.bytes && changes.some((one) => one.change.deletesFile && isOwn(one.last()));
    const guessed = lines.filter(({ verdict }) => isLikely(verdict)).length;
    return lines.length || wholeFile ? { path: target.path, lines: lines.length, guessed, wholeFile } : [];
  });
  const unusedIds = new Set(unused.map(({ id }) => id));
  const away = [...groupBy(elsewhere, ({ ref }) => ref.path).values()]
    .flatMap((changes) =>
      listLines(
        changes.map(({ verdicts }) => verdicts),
        'added',
      ),
    )
    .filter(({ verdict: { edit } }) => edit && unusedIds.has(edit.id));
  const countIn = (place: Whereabouts): number => away.filter(({ ref }) => awayByRef.get(ref)?.place === place).length;
  const onOtherBranches = away.filter(({ ref }) => awayByRef.get(ref)?.place === 'elsewhere');
  const stillThere = sum(present, (verdict) => (verdict.commit ? 1 : 0));
  const committed = Math.max(stillThere, written.length);
  return {
    uncommitted: present.length - stillThere + countIn('uncommitted'),
    committed,
    stillThere,
    replaced: committed - stillThere,
    onOtherBranches: onOtherBranches.length,
    inOtherWorktrees: countIn('other-worktree'),
    stashed: countIn('stashed'),
    guessed: present.some(isLikely) || [...written, ...away].some(({ verdict }) => isLikely(verdict)),
    deleted: deleted.sort((a, b) => b.lines - a.lines),
    commits: listCommits([
      ...present,
      ...[...written, ...removed.flat(), ...onOtherBranches].map(({ verdict }) => verdict),
      ...files.flatMap(({ changes }) => changes.map((change) => change.last())).filter(isOwn),
    ]),
  };
}

function listCommits(verdicts: Verdict[]): SessionSurvival['commits'] {
  const committed = unique(verdicts).flatMap(({ commit, edit }) =>
    commit && edit ? { commit, event: edit.event } : [],
  );
  committed.sort((a, b) => a.commit.authored - b.commit.authored);
  return [...groupBy(committed, ({ commit }) => commit.id)].map(([id, own]) => ({
    id,
    subject: own[0]?.commit.subject ?? '',
    events: unique(own.map(({ event }) => event)),
  }));
}

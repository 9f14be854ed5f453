import type { ChangeVerdicts } from '../attribution/change-verdicts.ts';
import { changedLines } from '../diff/changed-lines.ts';
import { PLAIN_BLAME } from '../git/blame.ts';
import { maxAge } from '../git/log.ts';
import { keyOf } from '../model/change-ref.ts';
import { isClaude, type Verdict } from '../model/verdict.ts';
import { attributeChanges } from '../pipeline/attribute-changes.ts';
import { readChangeTexts } from '../pipeline/change-loader.ts';
import { checkoutRoots, resolveFolders } from '../pipeline/evidence/recorded-paths.ts';
import { FileLog, tipsOf } from '../pipeline/history/file-log.ts';
import { type TracedLine, traceLines } from '../pipeline/history/line-origins.ts';
import type { RepoSnapshot } from '../pipeline/snapshot.ts';
import { readTextTarget } from '../pipeline/targets.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEvents } from '../store/events.ts';
import { groupBy, sum, unique } from '../util/collections.ts';
import { earliestCommitAfter } from '../util/git-time.ts';
import { pathWithin } from '../util/paths.ts';

/** What became of the lines that one session wrote in this repository. */
export interface SessionSurvival {
  /** In the working tree, and not committed yet. */
  uncommitted: number;
  /** Added by commits behind HEAD. Each is either `stillThere` or `replaced`. */
  committed: number;
  stillThere: number;
  replaced: number;
  /** Some of the lines counted are guesses. */
  guessed: boolean;
}

/** `session` is Claude Code's id, or the label of a session inferred from an audit log. */
export async function sessionSurvival(snapshot: RepoSnapshot, session: string): Promise<SessionSurvival> {
  const { store } = snapshot;
  const kinds = ['edit', 'shell'] as const;
  const events = [...findEvents(store, { session, kinds }), ...findEvents(store, { inferredSession: session, kinds })];
  const innermostFirst = (await checkoutRoots(snapshot)).toSorted((a, b) => b.length - a.length);
  const nameOf = (file: string): string[] =>
    innermostFirst
      .flatMap((root) => pathWithin(root, file) || pathWithin(root, resolveFolders(file)) || [])
      .slice(0, 1);
  const names = unique(events.flatMap((event) => editsOfEvent(store, event.id)).flatMap((edit) => nameOf(edit.path)));
  const since = events.reduce(
    (first, event) => Math.min(first, event.timed ? earliestCommitAfter(event.time) : 0),
    Date.now(),
  );
  const { lines, changes } = await attributeSince(snapshot, names, since);

  const isOwn = (verdict: Verdict): boolean =>
    isClaude(verdict) && (verdict.session ?? verdict.edit?.inferredSession) === session;
  const using = changes.filter(
    ({ change, edits }) => change.commit && edits.some((edit) => (edit.session ?? edit.inferredSession) === session),
  );
  const present = lines.filter(isOwn);
  const own = (await addedVerdicts(snapshot, using)).filter(isOwn);
  const stillThere = sum(present, (verdict) => (verdict.commit ? 1 : 0));
  // A line that was rebased or cherry-picked is in two commits, and still one line.
  const byIdentity = groupBy(own, ({ commit }) => `${commit?.authored} ${commit?.subject}`);
  const counted = sum(
    byIdentity.values(),
    (copies) => copies.length / new Set(copies.map(({ commit }) => commit?.id)).size,
  );
  const committed = Math.max(stillThere, Math.round(counted));
  const guessed = [...present, ...own].some((verdict) => verdict.confidence === 'likely');
  return { uncommitted: present.length - stillThere, committed, stillThere, replaced: committed - stillThere, guessed };
}

/** The changes to some files since a time, and the verdicts on those of their lines that are in the working tree. */
async function attributeSince(
  snapshot: RepoSnapshot,
  names: string[],
  since: number,
): Promise<{ lines: Verdict[]; changes: ChangeVerdicts[] }> {
  const log = new FileLog(snapshot, tipsOf(snapshot, null));
  const [traces] = await Promise.all([
    Promise.all(names.map((name) => linesOnDisk(snapshot, name, since))),
    log.loadSince(names, since),
  ]);
  const logged = names.map((name) => log.refsOf(name, since));
  const recent = new Set(logged.flat().map(keyOf));
  const present = traces.map((lines) => lines.filter(({ ref }) => ref.commit === null || recent.has(keyOf(ref))));
  // Blame's refs come last and win, since only they know of renames.
  const asked = present.map((lines, index) => unique([...(logged[index] ?? []), ...lines.map(({ ref }) => ref)]));
  const verdictsOf = await attributeChanges(snapshot, log.tips, asked);
  return {
    lines: present.flat().map(({ ref, originIndex }) => verdictsOf(ref).added(originIndex)),
    changes: [...new Map(asked.flat().map((ref) => [keyOf(ref), verdictsOf(ref)])).values()],
  };
}

/** Git stops looking at `since`, and puts older lines down to a commit from before then. */
async function linesOnDisk(snapshot: RepoSnapshot, path: string, since: number): Promise<TracedLine[]> {
  const target = readTextTarget(snapshot, path);
  if (!target) return [];
  const options = { ...PLAIN_BLAME, flags: [maxAge(since)] };
  return (await traceLines(snapshot, target, target.bytes, options))?.lines ?? [];
}

async function addedVerdicts({ repository }: RepoSnapshot, changes: ChangeVerdicts[]): Promise<Verdict[]> {
  const textsOf = await readChangeTexts(
    repository,
    changes.map(({ change }) => change),
  );
  return changes.flatMap((verdicts) => {
    const { before, after } = textsOf(verdicts.change);
    return changedLines(before, after).added.map((index) => verdicts.added(index));
  });
}

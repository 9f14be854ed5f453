import { changedLines } from '../diff/changed-lines.ts';
import { PLAIN_BLAME } from '../git/blame.ts';
import { readTexts } from '../git/blobs.ts';
import { maxAge } from '../git/log.ts';
import { whileGitWorks } from '../git/run.ts';
import { isClaude, type Verdict } from '../model/verdict.ts';
import { Explainer } from '../pipeline/attribute-changes.ts';
import { type ChangeRef, keyOf } from '../pipeline/change-ref.ts';
import { checkoutRoots, resolveFolders } from '../pipeline/evidence/recorded-paths.ts';
import { type TracedLine, traceLines } from '../pipeline/history/line-origins.ts';
import type { RepoSnapshot } from '../pipeline/snapshot.ts';
import { readTextTarget } from '../pipeline/targets.ts';
import type { ChangeVerdicts } from '../pipeline/verdicts.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEvents } from '../store/events.ts';
import { groupBy, sum, unique } from '../util/collections.ts';
import { pathWithin } from '../util/paths.ts';
import { tipsOf } from './blame.ts';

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
  const since = events.reduce((first, event) => Math.min(first, event.timed ? event.time - 1000 : 0), Date.now());
  const { lines, changes } = await explainSince(snapshot, names, since);

  const isOwn = (verdict: Verdict): boolean =>
    isClaude(verdict) && (verdict.session ?? verdict.edit?.inferredSession) === session;
  const usage = changes.filter(
    ({ findings, edits }) =>
      findings.commit && edits.some((edit) => (edit.session ?? edit.inferredSession) === session),
  );
  const present = lines.filter(isOwn);
  const own = (await addedVerdicts(snapshot, usage)).filter(isOwn);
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
async function explainSince(
  snapshot: RepoSnapshot,
  names: string[],
  since: number,
): Promise<{ lines: Verdict[]; changes: ChangeVerdicts[] }> {
  const explainer = new Explainer(snapshot, tipsOf(snapshot, null));
  const [traces, logged] = await Promise.all([
    Promise.all(names.map((name) => linesOnDisk(snapshot, name, since))),
    whileGitWorks(() => explainer.changesSince(names, since)),
  ]);
  const recent = new Set(logged.flat().map(keyOf));
  const isRecent = (ref: ChangeRef): boolean => ref.commit === null || recent.has(keyOf(ref));
  // Blame's refs come last and win, since only they know of renames.
  const asked = traces.map((lines, index) => {
    const refs = [...(logged[index] ?? []), ...unique(lines.map(({ ref }) => ref)).filter(isRecent)];
    return [...new Map(refs.map((ref) => [keyOf(ref), ref])).values()];
  });
  const explained = await explainer.explain(asked);
  const lines = traces.flatMap((traced, index) =>
    [...groupBy(traced, ({ ref }) => ref)].flatMap(([ref, group]) => {
      const change = explained[index]?.get(keyOf(ref));
      return change?.edits.length ? group.map(({ originIndex }) => change.added(originIndex)) : [];
    }),
  );
  return { lines, changes: [...new Map(explained.flatMap((file) => [...file])).values()] };
}

/** Git stops looking at `since`, and puts older lines down to a commit from before then. */
async function linesOnDisk(snapshot: RepoSnapshot, path: string, since: number): Promise<TracedLine[]> {
  const target = readTextTarget(snapshot, path);
  if (!target) return [];
  const options = { ...PLAIN_BLAME, flags: [maxAge(since)] };
  return (await traceLines(snapshot, target, target.bytes, options))?.lines ?? [];
}

async function addedVerdicts({ repository }: RepoSnapshot, changes: ChangeVerdicts[]): Promise<Verdict[]> {
  const blobs = changes.flatMap(({ findings: { ref } }) => [ref.before, ref.after]).filter((name) => name !== null);
  const texts = await readTexts(repository, blobs);
  return changes.flatMap((change) => {
    const { before, after } = change.findings.ref;
    const { added } = changedLines(texts.get(before ?? '') ?? '', texts.get(after ?? '') ?? '');
    return added.map((index) => change.added(index));
  });
}

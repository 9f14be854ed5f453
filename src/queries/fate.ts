import { changedLines } from '../attribution/changed-lines.ts';
import { readWorkingFile } from '../git/files.ts';
import { logPathsSince } from '../git/log.ts';
import { groupBy, sum, unique } from '../model/collections.ts';
import { pathWithin } from '../model/paths.ts';
import { isClaude, type Verdict } from '../model/verdict.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEvents } from '../store/events.ts';
import { blameTargets, tipsOf } from './blame.ts';
import { refOfDelta } from './changes.ts';
import { Explainer } from './explain.ts';
import type { Project } from './project.ts';
import { projectRoots, resolveFolders } from './roots.ts';

/** What became of the lines that one session wrote in this repository. */
export interface SessionFate {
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
export async function sessionFate(project: Project, session: string): Promise<SessionFate> {
  const { repository, store } = project;
  const kinds = ['edit', 'shell'] as const;
  const events = [...findEvents(store, { session, kinds }), ...findEvents(store, { inferredSession: session, kinds })];
  const roots = (await projectRoots(project)).toSorted((a, b) => b.length - a.length);
  const nameOf = (file: string): string[] =>
    roots.flatMap((root) => pathWithin(root, file) || pathWithin(root, resolveFolders(file)) || []).slice(0, 1);
  const names = unique(events.flatMap((event) => editsOfEvent(store, event.id)).flatMap((edit) => nameOf(edit.path)));
  const isOwn = (verdict: Verdict): boolean =>
    isClaude(verdict) && (verdict.session ?? verdict.edit?.inferredSession) === session;

  const targets = names.flatMap((path) => {
    const file = readWorkingFile(`${repository.root}/${path}`);
    return file ? { path, ...file, commit: null, mayBeInGit: true, folder: null } : [];
  });
  const since = events.reduce((first, event) => Math.min(first, event.timed ? event.time - 1000 : 0), Date.now());
  const [files, landed] = await Promise.all([blameTargets(project, targets), committedVerdicts(project, names, since)]);
  const present = files.flatMap((file) => (file.versioned ? file.lines.map((line) => line.verdict) : [])).filter(isOwn);
  const stillThere = sum(present, (verdict) => (verdict.commit ? 1 : 0));
  const own = landed.filter(isOwn);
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

async function committedVerdicts(project: Project, names: string[], since: number): Promise<Verdict[]> {
  const tips = tipsOf(project, null);
  if (tips.length === 0 || names.length === 0) return [];
  const commits = await logPathsSince(project.repository, tips, names, since);
  const refs = commits.flatMap((commit) =>
    commit.files.filter((file) => names.includes(file.path)).map((file) => refOfDelta(commit.id, file)),
  );
  const explained = await new Explainer(project, tips, { keepText: true }).explain([
    ...groupBy(refs, (ref) => ref.path).values(),
  ]);
  return explained
    .flatMap((file) => [...file.values()].filter((change) => change.edits.length))
    .flatMap((change) =>
      changedLines(change.findings.texts?.before ?? '', change.findings.texts?.after ?? '').added.map((index) =>
        change.added(index),
      ),
    );
}

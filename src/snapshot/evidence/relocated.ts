// A history that was rewritten under another folder, or cut out of one, gives every file a path that no edit names.

import type { AttributedChange, Candidate, ChangeInfo } from '../../attribution/change.ts';
import { sampleNames, sessionMatches } from '../../attribution/checkout-match.ts';
import { linesLeftBy, makeShareTest } from '../../attribution/similarity.ts';
import { MAX_COMMIT_DELAY_MS, MIN_CHECKOUT_SHARE } from '../../attribution/thresholds.ts';
import { maxAge } from '../../git/log.ts';
import { askGit } from '../../git/run.ts';
import type { Edit } from '../../model/edit.ts';
import { findRoot } from '../../recorder/repo-roots.ts';
import { editedPathsNamed, editsAt, latestEditsAt, sessionsUnder } from '../../store/edits.ts';
import { groupBy } from '../../util/collections.ts';
import { endOfSecond } from '../../util/git-time.ts';
import { baseName, pathWithin } from '../../util/paths.ts';
import { withoutSkipped } from '../skipped-agents.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { knownCheckouts } from './checkouts.ts';
import { savedAt, versionOnDisk } from './file-samples.ts';

/**
 * Finds the edits that went into one file's unexplained commits when those had their files at another depth. What is
 * read from the disk is noted in `inputs`.
 */
export async function findRelocatedEdits(
  snapshot: RepoSnapshot,
  attributed: readonly AttributedChange[],
  inputs: { files: string[]; isVolatile: boolean; dependsOnQuestion: boolean },
): Promise<Candidate[]> {
  const open = attributed.flatMap(({ change, matches }) =>
    change.byUser && change.commit && !matches.latest ? change : [],
  );
  const name = open.at(-1)?.ref.path;
  if (name === undefined) return [];
  const since = open.reduce((first, { authored }) => Math.min(first, authored), Infinity) - MAX_COMMIT_DELAY_MS;
  const ownRoots = [...snapshot.worktrees, ...knownCheckouts(snapshot)];
  const paths = editedPathsNamed(snapshot.store, baseName(name), since).filter(
    (path) => !ownRoots.some((root) => pathWithin(root, path) !== null),
  );
  if (paths.length === 0) return [];
  const changesAfter = ({ time }: Edit): ChangeInfo[] =>
    open.filter(({ authored }) => authored - MAX_COMMIT_DELAY_MS <= time && time < endOfSecond(authored));
  const timely = editsAt(snapshot.store, paths, { since }).filter((edit) => changesAfter(edit).length > 0);
  const hasShare = makeShareTest(name, [versionOnDisk(snapshot, name)]);
  const found: Candidate[] = [];
  for (const [path, edits] of groupBy(withoutSkipped(snapshot.config, timely), (edit) => edit.path)) {
    const original = findRoot(path);
    const [root, folder] = splitOffCommonEnding(path, name);
    if (original === null) inputs.files.push(`${root}/.git`);
    // The usual check of checkouts has judged a root that stands for the top of the repository.
    if (original === null && folder === '') continue;
    inputs.files.push(`${snapshot.repository.root}/${name}`);
    inputs.dependsOnQuestion = true;
    const texts = edits.map(({ content }) => linesLeftBy(content));
    if (!hasShare(texts, MIN_CHECKOUT_SHARE.together)) continue;
    inputs.isVolatile = true;
    // A file that was merely copied from another project matches too, so the history or the whole session has to.
    const commits = original === null ? null : await listAuthorTimes(snapshot, original, since);
    const isSameHistory = (edit: Edit): boolean =>
      commits
        ? changesAfter(edit).some(({ authored, commit }) => commits.has(`${authored / 1000} ${commit?.subject}`))
        : sessionMatchesAt(snapshot, edit.session ?? '', root, folder);
    found.push(...edits.filter(isSameHistory));
  }
  return found;
}

/** Rewriting a history keeps each commit's author time and subject. */
const listAuthorTimes = perSnapshot(async (_, root: string, since: number) => {
  const args = ['rev-list', '--all', maxAge(since), '--format=%at %s'];
  return new Set((await askGit(root, args, { detached: true }))?.split('\n'));
});

/** Whether a session's edits below `root` match this repository's files below `folder`. */
const sessionMatchesAt = perSnapshot((snapshot, session: string, root: string, folder: string): boolean => {
  const edited = sessionsUnder(snapshot.store, root).find((one) => one.session === session)?.names ?? [];
  const sample = sampleNames(edited, (name) => savedAt(snapshot, folder + name) !== null);
  const files = sample.names.map((name) => ({
    name,
    edits: latestEditsAt(snapshot.store, `${root}/${name}`, Number.MAX_SAFE_INTEGER, session),
    versions: [versionOnDisk(snapshot, folder + name)],
  }));
  return sessionMatches(files, sample);
});

/** `/old/shop/src/cart.js` and `packages/store/src/cart.js` give `/old/shop` and `packages/store/`. */
function splitOffCommonEnding(path: string, name: string): [root: string, folder: string] {
  const [root, folder] = [path.split('/'), name.split('/')];
  while (folder.length > 0 && root.at(-1) === folder.at(-1)) {
    root.pop();
    folder.pop();
  }
  return [root.join('/'), folder.map((part) => `${part}/`).join('')];
}

// Where Entire keeps its checkpoints: as folders on one branch, or, in the newer layout, each behind a ref of its own.
import type { Person } from '../../model/verdict.ts';
import { getOrInsert } from '../../util/collections.ts';
import type { Repository } from '../repository.ts';
import { git } from '../run.ts';

export const CHECKPOINT_BRANCH = 'entire/checkpoints/v1';
export const CHECKPOINT_REFS = 'refs/entire/checkpoints/';
/**
 * `pull` keeps the checkpoints that it fetches here, in a folder for each remote. Fetching into Entire's own refs could
 * overwrite checkpoints that the user has not pushed.
 */
export const FETCHED_CHECKPOINTS = 'refs/cc-blame-checkpoints/';

const HEX_ID_CHARS = 12;
const CHECKPOINT_REF = /^refs\/(?:entire\/checkpoints|cc-blame-checkpoints\/[^/]+)\/(\w\w)\/(\w{12}|\w{26})$/;
const BRANCH_REF = /^refs\/(?:heads|remotes\/[^/]+)\/entire\/checkpoints\/v1$/;

export interface CheckpointRefs {
  /** The commits of the refs, by checkpoint id. */
  byId: Map<string, string[]>;
  /** The tips of the branch, the local one first. */
  branches: string[];
}

/** The author of a commit that added a session to a checkpoint. Nothing else in a checkpoint names a person. */
export interface CheckpointAuthor {
  person: Person;
  session: string | null;
}

export async function listCheckpointRefs(
  { root }: Repository,
  patterns = [
    CHECKPOINT_REFS,
    FETCHED_CHECKPOINTS,
    `refs/heads/${CHECKPOINT_BRANCH}`,
    `refs/remotes/*/${CHECKPOINT_BRANCH}`,
  ],
): Promise<CheckpointRefs> {
  const listed = await git(root, ['for-each-ref', '--format=%(objectname) %(refname)', ...patterns]);
  const refs: CheckpointRefs = { byId: new Map(), branches: [] };
  for (const row of listed.toString().split('\n')) {
    const [commit = '', name = ''] = row.split(' ');
    const [, folder = '', id] = CHECKPOINT_REF.exec(name) ?? [];
    if (id?.endsWith(folder) || id?.startsWith(folder)) getOrInsert(refs.byId, id, () => []).push(commit);
    else if (BRANCH_REF.test(name) && !refs.branches.includes(commit)) refs.branches.push(commit);
  }
  return refs;
}

/** Returns the names that a checkpoint's tree may have. The first one that exists counts. */
export function placesOf({ byId, branches }: CheckpointRefs, id: string): { commit: string; tree: string }[] {
  return [
    ...(byId.get(id) ?? []).map((commit) => ({ commit, tree: `${commit}^{tree}` })),
    ...branches.map((commit) => ({ commit, tree: `${commit}:${id.slice(0, 2)}/${id.slice(2)}` })),
  ];
}

/**
 * Returns the refspecs that fetch these checkpoints into a new repository. Each is a pattern, because git fails on a
 * plain name that the remote lacks.
 */
export function refspecsOf(ids: readonly string[]): string[] {
  const refs = ids.map((id) => `${CHECKPOINT_REFS}${id.slice(-2)}/${id}`);
  const branch = ids.some((id) => id.length === HEX_ID_CHARS) ? [`refs/heads/${CHECKPOINT_BRANCH}`] : [];
  return [...refs, ...branch].map((name) => `${name}*:${name}*`);
}

/** Reads who wrote the checkpoints behind these commits, by checkpoint id. `.mailmap` is not applied. */
export async function readCheckpointAuthors(
  { root }: Repository,
  tips: readonly string[],
): Promise<Map<string, CheckpointAuthor[]>> {
  const args = ['log', '-z', '--encoding=UTF-8', '--no-show-signature', '--format=%an%n%ae%n%B', '--stdin'];
  const log = await git(root, args, { input: `${tips.join('\n')}\n` });
  const authors = new Map<string, CheckpointAuthor[]>();
  for (const record of log.toString().split('\0')) {
    const [, name = '', email = '', id] = /^(.*)\n(.*)\nCheckpoint: (\w+)(?:\n|$)/.exec(record) ?? [];
    // Early versions of Entire put the date before the session's id.
    const session = /^Entire-Session: (?:\d{4}-\d\d-\d\d-)?([\w-]{1,100})$/m.exec(record)?.[1] ?? null;
    if (id) getOrInsert(authors, id, () => []).push({ person: { name, email }, session });
  }
  return authors;
}

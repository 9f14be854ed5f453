// History is read once: how commits descend from each other, and what each did to the paths that were asked about.
// The cache holds only facts about commit ids, so a new commit adds to the index and a rebase makes nothing in it wrong.
import type { CacheKey } from '../../cache/cache.ts';
import { listAncestry, logLatest, MAX_WALKED_PATHS, maxAge, readChangesTo } from '../../git/log.ts';
import type { ChangeRef, FileStatus } from '../../model/change-ref.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { historyCache } from './cached-log.ts';
import { CommitGraph, type CommitLists, KnownCommits } from './commit-graph.ts';
import { keepCommits, wholeCommits } from './commits.ts';

/** The commits that can be reached from the tips without passing one that was committed before `since`. */
type Span = [since: number, ...tips: string[]];

/** What one commit did to a path. The fields are those of a `ChangeRef`. */
type PathChange = [
  commit: string,
  status: FileStatus,
  before: string | null,
  after: string | null,
  otherSides?: string[],
];

/** The changes to one path, which are complete within each of the spans. */
interface PathHistory {
  spans: Span[];
  changes: PathChange[];
}

/** The index remembers enough heads for the branches and worktrees that one person switches between. */
const MAX_HEADS = 8;
const MAX_SPANS = 4;
/**
 * Up to this many commits are read with all of their paths, which is quick and then serves every path of the question.
 */
const MAX_COMMITS_READ_WHOLE = 16;

const graphKey = ({ repository }: RepoSnapshot): CacheKey => ['git-log', 'graph', repository.commonFolder];
const pathKey = ({ repository }: RepoSnapshot, path: string): CacheKey => [
  'git-log',
  'path',
  repository.commonFolder,
  path,
];

const knownGraph = perSnapshot((snapshot) => {
  const cached = historyCache(snapshot).get<{ heads: string[]; lists: CommitLists }>(graphKey(snapshot));
  return { heads: cached?.heads ?? [], commits: new KnownCommits(cached?.lists) };
});

/**
 * Loads the commits of a span that starts at a whole second. Git is asked only about those that no earlier question has
 * met.
 */
export const loadGraph = perSnapshot(async (snapshot, since: number, ...tips: string[]): Promise<CommitGraph> => {
  const { repository } = snapshot;
  const known = knownGraph(snapshot);
  const { commits } = known;
  const whole = wholeCommits(snapshot);
  const isIndexed = tips.every((id) => !commits.isNew(id));
  commits.add(whole.values());
  let graph = new CommitGraph(commits, tips, since);
  if (isIndexed && graph.unread.length === 0) return graph;
  // New commits are few as a rule, and their changes are needed next, so one process reads both.
  if (known.heads.length && graph.unread.some((id) => commits.isNew(id))) {
    const revisions = [...graph.unread, ...known.heads.map((id) => `^${id}`)];
    for (const commit of (await logLatest(repository, revisions, ['-c', '--ignore-missing', maxAge(since)])) ?? [])
      whole.set(commit.id, commit);
    commits.add(whole.values());
    graph = new CommitGraph(commits, tips, since);
  }
  if (graph.unread.length) {
    commits.add(await listAncestry(repository, graph.unread, since));
    graph = new CommitGraph(commits, tips, since);
    for (const id of graph.unread) commits.markOlder(id, since);
  }
  known.heads = unique([...graph.heads, ...known.heads.filter((id) => !graph.has(id))]).slice(0, MAX_HEADS);
  historyCache(snapshot).put(graphKey(snapshot), { heads: known.heads, lists: commits.lists });
  return graph;
});

/** Loads the commits since a time on the first-parent lines from `tips`. */
export async function loadFirstParents(snapshot: RepoSnapshot, tips: string[], since: number): Promise<string[]> {
  await loadGraph(snapshot, since, ...tips);
  return new CommitGraph(knownGraph(snapshot).commits, tips, since, { firstParentsOnly: true }).ids;
}

/** Loads what the commits of `graph`, which was loaded for `since`, did to each of the paths. Children come first. */
export async function loadPathChanges(
  snapshot: RepoSnapshot,
  graph: CommitGraph,
  since: number,
  paths: readonly string[],
): Promise<Map<string, ChangeRef[]>> {
  const cache = historyCache(snapshot);
  const histories = paths.map((path) => ({
    path,
    ...(cache.get<PathHistory>(pathKey(snapshot, path)) ?? { spans: [], changes: [] }),
  }));
  // Paths that were asked about together have the same spans.
  const groups = [...groupBy(histories, ({ spans }) => spans.join()).values()].flatMap((group) => {
    const { unseen, otherSpans } = compareSpans(snapshot, graph, since, group[0]?.spans ?? []);
    return unseen.length ? { group, unseen, otherSpans } : [];
  });
  const found = await readChanges(
    snapshot,
    unique(groups.flatMap(({ unseen }) => unseen)),
    groups.flatMap(({ group }) => group.map(({ path }) => path)),
  );
  for (const { group, otherSpans } of groups) {
    const spans = [[since, ...graph.heads] satisfies Span, ...otherSpans].slice(0, MAX_SPANS);
    for (const history of group) {
      const added = found.get(history.path) ?? [];
      const ids = new Set(added.map(([commit]) => commit));
      history.changes = [...history.changes.filter(([commit]) => !ids.has(commit)), ...added];
      cache.put(pathKey(snapshot, history.path), { spans, changes: history.changes } satisfies PathHistory);
    }
  }
  return new Map(histories.map(({ path, changes }) => [path, listRefs(graph, path, changes)]));
}

function listRefs(graph: CommitGraph, path: string, changes: readonly PathChange[]): ChangeRef[] {
  const byIndex: ChangeRef[] = [];
  for (const [commit, status, before, after, otherSides] of changes) {
    const index = graph.indexOf(commit);
    if (index >= 0)
      byIndex[index] = { commit, status, path, oldPath: path, before, after, isMerge: Boolean(otherSides), otherSides };
  }
  return Object.values(byIndex).reverse();
}

/** Finds the commits of `graph` that none of the spans has, and the spans that have others than those of `graph`. */
function compareSpans(
  snapshot: RepoSnapshot,
  graph: CommitGraph,
  since: number,
  spans: Span[],
): { unseen: string[]; otherSpans: Span[] } {
  if (spans.some(([start, ...tips]) => start <= since && graph.heads.every((id) => tips.includes(id))))
    return { unseen: [], otherSpans: spans };
  const seen = spans.map(([start, ...tips]) => new CommitGraph(knownGraph(snapshot).commits, tips, start));
  return {
    unseen: graph.without(seen),
    otherSpans: spans.filter((_, index) => seen[index]?.without([graph]).length),
  };
}

/** Reads the changes that some commits made to each of the paths. */
async function readChanges(snapshot: RepoSnapshot, ids: string[], paths: string[]): Promise<Map<string, PathChange[]>> {
  const whole = wholeCommits(snapshot);
  const unread = ids.filter((id) => !whole.has(id));
  const readsWhole = paths.length > MAX_WALKED_PATHS || unread.length <= MAX_COMMITS_READ_WHOLE;
  const known = ids.flatMap((id) => whole.get(id) ?? []);
  const read = await readChangesTo(snapshot.repository, unread, readsWhole ? [''] : paths);
  if (readsWhole) for (const commit of read) whole.set(commit.id, commit);
  const changes = new Map<string, PathChange[]>(paths.map((path) => [path, []]));
  const touching = [...known, ...read].filter(({ files }) => files.some(({ path }) => changes.has(path)));
  for (const { id, files } of touching) {
    for (const { path, status, oldBlob, newBlob, otherSides } of files)
      changes.get(path)?.push(otherSides ? [id, status, oldBlob, newBlob, otherSides] : [id, status, oldBlob, newBlob]);
  }
  keepCommits(snapshot, touching);
  return changes;
}
